"""What a result has to say, before it is rendered as text, HTML, LaTeX or CSV.

Every string here is plain text, users' names included; each renderer escapes it for its own format.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIGURE_FORMATS = ("svg", "pdf", "png")


@dataclass(frozen=True)
class Estimate:
    """A number with its interval."""

    value: float
    low: float
    high: float


class Exact(float):
    """A number that is printed unrounded, such as a cut that readers will apply to their own patients."""


Cell = str | int | float | Estimate | None


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    printed: int | None = None  # the rows shown on screen, or 0 to leave it to the report and the exports


@dataclass(frozen=True)
class Chart:
    """A figure that is drawn only when it is asked for."""

    caption: str
    draw: "Callable[[Axes], Axes]"


@dataclass(frozen=True)
class Summary:
    title: str
    finding: Sequence[str]  # sentences in plain words, shown first
    tables: Mapping[str, Table]  # by a short name that also serves as a file name; the main one first
    choices: Sequence[str] = ()  # what was assumed where the user did not choose
    notes: Sequence[str] = ()  # cautions about this data
    charts: Mapping[str, Chart] = field(default_factory=dict)  # by short name; the main one first
    formulas: Sequence[str] = ()  # the catalogue's names that the result rests on
    stages: int | None = None  # the k at which to print those formulas
    methods: str = ""  # a paragraph to paste into a paper
    rerun: Mapping[str, str] = field(default_factory=dict)  # options, seed and input hash
    results: int | None = None  # the number of results for the formulas, where it is not `stages`
