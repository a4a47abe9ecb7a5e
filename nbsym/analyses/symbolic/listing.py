"""What `nbsym derive` prints for a list of names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.matrices import MATRICES
from nbsym.algebra.model import Model
from nbsym.analyses.inputs.formulas import own_names
from nbsym.analyses.symbolic.formulas import derived, exported, matrix_grid, optional_size
from nbsym.errors import InputError
from nbsym.notation.calculus import Prevalences
from nbsym.notation.derivations import Derivation, equation
from nbsym.notation.latex import printer_for
from nbsym.notation.layout import COLUMN
from nbsym.notation.tables import grid_latex, grid_text
from nbsym.notation.text import to_text


@dataclass(frozen=True)
class Listing:
    """Quantities, formulas and matrices. With no names: the user's own quantities, or else the catalogue."""

    model: Model
    names: Sequence[str]
    k: int | None
    steps: bool
    symbols: Mapping[str, str]
    what: str = "formula"
    prevalence: Prevalences | None = None

    def index(self) -> str:
        """Every name, with what it means."""
        own = {left: to_text(right, as_typed=True) for left, right in self.model.definitions}
        groups = {
            "Defined": {to_text(left): right for left, right in own.items()},
            "Quantities": {
                name: CATALOGUE[name].meaning for name in CATALOGUE if name in self.model.built_in
            },
            "Matrices": {name: entry.meaning for name, entry in MATRICES.items()},
        }
        width = max(len(name) for entries in groups.values() for name in entries)
        return "\n\n".join(
            "\n".join([title, *(f"  {name:{width}}  {meaning}" for name, meaning in entries.items())])
            for title, entries in groups.items()
            if entries
        )

    @property
    def _chosen(self) -> list[str]:
        return list(dict.fromkeys(self.names or own_names(self.model) or CATALOGUE))

    def _is_matrix(self, name: str) -> bool:
        return name in MATRICES and name not in own_names(self.model)

    def _derivation(self, name: str) -> Derivation:
        return derived(name, self.k, self.model, self.what, self.prevalence)

    def _matrix_text(self, name: str) -> str:
        return grid_text(matrix_grid(name, optional_size(self.k), self.model))

    def _matrix_latex(self, name: str) -> str:
        grid = matrix_grid(name, optional_size(self.k), self.model)
        return grid_latex(grid, printer_for(self.model, self.symbols), COLUMN)

    def printed(self, form: str) -> str:
        """As "text", "latex", "mathml", or functions in "r", "python" or "javascript"."""
        chosen = self._chosen
        matrices = list(filter(self._is_matrix, chosen))
        is_code = form not in ("text", "latex", "mathml")
        if matrices and (is_code or self.what != "formula"):
            raise InputError(f"{matrices[0]} is a matrix, which can only be shown. Name a quantity.")
        if self.steps and matrices == chosen:
            raise InputError("A matrix has no steps. Leave out --steps, or name a quantity.")
        if is_code:
            return self._code(chosen, form)
        return "\n\n".join(getattr(self, f"_{form}")(name) for name in chosen)

    def _code(self, chosen: Sequence[str], language: str) -> str:
        if self.what == "variance":
            variances = {
                f"{name}_variance": derived(name, None, self.model, "variance", self.prevalence).formula
                for name in chosen
            }
            return exported(variances, language, self.k, self.model).rstrip()
        if self.what != "formula":
            raise InputError(f"--{self.what} gives equations, not a function. Use text or latex.")
        return exported(chosen, language, self.k, self.model).rstrip()

    def _text(self, name: str) -> str:
        if self._is_matrix(name):
            return f"{name}: {MATRICES[name].meaning}\n{self._matrix_text(name)}"
        return self._derivation(name).to_text(steps=self.steps)

    def _latex(self, name: str) -> str:
        if self._is_matrix(name):
            return f"\\[\n{MATRICES[name].latex} = {self._matrix_latex(name)}\n\\]"
        return self._derivation(name).to_latex(steps=self.steps, symbols=self.symbols)

    def _mathml(self, name: str) -> str:
        """One element for each result. Word makes an equation of an element that is pasted as text."""
        from latex2mathml.converter import convert

        if self._is_matrix(name):
            return convert(self._matrix_latex(name), display="block")
        derivation = self._derivation(name)
        printer = printer_for(derivation.model, self.symbols)
        lines = (printer.line(equation(step.left, step.right)).text for step in derivation.results)
        return "\n\n".join(convert(line, display="block") for line in lines)

    def to_dict(self) -> dict[str, Any]:
        everything = not self.names and not own_names(self.model) and self.what == "formula"
        chosen = [*(MATRICES if everything else ()), *self._chosen]
        return {
            "k": self.k,
            "quantities": [
                self._derivation(name).to_dict(steps=self.steps, symbols=self.symbols)
                for name in chosen
                if not self._is_matrix(name)
            ],
            "matrices": [
                {
                    "name": name,
                    "meaning": MATRICES[name].meaning,
                    "text": self._matrix_text(name),
                    "latex": self._matrix_latex(name),
                }
                for name in filter(self._is_matrix, chosen)
            ],
        }
