"""Users' own abbreviations, written out in a claim without evaluating it or capturing an index."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

from sympy import Basic, Expr, Indexed, KroneckerDelta, S, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef

from nbsym.algebra.model import K_STAGE, Key, Model, indices_of, key_of, name_of
from nbsym.algebra.symbols import MaxOver
from nbsym.errors import InputError
from nbsym.notation import nodes
from nbsym.notation.limits import MAX_DEPTH, MAX_NODES
from nbsym.notation.text import to_text


def without_definitions(expr: Basic, model: Model) -> Basic:
    """`expr` without the names that the user has defined. Built-in names stay, unless they use one of those."""
    return _definitions_of(model).expand(expr)


@lru_cache(maxsize=64)
def _definitions_of(model: Model) -> "Definitions":
    return Definitions(model)


@dataclass(frozen=True, eq=False)
class _Rule:
    pattern: tuple[Expr, ...]  # each a parameter, or one position such as 0 or k - 1
    parameters: frozenset[Symbol]  # which stand for any index
    value: Expr

    @property
    def is_general(self) -> bool:
        return len(self.parameters) == len(self.pattern)


class Definitions:
    """A later definition replaces an earlier one, but one for single entries outranks one for a whole array.

    >>> from nbsym.notation.reading import read
    >>> definitions = Definitions()
    >>> definitions.learn(read("share[i]"), read("rho[i]/Sum(rho[i], (i, 1, k-1))"))
    >>> to_text(definitions.expand(read("share[2]")))
    'rho[2]/Sum(rho[i], (i, 1, k - 1))'
    """

    def __init__(self, model: Model = K_STAGE, is_identity: Callable[[Basic], bool] | None = None) -> None:
        """With `is_identity`, a definition that only restates a built-in array leaves it its range."""
        self.model, self._is_identity = model, is_identity
        self._rules: dict[Key, list[_Rule]] = {}
        for left, right in model.definitions:
            self.learn(left, right)

    def __contains__(self, name: str) -> bool:
        return any(own == name for own, _ in self._rules)

    def learn(self, left: Basic, right: Basic) -> None:
        """Let `left`, a symbol or an entry such as W[i] or O[1], stand for `right` from now on."""
        if not isinstance(left, Symbol | Indexed | AppliedUndef) or not isinstance(right, Expr):
            raise InputError(
                f"A definition gives a formula a name, as in odds[i] := rho[i]/rho[0]; got {left} := {right}."
            )
        key, pattern, sizes = key_of(left), indices_of(left), self.model.size_names
        if key[0] in sizes:
            raise InputError(f"{key[0]} cannot be defined. Pin it to one size, or assume something of it.")
        renamed = {at: Symbol(f"{at.name}'") for at in pattern if at.is_Symbol and at.name not in sizes}
        if any(at not in renamed and {s.name for s in at.free_symbols} - sizes for at in pattern):
            raise InputError(f"{left} cannot be defined: each index must be a single letter or one position.")
        value = _Expansion(self).of(right, renamed)
        rule = _Rule(tuple(renamed.get(at, at) for at in pattern), frozenset(renamed.values()), value)
        if not rule.is_general and left.is_Function:
            raise InputError(f"{left} cannot be defined: each argument must be a letter of its own.")
        array = self.model.array(key[0]) if _is_given(key, self.model) else None
        if array and array.sums_over and not rule.is_general and not self._is_whole(key):
            raise InputError(
                f"{left} is tied to the other entries of {key[0]}, which add to 1 with it. "
                f"Define every entry, or assume {left} == {to_text(right)}."
            )
        built_in = (
            bool(pattern) and _is_built_in(key, self.model) and (left == right or self._restates(left, rule))
        )
        circular = self._mentions(value, key) if rule.is_general else left in nodes.unbound(value)
        if circular and not built_in:
            raise InputError(f"The definition of {left} depends on {left} itself.")
        earlier = self._rules.get(key, [])
        kept = [
            old for old in earlier if old.pattern != rule.pattern and not (old.is_general and rule.is_general)
        ]
        kept += [] if built_in else [rule]
        self._rules[key] = sorted(kept, key=lambda each: -len(each.parameters))

    def expand(self, expr: Basic) -> Basic:
        return _Expansion(self).of(expr, {}) if self._rules else expr

    def _is_whole(self, key: Key) -> bool:
        return any(rule.is_general for rule in self._rules.get(key, ()))

    def _restates(self, left: Indexed, rule: _Rule) -> bool:
        same = nodes.compare([left.base[rule.pattern], rule.value], ["=="])
        return rule.is_general and self._is_identity is not None and self._is_identity(same)

    def _mentions(self, expr: Basic, key: Key) -> bool:
        """Whether `expr` uses a symbol, an array or a function, if only inside a built-in name."""
        keys = set(map(key_of, nodes.unbound(expr) | expr.atoms(AppliedUndef)))
        inside = (own for own in keys if _is_built_in(own, self.model) and _is_given(key, self.model))
        return key in keys or any(self._mentions(self.model.built_in[name][1], key) for name, _ in inside)


class _Expansion:
    def __init__(self, definitions: Definitions) -> None:
        self.rules, self.model = definitions._rules, definitions.model
        self.parts = 0
        self.active: list[_Rule] = []
        self.in_catalogue = False  # whose names keep their own meaning there
        # A definition of r, say, must reach the r inside the catalogue's names.
        self.reaches_catalogue = any(_is_given(key, self.model) for key in self.rules)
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
        rebuilt = nodes.with_parts(expr, [self.of(part, values, depth + 1) for part in expr.args])
        return self._named(rebuilt, depth) if isinstance(expr, AppliedUndef) else rebuilt

    def _fresh(self, index: Symbol, expr: Basic, values: Mapping[Basic, Basic]) -> Symbol:
        """A name for a bound index that captures nothing that is put inside its sum."""
        taken = self.loose | {s.name for value in values.values() for s in value.atoms(Symbol)}
        if index.name not in taken:
            return index
        taken |= {symbol.name for symbol in expr.atoms(Symbol)} | {name for name, _ in self.rules}
        return Symbol(next(name for n in count(1) if (name := f"{index.name}{n}") not in taken))

    def _named(self, expr: Basic, depth: int) -> Basic:
        key, indices = key_of(expr), indices_of(expr)
        rules = [] if self.in_catalogue and _is_built_in(key, self.model) else self.rules.get(key, [])
        value = None
        for rule in (rule for rule in rules if rule not in self.active):
            bound: dict[Basic, Basic] = {}
            pairs = zip(indices, rule.pattern, strict=True)
            wanted = [(at, bound.setdefault(own, at) if own in rule.parameters else own) for at, own in pairs]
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

    def _built_in(self, expr: Basic, depth: int) -> Basic:
        if not self.reaches_catalogue or not _is_built_in(key_of(expr), self.model):
            return expr
        pattern, meaning = self.model.built_in[name_of(expr)]
        values = dict(self.model.size_defaults) | dict(
            zip(indices_of(pattern), indices_of(expr), strict=True)
        )
        outer, self.in_catalogue = self.in_catalogue, True
        meaning = self.of(meaning, values, depth + 1)
        self.in_catalogue = outer
        return meaning


def _is_built_in(key: Key, model: Model) -> bool:
    return key[0] in model.built_in and model.ranks[key[0]] == key[1]


def _is_given(key: Key, model: Model) -> bool:
    """Whether it is one of the arrays or numbers that the built-in names are made of."""
    return key[0] not in model.built_in and model.ranks.get(key[0]) == key[1]
