"""`define`, `assume` and `using`, which every call that takes a quantity shares."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from sympy import Basic, Eq, S

from nbsym.algebra.model import K_STAGE, Definition, Model, name_of
from nbsym.analyses.inputs.formulas import Formula, read_claim, require_catalogue, require_own_arrays
from nbsym.data.options import one_or_many
from nbsym.errors import InputError
from nbsym.notation.definitions import without_definitions
from nbsym.notation.dependencies import in_order_of_use, is_general
from nbsym.notation.joining import joined, with_catalogue, with_one_size, with_stage_axis
from nbsym.notation.nodes import FUNCTIONS
from nbsym.notation.reading import read

Define: TypeAlias = Formula | Iterable[Formula] | Mapping[Formula, Formula]
Assume: TypeAlias = Formula | Iterable[Formula]
Using: TypeAlias = str | PathLike[str] | None

_MANUSCRIPTS = (".tex", ".ltx", ".latex", ".rnw", ".md", ".markdown", ".qmd", ".rmd", ".docx")
_FUNCTION_HEAD = re.compile(r"\s*(\w+)\([\w\s,]+\)\s*(:?=|$)")
_MOST_BYTES = 1024**2
_MOST_DEFINITIONS = 1_000


def own_model(define: Define = (), assume: Assume = (), using: Using = None) -> Model:
    """The k-stage model, or the model of the file `using`, with the user's definitions and assumptions.

    Definitions come in any order, and replace the file's definitions of the same names.
    """
    model = K_STAGE if using is None else _model_in(using)
    given = list(define.items()) if isinstance(define, Mapping) else one_or_many(define)
    reading = _with_functions(model, [source[0] if isinstance(source, tuple) else source for source in given])
    definitions = [_definition(source, reading) for source in given]
    assumptions = [read_claim(source, reading) for source in one_or_many(assume)]
    return _extended(model, definitions, assumptions) if definitions or assumptions else model


def _with_functions(model: Model, sources: Iterable[object]) -> Model:
    """A model to read in, which knows the functions that these define, as in L(b, d) := Abs(b - d)."""
    heads = (_FUNCTION_HEAD.match(source) for source in sources if isinstance(source, str))
    names = [head[1] for head in heads if head and head[1] not in FUNCTIONS]
    return model.extended(functions=names) if names else model


def _extended(model: Model, definitions: list[Definition], assumptions: list[Basic]) -> Model:
    if len(definitions) > _MOST_DEFINITIONS:
        raise InputError(f"There are over {_MOST_DEFINITIONS:,} definitions. Keep those that are needed.")
    for definition in list(definitions):
        if oriented := with_stage_axis(model, definition):
            model = with_catalogue(oriented)
            definitions.remove(definition)
    replaced = {name_of(left) for left, _ in definitions if is_general(left, model)}
    kept = [definition for definition in model.definitions if name_of(definition[0]) not in replaced]
    before, model = model, replace(model, definitions=tuple(in_order_of_use([*kept, *definitions], model)))
    model = with_one_size(model.extended(assumptions=assumptions))
    for _, right in definitions:
        require_own_arrays(right, model)
        require_catalogue(right, before.extended(functions=replaced))
    without_definitions(S.Zero, model)  # refuses a definition that cannot stand, whether or not it is used
    return model


def _definition(source: Formula | tuple[Formula, Formula], model: Model) -> Definition:
    if isinstance(source, tuple) and len(source) == 2:
        sides = [read(side, model) for side in source]
    elif isinstance(source, str | Eq):
        equation = read(source.replace(":=", "=", 1) if isinstance(source, str) else source, model)
        sides = list(equation.args) if isinstance(equation, Eq) else []
    else:
        sides = []
    if not sides or not hasattr(sides[0], "name"):
        raise InputError(
            "A definition gives a formula a name, and is written name := formula, "
            f"as in odds[i] := rho[i]/rho[0]; got {source}."
        )
    return sides[0], sides[1]


def is_manuscript(path: str | PathLike[str]) -> bool:
    if not isinstance(path, str | PathLike):
        raise InputError(f"using is the path of a manuscript or of a text file; got {path!r:.60}.")
    return Path(path).suffix.lower() in _MANUSCRIPTS


def _model_in(path: str | PathLike[str]) -> Model:
    if not is_manuscript(path):
        return _listed_in(path)
    from nbsym.analyses.inputs.documents import parts_of
    from nbsym.manuscripts.own_model import model_of

    return joined(model_of(parts_of(path)))


def listed_lines(path: str | PathLike[str]) -> list[tuple[int, str]]:
    """A text file has a definition on each line, or `assume` and a claim. A comment starts with #."""
    from nbsym.data.decoding import read_text

    lines = (line.partition("#")[0].split() for line in read_text(path, max_bytes=_MOST_BYTES).split("\n"))
    return [(number, " ".join(words)) for number, words in enumerate(lines, 1) if words]


def _listed_in(path: str | PathLike[str]) -> Model:
    definitions, assumptions, lines = [], [], listed_lines(path)
    reading = _with_functions(K_STAGE, [line for _, line in lines])
    for number, line in lines:
        try:
            if line.startswith("assume "):
                assumptions.append(read_claim(line.removeprefix("assume "), reading))
            else:
                definitions.append(_definition(line, reading))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not definitions and not assumptions:
        raise InputError(f"{path} defines nothing. Write one definition on each line, as name := formula.")
    return _extended(K_STAGE, definitions, assumptions)
