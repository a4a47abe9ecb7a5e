"""The solution of an equation or an inequality, as text, LaTeX and JSON."""

from collections.abc import Callable
from typing import Any

from sympy import And, Basic, Eq, S

from nbsym.notation.latex import to_latex
from nbsym.notation.layout import COLUMN
from nbsym.notation.text import to_text
from nbsym.proof.solving.solutions import Solution


def _plain(claim: Basic) -> str:
    if isinstance(claim, And):
        return " and ".join(map(_plain, claim.args))
    return f"{to_text(claim.lhs)} = {to_text(claim.rhs)}" if isinstance(claim, Eq) else to_text(claim)


def _worded(solution: Solution, display: Callable[[Basic], str], inline: Callable[[Basic], str]) -> list[str]:
    if not solution.cases or S.true in solution.cases:
        lines = [
            f"It holds for {'every' if solution.cases else 'no'} possible value of {inline(solution.unknown)}."
        ]
    else:
        lines = [line for case in solution.cases for line in ("or", display(case))][1:]
    provided = f", provided that {' and '.join(map(inline, solution.provided))}" if solution.provided else ""
    return [*lines, f"Proved{f' for {solution.where_true}' if solution.where_true else ''}{provided}."]


def solution_text(solution: Solution) -> str:
    return "\n".join(_worded(solution, _plain, _plain))


def solution_latex(solution: Solution) -> str:
    def inline(expr: Basic) -> str:
        return f"${to_latex(expr, model=solution.model)}$"

    *lines, proved = _worded(
        solution, lambda case: f"\\[\n{to_latex(case, model=solution.model, width=COLUMN)}\n\\]", inline
    )
    return "\n".join([*lines, f"% {proved}" if not solution.provided else proved.replace(">=", r"$\ge$")])


def solution_dict(solution: Solution) -> dict[str, Any]:
    def described(expr: Basic) -> dict[str, str]:
        return {"text": to_text(expr), "latex": to_latex(expr, model=solution.model)}

    return {
        "symbol": to_text(solution.unknown),
        "solutions": [described(case.rhs if solution.is_equation else case) for case in solution.cases],
        "provided": list(map(described, solution.provided)),
        "proved_for": solution.where_true,
    }
