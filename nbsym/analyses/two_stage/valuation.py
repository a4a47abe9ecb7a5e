"""How results are valued with two stages: the pre-test probability, the two benefits and the harm of testing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.data.checks import number, numbers
from nbsym.data.setting import Setting
from nbsym.errors import InputError
from nbsym.inference.roc.markers import Marker
from nbsym.inference.roc.subject_marker import SubjectMarker

_RATIO = ("r", "threshold", "benefits")  # they say one thing, so any of them replaces all three


@dataclass(frozen=True)
class Valuation(SettingOptions):
    benefits: Sequence[float] | None = None  # of a true positive, and of a true negative

    def updated(self, **options: Any) -> Self:
        """With those of the options that are not None."""
        given = {name: value for name, value in options.items() if value is not None}
        cleared: dict[str, Any] = dict.fromkeys(_RATIO) if given.keys() & _RATIO else {}
        return replace(self, **cleared | given)

    @property
    def unit(self) -> float:
        """The worth of one true positive."""
        return 1.0 if self.benefits is None else self._benefits()[0]

    def setting(self, marker: Marker) -> Setting:
        """Unless it is given, the prevalence is that of this marker's sample."""
        r = self.r
        if self.benefits is not None:
            if self.r is not None or self.threshold is not None:
                raise InputError(
                    "benefits fix r, as the second over the first. Give benefits, r or threshold."
                )
            r = self._benefits()[1] / self.unit
        harm = number("harm", 0 if self.harm is None else self.harm, 0) / self.unit
        options = replace(self, r=r, harm=harm, split=None)  # the marker's stages are split already
        if isinstance(marker, SubjectMarker):
            return options.for_cohort(marker.cohort)
        return options.for_stages(marker.stages, marker.n)

    def _benefits(self) -> list[float]:
        given = numbers("benefits", self.benefits).tolist()
        if len(given) != 2:
            raise InputError(
                f"benefits needs two numbers, those of a true positive and of a true negative; got {self.benefits!r}."
            )
        return [number("Each benefit", benefit, 0, strict=True) for benefit in given]
