"""The steps of a proof, for people to read."""

from collections.abc import Iterable, Iterator, Mapping

import sympy
from sympy import Add, Basic, IndexedBase, Rational, S, Symbol

from nbsym.algebra.model import Model
from nbsym.notation import nodes
from nbsym.notation.text import to_text
from nbsym.proof.claims.affine import Affine
from nbsym.proof.claims.problem import Problem
from nbsym.proof.claims.tree import comparisons
from nbsym.proof.evidence import ProofStep
from nbsym.proof.explaining.reasons import reasons
from nbsym.proof.explaining.writing import FormWriter, shown
from nbsym.proof.normal_forms.ratio import Ratio
from nbsym.proof.signs.certificates import Attempt, Case
from nbsym.proof.verdict import Verdict

_MAX_TERMS = 40  # of a formula that is worth showing
_MAX_CASES = 4

CONCLUSIONS = {
    "identity": "What remains is the same on both sides, or a true comparison of numbers.",
    "coefficients": "In positive variables, each factor has coefficients of one sign or is shared. The claim follows.",
    "elimination": (
        "A failure of the claim is a set of sign conditions in positive variables. Splitting on the signs of "
        "their factors and eliminating the variables leaves no solution."
    ),
}


def proof_steps(
    problem: Problem, general: Attempt | None, single: Mapping[int, Attempt]
) -> Iterator[ProofStep]:
    if meanings := _meanings(problem.quantities, problem.model):
        yield ProofStep("Write out the catalogue's names.", tuple(meanings.values()))
    k = problem.size_name
    if problem.faces:
        yield ProofStep(
            "The premise holds only where some probabilities are 0. Move their shares to another row of each "
            "column, which reaches every such point; exact algebra then proves the claim."
        )
        return
    if general:
        yield from _in_full(problem, general, f"For {k} >= {general.valid_from}")
    for size, attempt in single.items():
        if not general and len(single) == 1:
            yield from _in_full(problem, attempt, f"For {k} = {size}" if k else "")
        elif len(single) <= _MAX_CASES:
            methods = {case.method for case in attempt.cases} - {"vacuous"}
            how = "the same polynomial on both sides" if methods == {"identity"} else "a sign certificate"
            yield ProofStep(f"For {k} = {size}, exact algebra at that size gives {how}.")
    if len(single) > _MAX_CASES:
        yield ProofStep(
            f"Each of {k} = {', '.join(map(str, single))} is proved by exact algebra at that size."
        )


def _meanings(names: Iterable[str], model: Model) -> dict[str, Basic]:
    """The equations of these built-in names, each after those that it uses."""
    equations: dict[str, Basic] = {}
    for name in names:
        left, right = model.built_in[name]
        equations |= _meanings((own for own in model.built_in if Symbol(own) in right.atoms(Symbol)), model)
        equations[name] = nodes.equation(left, right.xreplace(dict(model.size_defaults)))
    return equations


def refutation_steps(verdict: Verdict) -> Iterator[ProofStep]:
    if below := [str(size) for size in verdict.holds_for if size < (verdict.k or 0)]:
        yield ProofStep(
            f"For {verdict.size} = {', '.join(below)}, the claim is proved by exact algebra at that size."
        )
    values = (
        nodes.equation(side, Rational(value))
        for sides in verdict.sides
        for side, value, exact in zip(
            sides.comparison.args, (sides.left, sides.right), sides.exact, strict=True
        )
        if exact and not side.is_Rational
    )
    how = "exactly" if all(all(sides.exact) for sides in verdict.sides) else "by interval arithmetic"
    where = f"For {verdict.size} = {verdict.k}, evaluate" if verdict.size else "Evaluate"
    yield ProofStep(f"{where} each side {how} at the counterexample.", tuple(values))


