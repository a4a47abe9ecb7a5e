"""The theorems about net benefit, each with its proof."""

import nbsym

INTRODUCTION = (
    r"Rows of $\tau$ and $u$ are test results and columns are true stages. All probabilities and $r$ are positive. "
    "nbsym found each proof by exact algebra."
)


def latex_sections():
    for verdict in nbsym.theorems():
        if not verdict:
            raise AssertionError(verdict)
        yield verdict.to_latex(steps=True)
