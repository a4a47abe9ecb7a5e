import contextlib
import json
import random
from fractions import Fraction
from pathlib import Path

import pytest

import nbsym

MANUSCRIPT = Path(__file__).parents[1] / "fixtures/manuscript.tex"
TRUE, FALSE = r"FP = \rho_0 (1 - \tau_{00})", r"FP = \rho_0 \tau_{00}"
THREE_STAGE = r"E_U^{RI} = r\rho_0\tau_{00} + \rho_1(\tau_{11} + \tau_{21}) + \rho_2(\tau_{22} + \tau_{12})"


@pytest.fixture
def paper(tmp_path):
    def written(text, name="paper.tex"):
        (tmp_path / name).write_text(text.replace("@true", TRUE).replace("@false", FALSE), encoding="utf-8")
        return tmp_path / name

    return written


def statuses(path, **options):
    return " ".join(equation.status for equation in nbsym.check(path, **options).equations)


def test_each_equation_gets_the_verdict_in_its_label():
    equations = nbsym.check(MANUSCRIPT).equations
    assert [equation.line for equation in equations] == [7, 10, 13, 17, 21, 25, 26, 28, 32, 35]
    assert [equation.status for equation in equations] == [
        equation.label.split(":")[0] for equation in equations
    ]


DISPLAYS = {
    r"\[ \frac{d\,Se}{d(1 - Sp)} = GPLR \] \[ \frac{\mathrm{d}}{\mathrm{d}r} r^2 = r \]": "unreadable refuted",
    r"\[ \frac{\Delta Se}{\Delta (1 - Sp)} = GPLR \] \[ \Phi(1 - r) + \Phi(r - 1) = 0 \]": "unreadable undecided",
    r"\[ \operatorname{Var}(1 - Sp) = -\operatorname{Var}(Sp - 1) \]": "undecided",
    r"\[ c (1 - r) = c - c r \] \[ F = 2 \] \[ F (1 - r) = 2 - 2r \]": "proved definition proved",
    r"\begin{align} TN &= \rho_0 Sp & FP &= \rho_0 - TN \\ &= Sp \rho_0 & &= FP \end{align}": "proved unreadable",
    r"\begin{align} TN &= \rho_0 - \\ &- FP = \\ &= \rho_0 \times \\ &\times Sp \end{align}": "proved",
    r"\begin{empheq}[box=\fbox]{equation} @false \end{empheq}": "refuted",
    r"\[@true\] $$@false$$ \begin{equation*}@true\end{equation*} $@false$$@false$": "proved refuted proved",
    r"\begin{gather} @true \\[2pt] @false \\ -FP = -\rho_0 + TN \\ \end{gather}": "proved refuted proved",
    r"\begin{eqnarray} FP &=& \rho_0 - TN \nonumber \\ &=& \rho_0 \tag{a} \end{eqnarray}": "proved refuted",
    r"\begin{multline} TP + FP \\ + FN \\ = 1 \\ - TN \end{multline}": "proved",
    r"\begin{align} 1 &= TP + FP \\ &\quad + FN + TN \\ 1 - TN &= TP + FP + \\ & FN \end{align}": "proved proved",
    r"\begin{align} FP &= \rho_0 \\ &\quad - TN = 1 \\ &\quad - TN - Prev \end{align}": "proved",
    r"\[ \begin{split} FP &= \rho_0 - TN \\ &= \rho_0 \\ &= \rho_0 \end{split} \]": "refuted",
    r"\[ \begin{aligned} Se &= TP/Prev, \\ Sp &= TN/\rho_0. \end{aligned} \]": "proved",
    r"\begin{alignat}{2} Sp &= \tau_{00} & \qquad TN &= \rho_0 Sp \end{alignat}": "proved",
    r"\begin{align} FP &= \rho_0 - TN && \text{by (3)} \\ &= \rho_0 && \text{(by magic)} \end{align}": "proved refuted",
    r"\begin{align} & RNB^{RI} > 0 \\ \iff{} & TP > r\,FP \\ \iff & r < r_{upper} \end{align}": "proved",
    r"\[ E = \begin{cases} @true, \\ Sp = \tau_{00}. \end{cases} \]": "proved",
    r"\[ \left\{ \begin{array}{l} @true \\ @false \end{array} \right. \]": "refuted",
    r"\[ FP = \begin{cases} r & \tau_{00} > \rho_0 \\ r & \tau_{00} \le \rho_0 \end{cases} \]": "refuted",
    r"\[@true\] \[ = \rho_0 - TN \] and $x$ \[ = 1 \]": "proved proved refuted",
    r"\[ @true, \qquad (4.3) \] \[ (2) \quad @true \] \[ 0 < \tau_{00} < 1 \]": "proved proved proved",
    r"\[ @true \approx 0.1 \] \[ @false \approx 0.1 \]": "undecided refuted",
    r"\begin{align} FP &= (1 \\ TN &= \rho_0 Sp \\ 1 &= \oint \end{align}": "unreadable proved unreadable",
    r"\begin{equation} @true \[ @true \] \[ \frac{1}{ \] $$ @false"
    "\n\n$$@true$$": "unreadable proved unreadable unreadable proved",
    r"\[ D = 0 D = 1 D = 2 \] \[ \rho_0 \] \[ \tau_{0,k} = 0 \]": "no_claim no_claim unreadable",
}
CONDITIONS = {
    r"\[ RNB^{RI} > 0 \quad\text{only if}\quad r < r_{upper}/2 \]": "refuted",
    r"\[ RNB^{RI} > 0 \quad\text{if, and only if,}\quad r < r_{upper}/2 \]": "refuted",
    r"\[ RNB^{RI} > 0 \text{ exactly when } r < r_{upper} \]": "proved",
    r"\[ RNB^{RI} > 0 \quad\text{except when}\quad r < r_{upper} \]": "undecided",
    r"\[ \rho_0 + \rho_1 = 1 \quad\text{unless}\quad k = 2 \]": "undecided",
    r"\[ NB^{RI} = TP - r \rho_0 Sp \quad\text{since } FP = \rho_0 Sp \]": "refuted",
    r"\begin{align} FP &= \rho_0 - TN && \text{since } \rho_0 = TN + FP \\ &= FP \end{align}": "proved proved",
    r"\[ k = 2:\quad Prev = \rho_1 \] \[ Prev = \rho_1 \tag{$k=2$} \] "
    r"\[ Prev = \rho_1 \text{ for $k=2$} \] \[ k = 3, \quad Prev = \rho_1 \]": "proved proved proved refuted",
    r"\[ \sum_{b=0}^{k-1} \tau_{bd} = 1, \quad d = 0, 1, \ldots, k-1 \]": "proved",
    r"\[ \rho_d \le Prev, \quad d = 1, ..., k-1 \] \[ \rho_d \le Prev \quad \forall d \]": "proved refuted",
    r"\[ \tau_{bd} < 1, \quad b, d \in \{0, \dots, k-1\} \]": "proved",
    r"\[ NB^{RI} = TP - FP, \quad r = 1 \] \[ NB^{RI} > 0 \text{ if } r < r_{upper} \]": "proved proved",
    r"\[ FN = \rho_1 \tau_{01} \qquad (k = 2) \] "
    r"\[ FN = \rho_1 \tau_{01} \text{ for } k = 3 \]": "proved refuted",
    r"\[ TP = Prev \quad \text{for the perfect test} \]": "undecided",
    r"\[ FP = \rho_0 x, \quad \text{where } x = 1 - \tau_{00} \]": "proved",
    r"\[ \rho_0 > 1/2, r > 2 \implies r \rho_0 > 1 \]": "proved",
}
DEFINITIONS = {
    r"\[ x = 1 - Sp \] \[ FP = \rho_0 x \] \[ x := Sp \] "
    r"\[ FP = \rho_0 x \]": "definition proved definition refuted",
    r"\[ FP = \rho_0 z \] \[ z + TP - z = TP \] \[ E - E_\tau + E_\tau = E \]": "undecided proved proved",
    r"\[ s_d = \sum_{i=1}^{k-1} \tau_{id} \] \[ TP = \sum_{i=1}^{k-1} \rho_i s_i \]": "definition proved",
    r"\[ c_{bd} \coloneqq \rho_d \tau_{bd} \] "
    r"\[ TN + \rho_0 \tau_{10} = c_{00} + c_{10} \]": "definition proved",
    r"\[ AUC = (Se + Sp)/2 \] \[ 2 AUC - Sp = Se \] \[ GPLR = Se \]": "definition proved refuted",
    r"\[ O = \rho_0/Prev \] \[ OOS = r O \] \[ OOS = r/O \]": "definition proved refuted",
    r"\[ O = \int f \] \[ OOS = r O \] \[ OOS = r/O \]": "definition undecided undecided",
    r"\[ r_U r^{RO} = 1 \] \[ r_U = TP/TN \] \[ r_U TN = TP \] "
    r"\[ r_L TN = TP \]": "proved definition proved refuted",
    r"\[ NB \le Prev \] \[ NB = EU \] \[ NB = TP - r\,FP \] "
    r"\[ NB \le Prev \]": "undecided definition undecided proved",
    r"\[ NB := TP - r\,FP \] \[ NB^{RI} = NB \]": "definition proved",
    r"\[ r := TP/FP \] \[ NB^{RI} = 0 \] \[ r_U = r_{upper} \cdot 1 \]": "definition proved proved",
    r"\[ \rho_0 := 1/2 \] \[ O = 1 \cdot O \] \[ Prev = \rho_0 \]": "definition proved proved",
    r"\[ O_1 = \rho_0, O_i = \rho_i; i = 2, \dots, k-1 \] "
    r"\[ \sum_{i=1}^{k-1} O_i = 1 - \rho_1 \]": "definition proved",
    r"\[ W_1 = \frac{\rho_1}{\rho_1 + \rho_2} \] \[ W_i = \rho_i/Prev \] "
    r"\[ \sum_{i \ge 1} W_i = 1 \]": "definition definition proved",
    r"\[ y = 1 \text{ if } r > 1 \] \[ 2y = 3 \]": "definition definition",
    r"\[ m = r \] \[ m_0 = 2m \] \[ m_0 - m = r \] "
    r"\[ \tau + \tau_1 = r_{10} \]": "definition definition proved definition",
    r"\[ OOS = m \], where $m = r/O$. If $v = r$, \[ OOS = v \]": "proved refuted",
}
SOURCES = {
    "% \\[@false\\]\n\\[@true % + 1\n\\] 50\\% \\[@true\\]": "proved proved",
    r"\begin{verbatim} \[@false\] \end{verbatim} \verb|$$| \iffalse \[@false\] \fi \[@true\]": "proved",
    r"\url{a%b} \[@true\] \end{document} \[@false\]": "proved",
    r"\newcommand{\t}[2][0]{\tau_{#1#2}} \def\p#1{\rho_#1} \[ TN = \p0 \t{0} \] "
    r"\[ TN = \p0 \t[1]0 \]": "proved refuted",
    r"\DeclareMathOperator{\RNB}{RNB} \[ \RNB^{RI} \le 1 \] "
    r"\renewcommand\RNB{NB} \[ \RNB^{RI} \le Prev \]": "proved proved",
    r"\newcommand{\be}{\begin{equation}} \def\ee{\end{equation}} \be @false \ee": "refuted",
    r"\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq} @true \end{eq}": "proved",
    r"\def\a{\a} \[ \a = 1 \] \[ @true \]": "unreadable proved",
}


