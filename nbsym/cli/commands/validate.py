from pathlib import Path
from typing import Any

import click

from nbsym.cli.arguments import PATH, column_option, quantity_option, setting_options
from nbsym.cli.cohort_options import cohort_options
from nbsym.cli.model_options import model_options
from nbsym.cli.output import Output, result_options


@click.command()
@click.argument("rules", metavar="RULE...", type=PATH, nargs=-1, required=True)
@click.argument("file", type=PATH)
@column_option("--stage", "The column of true stages.  [default: as in development]")
@cohort_options
@column_option("--by", "Also validate in each group of this column.")
@setting_options
@quantity_option
@model_options
@result_options
def command(
    rules: tuple[Path, ...],
    file: Path,
    reading: dict[str, Any],
    own: dict[str, Any],
    output: Output,
    **options: Any,
) -> None:
    """Try saved rules on new subjects, refitting nothing.

    The stages, the split, r, the utilities, the harm and a given prevalence are by default those that the first
    RULE was made for.
    """
    from nbsym.analyses.markers.validating import validate

    source = click.get_current_context().get_parameter_source
    given = {
        name: value for name, value in options.items() if source(name) != click.core.ParameterSource.DEFAULT
    }
    output.deliver(validate, rules, file, **reading, **own, **given)
