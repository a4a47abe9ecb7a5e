"""A summary as HTML: one offline report, or a fragment for a notebook."""

from base64 import b64encode
from functools import cache
from hashlib import sha256

from jinja2 import Environment, PackageLoader, StrictUndefined

from nbsym.report.figures.canvas import render
from nbsym.report.formats.cells import cell_text, columns_of, printable
from nbsym.report.formats.outline import outline
from nbsym.report.summary import Chart, Estimate, Summary
from nbsym.report.wording.numbers import has_interval


def notebook_html(summary: Summary) -> str:
    return _templates().get_template("notebook.html").render(summary=summary)


def report_html(summary: Summary) -> str:
    from nbsym.report.formats.sliders import sliders_script
    from nbsym.report.formulas import formulas_and_legend

    formulas, legend = formulas_and_legend(summary.basis.names, summary.basis.stages, summary.basis.results)
    sliders = summary.sliders and summary.sliders()
    script = sliders_script() if sliders else ""
    page = _templates().get_template("report.html")
    return page.render(
        summary=summary,
        outline=outline(summary),
        formulas=formulas,
        legend=legend,
        sliders=sliders,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _image(chart: Chart) -> str:
    """Each SVG is an image of its own, so that their ids and styles cannot collide."""
    return "data:image/svg+xml;base64," + b64encode(render(chart.draw, "svg")).decode()


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("nbsym.report.formats"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(cell=cell_text, columns=columns_of, image=_image)
    environment.tests["interval"] = lambda cell: isinstance(cell, Estimate) and has_interval(cell)
    environment.tests["chart"] = lambda content: isinstance(content, Chart)
    return environment
