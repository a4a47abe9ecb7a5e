"""What a result has to say, before it is rendered as text, HTML, LaTeX or CSV.

Every string here is plain text, users' names included; each renderer escapes it for its own format.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import nan
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from nbsym.report.formats.sliders import Sliders

FIGURE_FORMATS = ("svg", "pdf", "png")


@dataclass(frozen=True)
class Estimate:
    """A number with its interval, if it has one. It prints with the digits that the interval supports."""

    value: float
    low: float = nan
    high: float = nan
    percent: bool = False  # a share that prints as a percentage; exports keep the share


@dataclass(frozen=True)
class Share(Estimate):
    """A percentage that never has an interval, and so takes one column in exports."""

    percent: bool = True


class Exact(float):
    """A number that is printed with every digit, such as a cut that readers will apply to their own patients.

    Exports keep the value, even where a shorter number that does the same job is `printed` for it.
    """

    printed: float

    def __new__(cls, value: float, printed: float | None = None) -> "Exact":
        made = super().__new__(cls, value)
        made.printed = float(value if printed is None else printed)
        return made


Cell = str | int | float | Estimate | None
TableRows = list[Sequence[Cell]]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    printed: int | None = None  # the rows in the brief text; 0 leaves the table to --full
    exported_only: bool = False  # it repeats other tables, so the full text and the report leave it out


@dataclass(frozen=True)
class Chart:
    """A figure that is drawn only when it is asked for."""

    caption: str
    draw: "Callable[[Axes], Axes]"


@dataclass(frozen=True)
class Summary:
    title: str
    finding: Sequence[str]  # the answer, in plain sentences
    tables: Mapping[str, Table]  # by a short name that also serves as a file name; the main one first
    choices: Sequence[str] = ()  # what was assumed where the user did not choose
    notes: Sequence[str] = ()  # cautions about this data
    charts: Mapping[str, Chart] = field(default_factory=dict)  # by short name; the main one first
    formulas: Sequence[str] = ()  # the catalogue's names that the result rests on
    stages: int | None = None  # the k at which to print those formulas
    methods: str = ""  # a paragraph to paste into a paper
    rerun: Mapping[str, str] = field(default_factory=dict)  # options, seed and input hash
    results: int | None = None  # the number of results for the formulas, where it is not `stages`
    question: Sequence[str] = ()  # what was asked, shown before the finding
    hint: str = ""  # which options would ask it better; a report's reader has no use for this
    rules: Sequence[str] = ()  # how to apply each test, the leading one first
    details: Sequence[str] = ()  # choices and remarks that only --full and the report show
    # The report's open part: under each heading, the names of tables and charts. All others are folded.
    # By default it holds the tables of the brief text.
    sections: Mapping[str, Sequence[str]] = field(default_factory=dict)
    lead_chart: str | None = None  # the figure beside the finding, if not the main one
    printed_notes: int | None = None  # how many of the notes the brief text has room for
    sliders: "Callable[[], Sliders] | None" = None  # made only for the web page
