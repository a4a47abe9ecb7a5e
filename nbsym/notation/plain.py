"""Reading formulas in SymPy's spelling."""

import re
import unicodedata
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput
from sympy import And, Basic, Equivalent, Function, Implies, Not, Or, Tuple

from nbsym.algebra.model import Model
from nbsym.errors import InputError, suggestion
from nbsym.notation import nodes
from nbsym.notation.limits import check_nesting

GRAMMAR = r"""
?start: claim
?claim: implication | implication (("<=>" | "⇔") implication)+ -> equivalence
?implication: any_of | any_of ("=>" | ">>" | "⇒") implication
?any_of: all_of (("|" | "or") all_of)*
?all_of: denial (("&" | "and") denial)*
?denial: chain | ("~" | "not") denial -> denied
?chain: sum (RELATION sum)*
?sum: product (SIGN product)*
?product: signed (TIMES signed)*
?signed: power | SIGN signed
?power: atom | atom _POWER signed
?atom: NUMBER -> number
    | NAME -> name
    | NAME ("[" _list "]")+ -> entry
    | NAME "(" _list ")" -> call
    | "(" claim ")" -> group
    | "(" claim "," _list ")" -> range
_list: claim ("," claim)*

RELATION: /==|!=|<=(?!>)|>=|<(?!=)|>(?!>)|=(?!>)|[≤⩽≦≥⩾≧≠]/
SIGN: /[-+−]/
TIMES: /\*(?!\*)|[\/×·⋅÷]/
_POWER: "**" | "^"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
NAME: /[^\W\d¼-¾⅐-⅞][^\W¼-¾⅐-⅞]*/
%ignore /\s+/
"""

_SIGNS = {"=": "==", "≤": "<=", "⩽": "<=", "≦": "<=", "≥": ">=", "⩾": ">=", "≧": ">=", "≠": "!=", "÷": "/"}
_RAISED, _LOWERED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵏ]+"), re.compile("[₀-₉]+")
_GREEK = re.compile(r"GREEK SMALL LETTER (\w+)")
_LOWER_CASE = {"sum": "Sum", "max": "Max", "min": "Min", "abs": "Abs", "ln": "log"}
_CONNECTIVES = {"equivalence": Equivalent, "implication": Implies, "any_of": Or, "all_of": And, "denied": Not}


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic")


def with_ordinary_powers(text: str, power: str = "**({})") -> str:
    """`text` with raised characters, as in r² or x⁻¹, written as powers."""
    return _RAISED.sub(lambda raised: power.format(unicodedata.normalize("NFKC", raised[0])), text)


def read_plain(text: str, model: Model) -> Basic:
    text = _LOWERED.sub(lambda lowered: "_" + unicodedata.normalize("NFKC", lowered[0]), text)
    text = with_ordinary_powers(text)
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        raise InputError(_where_it_stopped(text, error)) from None
    check_nesting(tree, lambda node: (child for child in node.children if isinstance(child, Tree)))
    return _built(tree, model)


def _where_it_stopped(text: str, error: UnexpectedInput) -> str:
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        return f"The formula ends too early, after {text[-25:]!r}. Finish it and close every bracket."
    at = error.pos_in_stream or 0
    starts_a_value = token is not None and token.type in ("NAME", "NUMBER", "LPAR")
    fix = "Put * between factors." if starts_a_value else "Check the operators and brackets there."
    return f"Cannot read the formula from character {at + 1}: {text[at : at + 25]!r}. {fix}"


def _built(tree: Any, model: Model) -> Basic:
    parts = [_built(child, model) for child in tree.children if isinstance(child, Tree)]
    words = [_spelt(child, model) for child in tree.children if isinstance(child, Token)]
    match tree.data:
        case "number":
            return nodes.number(words[0])
        case "name":
            return nodes.symbol(words[0], model)
        case "entry":
            return nodes.entry(words[0], *parts, model=model)
        case "call":
            return _call(words[0], parts, model)
        case "group":
            return parts[0]
        case "range":
            return Tuple(*parts)
        case "power":
            return nodes.power(*parts)
        case "signed" | "sum":
            signs = ["+", *words][-len(parts) :]
            return nodes.add(
                [t if sign == "+" else nodes.negate(t) for sign, t in zip(signs, parts, strict=True)]
            )
        case "product":
            factors = zip(["*", *words], parts, strict=True)
            return nodes.multiply([nodes.reciprocal(f) if operator == "/" else f for operator, f in factors])
        case "chain":
            return nodes.compare(parts, words)
    return nodes.connect(_CONNECTIVES[tree.data], parts)


def _spelt(token: Token, model: Model) -> str:
    """The usual spelling of a sign or a name; a Greek letter is the model's symbol of that name, if it has one."""
    if token.type == "NAME" and (greek := _GREEK.fullmatch(unicodedata.name(token[0], ""))):
        name = greek[1].lower().replace("lamda", "lambda") + token[1:]
        known = {*model.ranks, *model.defined}
        if name in known or name.partition("_")[0] in known:
            return name
    return _SIGNS.get(token, str(token))


def _call(name: str, arguments: list[Basic], model: Model) -> Basic:
    if name in model.functions or any(
        left.is_Function and left.name == name for left, _ in model.definitions
    ):
        return nodes.rebuilt(Function(name)(), arguments)
    name = _LOWER_CASE.get(name, name)
    if name in nodes.FUNCTIONS:
        return nodes.call(name, arguments)
    if model.ranks.get(name):
        raise InputError(f"Indices go in square brackets, as in {nodes.example(name, model)}.")
    raise InputError(
        f"{name} is not a function.{suggestion(name, nodes.FUNCTIONS)} For a product, write {name}*(...)."
    )
