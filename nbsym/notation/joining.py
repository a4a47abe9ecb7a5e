"""Joining a document's model to the k-stage one, so that its measures run on data and the catalogue in its terms."""

from dataclasses import replace
from functools import lru_cache

from sympy import Basic, Indexed, Sum, Symbol

from nbsym.algebra.model import EMPTY, K_STAGE, Array, Definition, Model, name_of
from nbsym.algebra.roles import STANDARD, Roles, roles_of
from nbsym.algebra.symbols import MaxOver, harm, k, q, r, rho, tau, u
from nbsym.notation.cases import computable
from nbsym.notation.definitions import without_definitions
from nbsym.notation.dependencies import in_order_of_use, names_in_definitions
from nbsym.notation.nodes import replaced
from nbsym.notation.staging import from_stages


def joined(paper: Model) -> Model:
    """The model that `using` gives, from the one that a document states."""
    paper = _counting_from_one(_with_numbered_names(paper))
    for definition in paper.definitions:
        if oriented := with_stage_axis(paper, definition):
            paper = replace(
                oriented, definitions=tuple(each for each in paper.definitions if each != definition)
            )
    used = names_in_definitions(paper)
    if paper.catalogue and roles_of(paper) != STANDARD and not used & {tau.name, rho.name}:
        paper = _without_catalogue(paper)  # so that it is written again in the author's arrays
    paper = replace(paper, definitions=tuple(in_order_of_use(paper.definitions, paper)))
    return with_one_size(with_catalogue(paper))


def numbered_name(part: Basic) -> str | None:
    """F_1 for the entry F[1]."""
    if isinstance(part, Indexed) and all(at.is_Integer and at >= 0 for at in part.indices):
        return f"{part.base.name.rstrip('_')}_{''.join(map(str, part.indices))}"
    return None


def _with_numbered_names(paper: Model) -> Model:
    """The 1 in F_1 is a label, if F has no other kind of index."""
    entries = [entry for pair in paper.definitions for side in pair for entry in side.atoms(Indexed)]
    arrays = {entry.base.name for entry in entries if not numbered_name(entry)} | paper.ranks.keys()
    names = {
        left: Symbol(name)
        for left, _ in paper.definitions
        if (name := numbered_name(left)) and name_of(left) not in arrays
    }
    spellings = [
        (new.name, template.replace("#1", str(old.indices[0])))
        for old, new in names.items()
        if old.rank == 1 and "#1" in (template := paper.spelling(old.base.name) or "")
    ]
    definitions = tuple(
        (names.get(left, left), replaced(right, names.get)) for left, right in paper.definitions
    )
    assumptions = tuple(replaced(claim, names.get) for claim in paper.assumptions)
    return replace(paper, definitions=definitions, assumptions=assumptions).extended(spellings=spellings)


def _counting_from_one(paper: Model) -> Model:
    """A document that sums tau or rho from 1 to the size itself numbers the stages from 1."""
    built_in = [array.name for array in (tau, rho) if paper.array(array.name) in (None, *K_STAGE.arrays)]
    lasts = {
        high
        for _, right in paper.definitions
        for part in right.atoms(Sum, MaxOver)
        for index, low, high in part.limits
        if low == 1 and high in paper.sizes
        if any(entry.base.name in built_in and index in entry.indices for entry in part.atoms(Indexed))
    }
    if len(lasts) != 1:
        return paper
    axis = (1, lasts.pop())
    standard = [Array(tau.name, (axis, axis), sums_over=(0,)), Array(rho.name, (axis,), sums_over=(0,))]
    return _without_catalogue(paper).extended(
        sizes=axis[1:], arrays=[each for each in standard if each.name in built_in]
    )


def _without_catalogue(paper: Model) -> Model:
    own = tuple(array for array in paper.arrays if array not in K_STAGE.arrays)
    sizes = tuple(size for size in paper.sizes if size != k) or paper.sizes
    return replace(paper, sizes=sizes, arrays=own, catalogue=(), size_defaults=())


def with_one_size(model: Model) -> Model:
    """Where the author's K counts the stages of tau and rho, it is k by another letter."""
    own = [size for size in model.sizes if size != k]
    if len(own) != 1 or model.array(rho.name) not in K_STAGE.arrays or roles_of(model) != STANDARD:
        return model
    used = names_in_definitions(model)
    if not used & {tau.name, rho.name, *model.built_in}:
        return model
    same = EMPTY.extended(definitions=[(own[0], k)])
    return replace(
        model,
        sizes=(k,),
        definitions=tuple((left, without_definitions(right, same)) for left, right in model.definitions),
        assumptions=tuple(without_definitions(claim, same) for claim in model.assumptions),
        catalogue=(*model.catalogue, (own[0], k)),
    ).extended(spellings=[(k.name, model.spelling(own[0].name) or own[0].name)])


@lru_cache(maxsize=16)
def with_catalogue(paper: Model) -> Model:
    """A document's model, and as much of the catalogue as can be written in its arrays and takes no name of its."""
    if paper.catalogue:
        return paper
    roles = replace(roles_of(paper), margin=None)
    if roles.doubt or roles.stage_axis is None:
        return paper
    taken = paper.own_names
    indices = {
        str(limit[0]) for _, right in paper.definitions for part in right.atoms(Sum) for limit in part.limits
    }
    mentioned = names_in_definitions(paper)
    # Only beside the k-stage model's other symbols is an r, say, the cost-benefit ratio.
    is_ours = bool((mentioned - taken) & K_STAGE.built_in.keys() or mentioned & {tau.name, rho.name})
    theirs = taken | ((indices if is_ours else indices | mentioned) & {r.name, harm.name, u.name, q.name})
    kept = K_STAGE.without(*(theirs - {tau.name, rho.name}))
    if roles == STANDARD:
        arrays = (*kept.arrays, *paper.arrays)
        return replace(paper, catalogue=kept.catalogue, size_defaults=kept.size_defaults, arrays=()).extended(
            sizes=kept.sizes, arrays=arrays
        )
    kept = kept.without(q.name)  # it sums to 1, and so could be taken for the prevalences
    covered = {tau.name: roles.table is not None, rho.name: roles.is_joint or roles.prevalences is not None}
    arrays = tuple(_moved_array(array, roles) for array in kept.arrays if not covered.get(array.name))
    catalogue = tuple((left, from_stages(right, roles, taken)) for left, right in kept.catalogue)
    return replace(paper, arrays=(*paper.arrays, *arrays), catalogue=catalogue)


def with_stage_axis(model: Model, definition: Definition) -> Model | None:
    """The model that knows its joint table's true stage, if `definition` only spells that table in tau and rho."""
    left, right = definition
    array = model.array(name_of(left))
    if array is None or not array.is_joint or not isinstance(left, Indexed):
        return None
    at = [index - first for index, (first, _) in zip(left.indices, array.axes, strict=True)]
    for axis in (0, 1):
        if computable(right) == rho[at[axis]] * tau[at[1 - axis], at[axis]]:
            return model.extended(arrays=[replace(array, stage_axis=axis)])
    return None


def _moved_array(array: Array, roles: Roles) -> Array:
    return replace(array, axes=tuple((first + roles.first, roles.last) for first, _ in array.axes))
