"""Each generated file, by its path in the repository."""

from pathlib import Path

from derivations import errata, theorems

ROOT = Path(__file__).parents[1]
NOTICE = "Written by `python -m derivations`."


def article(title, introduction, sections):
    preamble = [
        f"% {NOTICE}",
        r"\documentclass[a4paper]{article}",
        r"\usepackage[margin=25mm]{geometry}",
        r"\usepackage{amsmath}",
    ]
    opening = [r"\setlength{\parindent}{0pt}", r"\begin{document}", rf"\section*{{{title}}}", introduction]
    return "\n\n".join(["\n".join(preamble + opening), *sections, r"\end{document}"]) + "\n"


def generated():
    findings = errata.findings()
    return {
        "derivations/errata.tex": article("Errata", errata.INTRODUCTION, errata.latex_sections(findings)),
        "derivations/theorems.tex": article("Theorems", theorems.INTRODUCTION, theorems.latex_sections()),
        "docs/errata.md": "\n\n".join([f"<!-- {NOTICE} -->", *errata.markdown_sections(findings)]) + "\n",
    }
