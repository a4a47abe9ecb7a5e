"""Where a claim has a meaning: its indices exist and its denominators are not 0."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Basic, S

from nbsym.algebra.symbols import MAX_STAGES
from nbsym.errors import InputError
from nbsym.notation import nodes
from nbsym.notation.text import to_text
from nbsym.proof.claims import evident, terms
from nbsym.proof.claims.problem import Problem, Statement
from nbsym.proof.claims.terms import ANY_SIGN, NOUGHT, RELATIONS, Comparison, Node, walk, within
from nbsym.proof.limits import Budget
from nbsym.proof.methods import at_each_k


def check_existence(problem: Problem, pinned: int | None, budget: Budget) -> None:
    sizes = [pinned] if pinned else range(2, problem.horizon + 1)
    if not any(problem.exists_at(size, budget) for size in sizes):
        limit = f" up to {MAX_STAGES}" if sizes[-1] == MAX_STAGES else ""
        size = "".join(problem.names.sizes[:1])
        where = size and (f" at {size} = {pinned}" if pinned else f" at any {size}{limit}")
        cause = problem.why_missing(sizes[-1])
        raise InputError(f"The claim has no meaning{where}: {cause}. Check its indices and limits.")


def conditions(problem: Problem, pinned: int | None, budget: Budget) -> Iterator[Basic]:
    """What the denominators, roots and logarithms need, where the model does not ensure it."""
    stated = set()
    for node, around in walk(*problem.roots):
        for value, written, relation in _needs(node):
            if evident.is_positive(value) or (written, relation) in stated:
                continue
            ranges = around if value.free else ()
            indices = tuple({*problem.claim.indices, *value.free, *(over.index for over in ranges)})
            met, unmet = (
                Statement(within(Comparison(value, NOUGHT, signs), ranges), tuple(sorted(indices)))
                for signs in (RELATIONS[relation], ANY_SIGN - RELATIONS[relation])
            )
            from_zero = all(n >= 0 for over in ranges for _, n in (*over.low.terms, ("", over.low.constant)))
            if from_zero and _always(problem, met, pinned, budget):
                continue
            condition = nodes.compare([written, S.Zero], [relation])
            if not around and _always(problem, unmet, pinned, budget):
                use = "divides by zero" if relation == "!=" else "has no real value"
                raise InputError(f"The claim {use}: it needs {to_text(condition)}, which never holds here.")
            stated.add((written, relation))
            yield condition


def _needs(node: Node) -> Iterator[tuple[Node, Basic, str]]:
    if isinstance(node, terms.Power):
        if any(n < 0 for _, n in (*node.exponent.terms, ("", node.exponent.constant))):
            yield node.base, node.source, "!="
    elif isinstance(node, terms.Call) and terms.is_partial(node):
        is_root = node.source.is_Pow and node.source.exp.is_Rational and node.source.exp > 0
        yield node.arguments[0], node.source.args[0], ">=" if is_root else ">"


def _always(problem: Problem, statement: Statement, pinned: int | None, budget: Budget) -> bool:
    """Whether a side claim is proved under the same assumptions."""
    return at_each_k(replace(problem, claim=statement), [pinned] if pinned else None, budget)
