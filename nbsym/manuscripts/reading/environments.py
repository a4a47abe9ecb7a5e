"""Values that are set out in rows: cases and matrices."""

from typing import TYPE_CHECKING

from sympy import Basic, Tuple

from nbsym.errors import InputError
from nbsym.manuscripts.reading.constructs import SURE, Cases, Matrix, Transposed
from nbsym.notation.tex import words
from nbsym.notation.tex.marks import GAP, content, unpunctuated
from nbsym.notation.tex.rows import rows
from nbsym.notation.tex.tokens import FONTS, TEXT_FONTS, Cursor, Tokens, spelt, split

if TYPE_CHECKING:
    from nbsym.manuscripts.reading.reader import Reader

CASES = (r"\begin{cases}", r"\begin{dcases}")
MATRICES = {rf"\begin{{{name}}}" for name in ("matrix", "pmatrix", "bmatrix", "smallmatrix", "array")}


def environment_value(cursor: Cursor, reader: "Reader", opening: str) -> Basic:
    body = rows(cursor.until(opening.replace("begin", "end")))
    if opening in CASES:
        return Cases(*(part for row in body for part in _case(row, reader)))
    entries = [[reader.value(cell) for cell in split(row, ["&"])[0]] for row in body]
    if len({len(row) for row in entries}) != 1:
        raise InputError("The rows of this matrix differ in length.")
    matrix = Matrix(*(Tuple(*row) for row in entries))
    return cursor.trying(_transposed, reader, matrix) or matrix


def _transposed(cursor: Cursor, reader: "Reader", matrix: Basic) -> Basic | None:
    return (
        Transposed(matrix)
        if cursor.skip("^") and reader.names.label_above("", cursor.script()) == "T"
        else None
    )


def _case(row: Tokens, reader: "Reader") -> tuple[Basic, Basic]:
    """A value and its event."""
    value, *rest = [cell for cell in split(row, ["&", GAP])[0] if content(cell)]
    if not rest:  # words alone may part a value from its condition
        cut = next((at for at, token in enumerate(value) if at and token.text in TEXT_FONTS), len(value))
        value, rest = value[:cut], [value[cut:]]
    condition = unpunctuated([token for cell in rest for token in cell])
    is_default = words.OTHERWISE.search(spelt(condition).lower())
    event = SURE if is_default else reader.events.event(_after_opener(condition))
    return reader.value(unpunctuated(value)), event


def _after_opener(condition: Tokens) -> Tokens:
    cursor = Cursor(condition)
    if cursor.peek() in FONTS and cursor.take() and words.CASE_OPENER.fullmatch(spelt(cursor.argument())):
        return condition[cursor.place :]
    return condition
