"""What every result can do: print, show in a notebook, and export its tables, figures and report."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from nbsym.data.writing import check_writable, write_atomically
from nbsym.errors import InputError, require_choice
from nbsym.report.formats.cells import flattened
from nbsym.report.formats.json import to_json
from nbsym.report.formats.text import summary_text
from nbsym.report.summary import FIGURE_FORMATS, Summary, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

_Part = TypeVar("_Part")
_Place = str | PathLike[str]


class Result(ABC):
    """A subclass supplies `to_dict` and `_summarise`; as a dataclass it passes `repr=False`.

    No method writes over a file in its `protect` argument, or in a subclass's attribute `inputs`.
    """

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The result in plain Python types, as `--json` prints it."""

    @abstractmethod
    def _summarise(self) -> Summary: ...

    def summary(self) -> Summary:
        """The finding, tables and figures, before they are rendered."""
        return self._summary

    @cached_property
    def _summary(self) -> Summary:
        return self._summarise()

    def __getstate__(self) -> dict[str, Any]:
        """Without the summary, whose undrawn figures need not pickle."""
        return {name: value for name, value in vars(self).items() if name != "_summary"}

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self, *, full: bool = False) -> str:
        """What `print` shows; with `full`, every table and choice."""
        return summary_text(self.summary(), full=full)

    def _repr_html_(self) -> str:
        from nbsym.report.formats.html import notebook_html

        return notebook_html(self.summary())

    def to_json(self) -> str:
        """Strict JSON: infinities are the strings "Infinity" and "-Infinity", and undefined is null."""
        return "".join(self.iter_json())

    def iter_json(self) -> Iterator[str]:
        """`to_json` in pieces, for a file's `writelines`. A wide screen's is then never in memory whole."""
        yield to_json(self.to_dict())

    def to_frame(self, table: str | None = None) -> "DataFrame":
        """The main table, or the one named, unrounded; an interval's ends are columns of their own."""
        from pandas import DataFrame

        header, rows = flattened(self._table(table))
        return DataFrame(rows, columns=header)

    def to_latex(self, table: str | None = None) -> str:
        """The main table, or the one named, as booktabs LaTeX."""
        from nbsym.report.formats.latex import table_latex

        return table_latex(self._table(table))

    def to_csv(self, path: _Place | None = None, table: str | None = None) -> str:
        """The main table, or the one named, as CSV; it is also written to `path` if one is given."""
        from nbsym.report.formats.csv import table_csv

        text = table_csv(self._table(table))
        if path is not None:
            self._write({Path(path): text}, ())
        return text

    def plot(self, kind: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the main figure, or the one named, on `ax` or on a new pyplot figure."""
        from nbsym.report.figures.canvas import new_axes

        chart = _pick("figure", kind, self.summary().charts)
        chart.draw(ax := ax or new_axes())
        return ax

    def report(self, path: _Place, *, protect: Iterable[Path] = ()) -> Path:
        """Write the finding, tables, figures and methods as one offline page (.html) or for Word (.docx)."""
        path = check_report_name(path)
        if path.suffix.lower() == ".docx":
            from nbsym.report.formats.word import report_docx

            return self._write({path: report_docx(self.summary())}, protect)[0]
        from nbsym.report.formats.html import report_html

        return self._write({path: report_html(self.summary())}, protect)[0]

    def save_tables(self, directory: _Place, *, protect: Iterable[Path] = ()) -> list[Path]:
        """Write every table as NAME.tex and NAME.csv."""
        from nbsym.report.formats.csv import table_csv
        from nbsym.report.formats.latex import table_latex

        contents = {
            Path(directory, stem + suffix): render(table)
            for stem, table in _by_file_stem("table", self.summary().tables).items()
            for suffix, render in ((".tex", table_latex), (".csv", table_csv))
        }
        return self._write(contents, protect)

    def save_figures(
        self, directory: _Place, format: str = "svg", *, protect: Iterable[Path] = ()
    ) -> list[Path]:
        """Write every figure as NAME.svg, NAME.pdf or NAME.png."""
        from nbsym.report.figures.canvas import render

        require_choice("The figure format", format, FIGURE_FORMATS)
        contents = {
            Path(directory, f"{stem}.{format}"): render(chart.draw, format)
            for stem, chart in _by_file_stem("figure", self.summary().charts).items()
        }
        return self._write(contents, protect)

    def _table(self, name: str | None) -> Table:
        return _pick("table", name, self.summary().tables)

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


def _by_file_stem(kind: str, parts: Mapping[str, _Part]) -> dict[str, _Part]:
    """Under distinct names that are safe on any system, since a name may hold a user's column name."""
    named: dict[str, tuple[str, _Part]] = {}  # some systems ignore case
    for name, part in _some(kind, parts).items():
        safe = "".join(char if char.isalnum() or char in "-_" else "-" for char in name)
        stem = base = safe[:60].strip("-") or "unnamed"
        copy = 1
        while stem.casefold() in named:
            copy += 1
            stem = f"{base}-{copy}"
        named[stem.casefold()] = stem, part
    return dict(named.values())
