"""What is printed compiles with pdflatex, and stays inside the page."""

import pytest

import nbsym
from nbsym.notation.escaping import escape


def article(folder, body):
    path = folder / "article.tex"
    path.write_text(
        f"\\documentclass{{article}}\\usepackage{{amsmath}}\\allowdisplaybreaks\\begin{{document}}\n{body}\n\\end{{document}}",
        encoding="utf-8",
    )
    return path


@pytest.mark.parametrize("k", [None, 3, 5])
def test_formulas_fit_a_plain_article(tmp_path, faults, k):
    names = [*nbsym.quantities(), "yield"]
    displays = [
        f"Text.\\begin{{equation}}{nbsym.latex(name, k, left_side=True)}\\end{{equation}}\n" for name in names
    ]
    assert faults(article(tmp_path, "\n".join([*displays, nbsym.derive("rnb_random", k).to_latex()]))) == []


def test_an_unbroken_formula_does_overflow(tmp_path, faults):
    assert "Overfull" in faults(article(tmp_path, f"\\[{nbsym.latex('ppv', 8, width=None)}\\]"))[0]


def test_any_text_compiles_once_escaped(tmp_path, faults):
    characters = [*range(0x20, 0x250), *range(0x370, 0x400), *range(0x2010, 0x2090), 0x4E2D, 0x1F600]
    assert faults(article(tmp_path, "\\raggedright " + escape(" ".join(map(chr, characters))))) == []
