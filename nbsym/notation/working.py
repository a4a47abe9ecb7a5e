"""The steps from a name or a formula to its formula, its gradient, its variance or its best cuts."""

from collections.abc import Iterable, Sequence
from itertools import product

from sympy import Add, Basic, Derivative, Expr, Function, Indexed, IndexedBase, Mul, S, Symbol

from nbsym.algebra.catalogue import CATALOGUE, oos, prior_odds
from nbsym.algebra.forms import derivation, literature_form, resolve
from nbsym.algebra.indices import Ranges, rebuilt, with_plain_indices
from nbsym.algebra.model import K_STAGE, Model
from nbsym.algebra.partials import with_common_factor
from nbsym.algebra.quantity import Step
from nbsym.algebra.roles import Roles
from nbsym.algebra.sums import at_size
from nbsym.algebra.symbols import W, d, i, r
from nbsym.errors import InputError
from nbsym.notation.calculus import ModelCalculus, Prevalences
from nbsym.notation.cases import computable
from nbsym.notation.definitions import written_out
from nbsym.notation.derivations import Derivation, equation
from nbsym.notation.meanings import meanings_of, names_used
from nbsym.notation.staging import at_own_size, from_stages, names_of, roles_in
from nbsym.notation.text import to_text


class Working:
    """Derivations for one formula, in the notation of `model`, for `stages` stages or for every number."""

    def __init__(self, tree: Expr, model: Model = K_STAGE, stages: int | None = None) -> None:
        self.tree, self.expr, self.model, self.stages = tree, computable(tree), model, stages
        self.meanings = meanings_of(model)
        self.roles = roles_in(tree, model)
        self.is_catalogued = self._is_catalogued(tree)

    def _is_catalogued(self, expr: Basic) -> bool:
        known = isinstance(expr, Symbol) and expr.name in CATALOGUE and expr.name in self.model.built_in
        return known and not self.meanings.is_own(expr)

    def _moved(self, expr: Basic) -> Basic:
        return from_stages(at_size(expr, None), self.roles, names_of(self.model))

    def _sized(self, expr: Basic) -> Basic:
        """At the size, where weights that the user has defined are numbers."""
        if self.stages is not None:
            expr = self.meanings.expanded(expr, self._is_fixed_entry)
        expr = with_plain_indices(expr, names_of(self.model))
        return at_own_size(expr, self.model, self.stages, self.roles)

    def _is_fixed_entry(self, part: Expr) -> bool:
        if isinstance(part, Symbol) or not self.meanings.is_own(part):
            return False
        arrays = {array.name for array in self.model.arrays if array.sums_over}
        return not arrays & names_used(self.meanings.expanded(part))

    def _derivation(
        self, steps: Sequence[Step], results: int = 1, note: Sequence[str | Basic] = (), **spelt: str
    ) -> Derivation:
        shown = [side for step in steps[len(steps) - results :] for side in (step.left, step.right)]
        if self.is_catalogued:
            meaning = CATALOGUE[self.tree.name].meaning
        else:
            meaning = "as defined" if self.meanings.is_own(self.tree) else "a formula"
        everything = [side for step in steps for side in (step.left, step.right)]
        defined = {step.left for step in steps if step.reason in _DEFINING}
        return Derivation(
            to_text(self.tree, as_typed=True),
            self.stages,
            tuple(steps),
            meaning,
            self.model.extended(spellings=spelt.items()),
            tuple(self._where(shown, defined)),
            tuple(self._where(everything, defined)),
            results,
            tuple(note),
        )

    def _where(self, exprs: Sequence[Basic], defined: set[Basic]) -> Iterable[Basic]:
        """The equations for the user's names in `exprs`, and for W_i and O."""
        exprs = [expr for expr in exprs if expr not in defined]
        own = [pair for pair in self.meanings.behind(exprs) if pair[0] not in defined]
        if self.stages is not None:
            own = [pair for pair in own if not self._is_fixed_entry(pair[0])]
        for left, right in own:
            is_written_out = self.stages is not None and not left.args
            yield equation(left, self._sized(computable(right)) if is_written_out else right)
        used = set().union(*map(names_used, [*exprs, *(right for _, right in own)])) - names_of(self.model)
        if W.name in used and W.name in self.model.built_in:
            # The sum takes another letter, because i is free on the left.
            above, below = resolve(W[i]).as_numer_denom()
            yield equation(
                self._moved(W[i]), self._moved(above) / self._sized(self._moved(below.xreplace({i: d})))
            )
        if prior_odds.name in used:
            yield equation(prior_odds, self._sized(self._moved(literature_form(prior_odds.name))))

    def _spelt_out(self, expr: Basic) -> Basic:
        """With no single number's name left but O. Arrays that the user has defined keep their names."""
        if self._is_catalogued(expr) and expr != prior_odds:
            form = self._moved(literature_form(expr.name))
            if names_used(form) & names_of(self.model) & self.model.built_in.keys():
                form = self._moved(resolve(expr))
            reached = written_out(expr, self.model) != expr
            return computable(written_out(self._moved(resolve(expr)), self.model)) if reached else form
        if self.meanings.is_own(expr) and not isinstance(expr, Indexed):
            return self._spelt_out(self.meanings(expr))
        return expr if isinstance(expr, Indexed) else rebuilt(expr, self._spelt_out)

    def formula(self) -> Derivation:
        if self.is_catalogued and self.model is K_STAGE:
            return self._derivation(derivation(self.tree.name, self.stages))
        left = self.tree
        if self.is_catalogued:
            lines = [
                Step(step.reason, *(self._sized(self._moved(side)) for side in (step.left, step.right)))
                for step in derivation(left.name)
            ]
            value = self._moved(literature_form(left.name)) if left == prior_odds else self._spelt_out(left)
            closing = Step(_PUT_IN, left, self._sized(value))
        else:
            own = [pair for pair in self.model.definitions if pair[0] == left]
            lines = [Step(_TAKE, left, own[-1][1])] if own and self.stages is None else []
            closing = Step(_WRITE_OUT, left, self._sized(self._spelt_out(self.expr)))
        if not lines or computable(lines[-1].right) != closing.right:
            lines.append(closing)
        return self._derivation(lines)

    def gradient(self) -> Derivation:
        slopes = ModelCalculus(self.expr, self.model).gradient()
        if self.stages is not None:
            slopes = at_each_entry(slopes, self.roles, self.stages)
        steps = [
            Step("Differentiate", Derivative(self.expr, entry), self._sized(slope))
            for entry, slope in slopes.items()
        ]
        return self._derivation(
            steps, len(steps), ["Each entry varies alone, although the entries sum to 1."]
        )

    def variance(self, prevalences: Prevalences | None = None) -> Derivation:
        calculus = ModelCalculus(self.expr, self.model)
        prevalences, size = prevalences or calculus.usual_prevalences, calculus.unused("nNmM")
        value = self._sized(calculus.variance(prevalences, size))
        slopes = () if self.stages is not None else self.gradient().steps
        if prevalences == "known":
            slopes, stage = slopes[:1], self.roles.stage[0]
            note = [
                "The prevalences are known, and stage ",
                stage,
                " has ",
                IndexedBase(size.name)[stage],
                " subjects.",
            ]
        else:
            note = ["The whole table, prevalences included, comes from one sample of ", size, " subjects."]
        last = Step("Apply the delta method to multinomial counts", Function("Var")(self.expr), value)
        return self._derivation([*slopes, last], note=["This is the large-sample variance. ", *note])

    def cuts(self) -> Derivation:
        calculus = ModelCalculus(self.expr, self.model)
        self.roles.require_stage_axis("A cut divides the results")
        density, cut = Function(calculus.unused("fgh").name), IndexedBase(calculus.unused("ctz").name)
        roles, steps = calculus.calculus.roles, []
        covered = 0
        for at, balance in calculus.calculus.cut_balances(
            lambda stage, j: density(stage, cut[j]), self.stages
        ):
            covered += 1 if at.is_number else 2
            balance = self._sized(
                _densities_moved(calculus.moved(balance), density, self.roles.first - roles.first)
            )
            reason = (
                "Set the derivative in a cut to zero"
                if at.is_number or not steps
                else "Likewise for later cuts"
            )
            steps.append(Step(reason, *self._sides(balance, density)))
        if not steps:
            raise InputError(f"{to_text(self.tree)} does not depend on the cuts, so none are best.")
        j, stage = roles.result[0], roles.stage[0]
        note = [
            "The marker has the density ",
            density(stage, Symbol("x")),
            " at stage ",
            stage,
            ", and the cut ",
        ]
        note += [
            cut[j],
            " divides result ",
            j,
            " from the next. Best cuts that are finite and distinct satisfy this.",
        ]
        note += [" The other cuts do not change the quantity."] if covered < (self.stages or 3) - 1 else []
        if (
            self.stages == 2
            and not self.roles.is_joint
            and steps[0].right == self._sized(self._moved(resolve(oos)))
        ):
            note += [
                " The ratio is the slope of the ROC curve, and the right side is the operating slope, ",
                oos,
                ".",
            ]
        slopes = () if self.stages is not None else self.gradient().steps[:1]
        return self._derivation(
            [*slopes, *steps], len(steps), note, **{density.name: f"{density}_{{#1}}(#2)"}
        )

    def _sides(self, balance: Expr, density: type[Function]) -> tuple[Expr, Expr]:
        """Gains on one side and losses on the other; for two stages, the slope of the ROC curve on the left."""
        if self.stages == 2 and len(balance.atoms(density)) == 2:
            low, high = sorted(balance.atoms(density), key=lambda call: call.args[0])
            slope = with_common_factor(-balance.diff(low)) / with_common_factor(balance.diff(high))
            slope = slope.xreplace({self._moved(W[1]): S.One} if W.name not in names_of(self.model) else {})
            return high / low, self._sized(self._moved(resolve(oos))) if slope == r / prior_odds else slope
        losses = [term for term in Add.make_args(balance) if Mul.make_args(term)[0].is_negative]
        return (balance - Add(*losses), -Add(*losses)) if Add(*losses) != balance else (-balance, S.Zero)


_TAKE, _WRITE_OUT, _PUT_IN = _DEFINING = ("Take the definition", "Write it out", "Put in the definitions")


def _densities_moved(expr: Expr, density: type[Function], by: Expr) -> Expr:
    """The stage of a density is no index, so it is moved apart from them."""
    return expr.replace(density, lambda stage, cut: density(stage + by, cut)) if by else expr


def at_each_entry(slopes: dict[Indexed, Expr], roles: Roles, stages: int) -> dict[Indexed, Expr]:
    ranges, each = Ranges(roles.size), {}
    for entry, slope in slopes.items():
        for at in product(range(roles.first, roles.first + stages), repeat=entry.rank):
            values = dict(zip(entry.indices, map(S, at), strict=True))
            each[entry.base[at]] = ranges.decided(slope, values | roles.size_at(stages))
    return each
