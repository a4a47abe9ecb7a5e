"""The sections of an appendix."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sympy import Basic, Symbol

from nbsym.algebra.matrices import MATRICES
from nbsym.algebra.model import Definition, Model, name_of
from nbsym.algebra.symbols import W
from nbsym.algebra.trees import symbol_names
from nbsym.notation.dependencies import names_used
from nbsym.notation.derivations import Derivation
from nbsym.notation.grids import Grid, grid_blocks
from nbsym.notation.latex import LatexPrinter
from nbsym.notation.working import Working
from nbsym.proof.verdict import Verdict
from nbsym.report.appendix import claims, measures, quantities
from nbsym.report.appendix.blocks import Appendix, Block, Heading, Label, Math, Matrix, Paragraph, Text
from nbsym.report.appendix.notation import notation
from nbsym.report.appendix.typesetting import WIDTH, Typesetter


@dataclass(frozen=True)
class Material:
    """What an appendix is to hold. Every name that it uses is among its quantities and definitions."""

    model: Model
    stages: int | None
    matrices: Mapping[str, Grid]
    quantities: quantities.Steps  # the catalogue's, in its order
    definitions: Sequence[Definition]  # the user's
    measures: Sequence[Derivation]
    variances: Sequence[Derivation]
    claims: Sequence[Verdict]

    def formulas(self) -> Iterator[Basic]:
        derivations = [*self.quantities.values(), *(each.steps for each in (*self.measures, *self.variances))]
        yield from (step.right for steps in derivations for step in steps)
        yield from (right for _, right in self.definitions)
        yield from (claim for verdict in self.claims for claim in (verdict.claim, *verdict.assumptions))
        yield from (grid.entry(grid.results[0], grid.stages[0]) for grid in self.matrices.values())


def composed(material: Material, printer: Callable[..., LatexPrinter]) -> Appendix:
    """`printer(as_typed=...)` gives a printer in the notation that is wanted."""
    setter, model = Typesetter(printer(as_typed=False), printer(as_typed=True)), material.model
    used = symbol_names(*material.formulas())
    own = list(measures.definitions(material.definitions, setter))
    known = [
        *quantities.definitions(material.quantities, setter),
        *(_weights(material, setter) if W.name in used else ()),
    ]
    rests_on_catalogue = any(
        names_used(right) & {W.name, *material.quantities} for _, right in material.definitions
    )
    sections: dict[str, Sequence[Block]] = {
        "Notation": notation(model, used, material.stages, setter, has_catalogue=bool(material.quantities)),
        "Matrices": list(_matrices(material, setter)),
        "Definitions": [*known, *own] if rests_on_catalogue else [*own, *known],
        "Results": [
            *quantities.propositions(material.quantities, setter),
            *measures.written_out(material.measures, setter),
            *claims.propositions(material.claims, setter, model.size),
            *measures.variances(material.variances, setter),
        ],
    }
    blocks = [block for title, body in sections.items() if body for block in (Heading(title), *body)]
    return Appendix(_title(material, setter), blocks, material.stages)


def _title(material: Material, setter: Typesetter) -> Text:
    if material.definitions or material.claims or not material.model.size:
        return ["Definitions and proofs"]
    size = str(material.stages) if material.stages else setter.inline(material.model.size)
    return ["Net benefit for a disease with ", size, " stages"]


def _matrices(material: Material, setter: Typesetter) -> Iterator[Block]:
    for name, grid in material.matrices.items():
        introduction = [*setter.words(f"The {MATRICES[name].meaning}, "), Math(MATRICES[name].latex), ", is"]
        yield Matrix(introduction, grid_blocks(grid, setter.printer, WIDTH + 3))


def _weights(material: Material, setter: Typesetter) -> Iterator[Block]:
    if W.name in material.model.built_in and W.name not in material.model.defined:
        where = Working(Symbol("sensitivity"), material.model, material.stages).formula().where
        for statement in (each for each in where if name_of(each.lhs) == W.name):
            display = setter.display(statement, label=Label("equation", "weights"))
            yield Paragraph(["Each diseased stage has the weight", display])
