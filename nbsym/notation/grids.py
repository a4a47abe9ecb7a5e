"""Matrices with labelled axes: test results T in rows, true stages D in columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sympy import Expr, S

from nbsym.algebra.matrices import MATRICES
from nbsym.algebra.model import Model
from nbsym.algebra.roles import roles_of
from nbsym.algebra.symbols import k
from nbsym.notation.latex import LatexPrinter
from nbsym.notation.layout import ROW, ink
from nbsym.notation.staging import from_stages
from nbsym.notation.text import to_text

_ROWS_ON_A_PAGE = 25
_COLUMN_GAP = 1.0


@dataclass(frozen=True)
class Grid:
    entry: Callable[[Expr, Expr], Expr]
    results: Sequence[Expr | None]  # None stands for dots
    stages: Sequence[Expr | None]


def grid_of(
    entry: Callable[[Expr, Expr], Expr],
    stages: int | None,
    results: int | None = None,
    *,
    first: Expr = S.Zero,
    last: Expr = k - 1,
) -> Grid:
    def axis(length: int | None) -> list[Expr | None]:
        return [first, first + 1, None, last] if length is None else [first + at for at in range(length)]

    return Grid(entry, axis(results or stages), axis(stages))


def matrix_grid(name: str, stages: int | None, model: Model) -> Grid:
    """One of the model's matrices, in the author's arrays and ranges."""
    roles = roles_of(model)

    def entry(*at: Expr) -> Expr:
        from_zero = (each - roles.first if each.is_number else k - 1 for each in at)
        return from_stages(MATRICES[name].entry(*from_zero), roles)

    return grid_of(entry, stages or roles.fixed_size, first=roles.first, last=roles.last)


def grid_text(grid: Grid) -> str:
    lines = [["", *("..." if stage is None else f"D = {stage}" for stage in grid.stages)]]
    for result in grid.results:
        cells = (
            "..." if result is None or at is None else to_text(grid.entry(result, at)) for at in grid.stages
        )
        lines.append(["..." if result is None else f"T = {result}", *cells])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def grid_blocks(grid: Grid, printer: LatexPrinter, width: float) -> list[str]:
    """The matrix as one `array`, or as several blocks if it is too wide or too long for a page."""

    def heading(letter: str, at: Expr | None, dots: str) -> tuple[str, float]:
        text = dots if at is None else f"{letter} = {printer.line(at).text}"
        return text, ink(text).width + 1.2

    def cell(result: Expr | None, stage: Expr | None) -> tuple[str, float]:
        if result is None or stage is None:
            return (r"\vdots" if stage is not None else r"\cdots" if result is not None else r"\ddots"), 1.3
        return printer.line(grid.entry(result, stage))[:2]

    blocks: list[str] = []
    for start in range(0, len(grid.results), _ROWS_ON_A_PAGE):
        results = grid.results[start : start + _ROWS_ON_A_PAGE]
        labels = [("", 0.0), *(heading("T", result, r"\vdots") for result in results)]
        groups: list[list[list[tuple[str, float]]]] = []
        for stage in grid.stages:
            column = [heading("D", stage, r"\cdots"), *(cell(result, stage) for result in results)]
            if not groups or _width([*groups[-1], column]) > width:
                groups.append([labels])
            groups[-1].append(column)
        blocks += map(_array, groups)
    return blocks


def _width(columns: Sequence[Sequence[tuple[str, float]]]) -> float:
    return sum(max(width for _, width in column) + _COLUMN_GAP for column in columns)


def _array(columns: Sequence[Sequence[tuple[str, float]]]) -> str:
    top, *lines = (" & ".join(text for text, _ in row) for row in zip(*columns, strict=True))
    body = ROW.join(lines)
    return f"\\begin{{array}}{{c|{'c' * (len(columns) - 1)}}}\n{top} \\\\ \\hline\n{body}\n\\end{{array}}"


def grid_latex(grid: Grid, printer: LatexPrinter, width: float) -> str:
    blocks = grid_blocks(grid, printer, width)
    return (
        blocks[0]
        if len(blocks) == 1
        else "\\begin{gathered}\n" + " \\\\[2ex]\n".join(blocks) + "\n\\end{gathered}"
    )
