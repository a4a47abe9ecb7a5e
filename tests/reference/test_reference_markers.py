import math
from statistics import NormalDist

import numpy as np
import pytest

from nbsym.reference import best_cuts_by_search, classification_by_quadrature, vus_by_enumeration


def test_quadrature_with_coincident_and_infinite_cuts():
    densities = [lambda x: math.exp(-x) if x > 0 else 0.0, lambda x: 1 / (math.pi * (1 + x * x))]
    tau = classification_by_quadrature(densities, [-math.inf, 1, 1, math.inf])
    expected = [[0, 0], [1 - 1 / math.e, 0.75], [0, 0], [1 / math.e, 0.25], [0, 0]]
    np.testing.assert_allclose(tau, expected, rtol=1e-12)


@pytest.mark.parametrize("scale", [1e-5, 1, 1e6])
def test_quadrature_finds_a_density_in_any_units(scale):
    tau = classification_by_quadrature([NormalDist(10 * scale, scale).pdf], [11 * scale])
    np.testing.assert_allclose(tau[:, 0], [0.841344746068543, 0.158655253931457], atol=1e-10)


def test_quadrature_refuses_to_lose_a_peak():
    spike = [NormalDist(11111, 1).pdf]
    with pytest.raises(ValueError, match="breakpoints"):
        classification_by_quadrature(spike, [0])
    tau = classification_by_quadrature(spike, [0], breakpoints=[11100, 11120])
    np.testing.assert_allclose(tau[:, 0], [0, 1], atol=1e-10)


def test_search_reports_tied_optima():
    maximum, tables = best_cuts_by_search([1, 3, 2, 4], [0, 0, 1, 1], np.eye(2))
    assert maximum == 1.5
    assert tables.tolist() == [[[1, 0], [1, 2]], [[2, 1], [0, 1]]]


def test_search_keeps_equal_values_together():
    maximum, tables = best_cuts_by_search([5, 5], [0, 1], np.eye(2))
    assert maximum == 1
    assert tables.tolist() == [[[0, 0], [1, 1]], [[1, 1], [0, 0]]]


def test_search_can_skip_a_result():
    maximum, tables = best_cuts_by_search([1, 2, 1, 3, 2, 3], [0, 0, 1, 1, 2, 2], np.diag([3, 1, 2]))
    assert maximum == 4
    assert tables.tolist() == [[[2, 1, 1], [0, 0, 0], [0, 1, 1]]]


def test_vus_of_identical_and_of_separated_stages():
    assert vus_by_enumeration([1, 2, 3, 4, 5] * 3, np.repeat(range(3), 5))[0] == pytest.approx(1 / 6)
    assert vus_by_enumeration([1, 2, 2] * 4, np.repeat(range(4), 3))[0] == pytest.approx(1 / 24)
    assert vus_by_enumeration(range(6), [0, 0, 1, 1, 2, 2]) == (1, 0)


def test_vus_standard_error():
    # The placement values are (1, 1/2), (1/2, 1) and (3/4, 3/4, 3/4).
    found = vus_by_enumeration([1, 3, 2, 4, 7, 8, 9], [0, 0, 1, 1, 2, 2, 2])
    assert found == pytest.approx((0.75, math.sqrt(1 / 8)))
    assert math.isnan(vus_by_enumeration([1, 2, 3], [0, 1, 1])[1])


@pytest.mark.parametrize(("values", "stages"), [([1, math.nan], [0, 1]), ([1, 2], [0, 2]), ([1], [0, 1])])
def test_unusable_samples_are_refused(values, stages):
    with pytest.raises(ValueError, match="must be"):
        vus_by_enumeration(values, stages)
