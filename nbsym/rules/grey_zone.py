"""A grey zone: a cut that rules disease out, a cut that rules it in, and no verdict between them."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from sympy import Symbol

from nbsym.algebra.catalogue import EACH_STAGE
from nbsym.algebra.matrices import YIELD
from nbsym.algebra.sums import total
from nbsym.algebra.symbols import d
from nbsym.data.arrays import Flags, Floats
from nbsym.data.checks import number
from nbsym.data.setting import Setting
from nbsym.errors import InputError
from nbsym.rules.cuts import Cuts
from nbsym.rules.fitted_cuts import FittedCuts
from nbsym.rules.search.formulas import linear_along_cut
from nbsym.rules.search.optimiser import Choice, gains_of, ordered_maximum
from nbsym.rules.search.options import Search
from nbsym.rules.targets import ROUNDING, Target

ZONES = ("negative", "indeterminate", "positive")
# These count the indeterminate as not ruled in. Every other quantity counts them as not ruled out.
AT_THE_RULE_IN_CUT = (
    *("tp", "fp", "specificity", "ppv", "gplr", "r_upper"),
    *("nb_rule_in", "rnb_rule_in", "eu_rule_in", "el_rule_in"),
)
_INDETERMINATE = total(YIELD.entry(1, d), EACH_STAGE)


def with_zones(setting: Setting) -> Setting:
    """The indeterminate get the best action without a test, unless the utility matrix has a row for them."""
    utility = setting.utility
    if setting.matrix_given and len(utility) > len(ZONES):
        raise InputError(
            f"A grey zone needs utilities for two actions (negative, positive) or three ({', '.join(ZONES)}); "
            f"the matrix has {len(utility)} rows."
        )
    if not setting.matrix_given or len(utility) == 2:
        ends = utility[[0, -1]]
        untreated, treated = ends @ setting.rho
        treating_pays = treated - untreated > ROUNDING * np.abs(ends).max()  # a tie means no treatment
        utility = ends[[0, int(treating_pays), 1]]
    positive_from = dict.fromkeys(AT_THE_RULE_IN_CUT, 2)
    zoned = setting.for_results(
        ZONES, utility, own={"indeterminate": _INDETERMINATE}, positive_from=positive_from
    )
    return replace(zoned, own_shares=("indeterminate",))


def _targets(sensitivity: float | None, specificity: float | None, setting: Setting) -> list[Target]:
    wanted = {"sensitivity": sensitivity, "specificity": specificity}
    return [Target.read(f"{name} >= {least}", setting) for name, least in wanted.items() if least is not None]


@dataclass(frozen=True)
class _NarrowestZone:
    sensitivity: float
    specificity: float
    setting: Setting
    peaks_at_corners: ClassVar[bool] = False

    def choose(self, cdfs: Floats, rho: Floats, direction: str, most_placements: int) -> Choice:
        names = [Symbol(name) for name in ("sensitivity", "specificity", "expected_utility")]
        constants, steps = linear_along_cut(names, 0, self.setting, rho)
        higher = _better_direction(steps[:, :2].sum(axis=1, keepdims=True), cdfs, direction)
        least = np.array([[self.sensitivity], [self.specificity]]) - ROUNDING - constants[:, :2]
        sensitive, specific = (gains_of(steps[:, :2], cdfs, higher) >= least).swapaxes(0, 1)
        placed = np.stack([np.count_nonzero(sensitive, axis=1) - 1, specific.argmax(axis=1)], axis=1)
        if (one_will_do := placed[:, 0] >= placed[:, 1]).any():
            utility = np.where((sensitive & specific)[:, None], gains_of(steps[:, 2:], cdfs, higher), -np.inf)
            together, _ = ordered_maximum(utility, ROUNDING * np.abs(self.setting.utility).max())
            placed[one_will_do] = together[one_will_do]
        return Choice.of(placed, higher, cdfs)


def _better_direction(youden: Floats, cdfs: Floats, direction: str) -> Flags:
    """The one that parts the diseased from the rest better, by the steps of Youden's index, unless it is given."""
    if direction != "auto":
        return np.full(len(cdfs), direction == "higher")
    index = (youden @ cdfs)[:, 0]  # the other direction has its negative
    return index.max(axis=1) >= -index.min(axis=1) - ROUNDING


@dataclass(frozen=True)
class FittedGreyZone(FittedCuts):
    """Its `cuts` are the rule-out cut and the rule-in cut."""

    kind: ClassVar[str] = "grey zone"
    sensitivity: float | None = None  # the targets, unless the cuts were given
    specificity: float | None = None

    @property
    def crossed(self) -> bool:
        """Whether one cut meets both targets, so that no one is indeterminate."""
        return self.sensitivity is not None and self.cuts[0] == self.cuts[1]

    def judged_in(self, setting: Setting) -> Setting:
        return with_zones(setting)

    def targets(self, setting: Setting) -> list[Target]:
        return _targets(self.sensitivity, self.specificity, setting)


@dataclass(frozen=True, kw_only=True)
class GreyZone(Cuts):
    """Negative, indeterminate or positive by two cuts on one column, for `evaluate`'s `markers`.

    `sensitivity` sets the rule-out cut and `specificity` the rule-in cut: the zone is the narrowest that meets
    both. If one cut can, it is the most useful of those that do. Or else `at` gives the two cuts, the rule-out
    cut first. `direction`, `method`, `bandwidth` and `at_cut` are as for `Cuts`.

    >>> import nbsym
    >>> data = {"stage": [0] * 5 + [1] * 5, "x": [1, 2, 3, 5, 7, 4, 6, 8, 9, 10]}
    >>> zone = nbsym.GreyZone("x", sensitivity=1, specificity=1)
    >>> result = nbsym.evaluate(data, "stage", {"zone": zone}).markers["zone"]
    >>> result.cuts, result.estimates["indeterminate"]
    (array([3.5, 7.5]), 0.4)
    """

    sensitivity: float | None = None
    specificity: float | None = None

    def __post_init__(self) -> None:
        given = [name for name in ("sensitivity", "specificity") if getattr(self, name) is not None]
        if len(given) != (2 if self.at is None else 0):
            raise InputError(
                "A grey zone needs both a sensitivity and a specificity, or else its two cuts (at), but not both."
            )
        if self.criterion is not None or self.require is not None:
            raise InputError(
                "A grey zone's cuts follow from its two targets, so it takes no criterion or require."
            )
        for name in given:
            object.__setattr__(self, name, number(f"A grey zone's {name}", getattr(self, name), 0, 1))

    def inheriting(self, **options: Any) -> Self:
        return super().inheriting(
            **{name: options[name] for name in options.keys() - {"criterion", "require"}}
        )

    def judged_in(self, setting: Setting) -> Setting:
        return with_zones(setting)

    def targets(self, setting: Setting) -> list[Target]:
        return _targets(self.sensitivity, self.specificity, setting)

    def search(self, setting: Setting) -> Search:
        search = super().search(setting)
        if self.sensitivity is None or self.specificity is None:
            return search
        return replace(search, criterion=_NarrowestZone(self.sensitivity, self.specificity, setting))

    def fitted(
        self, cuts: Any, higher: Any, setting: Setting, levels: tuple[str, ...] | None
    ) -> FittedGreyZone:
        plain = super().fitted(cuts, higher, setting, levels)
        return FittedGreyZone(**vars(plain), sensitivity=self.sensitivity, specificity=self.specificity)
