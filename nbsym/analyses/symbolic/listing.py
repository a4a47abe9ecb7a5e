"""What `nbsym derive` prints for a list of names."""

from collections.abc import Mapping, Sequence
from typing import Any

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.matrices import MATRICES
from nbsym.algebra.symbols import checked_size
from nbsym.analyses.symbolic.formulas import derive, export, latex, listed_names
from nbsym.errors import InputError
from nbsym.notation.tables import grid_of, grid_text


def index_text() -> str:
    """Every name, with what it means."""
    width = max(map(len, [*CATALOGUE, *MATRICES]))
    return "\n\n".join(
        "\n".join([title, *(f"  {name:{width}}  {entry.meaning}" for name, entry in entries.items())])
        for title, entries in (("Quantities", CATALOGUE), ("Matrices", MATRICES))
    )


def _table(name: str, k: int | None) -> str:
    return grid_text(grid_of(MATRICES[name].entry, None if k is None else checked_size(k)))


def listing(
    names: Sequence[str], k: int | None, form: str, *, steps: bool, symbols: Mapping[str, str]
) -> str:
    """The named quantities and matrices as "text", "latex", "r" or "python"; with no names, every quantity."""
    chosen = listed_names(names or CATALOGUE)
    matrices = [name for name in chosen if name in MATRICES]
    if form in ("r", "python", "javascript"):
        if matrices:
            raise InputError(
                f"{matrices[0]} is a matrix, and only quantities become functions. Use text or latex."
            )
        return export(chosen, form, k).rstrip()
    if steps and matrices == chosen:
        raise InputError("A matrix has no steps. Leave out --steps, or name a quantity.")
    parts = []
    for name in chosen:
        if name in CATALOGUE:
            derivation = derive(name, k)
            parts.append(
                derivation.to_text(steps=steps)
                if form == "text"
                else derivation.to_latex(steps=steps, symbols=symbols)
            )
        elif form == "text":
            parts.append(f"{name}: {MATRICES[name].meaning}\n{_table(name, k)}")
        else:
            parts.append(f"\\[\n{latex(name, k, symbols=symbols, left_side=True)}\n\\]")
    return "\n\n".join(parts)


def listing_dict(
    names: Sequence[str], k: int | None, *, steps: bool, symbols: Mapping[str, str]
) -> dict[str, Any]:
    chosen = listed_names(names or None)
    return {
        "k": k,
        "quantities": [
            derive(name, k).to_dict(steps=steps, symbols=symbols) for name in chosen if name in CATALOGUE
        ],
        "matrices": [
            {
                "name": name,
                "meaning": MATRICES[name].meaning,
                "text": _table(name, k),
                "latex": latex(name, k, symbols=symbols),
            }
            for name in chosen
            if name in MATRICES
        ],
    }
