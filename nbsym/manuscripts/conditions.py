"""The conditions that the clauses beside an equation put on it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sympy import Basic, Eq

from nbsym.algebra.symbols import checked_size, k
from nbsym.errors import InputError
from nbsym.manuscripts.symbols import AuthorsSymbols
from nbsym.notation import nodes
from nbsym.notation.spelling import INDEX_LETTERS
from nbsym.notation.tex.clauses import CONDITION_LETTERS, Clause
from nbsym.notation.tex.ranges import ranges
from nbsym.notation.tex.rows import content, has_any
from nbsym.notation.tex.tokens import spelt, split


@dataclass(frozen=True)
class Setting:
    k: int | None
    assumptions: tuple[Basic, ...] = ()
    caveats: tuple[str, ...] = ()  # conditions that could not be read

    def under(self, clauses: Iterable[Clause], symbols: AuthorsSymbols) -> "Setting":
        setting = self
        for clause in clauses:
            try:
                for condition in _conditions(clause, symbols):
                    if isinstance(condition, Eq) and condition.lhs == k and condition.rhs.is_Integer:
                        setting = replace(setting, k=checked_size(int(condition.rhs)))
                    else:
                        setting = replace(setting, assumptions=(*setting.assumptions, condition))
            except InputError:
                setting = replace(setting, caveats=(*setting.caveats, spelt(clause.tokens)))
        return setting

    def ranged_indices(self) -> set[Basic] | None:
        """The indices whose ranges are given; None if there is a condition of any other kind."""
        mentioned = set().union(*map(nodes.unbound, self.assumptions)) - {k}
        is_range = not self.caveats and all(part.name in INDEX_LETTERS for part in mentioned)
        return mentioned if is_range else None


def _conditions(clause: Clause, symbols: AuthorsSymbols) -> list[Basic]:
    tokens = clause.tokens
    if clause.role == "caveat":
        raise InputError("What follows unread words cannot be assumed.")
    if set(content(tokens)) <= {",", *CONDITION_LETTERS}:
        return []  # "for all i" adds nothing
    if has_any(tokens, (r"\in",)) or split(tokens, [","])[1]:
        (limits,) = ranges(tokens, None, set(), symbols.read)
        return [nodes.compare(pair, ["<="]) for at, low, high in limits for pair in ((low, at), (at, high))]
    condition = symbols.meaning(symbols.read(tokens))
    if not nodes.is_claim(condition):
        raise InputError("A condition needs a relation.")
    return [condition]
