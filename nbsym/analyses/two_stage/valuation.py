"""How results are valued with two stages: the pre-test probability, the two benefits and the harm of testing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from nbsym.analyses.inputs.options import Prevalence
from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.data.checks import number, numbers
from nbsym.data.setting import Setting
from nbsym.errors import InputError
from nbsym.inference.roc.markers import Marker, SubjectMarker


@dataclass(frozen=True)
class Valuation:
    """As the user gave them; None leaves one to its default."""

    prevalence: Prevalence | None = None
    r: float | None = None
    threshold: float | None = None
    benefits: Sequence[float] | None = None  # of a true positive, and of a true negative
    harm: float | None = None
    level: float = 0.95

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        return cls(
            **{option.name: arguments[option.name] for option in fields(cls) if option.name in arguments}
        )

    def updated(self, new: "Valuation") -> "Valuation":
        """r, threshold and benefits say one thing, so any of them replaces all three."""
        ratio = self if new.r is None and new.threshold is None and new.benefits is None else new
        prevalence = self.prevalence if new.prevalence is None else new.prevalence
        harm = self.harm if new.harm is None else new.harm
        return replace(ratio, prevalence=prevalence, harm=harm, level=self.level)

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
        options = SettingOptions(self.prevalence, r, self.threshold, harm=harm, level=self.level)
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
