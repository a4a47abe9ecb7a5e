"""Matrices with labelled axes: test results T in rows, true stages D in columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sympy import Expr, MatrixBase, S

from nbsym.algebra.matrices import MATRICES
from nbsym.algebra.model import Model
from nbsym.algebra.roles import roles_of
from nbsym.algebra.symbols import k
from nbsym.notation.latex import LatexPrinter
from nbsym.notation.layout import ROW, Piece, environment, ink
from nbsym.notation.staging import from_stages
from nbsym.notation.text import to_text

_ROWS_ON_A_PAGE = 25
_COLUMN_GAP = 1.0
_Column = list[Piece]


@dataclass(frozen=True)
class PrintedMatrix:
    entry: Callable[[Expr, Expr], Expr]
    results: Sequence[Expr | None]  # None stands for dots
    stages: Sequence[Expr | None]

    @staticmethod
    def of(matrix: MatrixBase) -> "PrintedMatrix":
        return PrintedMatrix(lambda *at: matrix[at], *(list(map(S, range(size))) for size in matrix.shape))

    @staticmethod
    def named(name: str, stages: int | None, model: Model) -> "PrintedMatrix":
        """One of the model's matrices, in the author's arrays and ranges."""
        roles = roles_of(model)
        first, stages = roles.first, stages or roles.fixed_size

        def entry(*at: Expr) -> Expr:
            from_zero = (each - first if each.is_number else k - 1 for each in at)
            return from_stages(MATRICES[name].entry(*from_zero), roles)

        axis = [first + at for at in range(stages)] if stages else [first, first + 1, None, roles.last]
        return PrintedMatrix(entry, axis, axis)

    def to_text(self) -> str:
        lines = [["", *("..." if stage is None else f"D = {stage}" for stage in self.stages)]]
        for result in self.results:
            cells = ("..." if None in (result, at) else to_text(self.entry(result, at)) for at in self.stages)
            lines.append(["..." if result is None else f"T = {result}", *cells])
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def to_latex(self, printer: LatexPrinter, width: float) -> str:
        arrays = self.arrays(printer, width)
        return arrays[0] if len(arrays) == 1 else environment("gathered", [" \\\\[2ex]\n".join(arrays)])

    def arrays(self, printer: LatexPrinter, width: float) -> list[str]:
        """The matrix as one `array`, or as several blocks if it is too wide or too long for a page."""

        def heading(letter: str, at: Expr | None, dots: str) -> Piece:
            text = dots if at is None else f"{letter} = {printer.line(at).text}"
            return Piece(text, ink(text).width + 1.2)

        def cell(result: Expr | None, stage: Expr | None) -> Piece:
            if result is None:
                return Piece(r"\ddots" if stage is None else r"\vdots", 1.3)
            return Piece(r"\cdots", 1.3) if stage is None else printer.line(self.entry(result, stage))

        blocks: list[list[_Column]] = []
        for start in range(0, len(self.results), _ROWS_ON_A_PAGE):
            results = self.results[start : start + _ROWS_ON_A_PAGE]
            labels = [Piece("", 0.0), *(heading("T", result, r"\vdots") for result in results)]
            for at, stage in enumerate(self.stages):
                column = [heading("D", stage, r"\cdots"), *(cell(result, stage) for result in results)]
                if at == 0 or _width([*blocks[-1], column]) > width:
                    blocks.append([labels])
                blocks[-1].append(column)
        return list(map(_array, blocks))


def _width(columns: Sequence[_Column]) -> float:
    return sum(max(piece.width for piece in column) + _COLUMN_GAP for column in columns)


def _array(columns: Sequence[_Column]) -> str:
    top, *lines = (" & ".join(piece.text for piece in row) for row in zip(*columns, strict=True))
    body = ROW.join(lines)
    return f"\\begin{{array}}{{c|{'c' * (len(columns) - 1)}}}\n{top} \\\\ \\hline\n{body}\n\\end{{array}}"
