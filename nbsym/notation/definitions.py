"""Users' own abbreviations, written out without capturing an index."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count

from sympy import Basic, Expr, Indexed, KroneckerDelta, S, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef

from nbsym.algebra.indices import substituted, with_plain_indices
from nbsym.algebra.model import K_STAGE, NAMED, Definition, Key, Model, indices_of, key_of, name_of
from nbsym.algebra.symbols import MaxOver
from nbsym.algebra.trees import map_arguments, symbol_names
from nbsym.errors import InputError
from nbsym.notation import nodes
from nbsym.notation.cases import computable
from nbsym.notation.limits import MAX_DEPTH, MAX_NODES
from nbsym.notation.text import to_text

Conditions = list[tuple[Basic, Basic]]  # pairs of indices that must be equal


def matched(
    pattern: Sequence[Basic], parameters: Collection[Basic], indices: Sequence[Basic]
) -> tuple[dict[Basic, Basic], Conditions] | None:
    """The parameters' values at `indices`, and on what conditions the pattern fits. None if it never does."""
    values: dict[Basic, Basic] = {}
    conditions = []
    for own, given in zip(pattern, indices, strict=True):
        wanted = values.setdefault(own, given) if own in parameters else own
        if wanted != given:
            if nodes.is_claim(given) or nodes.is_claim(wanted) or (given - wanted).is_number:
                return None
            conditions.append((given, wanted))
    return values, conditions


def with_exception(conditions: Conditions, special: Basic, otherwise: Basic) -> Expr:
    """`special` where the conditions hold, and `otherwise` elsewhere."""
    here = nodes.multiply([nodes.call(KroneckerDelta.__name__, pair) for pair in conditions])
    elsewhere = nodes.subtract(S.One, here)
    return nodes.add([nodes.multiply([here, special]), nodes.multiply([elsewhere, otherwise])])


@dataclass(frozen=True, eq=False)
class _Rule:
    written: Definition
    pattern: tuple[Expr, ...]  # each a parameter, or one position such as 0 or k - 1
    parameters: frozenset[Symbol]  # which stand for any index
    value: Expr  # with the earlier definitions written out

    @property
    def is_general(self) -> bool:
        return len(self.parameters) == len(self.pattern)


