"""What is at stake for a patient: the pre-test probability, the two benefits and the harm of testing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nbsym.analyses.inputs.context import Context, context_for
from nbsym.analyses.inputs.options import Prevalence
from nbsym.analyses.two_stage.samples import Sample
from nbsym.data.checks import number, numbers
from nbsym.errors import InputError


@dataclass(frozen=True)
class Stakes:
    """As the user gave them; None leaves one to its default."""

    prevalence: Prevalence | None = None
    r: float | None = None
    threshold: float | None = None
    benefits: Sequence[float] | None = None  # of a true positive, and of a true negative
    harm: float | None = None

    def updated(self, new: "Stakes") -> "Stakes":
        """r, threshold and benefits say one thing, so any of them replaces all three."""
        ratio = self if new.r is None and new.threshold is None and new.benefits is None else new
        prevalence = self.prevalence if new.prevalence is None else new.prevalence
        return replace(ratio, prevalence=prevalence, harm=self.harm if new.harm is None else new.harm)

    @property
    def unit(self) -> float:
        """The worth of one true positive."""
        return 1.0 if self.benefits is None else self._benefits()[0]

    @property
    def units(self) -> str:
        if self.benefits is None:
            return "true positives per patient"
        positive, negative = self._benefits()
        return (
            f"units per patient, where a true positive is worth {positive:g} and a true negative {negative:g}"
        )

    def context(self, sample: Sample) -> Context:
        r = self.r
        if self.benefits is not None:
            if self.r is not None or self.threshold is not None:
                raise InputError(
                    "benefits fix r, as the second over the first. Give benefits, r or threshold."
                )
            r = self._benefits()[1] / self.unit
        harm = number("harm", 0 if self.harm is None else self.harm, 0) / self.unit
        return context_for(
            sample.stages,
            sample.stage_sizes,
            prevalence=self.prevalence,
            r=r,
            threshold=self.threshold,
            harm=harm,
        )

    def _benefits(self) -> list[float]:
        given = numbers("benefits", self.benefits).tolist()
        if len(given) != 2:
            raise InputError(
                f"benefits needs two numbers, those of a true positive and of a true negative; got {self.benefits!r}."
            )
        return [number("Each benefit", benefit, 0, strict=True) for benefit in given]
