"""The sections of an appendix."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sympy import Basic

from nbsym.algebra.matrices import MATRICES
from nbsym.algebra.model import Definition, Model
from nbsym.algebra.symbols import W, i
from nbsym.algebra.trees import symbol_names
from nbsym.notation.dependencies import names_used
from nbsym.notation.derivations.derivation import Derivation
from nbsym.notation.derivations.deriver import Deriver
from nbsym.notation.latex import printer_for
from nbsym.notation.matrices import PrintedMatrix
from nbsym.proof.verdict import Verdict
from nbsym.report.appendix import claims, measures, quantities
from nbsym.report.appendix.blocks import (
    Anchor,
    Appendix,
    AppendixBlock,
    DisplayedMatrix,
    Heading,
    Math,
    Paragraph,
    Text,
)
from nbsym.report.appendix.notation import notation
from nbsym.report.appendix.typesetting import WIDTH, Typesetter


@dataclass(frozen=True)
class Material:
    """What an appendix is to hold. Every name that it uses is among its quantities and definitions."""

    model: Model
    stages: int | None
    matrices: Mapping[str, PrintedMatrix]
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
        yield from (matrix.entry(matrix.results[0], matrix.stages[0]) for matrix in self.matrices.values())


def composed(material: Material, symbols: Mapping[str, str] | None) -> Appendix:
    model = material.model
    setter = Typesetter(printer_for(model, symbols), printer_for(model, symbols, as_typed=True))
    used = symbol_names(*material.formulas())
    own = list(measures.definitions(material.definitions, setter))
    known = [
        *quantities.definitions(material.quantities, setter),
        *(_weights(material, setter) if W.name in used else ()),
    ]
    rests_on_catalogue = names_used(*(right for _, right in material.definitions)) & {
        W.name,
        *material.quantities,
    }
    sections: dict[str, Sequence[AppendixBlock]] = {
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


def _matrices(material: Material, setter: Typesetter) -> Iterator[AppendixBlock]:
    for name, matrix in material.matrices.items():
        introduction = [*setter.words(f"The {MATRICES[name].meaning}, "), Math(MATRICES[name].latex), ", is"]
        yield DisplayedMatrix(introduction, matrix.arrays(setter.printer, WIDTH + 3))


def _weights(material: Material, setter: Typesetter) -> Iterator[AppendixBlock]:
    if W.name in material.model.built_in and W.name not in material.model.defined:
        statement = Deriver(W[i], material.model, material.stages).weights()
        display = setter.display(statement, label=Anchor("equation", "weights"))
        yield Paragraph(["Each diseased stage has the weight", display])
