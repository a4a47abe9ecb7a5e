"""The options with which every command reads a file of subjects."""

from collections.abc import Callable
from typing import Any

import click

from nbsym.cli.arguments import gathered, together


def _assignments(given: tuple[str, ...], example: str) -> list[tuple[str, str]]:
    parts = [text.partition("=") for text in given]
    if not all(column.strip() and value.strip() for column, _, value in parts):
        raise click.BadParameter(f"write it like {example}.")
    return [(column, value) for column, _, value in parts]


def _levels(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    levels = dict(_assignments(given, "grade=low,mid,high"))
    if len(levels) < len(given):
        raise click.BadParameter("give it once for each column.")
    return levels


def _where(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    where: dict[str, list[str]] = {}
    for column, value in _assignments(given, "site=A"):
        where.setdefault(column, []).append(value)
    return where


_OPTIONS: dict[str, dict[str, Any]] = {
    "order": {"metavar": "A,B|C,D", "help": "Stage labels from disease-free to most severe; | pools labels."},
    "where": {
        "metavar": "COLUMN=VALUE",
        "multiple": True,
        "callback": _where,
        "help": "Use only the rows with this value; A|B allows either. Repeats.",
    },
    "weights": {"metavar": "COLUMN", "help": "A column of sampling weights."},
    "cluster": {
        "metavar": "COLUMN",
        "help": "A column of clusters, such as clinics or primary sampling units.",
    },
    "survey_strata": {
        "metavar": "COLUMN",
        "help": "A column of the survey strata in which the clusters nest.",
    },
    "levels": {
        "metavar": "COLUMN=A,B,C",
        "multiple": True,
        "callback": _levels,
        "help": "A text result's labels, from the lowest to the highest. Repeats.",
    },
    "missing": {"metavar": "CODE", "multiple": True, "help": "A code or label that means missing. Repeats."},
    "keep": {"metavar": "VALUE", "multiple": True, "help": "A value such as 999 that is real. Repeats."},
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook, or the data frame in an R file."},
    "decimal": {"metavar": ".|,", "help": "The decimal mark, where the file leaves it in doubt."},
    "encoding": {
        "metavar": "NAME",
        "help": "The file's encoding, such as cp1251, if not UTF or Windows-1252.",
    },
    "column_names": {"metavar": "A,B,C", "help": "The columns' names, for a file with no header."},
}
FILE_OPTIONS = ("missing", "keep", "sheet", "decimal", "encoding", "column_names")


def some_cohort_options(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Adds these options. The command gets those that were given as `reading`, a dict of `Cohort`'s keywords."""

    def add(command: Callable[..., Any]) -> Callable[..., Any]:
        options = (click.option("--" + name.replace("_", "-"), **_OPTIONS[name]) for name in names)
        return together(*options)(gathered(command, "reading", names))

    return add


cohort_options = some_cohort_options(*_OPTIONS)
