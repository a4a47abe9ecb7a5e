r"""Sums that are written with dots, as in \rho_1 + \dots + \rho_{k-1}."""

from sympy import Basic, Expr, Indexed, Sum, Symbol, Tuple

from nbsym.errors import InputError
from nbsym.notation import nodes

DOTS = Symbol("...")
_SIGNED_DOTS = (DOTS, nodes.negate(DOTS))
UNCLEAR_DOTS = r"It is unclear which terms the dots stand for. Write them with \sum."
_LETTERS = "ijdblmn"


def with_dots_summed(terms: list[Basic]) -> list[Basic]:
    """The signed terms, with each run that dots complete replaced by its sum."""
    done: list[Basic] = []
    rest = iter(terms)
    for term in rest:
        if term not in _SIGNED_DOTS:
            done.append(term)
            continue
        last = next(rest, None)
        if last is None or not done:
            raise InputError(UNCLEAR_DOTS)
        taken = {symbol.name for symbol in last.atoms(Symbol)}
        index = Symbol(next((letter for letter in _LETTERS if letter not in taken), "index"))
        steps: list[tuple[Expr, Expr]] = []
        general = _generalised(done.pop(), last, index, steps)
        if len(set(steps)) != 1:
            raise InputError(UNCLEAR_DOTS)
        (first, final), shown = steps[0], 1
        while done and (earlier := _position_in(general, index, done[-1])) is not None:
            if earlier != first - 1:
                raise InputError(UNCLEAR_DOTS)
            first, shown = earlier, shown + 1
            done.pop()
        # From tau[1,1] to tau[k-1,k-1] might be the diagonal or the whole block.
        is_diagonal = any(entry.indices.count(index) > 1 for entry in general.atoms(Indexed))
        if not first.is_Integer or (final.is_Integer and final <= first) or (is_diagonal and shown == 1):
            raise InputError(UNCLEAR_DOTS)
        done.append(nodes.reduction(Sum, general, [Tuple(index, first, final)]))
    return done


def _generalised(first: Basic, last: Basic, index: Symbol, steps: list[tuple[Expr, Expr]]) -> Basic:
    """The two terms' common form, with `index` where their indices differ. Those are added to `steps`."""
    if first == last:
        return first
    if first.func != last.func or not first.args or len(first.args) != len(last.args):
        raise InputError(UNCLEAR_DOTS)
    if not isinstance(first, Indexed):
        parts = [
            _generalised(one, other, index, steps) for one, other in zip(first.args, last.args, strict=True)
        ]
        return nodes.rebuilt(first, parts)
    if first.base != last.base:
        raise InputError(UNCLEAR_DOTS)
    pairs = list(zip(first.indices, last.indices, strict=True))
    steps += [(one, other) for one, other in pairs if one != other]
    return first.base[tuple(one if one == other else index for one, other in pairs)]


def _position_in(general: Basic, index: Symbol, term: Basic) -> Expr | None:
    """The value of `index` at which `general` is `term`, if there is one."""
    steps: list[tuple[Expr, Expr]] = []
    try:
        common = _generalised(term, general, index, steps)
    except InputError:
        return None
    return steps[0][0] if common == general and len(set(steps)) == 1 else None
