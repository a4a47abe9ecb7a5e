"""The tables that several analyses print."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from nbsym.data.arrays import Floats, Integers
from nbsym.data.setting import Setting
from nbsym.inference.measures import Measures
from nbsym.report.summary import Cell, Row, Table
from nbsym.report.wording.quantities import ACCURACY, GAIN, apparent, estimate, estimate_cells


def accuracy_table(
    title: str, tests: Mapping[str, Measures], *, corrected: Collection[str] = (), flattered: bool = False
) -> Table:
    """Each test's gain and accuracy. Those that were `corrected` show their apparent gain too.

    If none was, the note says whether any is `flattered` by having been fitted to these subjects.
    """
    rows = []
    for name, found in tests.items():
        row: Row = {"Marker": name, "Gain": estimate(found, GAIN)}
        if corrected:
            row["Apparent"] = apparent(found, GAIN) if name in corrected else None
        rows.append(row | estimate_cells(found, ACCURACY))
    note = ""
    if corrected:
        note = "Cross-validated. Apparent is the gain in the subjects who chose the rule, and is usually too good."
    elif flattered:
        note = "Not validated: these subjects also chose the cuts, which flatters all but huge studies."
    return Table.of(title, rows, note)


def matrix_table(
    title: str,
    matrix: Floats | Integers,
    setting: Setting,
    cell: Callable[[Any], Cell],
) -> Table:
    rows = [(result, *map(cell, row)) for result, row in zip(setting.results, matrix.tolist(), strict=True)]
    return Table(title, ["Result \\ stage", *setting.stages], rows)
