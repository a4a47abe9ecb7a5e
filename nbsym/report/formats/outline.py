"""The order of a report, which the web page and the Word file share."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count
from platform import python_version

from nbsym import __version__
from nbsym.report.summary import Chart, Summary, Table

_LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy", "sympy": "SymPy"}


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure, with its number."""

    label: str
    content: Table | Chart


@dataclass(frozen=True)
class Outline:
    lead: Exhibit | None  # the figure beside the finding
    sections: Sequence[tuple[str, Sequence[Exhibit]]]
    supplement: Sequence[Exhibit]
    rerun: Sequence[tuple[str, str]]


def outline(summary: Summary) -> Outline:
    tables, charts = summary.shown_tables(full=True), dict(summary.charts)
    table_numbers, figure_numbers = count(1), count(1)

    def numbered(content: Table | Chart) -> Exhibit:
        if isinstance(content, Table):
            return Exhibit(f"Table {next(table_numbers)}", content)
        return Exhibit(f"Figure {next(figure_numbers)}", content)

    def taken(names: Sequence[str]) -> list[Exhibit]:
        return [numbered(left.pop(name)) for name in names for left in (tables, charts) if name in left]

    lead = numbered(charts.pop(summary.lead_chart or next(iter(charts)))) if charts else None
    headings = summary.sections or {"Results": [name for name in tables if tables[name].printed != 0]}
    sections = [(heading, exhibits) for heading, names in headings.items() if (exhibits := taken(names))]
    libraries = ", ".join(f"{name} {version(package)}" for package, name in _LIBRARIES.items())
    rerun = [
        ("Version", f"nbsym {__version__} (Python {python_version()}, {libraries})"),
        *summary.rerun.items(),
    ]
    return Outline(lead, sections, taken([*tables, *charts]), rerun)
