"""`nbsym.verify`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from nbsym.analyses.inputs.options import Seed, seed_of
from nbsym.analyses.result import Result
from nbsym.analyses.symbolic.cross_checks import (
    COMPILED_STAGES,
    DIGITS,
    FLOAT_TOLERANCE,
    PRECISE_TOLERANCE,
    STAGES,
    Agreement,
    estimator_agreement,
    kernel_agreement,
)
from nbsym.proof.theorems import prove_derivations, prove_theorems
from nbsym.proof.verdict import Verdict
from nbsym.report.formats.json import strict
from nbsym.report.summary import Summary, Table


@dataclass(frozen=True, repr=False)
class Verification(Result):
    theorems: Sequence[Verdict]
    steps: Sequence[Verdict]
    kernels: Mapping[str, Agreement]
    estimators: Mapping[str, Agreement]
    seed: int

    @property
    def failures(self) -> list[str]:
        unproved = [verdict.title for verdict in (*self.theorems, *self.steps) if verdict.status != "proved"]
        return [
            *unproved,
            *(name for name, found in {**self.kernels, **self.estimators}.items() if not found.passed),
        ]

    @property
    def passed(self) -> bool:
        return not self.failures

    def to_dict(self) -> dict[str, Any]:
        proofs = {
            part: [{"title": verdict.title, "status": verdict.status} for verdict in getattr(self, part)]
            for part in ("theorems", "steps")
        }
        errors = {
            part: {
                name: asdict(found) | {"passed": found.passed} for name, found in getattr(self, part).items()
            }
            for part in ("kernels", "estimators")
        }
        return strict({"passed": self.passed, "failures": self.failures, "seed": self.seed} | proofs | errors)

    def _summarise(self) -> Summary:
        outcome = (
            f"Passed: {len(self.theorems)} theorems and {len(self.steps)} derivation steps are proved, and "
            f"{len(self.kernels)} kernels agree with the independent reference."
            if self.passed
            else f"FAILED: {'; '.join(self.failures)}."
        )
        kernels = [
            (name, _two_digits(a.error), _two_digits(a.compiled_error), _two_digits(a.precise_error), a.where)
            for name, a in self.kernels.items()
        ]
        estimators = [
            (name, _two_digits(found.error), found.where) for name, found in self.estimators.items()
        ]
        tables = {
            "kernels": Table(
                "Worst relative error of each kernel",
                ["Quantity", "In NumPy", "Compiled", "In mpmath", "Where"],
                kernels,
            ),
            "estimators": Table(
                "Worst absolute error of the estimators", ["Check", "Error", "Where"], estimators
            ),
            "theorems": _proofs("Theorems", self.theorems),
            "steps": _proofs("Derivation steps", self.steps, printed=0),
        }
        choices = [
            f"Kernels are compared at {DIGITS} digits for k = {STAGES[0]} to {STAGES[-1]}, on random and "
            f"near-degenerate tables from seed {self.seed}; "
            f"machine code for k = {', '.join(map(str, COMPILED_STAGES))}.",
            f"The limits are {FLOAT_TOLERANCE:g} in floats and {PRECISE_TOLERANCE:g} in mpmath.",
        ]
        return Summary("Verification", [outcome], tables, choices=choices)


def _two_digits(error: float | None) -> float | None:
    return error and float(f"{error:.1e}")


def _proofs(title: str, verdicts: Sequence[Verdict], printed: int | None = None) -> Table:
    return Table(
        title,
        ["Verdict", "Claim"],
        [(verdict.status, verdict.title) for verdict in verdicts],
        printed=printed,
    )


def verify(*, rng: Seed = 0) -> Verification:
    """Prove the theorems and every derivation step, and compare every kernel with the independent reference.

    >>> import nbsym
    >>> nbsym.verify().passed
    True
    """
    seed = seed_of(rng)
    proofs = list(prove_theorems()), list(prove_derivations())
    return Verification(*proofs, kernel_agreement(seed), estimator_agreement(seed), seed)
