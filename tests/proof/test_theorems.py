import subprocess

import pytest

import nbsym
from derivations.output import ROOT, article, generated
from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.quantity import Step
from nbsym.proof import theorems


def test_every_theorem_and_derivation_step_is_proved():
    verdicts = [*theorems.prove_theorems(), *theorems.prove_derivations()]
    assert [verdict.title for verdict in verdicts if not verdict] == []
    assert all(verdict.holds_from == 2 or verdict.title.startswith("Two stages") for verdict in verdicts)
    assert {verdict.title.split(",")[0] for verdict in verdicts} >= set(CATALOGUE)


def test_a_wrong_step_is_caught(monkeypatch):
    wrong = Step("Slip", CATALOGUE["tp"].symbol, CATALOGUE["fn"].definition)
    monkeypatch.setattr(theorems, "catalogue_steps", lambda name: [wrong])
    assert next(theorems.prove_derivations()).status == "refuted"


@pytest.mark.parametrize("theorem", [t for t in theorems.THEOREMS if t.options], ids=lambda t: t.title)
def test_a_theorem_needs_its_options(theorem):
    assert nbsym.prove(theorem.claim).status == "refuted"


@pytest.fixture(scope="module")
def files():
    return generated()


def test_committed_output_is_current(files):
    for name, content in files.items():
        assert (ROOT / name).read_text(encoding="utf-8") == content, (
            f"{name} is stale. Run: python -m derivations"
        )


def test_the_latex_compiles(files, program, tmp_path):
    claims = ["a_b > x[1]", "tp == fn + rho[11]", "k < 1000", "W[i] <= 1", "relative_utility <= 1"]
    others = article("Verdicts", "", [nbsym.prove(claim).to_latex(steps=True) for claim in claims])
    for content in (files["derivations/errata.tex"], files["derivations/theorems.tex"], others):
        (tmp_path / "paper.tex").write_text(content, encoding="utf-8")
        command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert result.returncode == 0 and "Overfull" not in result.stdout, result.stdout[-2000:]
