"""What every result can do: print, show in a notebook, and export its tables, figures and report."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from nbsym.data.writing import check_writable, write_atomically
from nbsym.errors import InputError, require_choice
from nbsym.report.cells import flattened
from nbsym.report.json import to_json
from nbsym.report.summary import FIGURE_FORMATS, Summary
from nbsym.report.text import summary_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_Part = TypeVar("_Part")
_Place = str | PathLike[str]


class Result(ABC):
    """A subclass supplies `to_dict` and `summary`; as a dataclass it passes `repr=False`.

    No method writes over a file in its `protect` argument, or in a subclass's attribute `inputs`.
    """

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The result in plain Python types, as `--json` prints it."""

    @abstractmethod
    def summary(self) -> Summary:
        """The finding, tables and figures, before they are rendered."""

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self, *, full: bool = False) -> str:
        """What `print` shows; with `full`, every table and choice."""
        return summary_text(self.summary(), full=full)

    def _repr_html_(self) -> str:
        from nbsym.report.html import notebook_html

        return notebook_html(self.summary())

    def to_json(self) -> str:
        """Strict JSON: infinities are the strings "Infinity" and "-Infinity", and undefined is null."""
        return to_json(self.to_dict())

    def to_frame(self, table: str | None = None) -> "DataFrame":
        """The main table, or the one named, unrounded; an interval's ends are columns of their own."""
        from pandas import DataFrame

        header, rows = flattened(_pick("table", table, self.summary().tables))
        return DataFrame(rows, columns=header)

    def to_latex(self, table: str | None = None) -> str:
        """The main table, or the one named, as booktabs LaTeX."""
        from nbsym.report.latex import table_latex

        return table_latex(_pick("table", table, self.summary().tables))

    def to_csv(self, path: _Place | None = None, table: str | None = None) -> str:
        """The main table, or the one named, as CSV; it is also written to `path` if one is given."""
        from nbsym.report.csv import table_csv

        text = table_csv(_pick("table", table, self.summary().tables))
        if path is not None:
            self._write({Path(path): text}, ())
        return text

    def plot(self, kind: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the main figure, or the one named, on `ax` or on a new pyplot figure."""
        from nbsym.report.figures.canvas import axes_or_new

        return _pick("figure", kind, self.summary().charts).draw(axes_or_new(ax))

    def report(self, path: _Place, *, protect: Iterable[Path] = ()) -> Path:
        """Write the finding, tables, figures and methods as one offline page (.html) or for Word (.docx)."""
        path = check_report_name(path)
        if path.suffix.lower() == ".docx":
            from nbsym.report.word import report_docx

            return self._write({path: report_docx(self.summary())}, protect)[0]
        from nbsym.report.html import report_html

        return self._write({path: report_html(self.summary())}, protect)[0]

    def save_tables(self, directory: _Place, *, protect: Iterable[Path] = ()) -> list[Path]:
        """Write every table as NAME.tex and NAME.csv."""
        from nbsym.report.csv import table_csv
        from nbsym.report.latex import table_latex

        tables = _some("table", self.summary().tables)
        contents = {
            Path(directory, stem + suffix): render(table)
            for stem, table in zip(_file_stems(tables), tables.values(), strict=True)
            for suffix, render in ((".tex", table_latex), (".csv", table_csv))
        }
        return self._write(contents, protect)

    def save_figures(
        self, directory: _Place, format: str = "svg", *, protect: Iterable[Path] = ()
    ) -> list[Path]:
        """Write every figure as NAME.svg, NAME.pdf or NAME.png."""
        from nbsym.report.figures.canvas import render

        require_choice("The figure format", format, FIGURE_FORMATS)
        charts = _some("figure", self.summary().charts)
        contents = {
            Path(directory, f"{stem}.{format}"): render(chart.draw, format)
            for stem, chart in zip(_file_stems(charts), charts.values(), strict=True)
        }
        return self._write(contents, protect)

    def _write(self, contents: Mapping[Path, str | bytes], protect: Iterable[Path]) -> list[Path]:
        inputs = (*getattr(self, "inputs", ()), *protect)
        for path in contents:
            check_writable(path, inputs)
        return [write_atomically(path, content) for path, content in contents.items()]


def check_report_name(path: _Place) -> Path:
    if Path(path).suffix.lower() not in (".html", ".htm", ".docx"):
        raise InputError(f"A report's name must end in .html, or in .docx for Word; got {str(path)!r}.")
    return Path(path)


def _some(kind: str, parts: Mapping[str, _Part]) -> Mapping[str, _Part]:
    if not parts:
        raise InputError(f"This result has no {kind}s.")
    return parts


def _pick(kind: str, name: str | None, parts: Mapping[str, _Part]) -> _Part:
    if name is None:
        return next(iter(_some(kind, parts).values()))
    require_choice(f"The {kind}", name, _some(kind, parts))
    return parts[name]


def _file_stems(names: Iterable[str]) -> list[str]:
    """Distinct file names that are safe on any system, since a name may hold a user's column name."""
    stems: dict[str, str] = {}
    for name in names:
        base = "".join(char if char.isalnum() or char in "-_" else "-" for char in name)[:60].strip("-")
        stem, copy = base or "unnamed", 1
        while stem.casefold() in stems:
            copy += 1
            stem = f"{base or 'unnamed'}-{copy}"
        stems[stem.casefold()] = stem
    return list(stems.values())
