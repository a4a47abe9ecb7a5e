"""The web page's sliders for the threshold and the prevalence. They need each rule's rates, and no subject."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from sympy import Symbol

from nbsym.algebra.matrices import RULE_IN
from nbsym.data.arrays import Floats
from nbsym.data.setting import threshold_at
from nbsym.notation.code import inputs_of
from nbsym.notation.export import standalone
from nbsym.report.formats.json import strict
from nbsym.report.summary import Cell, Share, Table
from nbsym.report.wording.numbers import people, percent, trade_off
from nbsym.report.wording.quantities import plain_name

VALUED = ("net_benefit", "relative_utility")
COUNTED = ("tp", "fn", "fp", "tn", "ppv", "npv")
_PERCENTAGES = ("relative_utility", "ppv", "npv")
_STOPS = (
    0.01,
    0.02,
    0.05,
    *(tenths / 10 for tenths in range(1, 10)),
    *(halves / 2 for halves in range(2, 10)),
)
_STOPS += (*range(5, 100), 99.5, 99.9)  # in percent, and closer together where screening works


@dataclass(frozen=True)
class RuleRates:
    """Rows are results and columns are stages, pooled on either side of the boundary.

    The second of two tables is for where everyone would be treated without a test, as the indeterminate then are.
    """

    name: str
    values: dict[str, float]  # as reported
    counted: Sequence[Floats]  # for the yield
    valued: Sequence[Floats]  # for net benefit; under a given `utility`, one table that is not pooled
    utility: Floats | None = None


@dataclass(frozen=True)
class Stop:
    value: float
    text: str
    meaning: str = ""


@dataclass(frozen=True)
class Slider:
    label: str
    stops: Sequence[Stop]
    start: int


@dataclass(frozen=True)
class Sliders:
    rules: Sequence[RuleRates]
    rho: Floats
    split: int
    diseased: str  # the stages from `split` up, in words
    r: float | None  # None under a utility matrix, which leaves no threshold to move
    harm: float
    population: int
    note: str

    @property
    def _title(self) -> str:
        return f"Per {self.population:,} people tested"

    def controls(self) -> dict[str, Slider]:
        def threshold(r: float) -> Stop:
            return Stop(r, percent(threshold_at(r), 1), f"r = {r:.3g}: {trade_off(r)}.")

        def prevalence(share: float) -> Stop:
            return Stop(share, percent(share, 1))

        made = {}
        if self.r is not None:
            thresholds = [threshold(stop / (100 - stop)) for stop in _STOPS]
            made["threshold"] = _slider("Act at a risk of", thresholds, threshold(self.r))
        prevalences = [prevalence(stop / 100) for stop in _STOPS]
        reported = prevalence(float(self.rho[self.split :].sum()))
        return made | {"prevalence": _slider(f"Prevalence of {self.diseased}", prevalences, reported)}

    def table(self) -> Table:
        """The table at the reported values, which is all that shows without JavaScript."""

        def cell(name: str, value: float) -> Cell:
            return Share(value) if name in _PERCENTAGES else people(self.population * value)

        rows = [
            [rule.name, *(cell(name, rule.values[name]) for name in (*VALUED, *COUNTED))]
            for rule in sorted(self.rules, key=lambda rule: -rule.values["net_benefit"])
        ]
        headings = [plain_name(name, short=True) for name in (*VALUED, *COUNTED)]
        return Table(self._title, ["Test", *headings], rows, self.note)

    def data(self) -> dict[str, Any]:
        diseased = np.arange(len(self.rho)) >= self.split
        mixes = [np.where(part, self.rho, 0) / self.rho[part].sum() for part in (~diseased, diseased)]
        if self.r is not None:
            mixes = list(np.eye(2))
        return {
            "title": self._title,
            "rules": [strict(vars(rule) | {"values": None}) for rule in self.rules],
            "healthy": mixes[0].tolist(),
            "diseased": mixes[1].tolist(),
            "harm": self.harm,
            "population": self.population,
            "valued": VALUED,
            "counted": COUNTED,
            "percentages": _PERCENTAGES,
            "stops": {name: list(map(asdict, slider.stops)) for name, slider in self.controls().items()},
        }


def _slider(label: str, stops: Sequence[Stop], reported: Stop) -> Slider:
    others = [stop for stop in stops if stop.text != reported.text]
    ordered = sorted([*others, reported], key=lambda stop: stop.value)
    return Slider(label, ordered, ordered.index(reported))


@cache
def sliders_script() -> str:
    """The formulas, each also callable with its inputs by name, and then the page's own code."""
    quantities = {name: Symbol(name) for name in (*VALUED, *COUNTED, "nb_rule_in")}
    entries = [
        f"  {name}: at => {name}({', '.join(f'at.{given}' for given in inputs_of(symbol))}),"
        for name, symbol in quantities.items()
    ]
    matrix = RULE_IN.explicit(2, 2).tolist()
    return "\n".join(
        [
            '"use strict";',
            standalone(quantities, "javascript", None),
            "const formulas = {",
            *entries,
            "};",
            f"const utility = r => {matrix};",
            files("nbsym.report.formats").joinpath("templates/sliders.js").read_text(encoding="utf-8"),
        ]
    )
