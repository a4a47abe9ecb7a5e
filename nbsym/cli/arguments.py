"""Option types, and the options that several commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


class _Number(click.ParamType):  # type: ignore[type-arg]
    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        above, slash, below = str(value).partition("/")
        try:
            return float(above) / float(below) if slash else float(above)
        except (ValueError, ZeroDivisionError):
            self.fail(f"{value!r} is not a number such as 0.25 or 1/4.", param, ctx)


class _Numbers(click.ParamType):  # type: ignore[type-arg]
    name = "list"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> list[float]:
        parts = value.split(",") if isinstance(value, str) else value
        return [NUMBER.convert(part, param, ctx) for part in parts]


NUMBER, NUMBERS = _Number(), _Numbers()
PATH = click.Path(path_type=Path)


def together(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    """Several click options as one decorator."""

    def add(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def gathered(command: Callable[..., Any], argument: str, names: Sequence[str]) -> Callable[..., Any]:
    """The command, which gets those of the options `names` that were given as one dict, its `argument`."""

    @wraps(command)
    def gathering(**options: Any) -> Any:
        given = {name: value for name in names if (value := options.pop(name))}
        listed = {name: list(value) for name, value in given.items() if isinstance(value, tuple)}
        return command(**{argument: given | listed}, **options)

    return gathering


def words_option(flag: str, name: str, default: str, text: str) -> Callable[[_Command], _Command]:
    """An option that takes words with commas between them, and may repeat."""

    def words(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[str]:
        return [word.strip() for listed in given for word in listed.split(",")]

    shown = f"{text}  [default: {default}]"
    return click.option(
        flag, name, multiple=True, default=[default], callback=words, metavar="LIST", help=shown
    )


def column_option(flag: str, text: str, **attributes: Any) -> Callable[[_Command], _Command]:
    return click.option(flag, metavar="COLUMN", help=text, **attributes)


def choice_option(
    flag: str, choices: str, text: str, *, first_is_default: bool = True
) -> Callable[[_Command], _Command]:
    """An option with one of a few words."""
    words = choices.split()
    default: dict[str, Any] = {"default": words[0], "show_default": True} if first_is_default else {}
    return click.option(flag, type=click.Choice(words, case_sensitive=False), help=text, **default)


marker_option = click.option(
    "--marker", "markers", multiple=True, metavar="COLUMN", help="A marker's column. Repeats."
)
level_option = click.option(
    "--level", type=NUMBER, default=0.95, show_default=True, help="The confidence level."
)
ratio_options = together(
    click.option(
        "--r", type=NUMBER, help="Harm of a false positive over benefit of a true one.  [default: prior odds]"
    ),
    click.option("--threshold", type=NUMBER, help="The risk at which to treat, instead of --r."),
)
value_options = together(
    ratio_options,
    click.option("--utility", type=PATH, metavar="FILE", help="A utility matrix: actions by true stages."),
    click.option("--loss", type=PATH, metavar="FILE", help="A loss matrix, instead of --utility."),
    click.option(
        "--harm", type=NUMBER, default=0.0, help="The cost of testing, in the units of the utilities."
    ),
    click.option(
        "--split", metavar="STAGE", help="The mildest stage that counts as diseased.  [default: the second]"
    ),
    level_option,
)
setting_options = together(
    click.option("--prevalence", type=NUMBERS, help="One share for each stage.  [default: the sample's]"),
    value_options,
    click.option(
        "--population", type=int, default=1000, show_default=True, help="People in the yield table."
    ),
    click.option(
        "--workup-risk", type=NUMBER, help="The share of false positives harmed by needless work-up."
    ),
    click.option(
        "--missed-risk",
        type=NUMBERS,
        help="The share of missed cases harmed: one, or one per diseased stage.",
    ),
)
quantity_option = click.option(
    "--quantity",
    "quantities",
    multiple=True,
    metavar="NAME",
    help="Also report this quantity or formula. Repeats.",
)
execution_options = together(
    click.option("--workers", type=int, help="Cores to use.  [default: all]"),
    click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster; needs nbsym[dask]."),
)
resamples_option = click.option(
    "--resamples",
    "n_resamples",
    type=int,
    help="Fits in cross-validation.  [default: 1000; 0 above 100,000 rows]",
)
seed_option = click.option("--seed", "rng", type=int, default=0, show_default=True, help="The random seed.")
direction_option = choice_option("--direction", "auto higher lower", "Which values mean a later stage.")
at_cut_option = choice_option("--at-cut", "milder severer", "Where a value equal to a cut goes.")
two_stage_options = together(
    column_option(
        "--stage", "The column of true stages. Without it, the file is a table of results by stages."
    ),
    marker_option,
    click.option(
        "--split", metavar="STAGE", help="The mildest stage that counts as diseased, of three or more."
    ),
    choice_option(
        "--direction",
        "higher lower auto",
        "Which values mean disease; auto takes the larger area.  [default: higher]",
        first_is_default=False,
    ),
)