@pytest.mark.parametrize(("text", "expected"), (DISPLAYS | CONDITIONS | DEFINITIONS | SOURCES).items())
def test_verdicts(paper, text, expected):
    assert statuses(paper(r"$\rho_0$ \section{} " + text)) == expected


def test_a_three_stage_formula_needs_k_pinned(paper):
    path = paper(
        f"\\[{THREE_STAGE}\\]\n% nbsym: k=3\n\\[{THREE_STAGE}\\]\n% nbsym: k=any\n\\[{THREE_STAGE}\\]"
    )
    checked = nbsym.check(path)
    assert [(equation.status, equation.k) for equation in checked.equations] == [
        ("refuted", 4),
        ("proved", None),
        ("refuted", 4),
    ]
    assert checked.equations[0].worst_link.verdict.where_true == "k = 3"
    assert statuses(path, k=3) == "proved proved refuted"


def test_included_files_are_read_in_place(paper):
    paper(r"\newcommand{\spec}{\tau_{00}}" "\n" r"\[ x = 1 \]", "macros.tex")
    checked = nbsym.check(paper(r"\input{macros} \input{lost} \[ Sp = x \spec \]"))
    assert [(Path(each.file).name, each.line, each.status) for each in checked.equations] == [
        ("macros.tex", 2, "definition"),
        ("paper.tex", 1, "unreadable"),
        ("paper.tex", 1, "proved"),
    ]


