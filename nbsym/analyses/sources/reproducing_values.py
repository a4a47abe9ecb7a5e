"""The sources' printed numbers, each computed again and compared."""

import csv
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

import numpy as np

from nbsym.analyses.inputs.families import FAMILIES
from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.analyses.markers.cutting import cutpoints
from nbsym.analyses.markers.evaluating_tables import evaluate_table
from nbsym.analyses.markers.evaluation import Evaluation
from nbsym.analyses.sources.examples import ADNI_PREVALENCE, DATA
from nbsym.analyses.two_stage.roc_curves import roc
from nbsym.data.arrays import Floats
from nbsym.report.reproduction import FOUR_DIGIT_INPUTS, PrintedValue, normal_label

Triple = tuple[float, ...]


@dataclass(frozen=True)
class NormalCase:
    """A row of chapter 4's tables."""

    means: Triple
    sds: Triple
    rho: Triple

    def optimum(self) -> tuple[Floats, Floats]:
        return _youden_optimum(self.means, self.sds)


@cache
def _youden_optimum(means: Triple, sds: Triple) -> tuple[Floats, Floats]:
    stages = [FAMILIES["normal"](mean, sd) for mean, sd in zip(means, sds, strict=True)]
    found = cutpoints(method=stages, prevalence=[1 / 3] * 3, criterion="youden", direction="higher")
    return found.cuts, found.tau


def _rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((DATA / name).read_text(encoding="utf-8").splitlines()))


def _verdict(quantity: str, printed: str, computed: float, slack: float) -> str:
    value, unit = float(printed), 10.0 ** int(Decimal(printed).as_tuple().exponent)
    allowed = slack or unit / 2 + 1e-9
    if abs(computed - value) <= allowed:
        return "agrees"
    if abs(computed + value) <= allowed:
        return "sign-dropped"
    if quantity.startswith("1/") and abs(1 / round(1 / computed, 3) - value) <= unit:
        return "reciprocal-of-rounded"
    return "truncated" if 0 < abs(computed) - abs(value) < unit else "misprint-or-scan-error"


def _compared(row: Mapping[str, str], case: str, computed: float, slack: float = 0) -> PrintedValue:
    verdict = _verdict(row["quantity"], row["printed"], computed, slack)
    return PrintedValue(
        row["table"], case, row["quantity"], row["at_r"], row["printed"], float(computed), verdict
    )


def quantity_at(tau: Floats, rho: Triple, name: str, r: float | Floats | str) -> Floats:
    """`r` may be the name of the quantity that it is set to, and `name` may be a reciprocal such as 1/r_upper."""
    setting = SettingOptions(rho).for_stages([str(stage) for stage in range(len(rho))])
    if isinstance(r, str):
        (r,) = setting.stacked(tau, [r or "r_lower"])  # with no name, r does not matter and any will do
    plain = name.removeprefix("1/")
    return setting.quantities(tau, [plain], r=r)[plain] ** (1 if plain == name else -1)


def _case_of(row: Mapping[str, str]) -> NormalCase:
    return NormalCase(*(tuple(float(row[f"{name}{d}"]) for d in range(3)) for name in ("mu", "sd", "rho")))


def normal_cases() -> list[NormalCase]:
    return list(dict.fromkeys(map(_case_of, _rows("chapter4.csv"))))


def chapter_4() -> Iterator[PrintedValue]:
    """From the normal distributions alone, at the cuts that maximise Youden's index."""
    for row in _rows("chapter4.csv"):
        case = _case_of(row)
        cuts, tau = case.optimum()
        direct = {"cut1": cuts[0], "cut2": cuts[1]} | {f"tau{d}{d}": tau[d, d] for d in range(3)}
        name = row["quantity"]
        computed = direct[name] if name in direct else quantity_at(tau, case.rho, name, row["at_r"])
        yield _compared(row, f"{normal_label(case.means, case.sds)}, rho0 {case.rho[0]:g}", float(computed))


@cache
def adni(r: float | None = None) -> Evaluation:
    return evaluate_table(DATA / "adni-matrices.csv", ADNI_PREVALENCE, r)


def chapter_5() -> Iterator[PrintedValue]:
    """From the published classification matrices."""
    for row in (*_rows("chapter5.csv"), *_rows("chapter5-ranks.csv")):
        computed = quantity_at(
            adni().markers[row["marker"]].tau, ADNI_PREVALENCE, row["quantity"], row["at_r"]
        )
        yield _compared(row, row["marker"], float(computed), FOUR_DIGIT_INPUTS)


def lecture() -> Iterator[PrintedValue]:
    """From a reconstruction of its table of strata, with rates rounded to three decimals as it rounds them."""
    exact = roc(DATA / "wbc.csv")
    tables = exact.candidates()
    rounded = np.diff(np.column_stack([tables.specificity, 1 - tables.sensitivity]).round(3), axis=0)
    curve = roc(rounded, prevalence=0.2, benefits=(2, 1))
    values, best = curve.candidates(), curve.optimal()
    expressions = ("cost_of_mistakes", "nb_rule_in", "nb_negative_test", "eu_rule_in")
    found = [
        (">= 10, prevalence 0.2", "accuracy", "0.529", values.accuracy[1]),
        (">= 15, prevalence 0.3", "accuracy", "0.735", roc(rounded, prevalence=0.3).candidates().accuracy[2]),
        ("best cut", "oos", "2.0", best.oos),
        ("best cut", "intercept", "0.225", best.intercept),
        ("best cut", "sensitivity", "0.385", best.sensitivity),
        ("best cut", "specificity", "0.920", best.specificity),
        ("nearest the corner", "distance", "0.416", exact.nearest_corner().corner_distance),
    ]
    for case, row, numbers in (
        (">= 20", 3, "0.31 0.09 0.49 0.89"),
        (">= 15", 2, "0.3232 0.0768 0.4768 0.8768"),
    ):
        found += [
            (case, name, text, values[name][row])
            for name, text in zip(expressions, numbers.split(), strict=True)
        ]
    # It prints the middle slope both ways.
    for at, text in ((1, "0.792"), (2, "1.793"), (2, "1.792"), (3, "3.073")):
        found.append((str(tables.cut[at]), "slope", text, exact.slopes[at]))
    slopes = roc([[0.95, 0.10], [0.05, 0.90]], prevalence=0.5).slopes
    found += [
        ("dichotomous test", "slope", text, slope)
        for text, slope in zip(("0.105", "18"), slopes, strict=True)
    ]
    for case, name, printed, computed in found:
        yield _compared(
            {"table": "lecture", "quantity": name, "at_r": "", "printed": printed}, case, computed
        )
