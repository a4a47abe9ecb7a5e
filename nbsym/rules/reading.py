"""Reading a user's criterion or target, and refusing one that a table cannot give."""

from functools import lru_cache

from sympy import Basic, Expr, Indexed, Symbol

from nbsym.algebra.catalogue import CATALOGUE
from nbsym.algebra.forms import quantities_in
from nbsym.algebra.model import Model, name_of
from nbsym.algebra.symbols import n_results, tau
from nbsym.data.boundaries import of_one_boundary
from nbsym.data.setting import Setting
from nbsym.errors import InputError, suggestion
from nbsym.notation.code import inputs_of

_KNOWN = ("tau", "rho", "u", "q", "r", "harm")


@lru_cache(maxsize=256)
def _written_out(source: str | Basic, model: Model, stages: int) -> Basic:
    from nbsym.notation.nodes import evaluated
    from nbsym.notation.reading import read
    from nbsym.notation.staging import in_stages

    tree = evaluated(read(source))
    arrays = {entry.base.label for entry in tree.atoms(Indexed)}
    own = (part for part in tree.atoms(Symbol, Indexed) - arrays if name_of(part) in model.defined)
    return tree.xreplace({part: in_stages(part, model, stages) for part in own})


def read_about_table(source: str | Basic, setting: Setting) -> Basic:
    """With the user's own quantities written out."""
    if not isinstance(source, str | Basic):
        raise InputError(f"A criterion or a target is a string or a SymPy expression; got {source!r:.60}.")
    if source in setting.own:
        return setting.own[source]
    return _written_out(source, setting.model, len(setting.rho))


@lru_cache(maxsize=256)
def _unknown_in(expr: Expr) -> list[str]:
    return [name for name in inputs_of(expr) if name not in _KNOWN]


def require_known(expr: Expr, setting: Setting, option: str) -> None:
    if unknown := _unknown_in(expr):
        known = (*setting.names, "utility")
        raise InputError(
            f"{option} mentions {unknown[0]!r}, which is neither a quantity nor defined."
            f"{suggestion(unknown[0], known) or ' `nbsym derive` lists the quantities, and define adds your own.'}"
        )
    require_meaning(expr, expr, setting)


def require_meaning(name: str | Expr, formula: Expr, setting: Setting) -> None:
    used = quantities_in(formula)
    by_stage = any(entry.base == tau and not entry.indices[0].is_Integer for entry in formula.atoms(Indexed))
    if not setting.staged and (
        any(CATALOGUE[part].square_only for part in used) or (by_stage and not formula.has(n_results))
    ):
        raise InputError(
            f"{name} needs one result for each stage, but there are {len(setting.utility)} results for "
            f"{len(setting.rho)} stages."
        )
    pooled = [part for part in used if of_one_boundary(Symbol(part))]
    if setting.split > 1 and pooled and not of_one_boundary(formula):
        raise InputError(
            f"{name} mixes {pooled[0]}, which split moves to another boundary, with single stages. Write it in tau "
            "and rho alone, or leave out split."
        )
