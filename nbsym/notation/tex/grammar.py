"""The grammar of a LaTeX formula, and the tree that each rule builds."""

from abc import ABC, abstractmethod
from functools import cache
from itertools import pairwise
from typing import Any

import lark
from sympy import And, Basic, Equivalent, Implies, Not, Or, Sum, Tuple

from nbsym.algebra.symbols import MaxOver
from nbsym.errors import InputError
from nbsym.notation import nodes
from nbsym.notation.limits import check_growth, check_nesting
from nbsym.notation.tex.dots import with_dots_summed
from nbsym.notation.tex.lexer import Lexeme
from nbsym.notation.tex.marks import RELATIONS
from nbsym.notation.tex.tokens import CLOSINGS, OPENINGS, Tokens, Unreadable

# A sum takes in the rest of its product, and so ends at the next plus or minus.
GRAMMAR = """
?start: claim
?claim: any_of (ARROW any_of)*
?any_of: all_of (_OR all_of)*
?all_of: denial (_AND denial)*
?denial: chain | _NOT denial -> denied
?chain: terms (RELATION terms)*
?terms: signed (SIGN signed | SIGN dots SIGN signed)*
dots: DOTS -> leaf
?signed: product | SIGN signed
?product: big | factor (factor | TIMES factor | TIMES negated)* (TIMES? big)?
negated: SIGN factor -> signed
big: BIG signed
?factor: atom | FUNCTION atom -> call | factor _POWER _argument -> power
?atom: NUMBER -> leaf
    | NAME -> leaf
    | OPEN claim (COMMA claim)* CLOSE -> group
    | _FRAC _argument _argument -> fraction
    | _ROOT _argument _argument -> root
_argument: _BEGIN claim _END
%declare ARROW _OR _AND _NOT RELATION SIGN TIMES BIG FUNCTION NUMBER NAME OPEN CLOSE COMMA
%declare _POWER _FRAC _ROOT _BEGIN _END DOTS
"""
_CLOSING = dict(zip(OPENINGS, CLOSINGS, strict=True))


class _Prepared(lark.lexer.Lexer):
    """Lark needs a lexer to build its tables; the lexemes are fed to it ready-made."""

    def __init__(self, settings: Any) -> None:
        pass

    def lex(self, *text: Any) -> Any:
        return iter(())


@cache
def _parser() -> lark.Lark:
    return lark.Lark(GRAMMAR, parser="lalr", lexer=_Prepared)


def built(lexemes: list[Lexeme], builder: "Builder", tokens: Tokens) -> Basic:
    """The tree of the lexemes that `tokens` gave."""
    if len(lexemes) == 1 and lexemes[0].kind in ("NAME", "NUMBER"):
        return lexemes[0].value
    parser = _parser().parse_interactive("")
    try:
        for lexeme in lexemes:
            token = lark.Token(lexeme.kind, "")
            token.value = lexeme
            parser.feed_token(token)
    except lark.UnexpectedToken:
        raise Unreadable(
            "This cannot come here. Check the operators and brackets before it.", lexeme.source
        ) from None
    try:
        tree = parser.feed_token(lark.Token("$END", ""))
    except lark.UnexpectedToken:
        raise Unreadable(
            "The formula ends too early. Finish it and close every bracket.", tokens[-8:]
        ) from None
    check_nesting(tree, _branches)
    value = builder.build(tree)
    check_growth(value)
    return value


def _branches(tree: Any) -> list[Any]:
    return [child for child in tree.children if isinstance(child, lark.Tree)]


def _marks(tree: Any) -> list[Lexeme]:
    return [child.value for child in tree.children if not isinstance(child, lark.Tree)]


def _source(tree: Any) -> Tokens:
    while isinstance(tree, lark.Tree):
        tree = tree.children[0]
    return tree.value.source


def _trailing_sums(tree: Any) -> list[Any]:
    """The sums that are still open where `tree` ends."""
    if tree.data not in ("big", "signed", "product"):
        return []
    return [tree] * (tree.data == "big") + _trailing_sums(tree.children[-1])


