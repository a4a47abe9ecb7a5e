"""Putting steps into the author's notation, at a size, with the abbreviations that they use."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from sympy import Basic, Expr, Symbol

from nbsym.algebra.catalogue import CATALOGUE, prior_odds
from nbsym.algebra.forms import literature_form, resolve
from nbsym.algebra.indices import with_plain_indices
from nbsym.algebra.model import K_STAGE, Model
from nbsym.algebra.quantity import SUBSTITUTIONS, Step
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import W, d, i
from nbsym.notation.cases import computable
from nbsym.notation.definitions import definitions_of
from nbsym.notation.dependencies import definitions_behind, names_used
from nbsym.notation.derivations.calculus import ModelCalculus
from nbsym.notation.derivations.derivation import Derivation
from nbsym.notation.nodes import equation
from nbsym.notation.staging import at_own_size, from_stages, roles_in
from nbsym.notation.text import to_text


class Deriver:
    """What the derivations for one formula share: the notation of `model`, and `stages` stages or any number."""

    def __init__(self, tree: Expr, model: Model = K_STAGE, stages: int | None = None) -> None:
        self.tree, self.model, self.definitions = tree, model, definitions_of(model)
        self.expr = self.definitions.unshadowed(computable(tree))
        self.roles = roles_in(tree, model)
        self.stages = stages or self.roles.fixed_size

    @cached_property
    def calculus(self) -> ModelCalculus:
        return ModelCalculus(self.expr, self.model)

    def is_catalogued(self, expr: Basic) -> bool:
        known = isinstance(expr, Symbol) and expr.name in CATALOGUE and expr.name in self.model.built_in
        return known and not self.definitions.defines(expr)

    def moved(self, expr: Basic) -> Basic:
        """From the k-stage model to the author's arrays."""
        return from_stages(at_size(expr, None), self.roles, self.model.own_names)

    def sized(self, expr: Basic) -> Basic:
        """At the size, where weights that the user has defined are numbers."""
        if self.stages is not None:
            expr = self.definitions.unfold(expr, self._is_fixed_entry)
        expr = with_plain_indices(expr, self.model.own_names)
        return at_own_size(expr, self.model, self.stages, self.roles)

    def _is_fixed_entry(self, part: Expr) -> bool:
        if isinstance(part, Symbol) or not self.definitions.defines(part):
            return False
        return not self.model.distributions & names_used(self.definitions.unfold(part))

    def derivation(
        self,
        steps: Sequence[Step],
        results: int = 1,
        note: Sequence[str | Basic] = (),
        spellings: Mapping[str, str] | None = None,
    ) -> Derivation:
        """The last `results` of the steps stand alone. `spellings` are for the functions that they bring in."""
        if self.is_catalogued(self.tree):
            meaning = CATALOGUE[self.tree.name].meaning
        else:
            meaning = "as defined" if self.definitions.defines(self.tree) else "a formula"
        defined = {step.left for step in steps if step.reason in SUBSTITUTIONS}
        where = tuple(self._where(steps[-results:], defined))
        return Derivation(
            to_text(self.tree, as_typed=True),
            self.stages,
            tuple(steps),
            meaning,
            self.model.extended(spellings=(spellings or {}).items()),
            where,
            tuple(self._where(steps, defined)) if results < len(steps) else where,
            results,
            tuple(note),
        )

    def weights(self) -> Basic:
        """The equation for W_i. Its sum takes another letter, because i is free on the left."""
        above, below = resolve(W[i]).as_numer_denom()
        return equation(self.moved(W[i]), self.moved(above) / self.sized(self.moved(below.xreplace({i: d}))))

    def _where(self, steps: Sequence[Step], defined: set[Basic]) -> Iterable[Basic]:
        """The equations for the user's names in the steps, and for W_i and O."""
        exprs = [side for step in steps for side in (step.left, step.right) if side not in defined]
        own = [pair for pair in definitions_behind(exprs, self.model) if pair[0] not in defined]
        if self.stages is not None:
            own = [pair for pair in own if not self._is_fixed_entry(pair[0])]
        for left, right in own:
            is_written_out = self.stages is not None and not left.args
            yield equation(left, self.sized(computable(right)) if is_written_out else right)
        used = names_used(*exprs, *(right for _, right in own)) - self.model.own_names
        if W.name in used and W.name in self.model.built_in:
            yield self.weights()
        if prior_odds.name in used:
            yield equation(prior_odds, self.sized(self.moved(literature_form(prior_odds.name))))
