"""`nbsym.prove`, and the theorems."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from sympy import Basic, Eq

from nbsym.algebra.model import K_STAGE
from nbsym.analyses.inputs.formulas import each
from nbsym.errors import InputError
from nbsym.notation.reading import is_claim, read
from nbsym.proof.limits import TIME_LIMIT
from nbsym.proof.prover import decide
from nbsym.proof.theorems import prove_theorems
from nbsym.proof.verdict import Verdict

Source: TypeAlias = str | Basic


def prove(
    claim: Source,
    k: int | None = None,
    *,
    define: Source | Iterable[Source] | Mapping[Source, Source] = (),
    assume: Source | Iterable[Source] = (),
    time_limit: float = TIME_LIMIT,
) -> Verdict:
    """Prove or refute a claim, in plain spelling or LaTeX, for every number of stages k or for the given one.

    `define` names formulas of your own, as `"odds[i] := rho[i]/rho[0]"` or as a mapping. `assume` restricts
    the claim to where other claims hold. Any other symbol outside the model stands for any real number.
    After `time_limit` seconds the claim is left undecided.

    The verdict's `status` is "proved", "refuted" or "undecided". A refutation has the smallest failing `k`
    and an exact `witness`; a proof has `steps`. Print it, or use `to_latex()` and `to_dict()`.

    >>> import nbsym
    >>> nbsym.prove("r_upper == prior_odds*gplr").summary
    'proved for every k >= 2'
    >>> nbsym.prove("gnlr == gnlr_stage1").summary
    'refuted at k = 3; true for k = 2'
    >>> nbsym.prove("nb_rule_in > 0", assume="r < cutoff", define="cutoff := tp/fp").status
    'proved'
    """
    if isinstance(time_limit, bool) or not isinstance(time_limit, int | float) or not time_limit > 0:
        raise InputError(f"The time limit must be a positive number of seconds; got {time_limit!r}.")
    pairs = define.items() if isinstance(define, Mapping) else map(_sides, each(define))
    defined = [(read(left), read(right)) for left, right in pairs]
    assumed = [_claim(assumption) for assumption in each(assume)]
    return decide(
        _claim(claim), K_STAGE.extended(definitions=defined, assumptions=assumed), k=k, time_limit=time_limit
    )


def theorems() -> list[Verdict]:
    """Prove the theorems about the catalogue's quantities. Each verdict has a `title`.

    >>> all(theorems())
    True
    """
    return list(prove_theorems())


def _claim(source: Source) -> Basic:
    claim = read(source)
    if not is_claim(claim):
        raise InputError(
            f"{source} is a formula, not a claim. Compare it with another by ==, !=, <, <=, > or >=."
        )
    return claim


def _sides(definition: Source) -> tuple[Source, Source]:
    if isinstance(definition, Eq):
        return definition.lhs, definition.rhs
    if isinstance(definition, str):
        equation = read(definition.replace(":=", "=", 1))
        if isinstance(equation, Eq):
            return equation.lhs, equation.rhs
    raise InputError(
        f"A definition is written name := formula, as in odds[i] := rho[i]/rho[0]; got {definition}."
    )
