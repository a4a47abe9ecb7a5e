"""The generated claims, which are about tau and rho from 0 to k - 1, restated in models that count from 1 to K."""

import re
from collections.abc import Callable
from typing import NamedTuple

from sympy import Symbol

from nbsym.algebra.model import K_STAGE, Array, Model
from nbsym.notation.reading import read
from tests.proof.brute_force import MEANINGS, at, plus, text
from tests.proof.claim_generator import EVERY, FREE, children, positions, substituted, with_part

K = Symbol("K")
_VECTOR, _MATRIX = ((1, K),), ((1, K), (1, K))
_OTHERS = (Array("q", _VECTOR, sums_over=(0,)), Array("u", _MATRIX), Array("r", values="positive"))


def _from_one(node):
    if node[0] == "name":
        return _from_one(MEANINGS[node[1]])
    if node[0] in ("sum", "maxover"):
        node = with_part(node, 1, substituted(node[1], node[2], at(-1, **{node[2]: 1})))
    for slot in positions(node) if node[0] in ("entry", "sum", "maxover") else ():
        node = with_part(node, slot, plus(node[slot], 1))
    for slot in children(node):
        node = with_part(node, slot, _from_one(node[slot]))
    return node


class Restatement(NamedTuple):
    name: str
    model: Model
    tau_and_rho: Callable | None = None  # from a witness

    def read(self, node):
        if self.model is K_STAGE:
            return read(text(node))
        for name in (*FREE, *EVERY):
            node = substituted(node, name, at(-1, **{name: 1}))
        return read(re.sub(r"\bk\b", "K", text(_from_one(node))), self.model)

    def witness(self, found):
        if self.model is K_STAGE:
            return dict(found)
        return (
            dict(found) | self.tau_and_rho(found) | {name: found[name] - 1 for name in FREE if name in found}
        )


def _model(arrays, *definitions):
    model = Model((K,), (*arrays, *_OTHERS))
    return model.extended(definitions=[[read(side, model) for side in sides] for sides in definitions])


def _transposed(found):
    return {"tau": [list(row) for row in zip(*found["theta"], strict=True)]} if "theta" in found else {}


def _conditioned(found):
    if "p" not in found:
        return {}
    rho = [sum(column) for column in zip(*found["p"], strict=True)]
    return {
        "rho": rho,
        "tau": [[cell / share for cell, share in zip(row, rho, strict=True)] for row in found["p"]],
    }


MODELS = (
    Restatement("k stages", K_STAGE),
    Restatement(
        "rows that add to 1",
        _model(
            [Array("theta", _MATRIX, sums_over=(1,)), Array("rho", _VECTOR, sums_over=(0,))],
            ("tau[a,b]", "theta[b,a]"),
        ),
        _transposed,
    ),
    Restatement("k stages", K_STAGE),
    Restatement(
        "a joint table",
        _model(
            [Array("p", _MATRIX, sums_over=(0, 1))],
            ("rho[b]", "Sum(p[a,b], (a, 1, K))"),
            ("tau[a,b]", "p[a,b]/rho[b]"),
        ),
        _conditioned,
    ),
)
