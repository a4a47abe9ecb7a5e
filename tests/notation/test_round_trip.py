"""Whatever is printed reads back, and whatever is typed is read or refused."""

import contextlib
import random

import pytest
from hypothesis import assume, example, given, settings

import nbsym
from nbsym.algebra.catalogue import CATALOGUE
from nbsym.notation.latex import to_latex
from nbsym.notation.reading import read
from nbsym.notation.text import to_text
from tests.notation.expressions import formulas, random_formula, value_of


@pytest.mark.parametrize("k", [None, 2, 3, 12])
def test_every_step_of_every_derivation_reads_back(k):
    for name in CATALOGUE:
        for step in nbsym.derive(name, k).steps:
            stated = step.equation
            assert nbsym.parse(to_text(stated)) == stated
            assert nbsym.parse(to_latex(stated, width=25)) == stated


@settings(max_examples=200)
@given(formulas)
@example(random_formula(random.Random(6011)))  # a line closes a maximum, and then starts a sum
def test_random_formulas_keep_their_value(expr):
    try:
        expected = value_of(read(expr))
    except (ZeroDivisionError, nbsym.InputError):
        assume(False)
    for printed in (to_text(expr), to_latex(expr), to_latex(expr, width=20)):
        assert value_of(read(printed)) == expected
        assert (
            value_of(read(nbsym.latex(f"{printed} + 0" if printed.isidentifier() else printed))) == expected
        )


PLAIN = "r k i tau rho Sum Max Eq Not sqrt log Abs 0 1 2.5 ( ) ( ) [ ] , + - * / ** == < and not (i,1,k-1) rho[i] tp"
LATEX = (
    r"r k i TP O \tau \rho_i \tau_{00} 0 1 . _ ^ { } { } ( ) [ ] | , + - / = < := & \\ \quad \frac \sqrt \sum \max "
    r"\sum_{i=1}^{k-1} _{i} \left \right \text \mathrm \hat \rm \log \iff \dots \begin{aligned} \end{aligned} "
    r"\text{if} \forall \def \newcommand \a #1 ' \texttt \over \underbrace \overset \label $ ² é"
)


def scrambled(words, seed):
    rng = random.Random(seed)
    return rng.choice(["", " "]).join(rng.choices(words.split(), k=rng.randint(1, 9)))


@pytest.mark.parametrize("words", [PLAIN, LATEX], ids=["plain", "latex"])
def test_scrambled_input_is_read_or_refused(words):
    accepted = 0
    for seed in range(4000):
        with contextlib.suppress(nbsym.InputError):
            nbsym.parse(scrambled(words, seed))
            accepted += 1
    assert 50 < accepted < 2000
