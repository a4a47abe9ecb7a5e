"""Writing an appendix."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path

from sympy import Basic, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.matrices import MATRICES
from nbsym.algebra.model import Model
from nbsym.algebra.quantity import Step
from nbsym.analyses.inputs.formulas import Formula, is_matrix, optional_size, read_claim, read_formula
from nbsym.analyses.inputs.own_model import Assume, Define, Using, is_manuscript, own_model
from nbsym.analyses.symbolic.checking import check
from nbsym.analyses.symbolic.deriving import derived
from nbsym.data.options import one_or_many
from nbsym.data.writing import check_writable, write_atomically
from nbsym.errors import InputError
from nbsym.notation.dependencies import definitions_behind, final_quantities, names_used
from nbsym.notation.derivations.calculus import Prevalences
from nbsym.notation.derivations.derivation import Derivation
from nbsym.notation.matrices import PrintedMatrix
from nbsym.notation.nodes import is_claim
from nbsym.proof.prover import decide
from nbsym.proof.verdict import Verdict
from nbsym.report.appendix.blocks import Appendix
from nbsym.report.appendix.contents import Material, composed
from nbsym.report.appendix.latex import as_latex
from nbsym.report.appendix.markdown import as_markdown, as_word
from nbsym.report.appendix.quantities import matrices_behind, steps_shown
from nbsym.report.verdicts import PrintableVerdict

_WRITERS: dict[str, Callable[[Appendix], str | bytes]] = {
    ".tex": as_latex,
    ".qmd": partial(as_markdown, reader="quarto"),
    ".md": partial(as_markdown, reader="any"),
    ".docx": as_word,
}


def document(
    path: str | PathLike[str],
    k: int | None = None,
    names: Formula | Iterable[Formula] | None = None,
    *,
    claims: Formula | Iterable[Formula] = (),
    variance: bool = False,
    prevalence: Prevalences | None = None,
    symbols: Mapping[str, str] | None = None,
    define: Define = (),
    assume: Assume = (),
    using: Using = None,
) -> Path:
    r"""Write an appendix on the named quantities and matrices, with a proposition and a proof for each claim.

    With no names, it takes the quantities that you define or, if there are none and no claims, the whole
    catalogue; with no claims either, it takes those that `using` makes and that are proved.
    `variance=True` adds each quantity's delta-method variance. A claim that is not proved is refused.
    The suffix chooses the format: .tex, which compiles alone and can be `\input`, .qmd, .md or .docx.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     document(f"{folder}/appendix.tex", names=["yield", "gplr"], claims="stage_accuracy < 1").name
    'appendix.tex'
    """
    if not isinstance(path, str | PathLike) or Path(path).suffix.lower() not in _WRITERS:
        raise InputError(f"The appendix's name must end in {', '.join(_WRITERS)}; got {str(path)!r}.")
    inputs = [Path(using)] if isinstance(using, str | PathLike) else []
    check_writable(path, inputs)
    model, stages = own_model(define, assume, using), optional_size(k)
    matrices, formulas, claimed = _sorted(one_or_many(names), model)
    claimed += [read_claim(claim, model) for claim in one_or_many(claims)]
    is_chosen = bool(matrices or formulas or claimed)
    if not matrices and not formulas:
        everything = [] if claimed else [*MATRICES, *(name for name in CATALOGUE if name in model.built_in)]
        matrices, formulas, _ = _sorted(final_quantities(model) or everything, model)
    verdicts = [_proved(decide(claim, model, k=stages)) for claim in claimed]
    if using is not None and is_manuscript(using) and not is_chosen:
        verdicts = list(_proved_in(using, model, stages))
    variances = [derived(each, stages, model, "variance", prevalence) for each in formulas if variance]
    material = _material(
        model, stages, matrices, formulas, variances, verdicts, all_definitions=not is_chosen
    )
    appendix = composed(material, symbols)
    return write_atomically(path, _WRITERS[Path(path).suffix.lower()](appendix), inputs=inputs)


def _material(
    model: Model,
    stages: int | None,
    matrices: Sequence[str],
    formulas: Sequence[Basic],
    variances: Sequence[Derivation],
    verdicts: Sequence[Verdict],
    *,
    all_definitions: bool,
) -> Material:
    """What is asked for, and all that it rests on."""
    measures = [derived(each, stages, model) for each in formulas if _catalogued(each, model) != [str(each)]]
    used = [*formulas, *(claim for verdict in verdicts for claim in (verdict.claim, *verdict.assumptions))]
    used += [step.right for each in (*measures, *variances) for step in each.steps]
    definitions = model.definitions if all_definitions else definitions_behind(used, model)
    quantities = _steps([*used, *(right for _, right in definitions)], model, stages)
    printed = {
        name: PrintedMatrix.named(name, stages, model) for name in (*matrices, *matrices_behind(quantities))
    }
    return Material(model, stages, printed, quantities, definitions, measures, variances, verdicts)


def _sorted(names: Sequence[Formula], model: Model) -> tuple[list[str], list[Basic], list[Basic]]:
    """The matrices, the formulas and the claims."""
    matrices = [name for name in dict.fromkeys(names) if is_matrix(name, model)]
    trees = [read_formula(name, model) for name in dict.fromkeys(names) if name not in matrices]
    return matrices, [tree for tree in trees if not is_claim(tree)], list(filter(is_claim, trees))


def _proved(verdict: Verdict) -> Verdict:
    if not verdict:
        raise InputError(f"Only a proved claim can go in the appendix.\n{PrintableVerdict.of(verdict)}")
    return verdict


def _proved_in(paper: str | PathLike[str], model: Model, stages: int | None) -> Iterator[Verdict]:
    """The manuscript's claims about what it defines, as far as they hold without the words around them."""
    links = (link for equation in check(paper, stages).equations for link in equation.links)
    for source in dict.fromkeys(link.source for link in links if link.status == "proved"):
        with suppress(InputError):
            claim = read_claim(f"{{{source}}}" if "\\" not in source else source, model)
            if names_used(claim) & model.defined and (verdict := decide(claim, model, k=stages)):
                yield verdict


def _catalogued(formula: Basic, model: Model) -> list[str]:
    """The catalogue's quantities that the formula mentions."""
    return sorted(
        (names_used(formula) & CATALOGUE.keys() & model.built_in.keys()) - set(model.own_quantities)
    )


def _steps(formulas: Sequence[Basic], model: Model, stages: int | None) -> dict[str, Sequence[Step]]:
    """The steps to each of the catalogue's quantities that the formulas, or those steps, mention."""
    found: dict[str, Sequence[Step]] = {}
    waiting = list(formulas)
    while waiting:
        for name in set(_catalogued(waiting.pop(), model)) - found.keys():
            found[name] = steps_shown(name, derived(Symbol(name), stages, model).steps)
            waiting += (side for step in found[name] for side in (step.left, step.right))
    return {name: found[name] for name in CATALOGUE if name in found}