class Definitions:
    """A model's names, written out all the way for proofs (`expand`) or level by level for readers (`meaning`).

    A later definition replaces an earlier one, but one for single entries outranks one for a whole array.

    >>> from nbsym.notation.reading import read
    >>> share = read("share[i]"), read("rho[i]/Sum(rho[i], (i, 1, k-1))")
    >>> to_text(Definitions(K_STAGE.extended(definitions=[share])).expand(read("share[2]")))
    'rho[2]/Sum(rho[i], (i, 1, k - 1))'
    """

    def __init__(self, model: Model = K_STAGE, is_identity: Callable[[Basic], bool] | None = None) -> None:
        """With `is_identity`, a definition that only restates a built-in array leaves it its range."""
        self.model, self._is_identity = model, is_identity
        self._rules: dict[Key, list[_Rule]] = {}
        self._loose: set[str] = set()  # the symbols in the rules' values, which no sum may capture
        self._reaches_catalogue = False  # a definition of r, say, must reach the r inside the built-in names
        self._cached_meaning = cache(self._meaning)
        for definition in model.definitions:
            self._learn(definition)

    def defines(self, part: Basic) -> bool:
        """Whether it is a symbol, an entry or a call that the user has defined."""
        return isinstance(part, NAMED) and bool(self._rules.get(key_of(part)))

    def expand(self, expr: Basic) -> Basic:
        """`expr`, still unevaluated, without the user's names. Built-in names stay, unless they use those."""
        return _Expansion(self).of(expr, {}) if self._rules else expr

    def meaning(self, part: Basic) -> Expr | None:
        """What a name, the user's or built in, stands for one level down. None for any other formula."""
        return self._cached_meaning(part) if isinstance(part, NAMED) else None

    def unfold(self, expr: Basic, which: Callable[[Expr], bool] = lambda _: True) -> Basic:
        """`expr` with its `meaning` for each name for which `which` holds, at every level."""
        if (meaning := self.meaning(expr)) is not None and which(expr):
            return self.unfold(meaning, which)
        return map_arguments(expr, lambda part: self.unfold(part, which))

    def unshadowed(self, expr: Expr) -> Expr:
        """`expr` with no sum whose index is also the name of one of the user's numbers."""
        indices = {limit[0] for part in expr.atoms(Sum, MaxOver) for limit in part.limits}
        shadows = any(map(self.defines, indices))
        return with_plain_indices(expr, self.model.own_quantities) if shadows else expr

    def _meaning(self, part: Expr) -> Expr | None:
        rules = self._rules.get(key_of(part))
        if not rules:
            return self._built_in_meaning(part) if self.model.is_built_in(key_of(part)) else None
        if len(rules) == 1 and rules[0].is_general:
            return self._instance(rules[0].written, part)
        whole = computable(self.expand(part))
        return None if whole.has(part) else whole

    def _built_in_meaning(self, named: Expr) -> Expr:
        """A built-in name keeps its meaning inside the others, even if the user has given it a new one."""

        def shielded(part: Basic) -> Basic:
            if self.defines(part) and name_of(part) in self.model.built_in:
                return self._built_in_meaning(part)
            return map_arguments(part, shielded)

        return shielded(self._instance(self.model.built_in[name_of(named)], named))

    def _instance(self, definition: Definition, named: Expr) -> Expr:
        left, right = definition
        whole_numbers = left.indices if isinstance(left, Indexed) else ()
        value = substituted(computable(right, whole_numbers), _arguments(left, named, self.model))
        return self.unshadowed(value)

    def _learn(self, definition: Definition) -> None:
        rule, key = self._rule(definition), key_of(definition[0])
        rules = [
            old
            for old in self._rules.get(key, ())
            if old.pattern != rule.pattern and not (old.is_general and rule.is_general)
        ]
        self._require_untied(rule)
        if not self._restates_built_in(rule):
            self._require_no_circle(rule)
            rules.append(rule)
            free = nodes.unbound(rule.value) - set(rule.pattern)
            self._loose |= {symbol.name for symbol in free if isinstance(symbol, Symbol)}
        self._rules[key] = sorted(rules, key=lambda each: -len(each.parameters))
        self._reaches_catalogue |= self.model.is_primitive(key)

    def _rule(self, definition: Definition) -> _Rule:
        (left, right), sizes = definition, self.model.size_names
        if not isinstance(left, NAMED) or not isinstance(right, Expr):
            raise InputError(
                f"A definition gives a formula a name, as in odds[i] := rho[i]/rho[0]; got {left} := {right}."
            )
        if (name := name_of(left)) in sizes:
            raise InputError(f"{name} cannot be defined. Pin it to one size, or assume something of it.")
        pattern = indices_of(left)
        renamed = {at: Symbol(f"{at.name}'") for at in pattern if at.is_Symbol and at.name not in sizes}
        if any(at not in renamed and {s.name for s in at.free_symbols} - sizes for at in pattern):
            raise InputError(f"{left} cannot be defined: each index must be a single letter or one position.")
        if left.is_Function and len(renamed) < len(pattern):
            raise InputError(f"{left} cannot be defined: each argument must be a letter of its own.")
        pattern = tuple(renamed.get(at, at) for at in pattern)
        return _Rule(definition, pattern, frozenset(renamed.values()), _Expansion(self).of(right, renamed))

    def _require_untied(self, rule: _Rule) -> None:
        left, right = rule.written
        key = key_of(left)
        array = self.model.array(key[0]) if self.model.is_primitive(key) else None
        if array and array.sums_over and not any(r.is_general for r in (rule, *self._rules.get(key, ()))):
            raise InputError(
                f"{left} is tied to the other entries of {key[0]}, which add to 1 with it. "
                f"Define every entry, or assume {left} == {to_text(right)}."
            )

    def _restates_built_in(self, rule: _Rule) -> bool:
        left, right = rule.written
        if not rule.pattern or not self.model.is_built_in(key_of(left)):
            return False
        if left == right:
            return True
        same = nodes.compare([left.base[rule.pattern], rule.value], ["=="])
        return rule.is_general and self._is_identity is not None and self._is_identity(same)

    def _require_no_circle(self, rule: _Rule) -> None:
        left = rule.written[0]
        if self._mentions(rule.value, key_of(left)) if rule.is_general else left in nodes.unbound(rule.value):
            raise InputError(f"The definition of {left} depends on {left} itself.")

    def _mentions(self, expr: Basic, key: Key) -> bool:
        """Whether `expr` uses a symbol, an array or a function, if only inside a built-in name."""
        keys = set(map(key_of, nodes.unbound(expr) | expr.atoms(AppliedUndef)))
        inside = filter(self.model.is_built_in, keys) if self.model.is_primitive(key) else ()
        return key in keys or any(self._mentions(self.model.built_in[name][1], key) for name, _ in inside)


definitions_of = lru_cache(maxsize=64)(Definitions)


def without_definitions(expr: Basic, model: Model) -> Basic:
    return definitions_of(model).expand(expr)


def _arguments(left: Basic, named: Basic, model: Model) -> dict[Basic, Basic]:
    """What to put into the right side of a general definition of `left`, to get the value of `named`."""
    return dict(model.size_defaults) | dict(zip(indices_of(left), indices_of(named), strict=True))


class _Expansion:
    def __init__(self, definitions: Definitions) -> None:
        self.rules, self.model, self.loose = definitions._rules, definitions.model, definitions._loose
        self.reaches_catalogue = definitions._reaches_catalogue
        self.parts = 0
        self.active: list[_Rule] = []
        self.in_catalogue = False  # whose names keep their own meaning there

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
        taken = self.loose | symbol_names(*values.values())
        if index.name not in taken:
            return index
        taken |= symbol_names(expr) | {name for name, _ in self.rules}
        return Symbol(next(name for n in count(1) if (name := f"{index.name}{n}") not in taken))

    def _named(self, expr: Basic, depth: int) -> Basic:
        key, value = key_of(expr), None
        for rule in () if self.in_catalogue and self.model.is_built_in(key) else self.rules.get(key, ()):
            match = matched(rule.pattern, rule.parameters, indices_of(expr))
            if match is None or rule in self.active:
                continue
            values, conditions = match
            self.active.append(rule)
            meaning = self.of(rule.value, values, depth + 1)
            self.active.pop()
            if conditions:
                otherwise = self._built_in(expr, depth) if value is None else value
                meaning = with_exception(conditions, meaning, otherwise)
            value = meaning
        return self._built_in(expr, depth) if value is None else value

    def _built_in(self, expr: Basic, depth: int) -> Basic:
        if not self.reaches_catalogue or not self.model.is_built_in(key_of(expr)):
            return expr
        left, right = self.model.built_in[name_of(expr)]
        outer, self.in_catalogue = self.in_catalogue, True
        meaning = self.of(right, _arguments(left, expr, self.model), depth + 1)
        self.in_catalogue = outer
        return meaning
