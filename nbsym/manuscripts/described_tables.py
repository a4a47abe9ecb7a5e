"""What the sentence that introduces a table says of it: that it holds counts, and which index is the true stage."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from sympy import Basic, Indexed, Sum

from nbsym.algebra.model import Array, Axis
from nbsym.manuscripts.documents.stream import Inline, Part, Words
from nbsym.manuscripts.reading import constructs as made
from nbsym.notation.tex.tokens import spelt

_ENTRY = re.compile(
    r"\$\\?(?P<name>[A-Za-z]+)_\{(?P<first>[a-z]),?(?P<second>[a-z])\}(?:=[^$]*)?\$,? "
    r"(?:(?:be|is|as|for|denotes?|represents?|gives?) the (?:observed )?"
    r"(?:(?P<counts>number of|count|frequency)|(?P<joint>joint (?:probability|proportion))))?"
)
_TRUTH = re.compile(
    r"\b(?:true|actual|reference|gold.standard)(?: standard| disease)? "
    r"(?:stage|class|category|status|state|grade|label|diagnosis)(?: is)? \$([a-z])\$"
)


@dataclass(frozen=True)
class Description:
    name: str
    holds_counts: bool
    is_joint: bool
    stage_axis: int | None

    def declared(self, formulas: Iterable[Basic]) -> Array | None:
        """The table, over the widest range that these formulas sum it."""
        axis = _widest_range(self.name, formulas)
        if axis is None or not (self.holds_counts or self.is_joint):
            return None
        table = Array(self.name, (axis, axis), "positive", holds_counts=self.holds_counts)
        return table if self.holds_counts else replace(table, sums_over=(0, 1))


def descriptions(parts: Iterable[Part]) -> Iterator[Description]:
    text = "".join(map(_as_text, parts))
    for sentence in re.split(r"(?<=[.;]) |\n", re.sub(" +", " ", text)):
        entries = list(_ENTRY.finditer(sentence))
        if len({entry.group("first", "second") for entry in entries}) != 1:
            continue
        indices = entries[0].group("first", "second")
        axes = {indices.index(letter) for letter in _TRUTH.findall(sentence) if letter in indices}
        stage_axis = min(axes) if len(axes) == 1 and len(set(indices)) == 2 else None
        for entry in entries:
            yield Description(entry["name"], bool(entry["counts"]), bool(entry["joint"]), stage_axis)


def _as_text(part: Part) -> str:
    if isinstance(part, Inline):
        return f"${spelt(part.tokens).replace(' ', '')}$"
    return re.sub(r"\s", " ", part.text) if isinstance(part, Words) else "\n"


def _widest_range(name: str, formulas: Iterable[Basic]) -> Axis | None:
    sums = [part for formula in formulas for part in made.parts_of(formula) if isinstance(part, Sum)]
    letters = {limit[0] for part in sums for limit in part.limits}
    ranges = [
        (low, high)
        for part in sums
        for index, low, high in part.limits
        if low.is_Integer and not high.free_symbols & letters
        for entry in made.parts_of(part)
        if isinstance(entry, Indexed) and entry.base.name == name and index in entry.indices
    ]
    if len({high.as_coeff_Add()[1] for _, high in ranges}) != 1:
        return None
    lows, highs = zip(*ranges, strict=True)
    return min(lows), max(highs, key=lambda high: high.as_coeff_Add()[0])
