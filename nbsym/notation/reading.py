"""The one way in for a formula or a claim, whether plain text, LaTeX or a SymPy object."""

import re
from numbers import Rational as Fractional
from numbers import Real

from sympy import Basic, Dummy, Idx, Indexed, IndexedBase, Rational, Sum, Symbol, Tuple

from nbsym.algebra.model import K_STAGE, Model
from nbsym.algebra.symbols import MaxOver
from nbsym.errors import InputError
from nbsym.notation import nodes
from nbsym.notation.limits import check_growth, check_length, check_nesting

LATEX_MARK = re.compile(r"[\\{}$]")


def read(source: str | Basic, model: Model = K_STAGE) -> Basic:
    """The unevaluated tree of a formula or claim. Text with a backslash, a brace or a dollar sign is LaTeX."""
    if isinstance(source, str):
        if source in model.built_in:
            return nodes.symbol(source, model)
        tree = _read_text(source, model)
    elif isinstance(source, Basic):
        check_nesting(source, lambda node: node.args)
        tree = _adopted(source, model)
    elif isinstance(source, Real) and not isinstance(source, bool):
        tree = _exact(source)
    else:
        hint = " Python's == gives a bool: write Eq(a, b), or a string." if isinstance(source, bool) else ""
        raise InputError(f"A formula is a string or a SymPy expression; got {source!r:.60}.{hint}")
    if isinstance(tree, Tuple):
        raise InputError(f"{tree} is a list, not one formula or claim.")
    _check_indices(tree, model)
    check_growth(tree)
    return tree


def _read_text(text: str, model: Model) -> Basic:
    from nbsym.notation.plain import read_plain, with_ordinary_powers

    check_length(text)
    if not text.strip():
        raise InputError("The formula is empty.")
    if control := re.search(r"[\a\b\f\v]|\t(?=au(?![a-z])|ext|imes|frac)|\r(?=ho(?![a-z])|ight)", text):
        raise InputError(
            f"Character {control.start() + 1} of the formula is {control[0]!r}, which Python makes from a "
            'backslash. Write LaTeX as a raw string, r"...".'
        )
    if LATEX_MARK.search(text):
        from nbsym.notation.tex.formula import read_latex

        tree = read_latex(_with_plain_entries(with_ordinary_powers(text, "^{{{}}}"), model))
    else:
        tree = read_plain(text, model)
    _check_ranks(tree)
    return tree


def _with_plain_entries(latex: str, model: Model) -> str:
    """An entry that a paper spells in a way of its own, such as p_{i+}, under the name of its array."""
    for name, template in model.spellings:
        places = re.findall(r"#(\d)", template)
        if places and re.search(r"\+|\\cdot|\\bullet|\.", template):
            pieces = (
                r"\s*".join(map(re.escape, re.findall(r"\\?\w+|\S", p))) for p in re.split(r"#\d", template)
            )
            indices = ",".join(rf"\g<{places.index(place) + 1}>" for place in sorted(places))
            verbatim = name.replace("_", r"\\_")
            latex = re.sub(
                r"(?<![\w\\])" + r"\s*(\w)\s*".join(pieces), rf"\\texttt{{{verbatim}}}_{{{indices}}}", latex
            )
    return latex


def _check_indices(tree: Basic, model: Model) -> None:
    """The model's own symbols are no indices, and of them only a size can stand in an index or a limit."""
    for part in tree.atoms(Indexed, Sum, MaxOver):
        limits = () if isinstance(part, Indexed) else part.limits
        for index, *_ in limits:
            if model.ranks.get(index.name) == 0:
                raise InputError(f"{index} belongs to the model and cannot be an index. Use i, j, b or d.")
        for position in limits or part.indices:
            for symbol in position.atoms(Symbol):
                if model.ranks.get(symbol.name) == 0 and symbol.name not in model.size_names:
                    raise InputError(
                        f"An index or limit is made of whole numbers, sizes and other indices, but {symbol} is not."
                    )


def _check_ranks(tree: Basic) -> None:
    ranks: dict[str, int] = {}
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Symbol | Indexed):
            name, indices = (node.name, ()) if isinstance(node, Symbol) else (node.base.name, node.indices)
            if ranks.setdefault(name, len(indices)) != len(indices):
                raise InputError(
                    f"{name} is used with {ranks[name]} and with {len(indices)} indices. Rename one."
                )
            waiting += indices
        else:
            waiting += node.args


def _exact(value: Real) -> Basic:
    """A float as the decimal that it prints as."""
    if isinstance(value, Fractional):
        return Rational(int(value.numerator), int(value.denominator))
    if not abs(float(value)) < float("inf"):
        raise InputError(f"A formula holds finite numbers only; got {value}.")
    return nodes.number(repr(float(value)))


def _adopted(expr: Basic, model: Model) -> Basic:
    """A user's own expression in the model's symbols, which carry no assumptions."""
    if isinstance(expr, Dummy):
        return Symbol(f"{expr.name}_{expr.dummy_index}")
    if isinstance(expr, Indexed):
        return nodes.entry(expr.base.name, *(_adopted(at, model) for at in expr.indices), model=model)
    if isinstance(expr, Symbol | Idx | IndexedBase):
        return nodes.symbol(expr.name, model)
    if not expr.args:
        if getattr(expr, "is_number", False) and not expr.is_real:
            raise InputError(f"A formula holds finite, real numbers only; got {expr}.")
        return _exact(expr) if expr.is_Float else expr
    return nodes.rebuilt(expr, [_adopted(argument, model) for argument in expr.args])
