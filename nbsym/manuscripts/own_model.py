"""A manuscript's own arrays, definitions and notation, as a Model for other commands."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace

from sympy import Basic, Function, Indexed, S, Sum, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.model import Array, Definition, Model, name_of
from nbsym.algebra.symbols import i, j, tau
from nbsym.errors import InputError
from nbsym.manuscripts.documents.stream import Part
from nbsym.manuscripts.judging import DocumentJudge
from nbsym.manuscripts.knowledge import Knowledge
from nbsym.manuscripts.meaning.definitions import DocumentDefinition, DocumentDefinitions
from nbsym.manuscripts.meaning.expansion import Expansion
from nbsym.manuscripts.meaning.lowering import Lowering
from nbsym.manuscripts.meaning.probabilities import CELL_PREFIX
from nbsym.manuscripts.prose.tables import TableDescriptions, described
from nbsym.manuscripts.reading.trees import found_in, is_lone, lone_names
from nbsym.manuscripts.surveying import surveyed
from nbsym.notation.nodes import replaced, unbound
from nbsym.proof.limits import Unsupported

_UNNAMED = re.compile(r"P\((?:\w+ \| )?(?P<stage>\w+)\)")


def model_of(parts: Iterable[Part]) -> Model:
    """What stands at the document's end. A definition that cannot be read, or holds at one k only, is left out."""
    (tidy,), knowledge = surveyed([list(parts)], None)
    DocumentJudge(knowledge, None, learns_only=True).through(tidy)
    descriptions = described(tidy, {*knowledge.variables.seen, *knowledge.variables.ranges})
    _declare(descriptions, knowledge)
    knowledge.expansion(None)
    base, arrays = knowledge.vocabulary.model, _arrays(knowledge, descriptions)
    spellings = dict(knowledge.names.spellings)
    sizes = [size for array in arrays.values() for _, last in array.axes for size in S(last).free_symbols]
    definitions, meanings = [], _in_order_of_use(knowledge)
    functions = {meaning.subject.name for meaning in meanings if meaning.subject.is_Function}
    for meaning in meanings:
        # An array that sums to 1 is no formula, but the author may say how it is made of tau.
        is_formula = name_of(meaning.subject) not in arrays or S(meaning.value).has(tau)
        if is_formula and (lowering := _lowered(meaning.value, knowledge, descriptions)):
            definitions.append((meaning.subject, _with_calls(lowering.claim, functions)))
            sizes += lowering.model.sizes
            for array in (array for array in lowering.tables.arrays if array.name.startswith("P(")):
                arrays[array.name] = replace(array, stage_axis=len(array.axes) - 1)
                spellings[array.name] = _spelt(array.name, spellings)
    lowerings = (_lowered(premise.claim, knowledge, descriptions) for premise in knowledge.standing)
    defined = {subject for subject, _ in definitions}
    return base.without(*({name_of(subject) for subject in defined} & set(base.built_in))).extended(
        sizes=[size for size in sizes if size not in defined],
        arrays=arrays.values(),
        definitions=[*_totals(definitions, arrays.values(), descriptions), *definitions],
        assumptions=[_with_calls(lowering.claim, functions) for lowering in lowerings if lowering],
        spellings=[(name, latex) for name, latex in spellings.items() if name not in base.ranks],
    )


def _declare(descriptions: TableDescriptions, knowledge: Knowledge) -> None:
    """The tables that only the words explain."""
    formulas = [meaning.value for meaning in knowledge.definitions if meaning.value is not None]
    explained = {name_of(each.subject) for each in knowledge.definitions if is_lone(each.subject)}
    explained |= {*knowledge.all_arrays(), *knowledge.vocabulary.names}
    entries = (entry for tree in formulas for entry in found_in(tree, Indexed))
    for name in sorted({entry.base.name for entry in entries if entry.rank == 2} - explained):
        if table := descriptions.declared(name, formulas):
            knowledge.arrays[name] = table


