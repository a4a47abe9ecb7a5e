"""The calculus of a formula in any model, in that model's own names and arrays."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from sympy import Basic, Expr, Indexed, IndexedBase, Symbol

from nbsym.algebra.calculus import Calculus, unnamed
from nbsym.algebra.forms import with_short_names
from nbsym.algebra.indices import substituted, with_plain_indices
from nbsym.algebra.model import K_STAGE, Model
from nbsym.algebra.roles import STANDARD
from nbsym.algebra.symbols import k, n_results
from nbsym.notation.definitions import definitions_of, without_definitions
from nbsym.notation.dependencies import names_used
from nbsym.notation.staging import from_stages, in_stages, require_any_sample_size, require_table, roles_in

Prevalences: TypeAlias = Literal["known", "estimated"]
_SHORT_NAMES = {"W", "O", "prior_odds", "prevalence", "specificity", "tau", "rho"}


class ModelCalculus:
    """Chooses the model in which the `inner` calculus is done, and letters that the author has left free."""

    def __init__(self, expr: Expr, model: Model) -> None:
        require_table(expr, model)
        self.model, self.roles = model, roles_in(expr, model)
        self.roles.require_certainty()
        if self.roles.holds_counts:
            require_any_sample_size(expr, model)
        self.taken = model.own_names | names_used(expr) | names_used(without_definitions(expr, model))
        expr, roles = expr.xreplace({n_results: k}), self.roles
        # The catalogue is shortest in the k-stage model, so its calculus is done there and then moved.
        self.is_moved = roles != STANDARD and names_used(expr) <= model.built_in.keys() - model.own_names
        self.is_moved &= without_definitions(expr, model) == expr
        if self.is_moved:
            expr, model, roles = in_stages(expr, model), K_STAGE, STANDARD
        elif roles == STANDARD and model.size not in (None, k):
            roles = replace(roles, last=model.size - 1)
        first, second = (self.unused([letter.name, *"ijlmst"]) for letter in roles.letters)
        roles = replace(roles, letters=(first, second))
        is_standard = (
            roles.table == STANDARD.table and roles.first == 0 and not model.own_names & _SHORT_NAMES
        )
        named = with_short_names if is_standard and model.catalogue else unnamed
        self.sample_size = self.unused("nNmM")
        self.inner = Calculus(expr, roles, definitions_of(model).meaning, named)

    def unused(self, letters: Sequence[str]) -> Symbol:
        """The first of these letters that means nothing yet. From now on it does."""
        name = next((letter for letter in letters if letter not in self.taken), f"{letters[0]}_new")
        self.taken |= {name}
        return Symbol(name)

    def moved(self, expr: Basic) -> Basic:
        """A result in the author's arrays, with indices that a reader can tell apart."""
        names = self.model.own_names
        expr = from_stages(expr, self.roles, names) if self.is_moved else expr
        return with_plain_indices(expr, names)

    def gradient(self) -> dict[Indexed, Expr]:
        calculus = self.inner
        if self.is_moved:
            calculus = replace(
                calculus, roles=self.roles, meaning=definitions_of(self.model).meaning, named=unnamed
            )
        taken = self.model.own_names
        return {
            entry: with_plain_indices(slope, {*taken, *map(str, entry.indices)})
            for entry, slope in calculus.gradient().items()
        }

    @property
    def subjects(self) -> Expr:
        """How many there are in one sample."""
        return self.roles.total if self.roles.holds_counts else self.sample_size

    @property
    def usual_prevalences(self) -> Prevalences:
        """A joint table is one sample. Rates by stage come from a sample at each stage."""
        return "estimated" if self.roles.is_joint else "known"

    def variance(self, prevalences: Prevalences) -> Expr:
        if prevalences == "estimated":
            variance = self.moved(self.inner.variance_overall(self.sample_size))
            return substituted(variance, {self.sample_size: self.subjects})
        self.roles.require_stage_axis("With known prevalences, each stage is a sample of its own")
        return self.moved(self.inner.variance_by_stage(IndexedBase(self.sample_size.name)))

    def variance_from_shares(self, prevalences: Prevalences) -> Expr:
        """The same, in a form where shares can stand for counts: the `sample_size` stands for their total."""
        is_in_counts = prevalences == "estimated" and self.roles.holds_counts
        return self.variance(prevalences) * (self.subjects / self.sample_size if is_in_counts else 1)
