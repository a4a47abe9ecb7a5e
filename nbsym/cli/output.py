"""The options and the printing that every command with a result shares."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from nbsym.cli.arguments import PATH, choice_option, together
from nbsym.errors import InputError
from nbsym.report.formats.json import to_json
from nbsym.report.summary import FIGURE_FORMATS

if TYPE_CHECKING:
    from nbsym.analyses.result import Result

_Result = TypeVar("_Result", bound="Result")


def json_option(text: str) -> Callable[[Any], Any]:
    return click.option("--json", "as_json", is_flag=True, help=text)


_options = together(
    click.option("--full", is_flag=True, help="Print every table and choice."),
    json_option("Print strict JSON instead of tables."),
    click.option(
        "--report", type=PATH, metavar="FILE", help="Write a report: FILE.html, or FILE.docx for Word."
    ),
    click.option("--tables", type=PATH, metavar="DIR", help="Write each table as booktabs LaTeX and CSV."),
    click.option("--figures", type=PATH, metavar="DIR", help="Write each figure."),
    choice_option(
        "--figure-format",
        " ".join(FIGURE_FORMATS),
        "The format for --figures.  [default: svg]",
        first_is_default=False,
    ),
)


EXIT_CODES = {"refuted": 1, "undecided": 3, "unreadable": 3}  # by verdict; any other gives 0


def echo_json(obj: Any) -> None:
    click.echo(to_json(obj))


@dataclass(frozen=True)
class Output:
    """How and where the user wants a result."""

    full: bool
    as_json: bool
    report: Path | None
    tables: Path | None
    figures: Path | None
    figure_format: str | None

    def deliver(self, analysis: Callable[..., _Result], /, *data: Any, **options: Any) -> _Result:
        """Run the analysis, print its result and write the files that were asked for, but never over one of its own."""
        protected = paths_among([*data, *options.values()])
        self._check(protected)  # first, so that a bad destination does not cost a long run
        result = analysis(*data, **options)
        self._print(result)
        self._write(result, protected)
        return result

    def _check(self, protected: Sequence[Path]) -> None:
        from nbsym.analyses.result import check_report_name
        from nbsym.data.writing import check_folder, check_writable

        if self.figure_format and not self.figures:
            raise InputError("--figure-format applies to --figures; add --figures DIR.")
        if self.report:
            check_report_name(check_writable(self.report, protected))
        for folder in filter(None, (self.tables, self.figures)):
            check_folder(folder)

    def _print(self, result: "Result") -> None:
        from nbsym.report.formats.text import choices_text, notes_text, summary_text

        summary = result.summary()
        for piece in (
            result.iter_json() if self.as_json else [summary_text(summary, notes=False, full=self.full)]
        ):
            click.echo(piece, nl=False)
        click.echo()
        if self.as_json and (summary.choices or summary.details):
            click.echo(choices_text(summary), err=True)
        if summary.notes:
            click.echo(notes_text(summary, full=self.full or self.as_json), err=True)

    def _write(self, result: "Result", protected: Sequence[Path]) -> None:
        if self.report:
            click.echo(f"Wrote {result.report(self.report, protect=protected)}", err=True)
        if self.tables:
            _announce(result.save_tables(self.tables, protect=protected), self.tables)
        if self.figures:
            paths = result.save_figures(self.figures, self.figure_format or "svg", protect=protected)
            _announce(paths, self.figures)


def result_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of `Output`, which reach the command as its one argument `output`."""

    @wraps(command)
    def with_output(**options: Any) -> Any:
        output = Output(**{field.name: options.pop(field.name) for field in fields(Output)})
        return command(output=output, **options)

    return _options(with_output)


def paths_among(arguments: Iterable[Any]) -> list[Path]:
    each = (one for given in arguments for one in (given if isinstance(given, tuple) else [given]))
    return [one for one in each if isinstance(one, Path)]


def _announce(paths: Sequence[Path], folder: Path) -> None:
    click.echo(f"Wrote {', '.join(path.name for path in paths)} in {folder}", err=True)
