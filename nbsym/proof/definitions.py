"""Users' own abbreviations, written out in a claim without evaluating it or capturing an index."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

from sympy import Basic, Expr, Indexed, KroneckerDelta, S, Sum, Symbol, Tuple

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import prerequisites
from nbsym.algebra.symbols import MaxOver, W, rho
from nbsym.errors import InputError
from nbsym.notation import nodes
from nbsym.notation.text import to_text
from nbsym.proof.certificates import for_large_k
from nbsym.proof.limits import MAX_DEPTH, MAX_NODES, TIME_LIMIT, Budget, Clock, OutOfTime, Unsupported
from nbsym.proof.problem import pose
from nbsym.proof.terms import PROBABILITIES
from nbsym.proof.translation import NUMBERS, SIZES, definition_of

Key = tuple[str, int]  # a name and its number of indices


@dataclass(frozen=True, eq=False)
class _Rule:
    pattern: tuple[Expr, ...]  # each a symbol that stands for any index, or one position such as 0 or k - 1
    value: Expr

    @property
    def is_general(self) -> bool:
        return all(map(_is_parameter, self.pattern)) and len(set(self.pattern)) == len(self.pattern)


class Definitions:
    """A later definition replaces an earlier one, but one for single entries outranks one for a whole array.

    >>> from nbsym.notation.reading import read
    >>> definitions = Definitions()
    >>> definitions.learn(read("share[i]"), read("rho[i]/Sum(rho[i], (i, 1, k-1))"))
    >>> to_text(definitions.expand(read("share[2]")))
    'rho[2]/Sum(rho[i], (i, 1, k - 1))'
    """

    def __init__(self) -> None:
        self._rules: dict[Key, list[_Rule]] = {}

    def __contains__(self, name: str) -> bool:
        return any(own == name for own, _ in self._rules)

    def learn(self, left: Basic, right: Basic) -> None:
        """Let `left`, a symbol or an entry such as W[i] or O[1], stand for `right` from now on."""
        if not isinstance(left, Symbol | Indexed) or not isinstance(right, Expr):
            raise InputError(
                f"A definition gives a formula a name, as in odds[i] := rho[i]/rho[0]; got {left} := {right}."
            )
        key, pattern = _key(left), _indices(left)
        if key[0] in SIZES:
            raise InputError("k cannot be defined. Pin it to one size, or assume something of it.")
        if any(not _is_parameter(at) and at.free_symbols - {Symbol("k")} for at in pattern):
            raise InputError(f"{left} cannot be defined: each index must be a single letter or one position.")
        rule = _Rule(pattern, right)
        if key[0] in PROBABILITIES and _is_of_model(key) and not rule.is_general and not self._is_whole(key):
            raise InputError(
                f"{left} is tied to the other entries of {key[0]}, which add to 1 with it. "
                f"Define every entry or, for a value strictly between 0 and 1, assume {left} == {to_text(right)}."
            )
        renamed = {at: Symbol(f"{at.name}'") for at in pattern if _is_parameter(at)}
        value = _Expansion(self).of(right, renamed)
        rule = _Rule(tuple(renamed.get(at, at) for at in pattern), value)
        built_in = key == (W.name, 1) and (left == right or (rule.is_general and _is_built_in_weight(rule)))
        circular = _mentions(value, key) if rule.is_general else left in nodes.unbound(value)
        if circular and not built_in:
            raise InputError(f"The definition of {left} depends on {left} itself.")
        earlier = self._rules.get(key, [])
        kept = [
            old for old in earlier if old.pattern != rule.pattern and not (old.is_general and rule.is_general)
        ]
        kept += [] if built_in else [rule]  # the built-in W exists for the diseased stages only
        self._rules[key] = sorted(kept, key=lambda each: -sum(map(_is_parameter, set(each.pattern))))

    def expand(self, expr: Basic) -> Basic:
        return _Expansion(self).of(expr, {}) if self._rules else expr

    def _is_whole(self, key: Key) -> bool:
        return any(rule.is_general for rule in self._rules.get(key, ()))


class _Expansion:
    def __init__(self, definitions: Definitions) -> None:
        self.rules = definitions._rules
        self.parts = 0
        self.active: list[_Rule] = []
        self.in_catalogue = False  # whose names keep their own meaning there
        # A definition of r, say, must reach the r inside the catalogue's names.
        self.reaches_catalogue = any(_is_of_model(key) and key[0] != W.name for key in self.rules)
        self.loose = {
            symbol.name
            for rules in self.rules.values()
            for rule in rules
            for symbol in nodes.unbound(rule.value) - set(rule.pattern)
            if isinstance(symbol, Symbol)
        }

    def of(self, expr: Basic, values: Mapping[Basic, Basic], depth: int = 0) -> Basic:
        self.parts += 1
        if self.parts > MAX_NODES or depth > MAX_DEPTH:
            raise InputError(
                f"With its definitions written out, the formula has more than {MAX_NODES:,} parts "
                f"or is nested more than {MAX_DEPTH} deep. Use fewer levels of definitions."
            )
        if isinstance(expr, Symbol):
            return values[expr] if expr in values else self._named(expr, depth)
        if isinstance(expr, Indexed):
            indices = (nodes.position(self.of(at, values, depth + 1)) for at in expr.indices)
            return self._named(expr.base[tuple(indices)], depth)
        if isinstance(expr, Sum | MaxOver):
            limits: list[Basic] = []
            for index, low, high in reversed(expr.limits):
                ends = [self.of(end, values, depth + 1) for end in (low, high)]
                values = {**values, index: self._fresh(index, expr, values)}
                limits.insert(0, Tuple(values[index], *ends))
            return nodes.reduction(expr.func, self.of(expr.function, values, depth + 1), limits)
        typed = nodes.in_typed_order(expr)
        parts = [self.of(part, values, depth + 1) for part in typed]
        return (
            expr
            if all(new is old for new, old in zip(parts, typed, strict=True))
            else nodes.rebuilt(expr, parts)
        )

    def _fresh(self, index: Symbol, expr: Basic, values: Mapping[Basic, Basic]) -> Symbol:
        """A name for a bound index that captures nothing that is put inside its sum."""
        taken = self.loose | {s.name for value in values.values() for s in value.atoms(Symbol)}
        if index.name not in taken:
            return index
        taken |= {symbol.name for symbol in expr.atoms(Symbol)} | {name for name, _ in self.rules}
        return Symbol(next(name for n in count(1) if (name := f"{index.name}{n}") not in taken))

    def _named(self, expr: Symbol | Indexed, depth: int) -> Basic:
        key, indices = _key(expr), _indices(expr)
        rules = [] if self.in_catalogue and key[0] in CATALOGUE else self.rules.get(key, [])
        value = None
        for rule in (rule for rule in rules if rule not in self.active):
            bound: dict[Basic, Basic] = {}
            pairs = zip(indices, rule.pattern, strict=True)
            wanted = [(at, bound.setdefault(own, at) if _is_parameter(own) else own) for at, own in pairs]
            gaps = [pair for pair in wanted if pair[0] != pair[1]]
            if any((at - own).is_number for at, own in gaps):
                continue
            self.active.append(rule)
            meaning = self.of(rule.value, bound, depth + 1)
            self.active.pop()
            if gaps:
                here = nodes.multiply([nodes.call(KroneckerDelta.__name__, gap) for gap in gaps])
                otherwise = self._built_in(expr, depth) if value is None else value
                elsewhere = nodes.multiply([nodes.add([S.One, nodes.negate(here)]), otherwise])
                meaning = nodes.add([nodes.multiply([here, meaning]), elsewhere])
            value = meaning
        return self._built_in(expr, depth) if value is None else value

    def _built_in(self, expr: Symbol | Indexed, depth: int) -> Basic:
        name, rank = _key(expr)
        if not self.reaches_catalogue or not (
            (name in CATALOGUE and not rank) or (name, rank) == (W.name, 1)
        ):
            return expr
        meaning = rho[expr.indices] / Symbol("prevalence") if rank else definition_of(name)
        outer, self.in_catalogue = self.in_catalogue, True
        written_out = self.of(
            meaning, {at: at for index in _indices(expr) for at in index.free_symbols}, depth + 1
        )
        self.in_catalogue = outer
        return written_out


def _is_built_in_weight(rule: _Rule) -> bool:
    try:
        same = pose(nodes.compare([W[rule.pattern], rule.value], ["=="]))
        attempt = for_large_k(same, Budget(Clock(TIME_LIMIT)))
    except (Unsupported, OutOfTime):
        return False
    return attempt.proved and attempt.valid_from == 2 and not attempt.vacuous and not same.unknown


def _key(expr: Symbol | Indexed) -> Key:
    return (expr.name, 0) if isinstance(expr, Symbol) else (expr.base.name, len(expr.indices))


def _indices(expr: Symbol | Indexed) -> tuple[Expr, ...]:
    return () if isinstance(expr, Symbol) else tuple(expr.indices)


def _is_parameter(position: Expr) -> bool:
    return isinstance(position, Symbol) and position.name not in SIZES


def _is_of_model(key: Key) -> bool:
    return nodes.RANKS.get(key[0]) == key[1] or key in ((name, 0) for name in NUMBERS)


def _mentions(expr: Basic, key: Key) -> bool:
    """Whether `expr` uses a symbol or an array, if only inside one of the catalogue's names."""
    parts = nodes.unbound(expr)
    if _is_of_model(key):
        parts = parts.union(*map(nodes.unbound, prerequisites(*parts, for_reading=True).values()))
    return any(_key(part) == key for part in parts)
