"""The steps from a name or a formula to its formula, in the author's notation."""

from collections.abc import Iterable, Mapping, Sequence

from sympy import Basic, Expr, Indexed, Symbol

from nbsym.algebra.catalogue import CATALOGUE, prior_odds
from nbsym.algebra.forms import catalogue_steps, literature_form, resolve
from nbsym.algebra.indices import with_plain_indices
from nbsym.algebra.model import K_STAGE, Model
from nbsym.algebra.quantity import Step
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import W, d, i
from nbsym.algebra.trees import map_arguments
from nbsym.notation.cases import computable
from nbsym.notation.definitions import definitions_of, without_definitions
from nbsym.notation.dependencies import definitions_behind, names_used
from nbsym.notation.derivations import Derivation, equation
from nbsym.notation.staging import at_own_size, from_stages, roles_in
from nbsym.notation.text import to_text

_TAKE, _WRITE_OUT, _PUT_IN = _DEFINING = ("Take the definition", "Write it out", "Put in the definitions")


class Working:
    """Derivations for one formula, in the notation of `model`, for `stages` stages or for every number."""

    def __init__(self, tree: Expr, model: Model = K_STAGE, stages: int | None = None) -> None:
        self.tree, self.model, self.definitions = tree, model, definitions_of(model)
        self.expr = self.definitions.unshadowed(computable(tree))
        self.roles = roles_in(tree, model)
        self.stages = stages or self.roles.fixed_size
        self.is_catalogued = self._is_catalogued(tree)

    def _is_catalogued(self, expr: Basic) -> bool:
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
        shown = [side for step in steps[len(steps) - results :] for side in (step.left, step.right)]
        if self.is_catalogued:
            meaning = CATALOGUE[self.tree.name].meaning
        else:
            meaning = "as defined" if self.definitions.defines(self.tree) else "a formula"
        everything = [side for step in steps for side in (step.left, step.right)]
        defined = {step.left for step in steps if step.reason in _DEFINING}
        return Derivation(
            to_text(self.tree, as_typed=True),
            self.stages,
            tuple(steps),
            meaning,
            self.model.extended(spellings=(spellings or {}).items()),
            tuple(self._where(shown, defined)),
            tuple(self._where(everything, defined)),
            results,
            tuple(note),
        )

    def _where(self, exprs: Sequence[Basic], defined: set[Basic]) -> Iterable[Basic]:
        """The equations for the user's names in `exprs`, and for W_i and O."""
        exprs = [expr for expr in exprs if expr not in defined]
        own = [pair for pair in definitions_behind(exprs, self.model) if pair[0] not in defined]
        if self.stages is not None:
            own = [pair for pair in own if not self._is_fixed_entry(pair[0])]
        for left, right in own:
            is_written_out = self.stages is not None and not left.args
            yield equation(left, self.sized(computable(right)) if is_written_out else right)
        used = names_used(*exprs, *(right for _, right in own)) - self.model.own_names
        if W.name in used and W.name in self.model.built_in:
            # The sum takes another letter, because i is free on the left.
            above, below = resolve(W[i]).as_numer_denom()
            yield equation(
                self.moved(W[i]), self.moved(above) / self.sized(self.moved(below.xreplace({i: d})))
            )
        if prior_odds.name in used:
            yield equation(prior_odds, self.sized(self.moved(literature_form(prior_odds.name))))

    def _spelt_out(self, expr: Basic) -> Basic:
        """With no single number's name left but O. Arrays that the user has defined keep their names."""
        if self._is_catalogued(expr) and expr != prior_odds:
            form = self.moved(literature_form(expr.name))
            if names_used(form) & self.model.own_names & self.model.built_in.keys():
                form = self.moved(resolve(expr))
            reached = without_definitions(expr, self.model) != expr
            return computable(without_definitions(self.moved(resolve(expr)), self.model)) if reached else form
        if self.definitions.defines(expr) and not isinstance(expr, Indexed):
            return self._spelt_out(self.definitions.meaning(expr))
        return map_arguments(expr, self._spelt_out)

    def formula(self) -> Derivation:
        if self.is_catalogued and self.model is K_STAGE:
            return self.derivation(catalogue_steps(self.tree.name, self.stages))
        left = self.tree
        if self.is_catalogued:
            lines = [
                Step(step.reason, *(self.sized(self.moved(side)) for side in (step.left, step.right)))
                for step in catalogue_steps(left.name)
            ]
            value = self.moved(literature_form(left.name)) if left == prior_odds else self._spelt_out(left)
            closing = Step(_PUT_IN, left, self.sized(value))
        else:
            own = [pair for pair in self.model.definitions if pair[0] == left]
            lines = [Step(_TAKE, left, own[-1][1])] if own and self.stages is None else []
            closing = Step(_WRITE_OUT, left, self.sized(self._spelt_out(self.expr)))
        if not lines or computable(lines[-1].right) != closing.right:
            lines.append(closing)
        return self.derivation(lines)
