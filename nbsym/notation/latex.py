"""Formulas as LaTeX, in the literature's notation."""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import inf

import sympy
from sympy import (
    Abs,
    Add,
    Basic,
    Derivative,
    Expr,
    Heaviside,
    Indexed,
    Integer,
    KroneckerDelta,
    Le,
    Max,
    Min,
    Piecewise,
    Pow,
    S,
    Sum,
    Symbol,
    exp,
    log,
)
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import And, BooleanFunction, Equivalent, Implies, Not, Or

from nbsym.algebra.indices import margin_of
from nbsym.algebra.model import K_STAGE, Model
from nbsym.algebra.symbols import MaxOver
from nbsym.algebra.trees import symbol_names
from nbsym.notation.layout import (
    INDENT,
    OPERATOR,
    Piece,
    as_block,
    bracketed,
    filled,
    fused,
    ink,
    prefixed,
    rows,
    suffixed,
    width_of,
)
from nbsym.notation.nodes import RANKS, unbound
from nbsym.notation.ordering import SignedFraction, arguments_of, is_arithmetic, terms_of
from nbsym.notation.reading import LATEX_MARK
from nbsym.notation.spelling import INDEX_LETTERS, checked_renaming, latex_of, looks_like_a_call
from nbsym.notation.text import to_text

