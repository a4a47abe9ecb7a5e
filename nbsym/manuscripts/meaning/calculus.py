"""Derivatives of trees, with the chain rule for functions of which nothing is known."""

from sympy import Basic, Function, Indexed, S, Sum, Symbol, exp, log
from sympy.core.function import AppliedUndef

from nbsym.manuscripts.reading.constructs import Cases, Indicator
from nbsym.manuscripts.reading.trees import found_in, subtrees
from nbsym.notation import nodes
from nbsym.proof.limits import Unsupported


def derivative(tree: Basic, variable: Basic) -> Basic:
    if tree == variable:
        return S.One
    if not _may_depend(tree, variable):
        return S.Zero
    if _is_position(variable, tree):
        raise Unsupported("it differentiates by an index or a limit, which is a whole number")
    if isinstance(tree, Indexed):
        pairs = zip(tree.indices, variable.indices, strict=True)
        return nodes.multiply([nodes.call("KroneckerDelta", pair) for pair in pairs])
    if isinstance(tree, Sum):
        return _of_sum(tree, variable)
    if tree.is_Add:
        return nodes.add([derivative(term, variable) for term in tree.args])
    if tree.is_Mul:
        varying = [place for place, factor in enumerate(tree.args) if _may_depend(factor, variable)]
        return nodes.add(
            [
                nodes.multiply([*tree.args[:at], derivative(tree.args[at], variable), *tree.args[at + 1 :]])
                for at in varying
            ]
        )
    if tree.is_Pow and not _may_depend(tree.exp, variable):
        lowered = nodes.power(tree.base, tree.exp - 1) if tree.exp != 1 else S.One
        return nodes.multiply([tree.exp, lowered, derivative(tree.base, variable)])
    if tree.is_Pow:
        return nodes.multiply(
            [tree, derivative(nodes.multiply([tree.exp, nodes.call("log", [tree.base])]), variable)]
        )
    if isinstance(tree, exp):
        return nodes.multiply([tree, derivative(tree.args[0], variable)])
    if isinstance(tree, log):
        return nodes.divide(derivative(tree.args[0], variable), tree.args[0])
    if isinstance(tree, AppliedUndef) and not any(_may_depend(part, variable) for part in tree.args[:-1]):
        slope = Function(f"{tree.name}__prime")(*tree.args)
        return nodes.multiply([slope, derivative(tree.args[-1], variable)])
    kind = "a value given by cases" if isinstance(tree, Cases | Indicator) else str(tree)
    raise Unsupported(f"the derivative of {kind} is not worked out")


def _is_position(variable: Basic, tree: Basic) -> bool:
    if isinstance(tree, Sum):
        return any(end.has(variable) for _, *ends in tree.limits for end in ends)
    return isinstance(tree, Indexed) and not isinstance(variable, Indexed)


def _may_depend(tree: Basic, variable: Basic) -> bool:
    if not isinstance(variable, Indexed):
        return variable in subtrees(tree)
    return any(entry.base == variable.base for entry in found_in(tree, Indexed))


def _of_sum(tree: Sum, variable: Basic) -> Basic:
    """The k of a derivative by theta_k is not the k that a sum runs over."""
    clashes = {index: Symbol(f"{index.name}_summed") for index, _, _ in tree.limits if variable.has(index)}
    body, *limits = (part.xreplace(clashes) for part in tree.args)
    return nodes.reduction(Sum, derivative(body, variable), limits)
