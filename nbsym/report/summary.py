"""What a result has to say, before it is rendered as text, HTML, LaTeX or CSV.

Every string here is plain text, users' names included; each renderer escapes it for its own format.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from math import nan
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from nbsym.report.formats.sliders import Sliders

FIGURE_FORMATS = ("svg", "pdf", "png")
_ROWS_IN_FULL = 100  # of a table, in the full text and the report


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


class Rounded(float):
    """A number that prints as `shown`, with every digit of that. Exports keep the number itself."""

    shown: float

    def __new__(cls, value: float, shown: float) -> "Rounded":
        made = super().__new__(cls, value)
        made.shown = float(shown)
        return made

    def __getnewargs__(self) -> tuple[float, float]:  # type: ignore[override]
        return float(self), self.shown


Cell = str | int | float | Estimate | None
Row = dict[str, Cell]  # by heading


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    printed: int | None = None  # the rows in the brief text; 0 leaves the table to --full
    exported_only: bool = False  # it repeats other tables, so the full text and the report leave it out

    @classmethod
    def of(cls, title: str, rows: Sequence[Row], note: str = "", printed: int | None = None) -> "Table":
        """From rows that all have the same headings. No heading may be a user's name, which could repeat another."""
        return cls(title, list(rows[0]) if rows else [], [tuple(row.values()) for row in rows], note, printed)

    def shortened(self, name: str, at_least: int) -> "Table":
        """Cut to its `printed` rows, or to `at_least` if that is more, saying what it omits."""
        count = len(self.rows) if self.printed is None else max(self.printed, at_least)
        if count >= len(self.rows):
            return self
        omitted = f"First {count} of {len(self.rows):,} rows; --tables or to_frame({name!r}) gives all."
        return replace(self, rows=self.rows[:count], note=f"{self.note} {omitted}".strip())


@dataclass(frozen=True)
class Chart:
    """A figure that is drawn only when it is asked for."""

    caption: str
    draw: "Callable[[Axes], None]"


@dataclass(frozen=True)
class Basis:
    """The catalogue's quantities that a result rests on, and the size at which to print their formulas."""

    names: Sequence[str] = ()
    stages: int | None = None
    results: int | None = None  # where their number is not that of the stages


@dataclass(frozen=True)
class Summary:
    title: str
    finding: Sequence[str]  # the answer, in plain sentences
    tables: Mapping[str, Table]  # by a short name that also serves as a file name; the main one first
    _: KW_ONLY
    charts: Mapping[str, Chart] = field(default_factory=dict)  # likewise

    # Before the finding.
    question: Sequence[str] = ()
    hint: str = ""  # which options would ask it better; a report's reader has no use for this
    rules: Sequence[str] = ()  # how to apply each test, the leading one first

    # After the tables.
    choices: Sequence[str] = ()  # what was assumed where the user did not choose
    details: Sequence[str] = ()  # choices and remarks that only --full and the report show
    notes: Sequence[str] = ()  # cautions about this data
    printed_notes: int | None = None  # how many of them the brief text has room for

    # In the report only.
    lead_chart: str | None = None  # the figure beside the finding, if not the main one
    # The open part: under each heading, the names of tables and charts. By default, the tables of the brief text.
    sections: Mapping[str, Sequence[str]] = field(default_factory=dict)
    sliders: "Callable[[], Sliders] | None" = None  # made only for the web page
    methods: str = ""  # a paragraph to paste into a paper
    basis: Basis = Basis()
    rerun: Mapping[str, str] = field(default_factory=dict)  # options, seed and input hash

    def shown_tables(self, *, full: bool = False) -> dict[str, Table]:
        """The tables of the brief text, or of the full one, each cut to the rows that it shows there."""
        return {
            name: table.shortened(name, _ROWS_IN_FULL if full else 0)
            for name, table in self.tables.items()
            if (not table.exported_only if full else table.printed != 0)
        }
