"""How much work a claim may take, and the ways in which an attempt ends early."""

from time import monotonic

TIME_LIMIT = 10.0  # seconds for one claim
ATTEMPT_WORK = 400_000  # a unit is about one product of two terms
MAX_PRODUCT = 200_000  # terms in one product of polynomials
MAX_BITS = 200_000  # of any one number
MAX_FREE_INDICES = 4
TOO_LARGE = "the algebra grew past the size limit"


class Unsupported(Exception):
    """This method cannot go on. Another may."""


class OutOfTime(Exception):
    """No method may go on."""


class Undefined(Exception):
    """A denominator is zero."""


class Clock:
    """The time and the work that one claim may take, and the work done on it so far."""

    def __init__(self, seconds: float, work: float = float("inf")) -> None:
        self.work = work
        self.seconds, self.deadline, self.spent = seconds, monotonic() + seconds, 0


class Budget:
    """Work that one attempt may do. Counting work, not seconds, gives every machine the same verdicts."""

    def __init__(self, clock: Clock, work: float = float("inf")) -> None:
        self.clock, self.allowance, self.work = clock, work, work

    def part(self, work: float) -> "Budget":
        return Budget(self.clock, work)

    def lift(self) -> None:
        """End the limits, for writing out a proof that is already found."""
        self.clock, self.work = Clock(float("inf")), float("inf")

    def spend(self, work: int = 1) -> None:
        self.work -= work
        if self.work < 0:
            raise Unsupported(TOO_LARGE)
        self.clock.spent += work
        if self.clock.spent > self.clock.work:
            raise OutOfTime(TOO_LARGE)
        if monotonic() > self.clock.deadline:
            raise OutOfTime(f"the time limit of {self.clock.seconds:g} s was reached")
