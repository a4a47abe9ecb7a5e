"""A policy as the probabilities of its (result, stage) outcomes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction

from .exact import Extended, ratio, total

Event = Callable[[int, int], bool]


class Policy:
    """A way of giving results to subjects: a real test, a perfect one, a lottery or a fixed action."""

    def __init__(self, rho: Sequence[Fraction], chance_of_result: Callable[[int, int], Fraction], m: int):
        self.outcomes = {
            (result, stage): prevalence * chance
            for stage, prevalence in enumerate(rho)
            for result in range(m)
            if (chance := chance_of_result(result, stage))
        }

    @classmethod
    def certain(cls, rho: Sequence[Fraction], results: Sequence[int]) -> "Policy":
        """The policy that always gives `results[stage]`."""
        return cls(rho, lambda result, stage: Fraction(result == results[stage]), max(results) + 1)

    def probability(self, event: Event) -> Fraction:
        return total(mass for outcome, mass in self.outcomes.items() if event(*outcome))

    def expectation(self, payoff: Sequence[Sequence[Fraction]]) -> Fraction:
        return total(mass * payoff[result][stage] for (result, stage), mass in self.outcomes.items())


class Treatment:
    """A policy as seen by someone who treats every positive result and counts every stage as disease."""

    def __init__(self, policy: Policy):
        self.outcomes: defaultdict[tuple[bool, bool], Fraction] = defaultdict(Fraction)
        for (result, stage), mass in policy.outcomes.items():
            self.outcomes[result > 0, stage > 0] += mass

    def probability(self, *, treated: bool | None = None, diseased: bool | None = None) -> Fraction:
        return total(
            mass
            for (is_treated, is_diseased), mass in self.outcomes.items()
            if treated in (None, is_treated) and diseased in (None, is_diseased)
        )

    def odds_of_disease(self, *, treated: bool | None = None) -> Extended:
        return ratio(
            self.probability(treated=treated, diseased=True),
            self.probability(treated=treated, diseased=False),
        )

    def utility(self, true_negative: Fraction, true_positive: Fraction = Fraction(1)) -> Fraction:
        """The expected reward when right decisions earn these amounts and wrong ones nothing."""
        return total(
            mass * (true_positive if diseased else true_negative)
            for (treated, diseased), mass in self.outcomes.items()
            if treated == diseased
        )
