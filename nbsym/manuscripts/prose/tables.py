"""What a manuscript's words say of its tables: which hold counts, and which index is the true stage."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sympy import Basic, Indexed, Sum

from nbsym.algebra.model import Array, Axis
from nbsym.manuscripts.documents.stream import Part
from nbsym.manuscripts.meaning.variables import CONVENTIONAL, DISEASE
from nbsym.manuscripts.prose.sentences import Sentence, in_sentences
from nbsym.manuscripts.reading.trees import found_in
from nbsym.notation.tex import words


@dataclass(frozen=True)
class DescribedTable:
    holds_counts: bool
    is_joint: bool
    stage_axis: int | None


@dataclass(frozen=True)
class TableDescriptions:
    """The tables by name, and the letters that are said to be the true stage, the result and the total."""

    tables: tuple[tuple[str, DescribedTable], ...]
    truths: frozenset[str]
    results: frozenset[str]
    totals: frozenset[str]

    def _of(self, name: str) -> list[DescribedTable]:
        return [table for own, table in self.tables if own == name.rstrip("_")]

    def is_stage(self, variable: Basic) -> bool:
        """The words decide. Only where they say nothing does a usual letter, such as D."""
        if self.truths:
            return str(variable).rstrip("_") in self.truths
        return CONVENTIONAL.get(variable) == DISEASE and str(variable) not in self.results

    def stage_axis(self, name: str) -> int | None:
        axes = {table.stage_axis for table in self._of(name)} - {None}
        return axes.pop() if len(axes) == 1 else None

    def declared(self, name: str, formulas: Iterable[Basic]) -> Array | None:
        """A table of counts or of joint shares, over the widest range that these formulas sum it."""
        table = next((table for table in self._of(name) if table.holds_counts or table.is_joint), None)
        if table is None or (axis := _widest_range(name, formulas)) is None:
            return None
        return Array(name, (axis, axis), "positive", (0, 1) * table.is_joint, holds_counts=table.holds_counts)


def described(parts: Iterable[Part], variables: Iterable[Basic]) -> TableDescriptions:
    sentences = [_as_text(item) for item in in_sentences(parts) if isinstance(item, Sentence)]
    tables = (table for sentence in sentences for clause in sentence.split("; ") for table in _tables(clause))
    text = "\n".join(sentences)
    truths = _letters(text, words.TRUE_STAGE) & {str(variable).rstrip("_") for variable in variables}
    return TableDescriptions(tuple(tables), truths, _letters(text, words.RESULT), _letters(text, words.TOTAL))


def _letters(text: str, phrase: str) -> frozenset[str]:
    """Those that stand after the phrase, or are said to be what it names."""
    letter = r"\$([A-Za-z])(?:\\in[^$]*)?\$"
    before = re.findall(rf"{letter} {words.IS_THE} {phrase}", text)
    return frozenset([*before, *re.findall(rf"{phrase}(?: is)? {letter}", text)])


def _tables(sentence: str) -> Iterator[tuple[str, DescribedTable]]:
    entries = list(words.TABLE_ENTRY.finditer(sentence))
    if len({entry.group("first", "second") for entry in entries}) == 1:
        indices = entries[0].group("first", "second")
        axes = [axis for axis, index in enumerate(indices) if index in _letters(sentence, words.TRUE_STAGE)]
        stage_axis = axes[0] if len(axes) == 1 else None
        for entry in entries:
            yield entry["name"], DescribedTable(bool(entry["counts"]), bool(entry["joint"]), stage_axis)


def _as_text(sentence: Sentence) -> str:
    return " ".join(
        sentence.with_formulas(sentence.text, lambda latex: f"${latex.replace(' ', '')}$").split()
    )


def _widest_range(name: str, formulas: Iterable[Basic]) -> Axis | None:
    sums = [part for formula in formulas for part in found_in(formula, Sum)]
    letters = {limit[0] for part in sums for limit in part.limits}
    ranges = [
        (low, high)
        for part in sums
        for index, low, high in part.limits
        if low.is_Integer and not high.free_symbols & letters
        for entry in found_in(part, Indexed)
        if entry.base.name == name and index in entry.indices
    ]
    if len({high.as_coeff_Add()[1] for _, high in ranges}) != 1:
        return None
    lows, highs = zip(*ranges, strict=True)
    return min(lows), max(highs, key=lambda high: high.as_coeff_Add()[0])