class Builder(ABC):
    """A subclass says how far a sum runs, and what may be a function."""

    def __init__(self) -> None:
        self.indices_of: dict[int, set[Basic]] = {}

    @abstractmethod
    def big(self, tree: Any, mark: Lexeme) -> Basic:
        """A sum or the like. It notes its indices in `indices_of`."""

    @abstractmethod
    def check_side_by_side(self, before: Basic, bracketed: Basic | None) -> None:
        """Refuse a symbol that may act on what follows it. `bracketed` is that, if it is in brackets."""

    def build(self, tree: Any) -> Basic:
        try:
            return self._built(tree)
        except Unreadable:
            raise
        except InputError as error:
            raise Unreadable(str(error), _source(tree)) from None

    def _built(self, tree: Any) -> Basic:
        marks = _marks(tree)
        if tree.data == "big":
            return self.big(tree, marks[0])
        if tree.data == "call":
            return self._call(marks[0].value, tree.children[1])
        parts = [self.build(branch) for branch in _branches(tree)]
        match tree.data:
            case "leaf":
                return marks[0].value
            case "group":
                _check_brackets(marks, listing=False)
                return nodes.call("Abs", parts) if marks[0].value == r"\lvert" else parts[0]
            case "fraction":
                return nodes.divide(*parts)
            case "root":
                return nodes.power(parts[1], nodes.reciprocal(parts[0]))
            case "power":
                if _is_bare_call(tree.children[0]):
                    raise InputError("Put the function's argument in brackets.")
                return nodes.power(*parts)
            case "product":
                return _product(tree, parts, self)
            case "signed" | "terms":
                self._check_scopes(_branches(tree), parts)
                return _sum([mark.value for mark in marks], parts)
            case "chain":
                return nodes.compare(parts, [RELATIONS.get(mark.value, "==") for mark in marks])
            case "claim":
                links = [_arrow(mark.value, *pair) for mark, pair in zip(marks, pairwise(parts), strict=True)]
                return links[0] if len(links) == 1 else nodes.connect(And, links)
        return nodes.connect({"any_of": Or, "all_of": And, "denied": Not}[tree.data], parts)

    def _call(self, function: str, argument: Any) -> Basic:
        if argument.data != "group" or _marks(argument)[0].value == r"\lvert":
            return nodes.call(function, [self.build(argument)])
        _check_brackets(_marks(argument), listing=True)
        return nodes.call(function, [self.build(branch) for branch in _branches(argument)])

    @staticmethod
    def reduced(operator: str, body: Basic, blocks: list[list[Tuple]]) -> Basic:
        if operator == r"\sum":
            return nodes.add([nodes.reduction(Sum, body, limits) for limits in blocks])
        if operator == r"\prod":
            return nodes.multiply([nodes.product(body, limits) for limits in blocks])
        if len(blocks) > 1:
            raise InputError(r"Give the range in one piece, as in \max_{0 \le b \le k-1}.")
        if operator == r"\min":
            return nodes.negate(nodes.reduction(MaxOver, nodes.negate(body), blocks[0]))
        return nodes.reduction(MaxOver, body, blocks[0])

    def _check_scopes(self, branches: list[Any], terms: list[Basic]) -> None:
        ended: set[Basic] = set()
        for branch, term in zip(branches, terms, strict=True):
            if ended and (strays := ended & nodes.unbound(term)):
                raise Unreadable(
                    f"The sum over {min(map(str, strays))} ends before this term, which has the same index. "
                    "Put brackets around what is summed.",
                    _source(branch),
                )
            ended = ended.union(*(self.indices_of[id(big)] for big in _trailing_sums(branch)))


def _sum(signs: list[str], terms: list[Basic]) -> Basic:
    """The first term may have no sign."""
    signed = zip(["+", *signs][-len(terms) :], terms, strict=True)
    return nodes.add(with_dots_summed([nodes.negate(term) if sign == "-" else term for sign, term in signed]))


def _arrow(arrow: str, left: Basic, right: Basic) -> Basic:
    sides = [right, left] if arrow == r"\impliedby" else [left, right]
    return nodes.connect(Equivalent if arrow == r"\iff" else Implies, sides)


def _check_brackets(marks: list[Lexeme], *, listing: bool) -> None:
    if _CLOSING[marks[0].value] != marks[-1].value:
        raise Unreadable(f"This does not close the {marks[0].value} before it.", marks[-1].source)
    if len(marks) > 2 and not listing:
        raise Unreadable("A list, or a function of several values, cannot be checked.", marks[0].source)


def _is_bare_call(tree: Any) -> bool:
    return bool(tree.data == "call" and tree.children[1].data != "group")


def _under_powers(tree: Any) -> Any:
    return _under_powers(tree.children[0]) if tree.data == "power" else tree


def _product(tree: Any, parts: list[Basic], builder: Builder) -> Basic:
    factors: list[Basic] = []
    operator, divided, previous = "", False, None
    values = iter(parts)
    for child in tree.children:
        if not isinstance(child, lark.Tree):
            operator = child.value.value
            continue
        value = next(values)
        if previous is not None and not operator:
            _check_juxtaposed(*previous, child, value, divided)
            _check_not_applied(*previous, child, value, builder)
        divided = operator == "/"
        if divided and any(
            _marks(big.children[1]) for big in _trailing_sums(child) if big.children[1].data == "product"
        ):
            raise Unreadable(r"It is unclear where this divisor ends. Use \frac or brackets.", _source(child))
        factors.append(nodes.reciprocal(value) if divided else value)
        operator, previous = "", (child, value)
    return nodes.multiply(factors)


def _check_juxtaposed(left: Any, before: Basic, right: Any, after: Basic, divided: bool) -> None:
    """Refuse two factors side by side where readers would disagree on whether they are multiplied."""
    core = _under_powers(right)
    if (divided and right.data != "big") or _is_bare_call(left):
        raise Unreadable(
            r"It is unclear whether this belongs to what precedes it. Use \frac or brackets.", _source(right)
        )
    is_mixed_number = (
        left.data == "leaf" and before.is_Integer and right.data == "fraction" and after.is_number
    )
    if is_mixed_number or (core.data == "leaf" and _marks(core)[0].kind == "NUMBER"):
        raise Unreadable(
            r"Put \cdot before this number, or braces around a script of several digits.", _source(right)
        )


def _check_not_applied(left: Any, before: Basic, right: Any, after: Basic, builder: Builder) -> None:
    core = _under_powers(right)
    is_bracketed = left.data == "leaf" and core.data == "group" and _marks(core)[0].value in ("(", "[")
    try:
        builder.check_side_by_side(
            before, (after.base if right.data == "power" else after) if is_bracketed else None
        )
    except InputError as error:
        raise Unreadable(str(error), _source(left)) from None
