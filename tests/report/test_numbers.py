import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nbsym
from nbsym.report.summary import Estimate, Share
from nbsym.report.wording.numbers import estimate_parts, exact, p_value, percent, with_interval
from nbsym.report.wording.phrases import listed
from nbsym.report.wording.quantities import plain_name
from nbsym.rules.rounding import shortest_cut

seeded = settings(max_examples=150, derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        (Estimate(0.7451, 0.5277, 0.8442, percent=True), "75% (53 to 84)"),
        (Estimate(0.7451, 0.7277, 0.7642, percent=True), "74.5% (72.8 to 76.4)"),
        (Estimate(0.165, -0.001, 0.331, percent=True), "16% (-0.1 to 33)"),
        (Estimate(0.98, 0.88, 0.9993, percent=True), "98% (88 to 99.9)"),
        (Estimate(1.0, 0.88, 1.0, percent=True), "100% (88 to 100)"),
        (Estimate(0.1696, 0.1012, 0.3134), "0.17 (0.10 to 0.31)"),
        (Estimate(8.258, 3.81, 26.18), "8.3 (3.8 to 26.2)"),
        (Estimate(math.inf, 3.81, math.inf), "inf (3.81 to inf)"),
        (Estimate(math.nan, percent=True), "undefined"),
        (Estimate(1.00000003, 0.8, 1.2), "1.00 (0.80 to 1.20)"),
        (Share(0.792), "79%"),
    ],
)
def test_an_estimate_has_the_digits_that_its_interval_supports(estimate, text):
    assert with_interval(estimate) == text


def test_sentences_name_the_level_and_never_round_to_certainty():
    assert with_interval(Estimate(0.5, 0.25, 0.75, True), 0.975) == "50% (97.5% interval 25 to 75)"
    assert list(map(percent, (0.6186, 0.0123, 0.9996, 0.2, 0))) == ["62%", "1.2%", "99.96%", "20%", "0%"]
    assert list(map(p_value, (0, 0.0496, 0.1234))) == ["p < 0.001", "p = 0.0496", "p = 0.12"]


@seeded
@given(st.lists(st.floats(-2, 2).filter(lambda x: abs(x) > 1e-7), min_size=3, max_size=3), st.booleans())
def test_rounding_keeps_each_end_on_its_side_of_zero(numbers, as_percent):
    low, value, high = sorted(numbers)
    _, *printed = map(float, estimate_parts(Estimate(value, low, high, as_percent)))
    assert np.sign(printed).tolist() == np.sign([low, high]).tolist()


@pytest.mark.parametrize(
    ("cut", "values", "equal_is_above", "text"),
    [
        (333.63985885, [331.2, 336.1], False, "334"),
        (5519.5, [5512, 5527], True, "5,520"),
        (2.5, [2, 3], False, "2"),
        (2.5, [2, 3], True, "3"),
        (0.02, [-0.01, 0.05], True, "0"),
        (-3.4336, [-3.47, -3.39], True, "-3.4"),
        (7.25, [1, 2], True, "7.25"),
    ],
)
def test_shortest_cuts(cut, values, equal_is_above, text):
    assert exact(shortest_cut(cut, values, equal_is_above=equal_is_above), ",") == text


@seeded
@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=6), st.integers(0, 5), st.booleans())
def test_the_shortest_cut_parts_the_values_as_the_exact_one_does(values, at, equal_is_above):
    cut = values[at % len(values)] / 2 + values[0] / 2
    printed = float(exact(shortest_cut(cut, values, equal_is_above=equal_is_above)))
    above = np.greater_equal if equal_is_above else np.greater
    assert above(values, printed).tolist() == above(values, cut).tolist()


def test_every_quantity_has_a_plain_name():
    assert [name for name in nbsym.quantities() if "_" in plain_name(name) or plain_name(name) == name] == []
    assert plain_name("kappa_w") == "kappa_w"
    assert listed("abcde", "or", most=3) == "a, b or 3 more"
