"""A manuscript's own arrays, definitions and notation, as a Model for other commands."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from sympy import Basic, Symbol

from nbsym.algebra.model import K_STAGE, Model, name_of
from nbsym.errors import InputError
from nbsym.manuscripts.documents.stream import Part
from nbsym.manuscripts.judging import Walk
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.meaning.definitions import Definitions, Expansion, Meaning
from nbsym.manuscripts.meaning.lowering import Lowering
from nbsym.manuscripts.meaning.variables import CONVENTIONAL, DISEASE
from nbsym.manuscripts.reading import constructs as made
from nbsym.manuscripts.surveying import surveyed
from nbsym.proof.limits import Unsupported


def model_of(parts: Iterable[Part]) -> Model:
    """What stands at the document's end. A definition that cannot be read, or holds at one k only, is left out."""
    (tidy,), knowledge = surveyed([list(parts)], None)
    Walk(knowledge, None, is_quiet=True).through(tidy)
    knowledge.expansion(None)
    base = knowledge.vocabulary.model
    arrays = {name: array for name, array in knowledge.all_arrays().items() if name not in base.ranks}
    for factor in knowledge.factors():
        if factor.name in arrays:
            stages = [
                axis for axis, variable in enumerate(factor.axes) if CONVENTIONAL.get(variable) == DISEASE
            ]
            arrays[factor.name] = replace(
                arrays[factor.name], stage_axis=stages[0] if len(stages) == 1 else None
            )
    definitions, sizes = (
        [],
        [size for array in arrays.values() for _, last in array.axes for size in last.free_symbols],
    )
    assumptions = []
    for meaning in _in_order_of_use(knowledge):
        if name_of(meaning.subject) not in arrays and (lowering := _lowered(meaning.value, knowledge)):
            definitions.append((meaning.subject, lowering.lowered[0]))
            sizes += lowering.model.sizes
    for premise in knowledge.standing:
        if lowering := _lowered(premise.claim, knowledge):
            assumptions.append(lowering.lowered[0])
    defined = {subject for subject, _ in definitions}
    spellings = knowledge.reader.names.spellings
    return base.without(*({name_of(subject) for subject in defined} & set(base.built_in))).extended(
        sizes=[size for size in sizes if size not in defined],
        arrays=arrays.values(),
        definitions=definitions,
        assumptions=assumptions,
        spellings=[(name, latex) for name, latex in spellings.items() if name not in base.ranks],
    )


def _lowered(tree: Basic, knowledge: Knowledge) -> Lowering | None:
    """With its names kept. None if it needs a joint table to which the author has given no name."""
    kept = {Symbol(name): Symbol(name) for name in K_STAGE.built_in}
    with suppress(InputError, Unsupported):
        lowering = Lowering([tree], knowledge, Expansion(Definitions(), knowledge.vocabulary, None, kept))
        names = {name_of(part) for part in made.parts_of(lowering.lowered[0]) if made.is_lone(part)}
        is_hidden = any(name.startswith(("cell_", "P(", "E[")) for name in names) or lowering.stands_for
        return None if is_hidden else lowering
    return None


def _in_order_of_use(knowledge: Knowledge) -> list[Meaning]:
    """Each definition after those that it uses."""
    usable = [
        meaning
        for meaning in knowledge.definitions
        if meaning.value is not None and meaning.pinned is None and made.is_lone(meaning.subject)
    ]
    ordered: dict[Meaning, None] = {}

    def place(meaning: Meaning, waiting: frozenset[Meaning]) -> None:
        names = {name_of(part) for part in made.parts_of(meaning.value) if made.is_lone(part)}
        for other in usable:
            if name_of(other.subject) in names and other not in waiting and other not in ordered:
                place(other, waiting | {other})
        ordered[meaning] = None

    for meaning in usable:
        place(meaning, frozenset({meaning}))
    return list(ordered)
