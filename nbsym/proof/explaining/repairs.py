"""Small edits of a false claim, the likeliest slips first."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise

from sympy import Add, And, Basic, Expr, Implies, Indexed, Mul, Pow, S, Sum, Symbol, Tuple
from sympy.core.relational import Relational

from nbsym.algebra.model import Model
from nbsym.algebra.symbols import MaxOver
from nbsym.notation import nodes

_Edit = Callable[[Basic, tuple[Symbol, ...]], Iterator[Basic]]  # of one node, under these bound indices
_OTHER_RELATIONS = {"<": (">", "<="), ">": ("<", ">="), "<=": (">=",), ">=": ("<=",)}


def edits(claim: Basic, model: Model) -> Iterator[Basic]:
    """An inequality keeps its terms: too many changes to them would make it true by chance."""
    names = [part for part in _parts(claim) if isinstance(part, Symbol | Indexed)]
    scalars = [Symbol(array.name) for array in model.arrays if not array.axes]
    vectors = [array.name for array in model.arrays if len(array.axes) == 1 and array.sums_over][:1]
    known = list(dict.fromkeys(names))
    continued = partial(_continued, model)
    kinds: list[_Edit] = [_relation, _transposed, _limit, continued, _index]
    if not isinstance(_conclusion(claim), Relational) or _conclusion(claim).rel_op == "==":
        factors = [*known, *(scalar for scalar in scalars[:1] if scalar not in known)]
        kinds += [
            _sign,
            _power,
            _inverted,
            partial(_other_name, known),
            _without,
            partial(_factor, factors, vectors),
        ]
    for edit in kinds:
        yield from _everywhere(claim, edit, ())
        if edit is _transposed:
            yield from _all_transposed(claim, known)
        elif edit is continued:  # slips that come together when a formula for three stages is made general
            for first in chain(_everywhere(claim, continued, ()), _everywhere(claim, _transposed, ())):
                yield from _everywhere(first, _transposed, ())


def _conclusion(claim: Basic) -> Basic:
    return _conclusion(claim.args[1]) if isinstance(claim, Implies) else claim


def _parts(expr: Basic) -> Iterator[Basic]:
    yield expr
    if not isinstance(expr, Indexed | Tuple):
        yield from (inner for part in expr.args for inner in _parts(part))


def _everywhere(expr: Basic, edit: _Edit, bound: tuple[Symbol, ...]) -> Iterator[Basic]:
    """`expr` with one of its nodes edited; on the right of a relation first, and never in a premise."""
    yield from edit(expr, bound)
    if isinstance(expr, Indexed | Tuple):
        return
    places = list(range(len(expr.args)))
    if isinstance(expr, Sum | MaxOver):
        places, bound = [0], (*bound, *(limit[0] for limit in expr.limits))
    elif isinstance(expr, Implies | Pow):
        places = [int(isinstance(expr, Implies))]
    for place in places if isinstance(expr, Expr | And) else places[::-1]:
        for part in _everywhere(expr.args[place], edit, bound):
            yield _with_part(expr, place, part)


def _with_part(expr: Basic, place: int, *new: Basic) -> Basic:
    parts = (*expr.args[:place], *new, *expr.args[place + 1 :])
    return nodes.multiply(parts) if isinstance(expr, Mul) else nodes.rebuilt(expr, parts)


def _relation(expr: Basic, bound: tuple[Symbol, ...]) -> Iterator[Basic]:
    if isinstance(expr, Relational):
        yield from (nodes.compare(expr.args, [other]) for other in _OTHER_RELATIONS.get(expr.rel_op, ()))


def _transposed(expr: Basic, bound: tuple[Symbol, ...]) -> Iterator[Basic]:
    if isinstance(expr, Indexed) and len(set(expr.indices)) == len(expr.indices) == 2:
        yield expr.base[expr.indices[::-1]]


def _all_transposed(claim: Basic, names: Sequence[Basic]) -> Iterator[Basic]:
    """The same slip, made wherever an entry or an array stands."""
    entries = [entry for entry in names if any(_transposed(entry, ()))]
    groups = [[entry] for entry in entries] + [
        [e for e in entries if e.base == entry.base] for entry in entries
    ]
    for group in groups:
        yield nodes.replaced(claim, {entry: entry.base[entry.indices[::-1]] for entry in group}.get)


def _limit(expr: Basic, bound: tuple[Symbol, ...]) -> Iterator[Basic]:
    for place, (index, low, high) in enumerate(expr.limits if isinstance(expr, Sum | MaxOver) else (), 1):
        for ends in ((low - 1, high), (low + 1, high), (low, high - 1), (low, high + 1)):
            yield _with_part(expr, place, Tuple(index, *ends))


def _continued(model: Model, expr: Basic, bound: tuple[Symbol, ...]) -> Iterator[Basic]:
    """Terms at indices 1, 2 and so on, as a sum that goes on to the last."""
    letter = Symbol(
        next(
            name for name in "jilmnbdst_" if name not in {symbol.name for symbol in bound} | set(model.ranks)
        )
    )
    for place, (term, following) in enumerate(pairwise(expr.args) if isinstance(expr, Add) else ()):
        general, ends = {}, set()
        for old, new in zip(
            *([p for p in _parts(t) if isinstance(p, Indexed)] for t in (term, following)), strict=False
        ):
            array = model.array(old.base.name)
            if array and old.base == new.base and len(old.indices) == len(array.axes):
                moves = [
                    at.is_Integer and later == at + 1
                    for at, later in zip(old.indices, new.indices, strict=True)
                ]
                general[old] = old.base[
                    tuple(letter if m else at for m, at in zip(moves, old.indices, strict=True))
                ]
                ends |= {
                    (at, axis[1]) for m, at, axis in zip(moves, old.indices, array.axes, strict=True) if m
                }
        if len({first for first, _ in ends}) == 1 and not term.has(letter):
            first, last = min(ends, key=str)
            body = nodes.replaced(term, general.get)
            run = [
                nodes.replaced(term, {o: g.subs(letter, first + n) for o, g in general.items()}.get)
                for n in range(len(expr.args))
            ]
            total = nodes.reduction(
                Sum, body, [Tuple(letter, first, S(last).xreplace(dict(model.size_defaults)))]
            )
            yield nodes.add([*expr.args[:place], total, *(t for t in expr.args[place:] if t not in run)])


def _index(expr: Basic, bound: tuple[Symbol, ...]) -> Iterator[Basic]:
    for axis, at in enumerate(expr.indices if isinstance(expr, Indexed) else ()):
        for other in dict.fromkeys((*bound, at - 1, at + 1, S.Zero)):
            if other != at:
                yield expr.base[(*expr.indices[:axis], other, *expr.indices[axis + 1 :])]


def _negated(term: Expr) -> Expr:
    first, *others = Mul.make_args(term)
    if first.is_Rational and first < 0 and others:
        return nodes.multiply([-first, *others])
    return nodes.negate(term)


def _sign(expr: Basic, bound: tuple[Symbol, ...]) -> Iterator[Basic]:
    if isinstance(expr, Add | Relational):
        yield from (
            _with_part(expr, place, _negated(term)) for place, term in reversed(list(enumerate(expr.args)))
        )


def _reciprocal(factor: Expr) -> Expr:
    return factor.base if factor.is_Pow and factor.exp == -1 else nodes.reciprocal(factor)


def _inverted(expr: Basic, bound: tuple[Symbol, ...]) -> Iterator[Basic]:
    """A fraction turned over, a factor on the other side of its bar, or a complement."""
    if isinstance(expr, Mul):
        turned = [factor if factor is S.NegativeOne else _reciprocal(factor) for factor in expr.args]
        yield nodes.multiply(sorted(turned, key=lambda factor: bool(factor.is_Pow and factor.exp == -1)))
        yield from (_with_part(expr, place, factor) for place, factor in enumerate(turned))
    elif isinstance(expr, Symbol | Indexed):
        yield nodes.subtract(S.One, expr)
    elif isinstance(expr, Add) and len(expr.args) == 2 and expr.args[0] == 1:
        yield _negated(expr.args[1])


def _power(expr: Basic, bound: tuple[Symbol, ...]) -> Iterator[Basic]:
    """An exponent or a whole number that is off by one, or a square that is left out."""
    if isinstance(expr, Pow) and expr.exp.is_Integer:
        others = (expr.exp + step for step in (1, -1))
        yield from (expr.base if other == 1 else nodes.power(expr.base, other) for other in others if other)
    elif expr.is_Integer:
        yield from (other for other in (expr + 1, expr - 1) if other)
    elif isinstance(expr, Symbol | Indexed | Add):
        yield nodes.power(expr, S(2))


def _other_name(names: Sequence[Basic], expr: Basic, bound: tuple[Symbol, ...]) -> Iterator[Basic]:
    if isinstance(expr, Symbol | Indexed):
        yield from (name for name in names if name != expr)


def _without(expr: Basic, bound: tuple[Symbol, ...]) -> Iterator[Basic]:
    if isinstance(expr, Add | Mul):
        yield from (_with_part(expr, place) for place in range(len(expr.args)))


def _factor(
    names: Sequence[Basic], vectors: Sequence[str], expr: Basic, bound: tuple[Symbol, ...]
) -> Iterator[Basic]:
    """A side, a term or a summand with one more factor: a name of the claim's, a weight, or 2."""
    places = range(len(expr.args)) if isinstance(expr, Add | Relational) else range(isinstance(expr, Sum))
    indices = (*bound, *(limit[0] for limit in getattr(expr, "limits", ())))
    weights = (Indexed(vector, at) for vector in vectors for at in (*indices, S.Zero))
    for factor in (*weights, *names, S(2)):
        for place in reversed(places):
            parts = Mul.make_args(expr.args[place])
            sign = int(parts[0].is_Rational)
            yield _with_part(expr, place, nodes.multiply([*parts[:sign], factor, *parts[sign:]]))
            yield _with_part(expr, place, nodes.multiply([*parts, nodes.reciprocal(factor)]))