def _arrays(knowledge: Knowledge, descriptions: TableDescriptions) -> dict[str, Array]:
    """The author's arrays, with the axis of the true stage where the words or a usual letter name it."""
    built_in = knowledge.vocabulary.model.ranks
    arrays = {name: array for name, array in knowledge.all_arrays().items() if name not in built_in}
    for factor in (factor for factor in knowledge.factors() if factor.name in arrays):
        stages = [axis for axis, variable in enumerate(factor.axes) if descriptions.is_stage(variable)]
        arrays[factor.name] = replace(arrays[factor.name], stage_axis=stages[0] if len(stages) == 1 else None)
    for name, table in arrays.items():
        if len(table.axes) == 2 and (axis := descriptions.stage_axis(name)) is not None:
            arrays[name] = replace(table, stage_axis=axis)
    return arrays


def _totals(
    definitions: list[Definition], arrays: Iterable[Array], descriptions: TableDescriptions
) -> list[Definition]:
    """An n that only the words call the total is the sum of the one table of counts."""
    tables = [array for array in arrays if array.holds_counts]
    if len(tables) != 1:
        return []
    used = {part for _, right in definitions for part in unbound(right)} - {left for left, _ in definitions}
    total = Sum(Indexed(tables[0].name, i, j), (j, *tables[0].axes[1]), (i, *tables[0].axes[0]))
    return [
        (part, total)
        for part in sorted(used, key=str)
        if str(part).rstrip("_") in descriptions.totals & {"n", "N"}
    ]


def _lowered(tree: Basic, knowledge: Knowledge, descriptions: TableDescriptions) -> Lowering | None:
    """With its names kept. None if it needs a table other than the author's, or the rates and prevalences."""
    vocabulary = copy(knowledge.vocabulary)
    vocabulary.formulas = {
        name: value for name, value in vocabulary.formulas.items() if name not in CATALOGUE
    }
    with suppress(InputError, Unsupported):
        lowering = Lowering([tree], knowledge, Expansion(DocumentDefinitions(), vocabulary), to_compute=True)
        names = lone_names(lowering.claim)
        hidden = (name for name in names if name.startswith((CELL_PREFIX, "P(", "E[")))
        return (
            None
            if lowering.stands_for or not all(_is_by_stage(name, descriptions) for name in hidden)
            else lowering
        )
    return None


def _is_by_stage(name: str, descriptions: TableDescriptions) -> bool:
    table = _UNNAMED.fullmatch(name)
    return bool(table and descriptions.is_stage(Symbol(table["stage"])))


def _spelt(name: str, spellings: Mapping[str, str]) -> str:
    """The LaTeX for an entry of P(D) or of P(T | D)."""
    variables = (spellings.get(variable, variable) for variable in name[2:-1].split(" | "))
    return "P({})".format(r" \mid ".join(f"{variable} = #{at}" for at, variable in enumerate(variables, 1)))


def _with_calls(tree: Basic, functions: Collection[str]) -> Basic:
    """Lowering makes an array of a function of indices, which would hide the function's definition."""

    def call(part: Basic) -> Basic | None:
        name = name_of(part).removesuffix("()")
        return (
            Function(name)(*part.indices)
            if isinstance(part, Indexed) and name in functions and name != name_of(part)
            else None
        )

    return replaced(tree, call)


def _in_order_of_use(knowledge: Knowledge) -> list[DocumentDefinition]:
    """Each definition after those that it uses."""
    usable = [
        meaning
        for meaning in knowledge.definitions
        if meaning.value is not None and meaning.pinned is None and is_lone(meaning.subject)
    ]
    ordered: dict[DocumentDefinition, None] = {}

    def place(meaning: DocumentDefinition, waiting: frozenset[DocumentDefinition]) -> None:
        names = lone_names(meaning.value)
        for other in usable:
            if name_of(other.subject) in names and other not in waiting and other not in ordered:
                place(other, waiting | {other})
        ordered[meaning] = None

    for meaning in usable:
        place(meaning, frozenset({meaning}))
    return list(ordered)
