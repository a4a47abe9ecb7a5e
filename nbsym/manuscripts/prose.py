"""Definitions in the running text, as in "where $m = r/O$".

The text also holds suppositions and special cases, so these may prove an equation but never refute one.
"""

from contextlib import suppress

from sympy import Basic

from nbsym.errors import InputError
from nbsym.manuscripts.source import Entry
from nbsym.manuscripts.symbols import AuthorsSymbols, is_own, name_of, unmarked
from nbsym.notation import nodes
from nbsym.notation.tex.clauses import clauses
from nbsym.notation.tex.rows import has_any
from nbsym.notation.tex.tidying import ALL_RELATIONS, ARROWS, DEFINES
from nbsym.notation.tex.tokens import Tokens, split


def opening_definition(tokens: Tokens, symbols: AuthorsSymbols) -> tuple[Basic, Tokens] | None:
    """The symbol and the first right side, if the tokens start as a definition does."""
    sides, relations = split(tokens, ALL_RELATIONS)
    with suppress(InputError):
        if relations and relations[0].text in ("=", DEFINES) and is_own(subject := symbols.read(sides[0])):
            return subject, sides[1]
    return None


class Prose:
    def __init__(self) -> None:
        self.symbols = AuthorsSymbols()  # with the displayed definitions too
        self.lines: dict[str, int] = {}  # of each definition from the text that is still in force

    def learn(self, entry: Entry) -> bool:
        """Whether the formula defined anything."""
        learnt = False
        for clause in [] if has_any(entry.tokens, ARROWS) else clauses(entry.tokens):
            found = opening_definition(clause.tokens, self.symbols)
            if found is None or name_of(found[0]).startswith("r_"):
                continue
            with suppress(InputError):
                subject, value = found[0], self.symbols.read(found[1])
                # A number, as in "at $x = 0$", is a special case.
                if value.free_symbols and not self.symbols.is_circular(subject, value):
                    learnt = self.symbols.define(subject, value, entry.k)
                    self.lines[name_of(subject)] = entry.line
        return learnt

    def credit(self, claim: Basic) -> str:
        names = {name_of(part) for part in nodes.unbound(claim)}
        used = ", ".join(
            f"{unmarked(name)} at line {line}" for name, line in self.lines.items() if name in names
        )
        return f"It holds with the definitions in the running text{f' ({used})' if used else ''}."