def test_json_holds_a_counterexample_that_breaks_the_equation(paper, cli):
    result = cli("check", paper(r"\begin{equation}\label{eq:fp_0} @false \end{equation} \[@true\]"), "--json")
    wrong, right = json.loads(result.stdout)["equations"]
    assert (wrong["label"], wrong["status"], wrong["k"], right["label"]) == ("eq:fp_0", "refuted", 2, None)
    assert Fraction(wrong["witness"]["tau"][0][0]) != Fraction(wrong["witness"]["tau"][1][0])


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (r"\[@true\] \[x = 1\]", 0),
        (r"\[\int\] \[@false\]", 1),
        (r"\[\int\] \[@true\]", 0),
        (r"\[\int = 1\] \[@true\]", 3),
        (r"\[TP = z \rho_0\]", 3),
        ("No equations.", 3),
        ("% nbsym: k=1", 2),
        ("% nbsym: k=three", 2),
        ("% nbsym: f(x := y)", 2),
        (r"% nbsym: assume x > \text", 2),
        (r"\input{paper}", 2),
        (r"\newcommand{\a}{ \[@false\]", 2),
    ],
)
def test_exit_codes(paper, cli, text, code):
    assert cli("check", paper(text)).exit_code == code


def test_a_windows_file_gives_the_same_verdicts(tmp_path):
    (tmp_path / "windows.tex").write_bytes(MANUSCRIPT.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert statuses(tmp_path / "windows.tex") == statuses(MANUSCRIPT)


@pytest.mark.parametrize("k", [None, 3, 5])
def test_the_appendix_checks_out(tmp_path, k):
    counts = nbsym.check(nbsym.document(tmp_path / "appendix.tex", k)).counts
    assert counts["proved"] > 50
    assert counts["refuted"] == counts["undecided"] == counts["unreadable"] == 0


def test_chapter_4_of_the_dissertation(shared, tmp_path):
    lines = shared("sources/ahmed-2022-dissertation.txt").read_text(encoding="utf-8").split("\n")
    (tmp_path / "chapter.tex").write_text("\n" * 394 + "\n".join(lines[394:790]), encoding="utf-8")
    status_at = {
        equation.line: equation.status for equation in nbsym.check(tmp_path / "chapter.tex", k=3).equations
    }
    expected_utility, relative_net_benefit, expected_loss_as_printed = 572, 631, 518
    assert status_at[expected_utility] == status_at[relative_net_benefit] == "proved"
    assert status_at[expected_loss_as_printed] == "refuted"


def test_a_mangled_manuscript_never_crashes(paper):
    rng = random.Random(0)
    texts = list(DISPLAYS | CONDITIONS | DEFINITIONS | SOURCES)
    seen = set()
    for _ in range(300):
        text, other = rng.choices(texts, k=2)
        cut, start = rng.randrange(len(text)), rng.randrange(len(other))
        with contextlib.suppress(nbsym.InputError):
            checked = nbsym.check(
                paper(text[:cut] + other[start : start + 8] + text[cut + rng.randrange(4) :])
            )
            seen |= {
                equation["status"] for equation in json.loads(json.dumps(checked.to_dict()))["equations"]
            }
    assert seen >= {"proved", "refuted", "undecided", "definition", "unreadable"}
