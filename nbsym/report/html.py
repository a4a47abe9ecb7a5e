"""A summary as HTML: one offline report, or a fragment for a notebook."""

from base64 import b64encode
from functools import cache
from importlib.metadata import version
from platform import python_version

from jinja2 import Environment, PackageLoader, StrictUndefined

from nbsym import __version__
from nbsym.report.cells import cell_text, numeric_columns, printable, shown_tables
from nbsym.report.figures.canvas import render
from nbsym.report.numbers import has_interval
from nbsym.report.summary import Estimate, Summary

_ROWS_IN_REPORT = 100
_LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy", "sympy": "SymPy"}


def notebook_html(summary: Summary) -> str:
    return _templates().get_template("notebook.html").render(summary=summary, tables=shown_tables(summary))


def report_html(summary: Summary) -> str:
    from nbsym.report.formulas import formulas_and_legend

    formulas, legend = formulas_and_legend(summary.formulas, summary.stages, summary.results)
    # Each SVG is an image of its own, so that their ids and styles cannot collide.
    figures = [
        (chart.caption, b64encode(render(chart.draw, "svg")).decode()) for chart in summary.charts.values()
    ]
    libraries = ", ".join(f"{name} {version(package)}" for package, name in _LIBRARIES.items())
    return (
        _templates()
        .get_template("report.html")
        .render(
            summary=summary,
            tables=shown_tables(summary, at_least=_ROWS_IN_REPORT),
            figures=figures,
            formulas=formulas,
            legend=legend,
            software=f"nbsym {__version__} (Python {python_version()}, {libraries})",
        )
    )


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("nbsym.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(cell=cell_text, numeric_columns=numeric_columns)
    environment.tests["interval"] = lambda cell: isinstance(cell, Estimate) and has_interval(cell)
    return environment
