"""Values with no normal form, such as a maximum. Each becomes an entry of a new array, named by its content."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, permutations

from nbsym.proof.affine import Affine, index
from nbsym.proof.atoms import Atoms, Block, Entry
from nbsym.proof.limits import Budget
from nbsym.proof.polynomial import Monomial, Polynomial, Ratio, multiply

LOCAL = "@"  # starts the name of an index whose sum is still being worked on
OWN = "%"  # the index that an opaque sum or maximum binds
_MAX_ORDERS = 24


@dataclass(frozen=True)
class Content:
    kind: Hashable  # "inverse", "largest", "maximum", "sum", "power" or a SymPy function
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
        def image(monomial: Monomial) -> Polynomial:
            parts = []
            for number, power in monomial:
                atom = self.atoms[number].substitute(values)
                parts.append(
                    self.atoms.polynomial(
                        atom.canonical(self.budget) if isinstance(atom, Block) else atom, power
                    )
                )
            return multiply(parts, self.budget)

        return product(
            [Ratio(ratio.scale), *(Ratio.of(f.mapped(image)) ** e for f, e in ratio.factors.items())]
        )

    def choices(self, atom: int) -> Sequence[Ratio]:
        """The values of which an atom is the largest, if it is such an atom."""
        entry = self.atoms[atom]
        content = self.contents.get(entry.name) if isinstance(entry, Entry) and not entry.indices else None
        return content.arguments if content and content.kind == "largest" else ()


def product(ratios: Sequence[Ratio]) -> Ratio:
    total = Ratio(1)
    for ratio in ratios:
        total *= ratio
    return total
