import re
import zipfile

import pytest

import nbsym
from nbsym.analyses.inputs.documents import parts_of
from nbsym.manuscripts.documents.stream import Display

KAPPA = [
    "agree := Sum(rho[d]*tau[d,d], (d, 0, k-1))",
    "chance := Sum(Sum(rho[b]*rho[d]*tau[b,d], (d, 0, k-1)), (b, 0, k-1))",
    "kappa := (agree - chance)/(1 - chance)",
]
CLAIMS = ["agree < 1", "Equivalent(nb_rule_in > 0, r < r_upper)", "Implies(r < r_upper, nb_rule_in > 0)"]


def own(path, **options):
    return nbsym.document(path, define=KAPPA, claims=CLAIMS, variance=True, **options)


@pytest.mark.parametrize("k", [None, 3, 7, 12])
def test_it_compiles_without_overflow(tmp_path, faults, k):
    assert faults(nbsym.document(tmp_path / "appendix.tex", k)) == []


@pytest.mark.parametrize("preamble", ["", r"\usepackage{amsthm}\newtheorem{proposition}{Proposition}"])
def test_it_can_be_input_into_a_paper(tmp_path, faults, preamble):
    own(tmp_path / "appendix.tex")
    (paper := tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath}}{preamble}\begin{{document}}"
        r"\appendix\input{appendix}\typeout{The paper goes on}\[ z \]\end{document}"
    )
    assert faults(paper) == []
    assert "The paper goes on" in paper.with_suffix(".log").read_text(errors="replace")
    assert [part.source for part in parts_of(paper) if isinstance(part, Display)][-1] == r"\[ z \]"


def test_every_reference_has_one_label(tmp_path):
    for path in nbsym.document(tmp_path / "a.tex"), own(tmp_path / "b.tex"):
        labels = re.findall(r"\\label\{(.*?)\}", text := path.read_text())
        assert len(labels) == len(set(labels))
        assert set() < set(re.findall(r"\\(?:eq)?ref\{(.*?)\}", text)) <= set(labels)
    text = own(tmp_path / "c.qmd").read_text()
    assert set() < set(re.findall(r"@([\w-]+\w)", text)) <= set(re.findall(r"\{#([\w-]+)\}", text))


def test_it_defines_what_it_uses_and_no_more(tmp_path):
    text = nbsym.document(tmp_path / "a.md", names="rnb_rule_in").read_text()
    assert re.findall(r"\*\*Proposition (.*?)\.\*\*", text) == [
        "A.1 (Expected utility)",
        "A.2 (Net benefit)",
        "A.3 (Relative net benefit)",
    ]
    assert all(f"{symbol} = " in text for symbol in (r"\mathrm{TP}", r"\mathrm{Prev}", "O", "W_i"))
    assert re.findall(r"The (.*), \$.mathbf", text) == ["yield table", "collapsed utility matrix for rule-in"]
    assert "GPLR" not in text and "$u_{bd}$" not in text


def test_a_users_measure_and_claims_are_propositions(tmp_path):
    text = own(tmp_path / "a.md", symbols={"agree": "p_o"}).read_text()
    assert r"\kappa = \frac{p_o - \mathrm{chance}}{1 - \mathrm{chance}}" in text
    assert "For every $k \\ge 2$,\n$$\np_o < 1." in text
    assert r"because each $\tau_{dd}$ is at most $1$" in text
    assert r"$\mathrm{NB}^{RI} > 0$ if and only if" in text
    assert r"Suppose that $r < r_{\mathrm{upper}}$. Then" in text
    assert "(Variance).** The prevalences are known" in text


def test_a_name_may_be_a_claim_in_sympy(tmp_path):
    assert r"\mathrm{TP} > 0" in nbsym.document(tmp_path / "a.md", names=nbsym.parse("tp > 0")).read_text()


def test_a_claim_that_is_not_proved_is_refused(tmp_path, cli):
    run = cli("derive", "--document", tmp_path / "a.tex", "--claim", "gnlr == gnlr_stage1")
    assert (run.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "Refuted at k = 3" in run.stderr


def test_it_is_never_written_over_the_manuscript(tmp_path):
    (paper := tmp_path / "paper.tex").write_text(text := r"\[ x := \rho_0 \]")
    with pytest.raises(nbsym.InputError, match="input of this run"):
        nbsym.document(paper, using=paper)
    assert paper.read_text() == text


def test_word_gets_real_equations_and_tables(tmp_path, program):
    program("pandoc")
    with zipfile.ZipFile(nbsym.document(tmp_path / "a.docx")) as archive:
        body = archive.read("word/document.xml").decode()
    assert "~" not in body and "\\" not in body  # pandoc leaves as LaTeX what it cannot convert
    assert body.count("<m:oMathPara>") == nbsym.document(tmp_path / "a.md").read_text().count("$$") // 2
    assert body.count("<w:tbl>") == 4


def test_a_manuscript_gives_its_notation_and_its_claims(tmp_path, faults):
    (paper := tmp_path / "paper.tex").write_text(
        r"Let $D, T \in \{1, \dots, K\}$ and $p_{ij} = P(T = i, D = j)$. \[ A_o = \sum_{i=1}^K p_{ii} \]"
        r"Hence \[ A_o \le 1 \] and \[ A_o \le 1/2 \]"
    )
    text = (path := nbsym.document(tmp_path / "a.tex", using=paper)).read_text()
    assert r"run from 1 to $K$. Write $p_{ij}$ for $P(T = i, D = j)$" in text
    assert re.findall(r"For every \$K \\ge 2\$,\n\\begin\{equation\}\n(.*?)\. ", text) == [r"A_{o} \le 1"]
    assert r"\tau" not in text
    assert faults(path) == []
