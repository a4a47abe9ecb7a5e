"""Values with no normal form, such as a maximum. Each becomes an entry of a new array, named by its content."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, permutations

from sympy import Pow, exp, factorint, log

from nbsym.proof.claims.affine import Affine, index
from nbsym.proof.claims.relations import NONNEGATIVE, NULL, POSITIVE, Signs, sign_of
from nbsym.proof.limits import Budget
from nbsym.proof.normal_forms.atoms import LOCAL, Atom, Atoms, Block, Entry
from nbsym.proof.normal_forms.polynomial import ONE, Monomial, Polynomial, multiply, variable
from nbsym.proof.normal_forms.ratio import Ratio, add_ratios
from nbsym.proof.signs.factoring import in_factors
from nbsym.proof.signs.logic import TRUE, SignFormula, both, either, has_sign, negated

OWN = "%"  # the index that an opaque sum or maximum binds
_MAX_ORDERS, _MAX_ROOT, _MAX_FACTORED = 24, 6, 10**12


@dataclass(frozen=True)
class Content:
    kind: Hashable  # "inverse", "largest", "maximum", "sum", "power", "log", "positive" or a SymPy function
    arguments: tuple[Ratio, ...]
    positions: tuple[Affine, ...] = ()

    @property
    def key(self) -> Hashable:
        arguments = [(ratio.scale, frozenset(ratio.factors.items())) for ratio in self.arguments]
        return self.kind, (frozenset if self.kind == "largest" else tuple)(arguments), self.positions


def placeholder(position: int) -> str:
    return f"{OWN}{position}"


class Opaque:
    def __init__(self, atoms: Atoms, budget: Budget) -> None:
        self.atoms, self.budget = atoms, budget
        self.contents: dict[str, Content] = {}
        self._names: dict[Hashable, str] = {}

    def local_names(self, ratio: Ratio) -> set[str]:
        return {name for atom in ratio.variables for name in self.atoms.names[atom] if name.startswith(LOCAL)}

    def value(self, content: Content, own: str = "") -> Ratio:
        """An entry that stands for `content`, which binds the index `own`."""
        names = set().union(*map(self.local_names, content.arguments))
        names |= {name for at in content.positions for name in at.names if name.startswith(LOCAL)}
        candidates = []
        for order in islice(permutations(sorted(names - {own})), _MAX_ORDERS):
            values = {name: index(placeholder(n)) for n, name in enumerate(order)} | {own: index(OWN)}
            arguments = [self.substituted(argument, values) for argument in content.arguments]
            outside = Ratio(1)
            if content.kind == "inverse":
                outside, arguments = Ratio(arguments[0].scale) ** -1, [Ratio(1, arguments[0].factors)]
            positions = tuple(position.substitute(values) for position in content.positions)
            candidates.append((Content(content.kind, tuple(arguments), positions), order, outside))
        general, order, outside = next((c for c in candidates if c[0].key in self._names), candidates[0])
        name = self._names.setdefault(general.key, f"§{len(self._names):03}")
        self.contents[name] = general
        return outside * Ratio.of(self.atoms.polynomial(Entry(name, tuple(map(index, order)))))

    def substituted(self, ratio: Ratio, values: Mapping[str, Affine]) -> Ratio:
        def moved(number: int) -> Atom:
            atom = self.atoms[number].substitute(values)
            return atom.canonical(self.budget) if isinstance(atom, Block) else atom

        def image(monomial: Monomial) -> Polynomial:
            return multiply(
                [self.atoms.polynomial(moved(number), power) for number, power in monomial], self.budget
            )

        return ratio.mapped(lambda factor: Ratio.of(factor.mapped(image)))

    def divisor(self, entry: Entry) -> Ratio | None:
        """The value that an entry is the reciprocal of, if that is made of positive entries alone."""
        content = self.contents.get(entry.name)
        if not content or content.kind != "inverse":
            return None
        if not all(map(self.atoms.is_positive_entry, content.arguments[0].variables)):
            return None
        value = self.substituted(
            content.arguments[0], {placeholder(n): at for n, at in enumerate(entry.indices)}
        )
        return value if value.scale else None

    def call(self, function: Hashable, arguments: Sequence[Ratio]) -> Ratio:
        """The logarithm of a product is a sum, of those of its factors' absolute values."""
        first = arguments[0] if arguments else Ratio(0)
        if function is not log or len(arguments) != 1 or not first.scale:
            return self.value(Content(function, tuple(arguments)))
        whole = in_factors(first)
        powers = [(Ratio.of_factor(factor), power) for factor, power in whole.factors.items()]
        for part, side in ((abs(whole.scale.numerator), 1), (whole.scale.denominator, -1)):
            primes = factorint(part) if part < _MAX_FACTORED else {part: 1}
            powers += [(Ratio(int(prime)), side * int(power)) for prime, power in primes.items()]
        return add_ratios((Ratio(n) * self.value(Content("log", (f,))) for f, n in powers), self.budget)

    def indicator(self, value: Ratio, signs: Signs) -> Ratio:
        """1 if `value` has one of these signs, and otherwise 0."""
        if not value.factors:
            return Ratio(int(sign_of(value.scale) in signs))
        parts = [Ratio(int(0 in signs))]
        for side in (1, -1):
            signed = Ratio(side * sign_of(value.scale), value.factors)
            parts.append(Ratio((side in signs) - (0 in signs)) * self.value(Content("positive", (signed,))))
        return add_ratios(parts, self.budget)

    def meaning(self, atom: int) -> SignFormula:
        """What is known of an atom that is the largest of some values, an indicator or a root."""
        entry, own = self.atoms[atom], Ratio.of(variable(atom))
        content = self.contents.get(entry.name) if isinstance(entry, Entry) and not entry.indices else None
        if content and content.kind == "largest":
            gaps = [add_ratios([own, -value], self.budget) for value in content.arguments]
            at_least = (has_sign(gap, NONNEGATIVE) for gap in gaps)
            return both([*at_least, either(has_sign(gap, NULL) for gap in gaps)])
        if content and content.kind == "positive":
            met = has_sign(content.arguments[0], POSITIVE)
            is_one, is_nought = has_sign(variable(atom) - ONE, NULL), has_sign(own, NULL)
            return either([both([met, is_one]), both([negated(met), is_nought])])
        if content and content.kind is Pow and not content.arguments[1].factors:
            base, exponent = content.arguments[0], content.arguments[1].scale
            if 0 < exponent.numerator <= _MAX_ROOT and 1 < exponent.denominator <= _MAX_ROOT:
                gap = add_ratios([own**exponent.denominator, -(base**exponent.numerator)], self.budget)
                return both([has_sign(own, NONNEGATIVE), has_sign(gap, NULL)])
        return has_sign(own, POSITIVE) if content and content.kind is exp else TRUE