def _in_full(problem: Problem, attempt: Attempt, opening: str) -> Iterator[ProofStep]:
    if attempt.is_by_bounds:
        yield from _by_bounds(problem, attempt, opening)
    cases = [case for case in attempt.cases if case.method != "vacuous"]
    for case in cases[:_MAX_CASES]:
        writer, region = _CaseWriter(case, problem), case.encoder.region
        fixed = [
            f"{shown(n)} = {to_text(writer.position(v + problem.first(n)))}"
            for n, v in region.values.items()
            if n not in v.names
        ]
        ranges = [f"{to_text(writer.position(fact))} >= 0" for fact in _needed(region.facts)]
        where = " and ".join([opening or "In each case", *fixed, *ranges])
        how = "write out the sums" if region.written_out else "bring the sums to one range"
        yield ProofStep(
            f"{where}: {how}, and use that probabilities add to 1.", tuple(writer.reduced_sides())
        )
        if case.encoder.used_order:
            yield ProofStep(
                "Multiply out the sums that remain and split them by the order of their indices: they cancel."
            )
        if case.shares and case.used_general_facts:
            yield ProofStep(
                "Apply what holds for every index (assumptions, and that a maximum is at least each of its "
                "terms) to single entries, and add it over the other stages with positive weights."
            )
        odds, restated = writer.certificate()
        if odds:
            yield ProofStep(
                "Change to the odds of each share against the rest of its total. These are positive.", odds
            )
        yield ProofStep(CONCLUSIONS[case.method], restated)
    if len(cases) > _MAX_CASES:
        yield ProofStep(f"The other {len(cases) - _MAX_CASES} cases of the free indices are proved likewise.")


def _by_bounds(problem: Problem, attempt: Attempt, opening: str) -> Iterator[ProofStep]:
    found = list(reasons(problem, attempt))
    each = tuple(
        nodes.connect(sympy.Implies, [sympy.And(*reason.where), reason.comparison])
        if reason.where
        else reason.comparison
        for reason in found
        if reason.method != "cauchy_schwarz"
    )
    if attempt.bounds:
        yield ProofStep(
            f"{opening or 'First'}: clear the denominators, and write both sides as sums over the same indices, "
            "using that probabilities add to 1. Less their common positive factors, the terms compare one by one.",
            each,
        )
    if attempt.squares:
        yield ProofStep(
            "By the Cauchy-Schwarz inequality, whose two sides differ by a sum of squares over pairs of indices:",
            tuple(reason.comparison for reason in found if reason.method == "cauchy_schwarz"),
        )
    yield ProofStep("The claim follows.")


def _needed(facts: frozenset[Affine]) -> list[Affine]:
    """The facts about free indices, less those that a stronger one implies."""
    return [f for f in sorted(facts) if f.names and not any(g.slopes == f.slopes and g < f for g in facts)]


class _CaseWriter(FormWriter):
    def __init__(self, case: Case, problem: Problem) -> None:
        super().__init__(case.encoder.normaliser, problem)
        self.case, self.problem = case, problem
        self.normaliser.budget.lift()

    def _comparisons(self) -> Iterator[tuple[Basic, tuple[Ratio, Ratio]]]:
        for node in comparisons(self.problem.claim.node):
            if node.source is not None and node in self.case.encoder.sides:
                yield node.source, self.case.encoder.sides[node]

    def reduced_sides(self) -> Iterator[Basic]:
        for source, sides in self._comparisons():
            for written, ratio in zip(source.args, sides, strict=True):
                if _is_short(ratio) and to_text(form := self.ratio(ratio)) != to_text(written):
                    yield nodes.equation(written, form)

    def certificate(self) -> tuple[tuple[Basic, ...], tuple[Basic, ...]]:
        """The new variables, and the claim's comparisons in them; nothing if that is too long to read."""
        shares = self.case.shares
        if not shares or not shares.are_few:
            return (), ()
        letter = IndexedBase("y" if "y" not in self.problem.unknown else "odds")
        odds: dict[int, Basic] = {}
        for family in shares.families:
            written = [self.atom(share, {}, 0) for share in family.shares]
            rest = self.polynomial(family.whole, {}, 0) - Add(*written)
            for number, share in zip(family.shares, written, strict=True):
                odds[number] = nodes.equation(letter[len(odds) + 1], share / rest)
        restated = []
        self.renamed = {number: definition.lhs for number, definition in odds.items()}
        for source, sides in self._comparisons():
            if not all(map(_is_short, sides)):
                return (), ()
            gap = self.normaliser.difference(*sides).with_same_sign(shares.unconstrained)
            if not _is_short(gap, _MAX_TERMS // 2):
                return (), ()
            new = nodes.compare([self.ratio(gap), S.Zero], [source.rel_op])
            restated.append(nodes.connect(sympy.Equivalent, [source, new]))
        return tuple(odds.values()), tuple(restated)


def _is_short(ratio: Ratio, terms: int = _MAX_TERMS) -> bool:
    return sum(map(len, ratio.factors)) <= terms