_RELATIONS = {"==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
_CONNECTIVES = {And: r"\land", Or: r"\lor", Equivalent: r"\iff", Implies: r"\implies"}
_FUNCTIONS = {Max: r"\max", Min: r"\min", exp: r"\exp", log: r"\log"}
_OPENINGS = ("(", r"\left(", r"\bigl(", r"\Biggl(")
_MARGIN = 7.0  # for the signs, brackets and indent that may join a piece after it is judged to fit


def to_latex(
    expr: Basic,
    *,
    symbols: Mapping[str, str] | None = None,
    width: float | None = None,
    as_typed: bool = False,
    model: Model = K_STAGE,
) -> str:
    r"""`expr` for math mode. If it is wider than `width` em, it is broken into an `aligned` block.

    >>> tp, fp, r = sympy.symbols("tp fp r")
    >>> print(to_latex(tp - r * fp))
    \mathrm{TP} - r \, \mathrm{FP}
    """
    expr = S(expr) if isinstance(expr, int) else expr
    printer = printer_for(model, symbols, symbol_names(expr) if symbols else (), as_typed)
    body = printer.rows(expr, inf if width is None else width)
    line = as_block(body)
    # With no backslash or brace, `read` would take it for the plain spelling.
    return line if LATEX_MARK.search(line) or line == to_text(expr) else f"{{{line}}}"


def printer_for(
    model: Model, symbols: Mapping[str, str] | None = None, names: Iterable[str] = (), as_typed: bool = False
) -> "LatexPrinter":
    """A printer in the model's notation. `symbols` may rename its symbols, or any of `names`."""
    own = [*names, *model.ranks, *model.defined]
    return LatexPrinter(dict(model.spellings) | checked_renaming(symbols, own), as_typed)


class LatexPrinter:
    """`renamed` gives names their LaTeX, in which #1, #2 and so on stand for the indices or arguments."""

    def __init__(self, renamed: Mapping[str, str], as_typed: bool = False) -> None:
        self.renamed, self.as_typed = renamed, as_typed
        self.room = inf  # the widest piece that need not be broken
        self._printed: dict[tuple[Basic, float], list[Piece]] = {}  # a written-out formula repeats itself
        # Indices and limits are always evaluated, so they have no typed order to keep.
        self._for_indices = LatexPrinter(renamed) if as_typed else self

    def rows(self, expr: Basic, width: float) -> str:
        """`expr` as the rows of an align environment, with a short left side before the alignment point."""
        self.room = inf
        if isinstance(expr, Relational) and (left := self.line(expr.lhs)).width < width / 3:
            right = self._within(expr.rhs, width - left.width)
            relation = f"{_RELATIONS[expr.rel_op]} "
            return rows(filled(prefixed(relation, OPERATOR, right), width - left.width), left.text)
        return rows(filled(self._within(expr, width), width))

    def line(self, expr: Basic) -> Piece:
        room, self.room = self.room, inf
        piece = fused(self._whole(expr))
        self.room = room
        return piece

    def _within(self, expr: Basic, width: float) -> list[Piece]:
        if (whole := self.line(expr)).width + OPERATOR <= width:
            return [whole]
        self.room = width - INDENT - _MARGIN
        return self._whole(expr)

    def _kept_together(self, pieces: list[Piece]) -> list[Piece]:
        return [fused(pieces)] if width_of(pieces) <= self.room else pieces

    def _joined(self, parts: Sequence[list[Piece]], operator: str, width: float) -> list[Piece]:
        rest = (piece for part in parts[1:] for piece in prefixed(f"{operator} ", width, part))
        return self._kept_together([*parts[0], *rest])

    def _whole(self, expr: Basic) -> list[Piece]:
        if (expr, self.room) not in self._printed:
            self._printed[expr, self.room] = self._pieces(expr)
        return list(self._printed[expr, self.room])

    def _pieces(self, expr: Basic) -> list[Piece]:
        if isinstance(expr, Relational):
            return self._joined([self._whole(side) for side in expr.args], _RELATIONS[expr.rel_op], 1.35)
        if isinstance(expr, Not):
            return prefixed(r"\neg ", 0.7, bracketed(self._whole(expr.args[0])))
        if expr.func in _CONNECTIVES:
            claims = [
                bracketed(self._whole(claim)) if isinstance(claim, BooleanFunction) else self._whole(claim)
                for claim in arguments_of(expr, self.as_typed)
            ]
            return self._joined(claims, _CONNECTIVES[expr.func], 3.0)
        if not is_arithmetic(expr):
            return self._single(expr)
        terms = terms_of(expr, self.as_typed)
        pieces: list[Piece] = []
        for at, term in enumerate(terms):
            body = self._term(term, among_others=len(terms) > 1)
            if _would_capture(term, terms[at + 1 :] if _open_ended(term) else ()):
                body = bracketed(body)
            sign = ("- " if term.negative else "+ ") if pieces else "-" * term.negative
            pieces += prefixed(sign, OPERATOR * bool(sign), body)
        return self._kept_together(pieces)

    def _term(self, term: SignedFraction, among_others: bool) -> list[Piece]:
        if not term.below:
            return self._product(term.above)
        above, below = (
            self._whole(part[0]) if len(part) == 1 else self._product(part)
            for part in (term.above, term.below)
        )
        sum_beside = among_others and all(map(_is_small, term.below)) and _open_ended(term)
        if len(above) == len(below) == 1 and not sum_beside:
            return [_fraction(above[0], below[0])]
        if len(below) == 1 and below[0].width < self.room / 2:
            small = list(filter(_is_small, term.above))
            large = [factor for factor in term.above if factor not in small]
            if not large or len(self._product(small)) > 1:
                small, large = [], term.above
            first, *rest = self._product(large)
            scale = _fraction(self._product(small)[0], below[0])
            return self._kept_together([scale, first._replace(is_factor=True), *rest])
        return [*bracketed(above, "[", "]"), *prefixed(r"\Big/ ", 0.9, bracketed(below, "[", "]"))]

    def _product(self, factors: Sequence[Expr]) -> list[Piece]:
        pieces: list[Piece] = []
        for at, factor in enumerate(factors):
            open_ended = isinstance(factor, Sum | MaxOver) and at < len(factors) - 1
            closed = is_arithmetic(factor) or open_ended
            part = bracketed(self._whole(factor)) if closed else self._whole(factor)
            if pieces:
                part = prefixed(*_between(factors[at - 1], pieces[-1], factor, part[0]), part)
                part[0] = part[0]._replace(is_factor=True, width=part[0].width + 0.17 * part[0].tall)
                if len(part) > 1 and pieces[-1].width + part[0].width <= self.room:
                    part[0] = fused([pieces.pop(), part[0]])
            pieces += part
        return self._kept_together(pieces) if pieces else [ink("1")]

    def _single(self, expr: Basic) -> list[Piece]:
        if isinstance(expr, Symbol):
            return [ink(self.renamed.get(expr.name) or latex_of(expr.name))]
        if isinstance(expr, Indexed):
            return [ink(self._entry(expr))]
        if isinstance(expr, Integer):
            return [ink(str(expr.p))]
        if isinstance(expr, KroneckerDelta):
            return [ink(rf"\delta_{{{','.join(map(self._index, expr.args))}}}")]
        if isinstance(expr, Pow):
            return self._power(expr.base, expr.exp)
        if isinstance(expr, Sum | MaxOver):
            return self._reduction(expr)
        if _is_product(expr):
            return bracketed(self._reduction(expr.exp, is_product=True))
        if isinstance(expr, AppliedUndef):
            return self._call(expr)
        if isinstance(expr, Heaviside) or (not self.as_typed and margin_of(expr) is not None):
            margin = expr.args[0] if isinstance(expr, Heaviside) else margin_of(expr)
            below = -Add(*(term for term in Add.make_args(margin) if term.could_extract_minus_sign()))
            return self._indicator(Le(below, margin + below, evaluate=False))
        if isinstance(expr, Piecewise):
            return self._cases(expr)
        if isinstance(expr, Derivative) and expr.derivative_count == 1:
            above, below = (self._product([part]) for part in (expr.expr, expr.variables[0]))
            return [_fraction(*(fused(prefixed(r"\partial ", 0.6, part)) for part in (above, below)))]
        if isinstance(expr, Abs):
            return bracketed(self._whole(expr.args[0]), r"\lvert", r"\rvert")
        if expr.func in _FUNCTIONS:
            marks = (r"\{", r"\}") if len(expr.args) > 1 else "()"
            return prefixed(
                _FUNCTIONS[expr.func], 2.1, bracketed(self._listed(arguments_of(expr, self.as_typed)), *marks)
            )
        if expr is S.Exp1:
            return [ink(r"\exp(1)")]
        # Anything else is outside nbsym's own notation: SymPy prints it, with the parts named as here.
        named = {part: Symbol(self.line(part).text) for part in expr.atoms(Symbol, Indexed)}
        return [ink(sympy.latex(expr.xreplace(named), symbol_names={s: s.name for s in named.values()}))]

    def _call(self, call: AppliedUndef) -> list[Piece]:
        head = self.renamed.get(call.name) or latex_of(call.name)
        if "#" in head:
            arguments = [self._index(part) if part.is_Add else self.line(part).text for part in call.args]
            return [ink(_filled_in(head, arguments))]
        return prefixed(head, ink(head).width, bracketed(self._listed(call.args)))

    def _listed(self, parts: Sequence[Basic]) -> list[Piece]:
        *leading, last = map(self._whole, parts)
        return self._kept_together(
            [*(piece for part in leading for piece in suffixed(part, r",\,", 0.62)), *last]
        )

    def _indicator(self, condition: Basic) -> list[Piece]:
        return prefixed(r"\mathbf{1}", 0.6, bracketed(self._whole(condition), r"\{", r"\}"))

    def _cases(self, expr: Piecewise) -> list[Piece]:
        if [value for value, _ in expr.args] == [1, 0] and expr.args[1][1] is S.true:
            return self._indicator(expr.args[0][1])
        cases = [
            (self.line(value), Piece(r"\text{otherwise}", 4.5) if when is S.true else self.line(when))
            for value, when in expr.args
        ]
        body = r" \\ ".join(f"{value.text} & {when.text}" for value, when in cases)
        width = 2.5 + sum(max(piece.width for piece in column) for column in zip(*cases, strict=True))
        return [Piece(rf"\begin{{cases}} {body} \end{{cases}}", width, tall=True)]

    def _index(self, position: Expr) -> str:
        return self._for_indices.line(position).text.replace(" + ", "+").replace(" - ", "-")

    def _entry(self, entry: Indexed) -> str:
        name = entry.base.name
        array = self.renamed.get(name) or latex_of(name, array=True)
        indices = [self._index(position) for position in entry.indices]
        if "#" in array:
            return _filled_in(
                array, [f"({at})" if len(indices) == 1 and re.search("[+-]", at) else at for at in indices]
            )
        short = all(len(index) == 1 for index in indices)
        if name not in RANKS and not all(index.isdigit() or index in INDEX_LETTERS for index in indices):
            indices = [f"{{{index}}}" for index in indices]  # looks the same, and cannot be taken for a label
        elif name not in RANKS and len(indices) == 1 and not short:
            indices = [f"{{{indices[0]}}}"]
        below = ("" if short and len(indices) < 3 else ",").join(indices)
        array = f"{{{array}}}" if "_" in array.replace(r"\_", "") else array
        return f"{array}_{below}" if len(below) == 1 else f"{array}_{{{below}}}"

    def _power(self, base: Expr, exponent: Expr) -> list[Piece]:
        pieces = self._reduction(base.exp, is_product=True) if _is_product(base) else self._whole(base)
        if exponent is S.Half and len(pieces) == 1:
            return [Piece(rf"\sqrt{{{pieces[0].text}}}", pieces[0].width + 1.1, pieces[0].tall)]
        simple = isinstance(base, Symbol | Indexed | Abs) or (base.is_Integer and base >= 0)
        raised = self.line(exponent)
        # Any other superscript of a symbol could be taken for a label.
        is_clear = (
            exponent.is_Rational or (len(raised.text) == 1 and raised.text.islower()) or base.is_Integer
        )
        if not (simple and is_clear) or "^" in pieces[0].text:
            pieces = bracketed(pieces)
        return suffixed(pieces, f"^{{{raised.text}}}", raised.width * 0.8)

    def _reduction(self, expr: Expr, *, is_product: bool = False) -> list[Piece]:
        body = expr.function.args[0] if is_product else expr.function
        sign = r"\prod" if is_product else r"\sum"
        pieces = self._whole(body)
        if body.is_Add or (is_arithmetic(body) and terms_of(body, self.as_typed)[0].negative):
            pieces = bracketed(pieces)
        for limit in expr.limits:
            index, low, high = map(self._index, limit)
            if isinstance(expr, Sum):
                operator = rf"{sign}_{{{index}={low}}}^{{{high}}} "
                width = max(1.45, 0.8 * ink(f"{index}={low}").width, 0.8 * ink(high).width)
            else:
                operator = rf"\max_{{{low} \le {index} \le {high}}} "
                width = 0.8 * ink(f"{low}={index}={high}").width
            first, *rest = prefixed(operator, width + 0.34, pieces)
            pieces = [first._replace(tall=True), *rest]
        return pieces


def _between(before: Expr, last: Piece, factor: Expr, first: Piece) -> tuple[str, float]:
    """What keeps two factors apart, with its width. `last` ends the one, and `first` starts the other."""
    inside = factor.base if factor.is_Pow else factor
    if first.text[0].isdigit() or (first.text.startswith(_OPENINGS) and looks_like_a_call(before, inside)):
        return r"\cdot ", 0.75
    if any(piece.text.startswith((r"\mathrm", r"\texttt")) for piece in (last, first)):
        return r"\, ", 0.17
    return "", 0.0


def _is_product(expr: Basic) -> bool:
    """Whether it is what `nodes.product` builds."""
    return isinstance(expr, exp) and isinstance(expr.exp, Sum) and isinstance(expr.exp.function, log)


def _filled_in(template: str, parts: Sequence[str]) -> str:
    if any(len(part) > 1 for part in parts):
        template = re.sub(r"(#[1-9]) ?(?=#)", r"\1,", template)
    spaced = re.sub(r"(\\[a-zA-Z]+)(?=#)", r"\1 ", template)
    return re.sub(r"#([1-9])", lambda slot: parts[int(slot[1]) - 1], spaced)


def _fraction(above: Piece, below: Piece) -> Piece:
    return Piece(rf"\frac{{{above.text}}}{{{below.text}}}", max(above.width, below.width) + 0.3, tall=True)


def _is_small(factor: Expr) -> bool:
    return isinstance(factor, Symbol | Indexed) or bool(factor.is_number)


def _open_ended(term: SignedFraction) -> bool:
    return bool(term.above) and isinstance(term.above[-1], Sum | MaxOver)


def _would_capture(term: SignedFraction, later: Sequence[SignedFraction]) -> bool:
    """Whether a later term has the index of a sum in this one, and so might be read as part of that sum."""
    if not later:
        return False
    indices = {limit[0] for part in term.above[-1].atoms(Sum, MaxOver) for limit in part.limits}
    return any(indices & unbound(factor) for other in later for factor in (*other.above, *other.below))
