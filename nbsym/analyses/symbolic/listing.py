"""What `nbsym derive` is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.matrices import MATRICES
from nbsym.algebra.model import Model
from nbsym.analyses.inputs.formulas import is_matrix, optional_size, read_value
from nbsym.analyses.symbolic.calculus import for_variance
from nbsym.analyses.symbolic.deriving import derived
from nbsym.analyses.symbolic.exporting import exported
from nbsym.errors import InputError
from nbsym.notation.derivations.calculus import Prevalences
from nbsym.notation.matrices import PrintedMatrix
from nbsym.report.listing import Listing


@dataclass(frozen=True)
class Request:
    """Quantities, formulas and matrices. With no names: the user's own quantities, or else the catalogue."""

    model: Model
    names: Sequence[str]
    k: int | None
    what: str = "formula"
    prevalence: Prevalences | None = None

    @property
    def _chosen(self) -> list[str]:
        return list(dict.fromkeys(self.names or self.model.own_quantities or CATALOGUE))

    def listing(self, steps: bool, symbols: Mapping[str, str], *, with_matrices: bool = False) -> Listing:
        """`with_matrices` counts the matrices as part of the whole catalogue."""
        everything = with_matrices and self._chosen == list(CATALOGUE) and self.what == "formula"
        chosen = [*(MATRICES if everything else ()), *self._chosen]
        matrices = [name for name in chosen if is_matrix(name, self.model) and self.what == "formula"]
        if steps and matrices == chosen and not with_matrices:
            raise InputError("A matrix has no steps. Leave out --steps, or name a quantity.")
        entries = {
            name: PrintedMatrix.named(name, optional_size(self.k), self.model)
            if name in matrices
            else derived(name, self.k, self.model, self.what, self.prevalence)
            for name in chosen
        }
        return Listing(entries, self.model, self.k, steps, symbols)

    def code(self, language: str) -> str:
        if self.what == "formula":
            return exported(self._chosen, language, self.k, self.model)
        if self.what != "variance":
            raise InputError(f"--{self.what} gives equations, not a function. Use text or latex.")
        variances, model = {}, self.model
        for name in self._chosen:
            calculus, prevalence = for_variance(read_value(name, self.model), self.model, self.prevalence)
            variances[f"{name}_variance"], model = calculus.variance_from_shares(prevalence), calculus.model
        return exported(variances, language, self.k, model)
