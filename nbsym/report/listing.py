"""Derivations and matrices as `nbsym derive` prints them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.matrices import MATRICES
from nbsym.algebra.model import Model
from nbsym.notation.derivations.derivation import Derivation
from nbsym.notation.latex import printer_for
from nbsym.notation.layout import COLUMN
from nbsym.notation.matrices import PrintedMatrix
from nbsym.notation.text import to_text


def index_text(model: Model) -> str:
    """Every name, with what it means."""
    groups = {
        "Defined": {to_text(left): to_text(right, as_typed=True) for left, right in model.definitions},
        "Quantities": {name: entry.meaning for name, entry in CATALOGUE.items() if name in model.built_in},
        "Matrices": {name: entry.meaning for name, entry in MATRICES.items()},
    }
    width = max(len(name) for entries in groups.values() for name in entries)
    return "\n\n".join(
        "\n".join([title, *(f"  {name:{width}}  {meaning}" for name, meaning in entries.items())])
        for title, entries in groups.items()
        if entries
    )


@dataclass(frozen=True)
class Listing:
    entries: Mapping[str, Derivation | PrintedMatrix]
    model: Model
    k: int | None
    steps: bool
    symbols: Mapping[str, str]

    def _table(self, matrix: PrintedMatrix) -> str:
        return matrix.to_latex(printer_for(self.model, self.symbols), COLUMN)

    def to_text(self) -> str:
        return "\n\n".join(
            f"{name}: {MATRICES[name].meaning}\n{entry.to_text()}"
            if isinstance(entry, PrintedMatrix)
            else entry.to_text(steps=self.steps)
            for name, entry in self.entries.items()
        )

    def to_latex(self) -> str:
        return "\n\n".join(
            f"\\[\n{MATRICES[name].latex} = {self._table(entry)}\n\\]"
            if isinstance(entry, PrintedMatrix)
            else entry.to_latex(steps=self.steps, symbols=self.symbols)
            for name, entry in self.entries.items()
        )

    def to_mathml(self) -> str:
        """One element for each result. Word makes an equation of an element that is pasted as text."""
        from latex2mathml.converter import convert

        def lines(entry: Derivation | PrintedMatrix) -> Sequence[str]:
            if isinstance(entry, PrintedMatrix):
                return [self._table(entry)]
            printer = printer_for(entry.model, self.symbols)
            return [printer.line(step.equation).text for step in entry.results]

        return "\n\n".join(
            convert(line, display="block") for entry in self.entries.values() for line in lines(entry)
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "k": self.k,
            "quantities": [
                entry.to_dict(steps=self.steps, symbols=self.symbols)
                for entry in self.entries.values()
                if isinstance(entry, Derivation)
            ],
            "matrices": [
                {
                    "name": name,
                    "meaning": MATRICES[name].meaning,
                    "text": entry.to_text(),
                    "latex": self._table(entry),
                }
                for name, entry in self.entries.items()
                if isinstance(entry, PrintedMatrix)
            ],
        }
