"""The options of `check`, and what it prints."""

import json
import pickle

import pytest
from sympy import Eq, symbols

import nbsym

PAPER = r"""Let $m = r/O$.
\[ \mathrm{OOS} = m \]
\begin{equation}\label{eq:rnb} \mathrm{RNB}^{RI} = \mathrm{Se} + m (1 - \tau_{00}) \end{equation}
\[ \mathrm{TP} + 1 = (\rho_1 \]
"""


@pytest.fixture
def paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def written(text, name="paper.tex"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    return written


def test_it_prints_the_problems_and_then_the_counts(paper, cli):
    run = cli("check", paper(PAPER))
    notation, wrong, unreadable, counts = run.stdout.split("\n\n")
    assert run.exit_code == 1
    assert notation.startswith("Notation: nbsym's")
    assert wrong.startswith("paper.tex:3 (eq:rnb): refuted\n    \\mathrm{RNB}^{RI} = ")
    assert "Uses the definition from line 1: m = r/O" in wrong
    assert "Counterexample: " in wrong and r"\tau_{00} = " in wrong
    assert r"what was meant: \mathrm{RNB}^{RI} = \mathrm{Se} - m" in wrong
    assert unreadable.startswith("paper.tex:4: unreadable")
    assert counts == "3 equations: 1 refuted, 1 unreadable, 1 proved.\n"


def test_all_and_json_list_everything(paper, cli):
    assert "paper.tex:2: proved" in cli("check", paper(PAPER), "--all").stdout
    assert len(json.loads(cli("check", "paper.tex", "--json").stdout)["equations"]) == 3


def test_the_result_pickles(paper):
    checked = nbsym.check(paper(PAPER))
    assert str(pickle.loads(pickle.dumps(checked))) == str(checked)


def test_the_notation_can_be_forced(paper, cli):
    name = paper(r"\[ \mathrm{Se} (TP + FP) = TP \]")
    assert [cli("check", name, *more).exit_code == 1 for more in ([], ["--notation", "none"])] == [
        True,
        False,
    ]


a, b, s = symbols("a b s")


@pytest.mark.parametrize(
    "define", ["s := a + b", "s = a + b", r"s := \frac{2a + 2b}{2}", {"s": "a + b"}, Eq(s, a + b)]
)
def test_a_definition_can_be_given(paper, define):
    name = paper(r"\[ s - b = a \]")
    assert nbsym.check(name).status != "proved"
    assert "Uses the given definition" in nbsym.check(name, define=define).to_text(all=True)
    assert nbsym.check(name, define=define).status == "proved"


def test_assumptions_and_files_of_definitions(paper, cli):
    name = paper(r"\[ s - b > 0 \]")
    paper("# ours\ns := a + b\nassume a > 0\n", "ours.txt")
    paper(r"\[ s = a + b \] \[ 1 = 2 \]", "earlier.tex")
    assert cli("check", name, "--define", "s := a + b").exit_code != 0
    assert cli("check", name, "--using", "earlier.tex", "--assume", "a > 0").exit_code == 0
    assert (
        "definition from ours.txt:2: s := a + b" in cli("check", name, "--using", "ours.txt", "--all").stdout
    )


@pytest.mark.parametrize(
    "options", [{"define": "s"}, {"assume": "a"}, {"define": [None]}, {"notation": "x"}, {"using": 1}]
)
def test_bad_options_are_refused(paper, options):
    with pytest.raises(nbsym.InputError):
        nbsym.check(paper(PAPER), **options)


def test_a_markdown_label_is_printed(paper, cli):
    assert (
        "a.qmd:1 (eq-sum): proved"
        in cli("check", paper("$$ 1 + 1 = 2 $$ {#eq-sum}", "a.qmd"), "--all").stdout
    )
