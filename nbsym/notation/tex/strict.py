"""Reading a lone formula in nbsym's own notation, where what is unknown is likelier to be a slip."""

import re
from typing import Any

from sympy import Basic, Symbol

from nbsym.errors import InputError
from nbsym.notation import nodes
from nbsym.notation.spelling import looks_like_a_call
from nbsym.notation.tex.grammar import Builder, built
from nbsym.notation.tex.lexer import Lexeme, Lexer
from nbsym.notation.tex.names import KnownLetters, named
from nbsym.notation.tex.ranges import ranges
from nbsym.notation.tex.tokens import Cursor, Tokens, Unreadable, spelt

_MAX_SCRIPT_DEPTH = 3
_DIFFERENTIAL = re.compile(r"(d|\\(mathrm|text|operatorname) ?\{d\})(\^\S+)? ?($|[a-zA-Z(\\{])")


def parse(tokens: Tokens, known: KnownLetters, depth: int = 0) -> Basic:
    """The tree of tidied tokens. Abbreviations such as O and r_U are still symbols of their own."""
    if depth > _MAX_SCRIPT_DEPTH:
        raise Unreadable("Subscripts are nested too deeply.", tokens)
    builder = _Builder(known, depth)
    return built(_Lexer(builder).read(tokens), builder, tokens)


class _Builder(Builder):
    def __init__(self, known: KnownLetters, depth: int) -> None:
        super().__init__()
        self.known, self.depth = known, depth
        self.outer: frozenset[Basic] = frozenset()

    def index(self, tokens: Tokens) -> Basic:
        return parse(tokens, self.known, self.depth + 1)

    def big(self, tree: Any, mark: Lexeme) -> Basic:
        operator, below, above = mark.value
        if below is None:
            raise InputError(r"Give the range, as in \sum_{i=1}^{k-1}.")
        blocks = ranges(below, above, self.outer, self.index)
        self.indices_of[id(tree)] = {limit[0] for limit in blocks[0]}
        outer, self.outer = self.outer, self.outer | self.indices_of[id(tree)]
        body = self.build(tree.children[1])
        self.outer = outer
        return self.reduced(operator, body, blocks)

    def check_side_by_side(self, before: Basic, bracketed: Basic | None) -> None:
        if before == Symbol("Delta"):
            raise InputError(r"Differences cannot be checked. For a product, write \cdot.")
        if bracketed is not None and (nodes.is_claim(bracketed) or looks_like_a_call(before, bracketed)):
            raise InputError(r"This looks like the value of a function. For a product, write \cdot.")


class _Lexer(Lexer):
    def __init__(self, builder: _Builder) -> None:
        super().__init__(builder.known)
        self.known, self.index = builder.known, builder.index

    def emit(self, kind: str, value: Any, source: Tokens) -> None:
        if kind == "BIG":
            self.known.bound |= {token.text.lstrip("\\") for token in value[1] or ()}
        super().emit(kind, value, source)

    def fraction(self, above: Tokens, below: Tokens, source: Tokens) -> None:
        if all(_DIFFERENTIAL.match(spelt(part)) for part in (above, below)) and "d" not in self.known.bound:
            raise Unreadable("Derivatives cannot be checked.", source)
        super().fraction(above, below, source)

    def name(self, word: str, cursor: Cursor, source: Tokens, *, verbatim: bool = False) -> None:
        below, above, exponents = self.scripts_of(word, cursor)
        if verbatim and below is None and not above:
            if not word.isidentifier():
                raise Unreadable("This is not a name.", source)
            self.known.verbatim.add(word)
            self.raised(nodes.symbol(word), exponents, source)
        else:
            self.raised(named(word, below, above, self.known, self.index), exponents, source)
