from math import prod

from sympy import ZZ
from sympy.core.random import seed
from sympy.polys import factortools
from sympy.polys.rings import ring

from nbsym.algebra.factoring import factor_list, factors_in_ring


def test_an_irreducible_polynomial_of_many_variables_is_never_lifted(monkeypatch):
    """SymPy's own default lifts false factors of this one under some of these seeds."""
    _, *x = ring([f"x{n}" for n in range(12)], ZZ)
    polynomial = (x[0] + x[4]) * (x[0] + x[4] + x[2] + x[6])
    polynomial += x[10] * x[11] * x[1] - x[3] * x[5] * x[7] + x[8] * x[9] * x[2]
    monkeypatch.delattr(factortools, "dmp_zz_wang_hensel_lifting")
    for number in range(60):
        seed(number)
        assert factor_list(polynomial.as_expr()) == (1, [(polynomial.as_expr(), 1)])


def test_a_product_in_many_variables_is_taken_apart():
    _, a, b, c, d, e, f, g, h = ring("a:h", ZZ)
    parts = {a * b - c * d + e: 1, f + g: 2, b * h + c + d + e + f + g: 1}
    scale, factors = factors_in_ring(prod(part**power for part, power in parts.items()))
    assert scale == 1 and sorted(factors, key=str) == sorted(parts.items(), key=str)
