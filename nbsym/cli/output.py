"""The options and the printing that every command with a result shares."""

import io
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from nbsym.errors import InputError
from nbsym.report.json import to_json
from nbsym.report.summary import FIGURE_FORMATS

if TYPE_CHECKING:
    from nbsym.workflows.result import Result

_Command = TypeVar("_Command", bound=Callable[..., Any])
_Result = TypeVar("_Result", bound="Result")

OUTPUT_NAMES = ("as_json", "report", "tables", "figures", "figure_format")

_PATH = click.Path(path_type=Path)
_OPTIONS = (
    click.option("--json", "as_json", is_flag=True, help="Print strict JSON instead of tables."),
    click.option("--report", type=_PATH, metavar="FILE.html", help="Write one offline HTML report."),
    click.option("--tables", type=_PATH, metavar="DIR", help="Write each table as booktabs LaTeX and CSV."),
    click.option("--figures", type=_PATH, metavar="DIR", help="Write each figure."),
    click.option(
        "--figure-format",
        type=click.Choice(FIGURE_FORMATS, case_sensitive=False),
        help="The format for --figures.  [default: svg]",
    ),
)


def echo_json(obj: Any) -> None:
    click.echo(to_json(obj))


def result_options(command: _Command) -> _Command:
    """Add the options that `deliver` takes, under the names in OUTPUT_NAMES."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def deliver(
    compute: Callable[[], _Result],
    *,
    inputs: Sequence[Path] = (),
    as_json: bool = False,
    report: Path | None = None,
    tables: Path | None = None,
    figures: Path | None = None,
    figure_format: str | None = None,
) -> _Result:
    """Check the destinations, compute the result, print it and write the files that were asked for."""
    from nbsym.files.writing import check_folder, check_writable
    from nbsym.report.text import choices_text, notes_text, summary_text
    from nbsym.workflows.result import check_report_name

    if figure_format and not figures:
        raise InputError("--figure-format applies to --figures; add --figures DIR.")
    if report:
        check_report_name(check_writable(report, inputs))
    for folder in filter(None, (tables, figures)):
        check_folder(folder)

    result = compute()
    summary = result.summary()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot encode a name like Aβ
        sys.stdout.reconfigure(errors="backslashreplace")
    click.echo(result.to_json() if as_json else summary_text(summary, notes=False))
    for remarks in filter(None, (as_json and choices_text(summary), notes_text(summary))):
        click.echo(remarks, err=True)

    if report:
        click.echo(f"Wrote {result.report(report, protect=inputs)}", err=True)
    if tables:
        _announce(result.save_tables(tables, protect=inputs), tables)
    if figures:
        _announce(result.save_figures(figures, figure_format or "svg", protect=inputs), figures)
    return result


def _announce(paths: Sequence[Path], folder: Path) -> None:
    click.echo(f"Wrote {', '.join(path.name for path in paths)} in {folder}", err=True)
