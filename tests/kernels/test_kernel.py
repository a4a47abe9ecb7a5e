import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import nbsym
from nbsym import reference
from nbsym.algebra.catalogue import CATALOGUE
from nbsym.analyses.symbolic.cross_checks import kernel_agreement
from nbsym.kernels import kernel as kernel_module
from nbsym.kernels import program

TABLE_A = {"tau": [[0.8, 0.25], [0.2, 0.75]], "rho": [0.6, 0.4]}


def random_inputs(rng, k, m=None):
    m = m or k
    return {
        "tau": rng.dirichlet(np.ones(m), k).T,
        "rho": rng.dirichlet(np.ones(k)),
        "r": rng.uniform(0.1, 3),
        "u": rng.normal(size=(m, k)) + 6 * np.eye(m, k),
        "q": rng.dirichlet(np.ones(m)),
        "harm": 0.01,
    }


def test_every_kernel_agrees_with_the_reference_near_the_boundary_too():
    agreement = kernel_agreement(seed=1, tables=1)
    assert agreement.keys() == CATALOGUE.keys()
    assert [name for name, found in agreement.items() if not found.passed] == []


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("r_upper", "Sum(rho[i]*Sum(tau[i,j], (j, 1, k-1)), (i, 1, k-1))/fp"),  # transposed indices
        ("gplr", "sensitivity/(1 - tau[0,0])"),  # right, but it cancels
        ("gnlr", "gnlr*(1 + 1/10**30)"),  # wrong by less than a float can see
    ],
)
def test_a_broken_formula_is_caught(name, broken):
    assert not kernel_agreement(tables=1, formulas=nbsym.kernel({name: broken}).formulas)[name].passed


@pytest.mark.parametrize("k", [2, 3, 5])
def test_the_formulas_that_users_get_agree_with_the_reference(k):
    inputs = random_inputs(np.random.default_rng(k), k)
    truths = reference.quantities(**inputs)
    for size in (k, None):
        values = nbsym.kernel({name: nbsym.formula(name, k=size) for name in CATALOGUE}, k=k)(**inputs)
        assert values == pytest.approx({name: float(truth) for name, truth in truths.items()}, rel=1e-9)


def test_fifty_stages_from_names_and_from_a_written_out_formula():
    inputs = random_inputs(np.random.default_rng(0), 50)
    expected = (inputs["rho"] * inputs["tau"] * inputs["u"]).sum()
    assert nbsym.kernel(k=50)(**inputs)["expected_utility"] == pytest.approx(expected)
    flat = sympy.expand(nbsym.formula("expected_utility", k=50))
    assert nbsym.kernel({"flat": flat}, k=50)(**inputs)["flat"] == pytest.approx(expected)


def test_more_results_than_stages():
    zones = nbsym.kernel("sensitivity", k=2, m=3)
    assert zones(tau=[[0.7, 0.1], [0.2, 0.3], [0.1, 0.6]], rho=[0.5, 0.5])["sensitivity"] == pytest.approx(
        0.9
    )
    with pytest.raises(nbsym.InputError, match="one result for each stage"):
        nbsym.kernel("youden", k=2, m=3)


def test_a_constant_formula_takes_the_shape_of_the_inputs():
    assert nbsym.kernel("prevalence", k=2)(**TABLE_A, r=np.arange(1, 6))["prevalence"].shape == (5,)


@pytest.mark.parametrize("method", ["__call__", "exact", "precise"])
def test_zero_denominators_give_infinity_or_nan_without_a_warning(method):
    kernel = getattr(nbsym.kernel(["gplr"], k=2), method)
    assert kernel(tau=[[1, 0.25], [0, 0.75]], rho=[0.6, 0.4])["gplr"] == np.inf
    assert np.isnan(float(kernel(tau=[[1, 1], [0, 0]], rho=[0.6, 0.4])["gplr"]))


def test_an_empty_sum_is_zero():
    formula = "Sum(rho[i], (i, 3, k-1))"
    assert nbsym.kernel([formula], k=2)(rho=[0.5, 0.5])[formula] == 0


def test_fractions_stay_exact():
    tau = [[Fraction(4, 5), Fraction(1, 4)], [Fraction(1, 5), Fraction(3, 4)]]
    kernel = nbsym.kernel({"rnb": "rnb_rule_in", "own": "Sum(rho[i]/(i + 2), (i, 0, k-1)) + 1/3"}, k=2)
    values = kernel(tau=tau, rho=[Fraction(3, 5), Fraction(2, 5)], r=[Fraction(1, 4), 1])
    assert values["rnb"].tolist() == [Fraction(27, 40), Fraction(9, 20)]
    assert values["own"][0] == Fraction(3, 10) + Fraction(2, 15) + Fraction(1, 3)


def test_any_precision():
    value = nbsym.kernel("prior_odds", k=2).precise(100, rho=["0.6", "0.4"])["prior_odds"]
    with mpmath.workdps(100):
        assert abs(value - mpmath.mpf(2) / 3) < mpmath.mpf(10) ** -98


def test_each_thread_keeps_its_own_precision():
    kernel = nbsym.kernel({"root": "sqrt(prior_odds)"}, k=2)

    def error(digits):
        value = kernel.precise(digits, rho=[["0.6", "0.4"]] * 20)["root"][-1]
        assert isinstance(value, mpmath.mpf) and mpmath.mp.dps == 15
        return abs(reference.exact.to_fraction(value) ** 2 - Fraction(2, 3)) * 10**digits

    with ThreadPoolExecutor(2) as pool:
        assert max(pool.map(error, [16, 100] * 100)) < 1


def test_labelled_inputs_are_lined_up_by_label():
    kernel = nbsym.kernel("tp", k=2)
    tau = pd.DataFrame(TABLE_A["tau"], index=["negative", "positive"], columns=["well", "ill"])
    assert kernel(tau=tau, rho=pd.Series({"ill": 0.4, "well": 0.6}))["tp"] == pytest.approx(0.3)
    commonest_first = pd.Series([1, 1, 1, 0]).value_counts(normalize=True)
    assert kernel(tau=TABLE_A["tau"], rho=commonest_first)["tp"] == pytest.approx(0.75 * 0.75)
    with pytest.raises(nbsym.InputError, match="do not show the order"):
        kernel(tau=TABLE_A["tau"], rho=pd.Series({"ill": 0.4, "well": 0.6}))
    with pytest.raises(nbsym.InputError, match="are not those of tau"):
        kernel(tau=tau, rho=pd.Series({"sick": 0.4, "well": 0.6}))


@pytest.mark.parametrize("method", ["__call__", "exact", "precise"])
def test_masked_is_missing(method):
    r = np.ma.array([1, -999], mask=[False, True])
    value = getattr(nbsym.kernel("nb_rule_in"), method)(**TABLE_A, r=r)["nb_rule_in"]
    np.testing.assert_allclose(list(map(float, value)), [0.18, np.nan])


def test_a_double_sum_over_two_hundred_stages():
    inputs = random_inputs(np.random.default_rng(0), 200)
    kernel = nbsym.kernel({"loss": "Sum((b - d)**2*rho[d]*tau[b,d], (b, 0, k-1), (d, 0, k-1))"}, k=200)
    distances = np.subtract.outer(np.arange(200), np.arange(200)) ** 2
    assert kernel(**inputs)["loss"] == pytest.approx((distances * inputs["rho"] * inputs["tau"]).sum())


def test_a_mistranslated_formula_is_caught_on_first_use(monkeypatch):
    monkeypatch.setitem(program._EXTREMES, sympy.Max, program._EXTREMES[sympy.Min])
    with pytest.raises(nbsym.InputError, match="where the formula is exactly"):
        nbsym.kernel("Max(tp, fp)")(**TABLE_A)


def test_own_definitions(tmp_path):
    definitions = [
        "kappa := (agree - chance)/(1 - chance)",
        "agree := Sum(rho[d]*tau[d,d], (d, 0, k-1))",
        "given[b] := Sum(rho[d]*tau[b,d], (d, 0, k-1))",
        "chance := Sum(rho[b]*given[b], (b, 0, k-1))",
    ]
    (path := tmp_path / "own.txt").write_text("\n".join(definitions))
    expected = {"agree": Fraction(78, 100), "chance": Fraction(516, 1000), "kappa": Fraction(264, 484)}
    assert nbsym.kernel(using=path).exact(**TABLE_A) == expected
    assert nbsym.kernel("kappa", define=definitions)(**TABLE_A) == pytest.approx({"kappa": 6 / 11})


def test_a_formula_with_no_real_value_gives_nan():
    assert np.isnan(nbsym.kernel({"v": "Max(log(tp - 1), 0)"})(**TABLE_A)["v"])


def test_own_symbols_may_have_any_name():
    kernel = nbsym.kernel({"value": "lambda*tp - total*fp + Sum(cost[d]*rho[d], (d, 0, k-1))"}, k=2)
    value = kernel(**TABLE_A, **{"lambda": 2, "total": [1, 0], "cost": [0, 10]})["value"]
    assert value == pytest.approx([4.48, 4.6])


shapes = st.lists(st.sampled_from([(1,), (7,)]), max_size=3).map(lambda parts: sum(parts, ()))


@given(shapes, shapes, shapes, st.integers(1, 60))
def test_blocks_and_threads_broadcast_as_numpy_does(tau_shape, rho_shape, r_shape, block):
    rng = np.random.default_rng(0)
    tau = rng.dirichlet(np.ones(2), (*tau_shape, 2)).swapaxes(-1, -2)
    rho, r = rng.dirichlet(np.ones(2), rho_shape), rng.uniform(size=r_shape)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernel_module, "BLOCK_NUMBERS", 1)
        patch.setattr(kernel_module, "SMALLEST_BLOCK", block)
        value = nbsym.kernel("nb_rule_in", k=2, threads=2, compiled=False)(tau=tau, rho=rho, r=r)[
            "nb_rule_in"
        ]
    expected = rho[..., 1] * tau[..., 1, 1] - r * rho[..., 0] * tau[..., 1, 0]
    assert np.shape(value) == np.shape(expected)
    np.testing.assert_allclose(value, expected, atol=1e-15)


def test_a_kernel_survives_pickling_and_shows_its_source():
    kernel = pickle.loads(pickle.dumps(nbsym.kernel(["gplr", "r_upper"])))
    assert kernel(**TABLE_A)["gplr"] == pytest.approx(3.75)
    assert kernel.source.count("tau[j, 0]") == 1


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"tau": [[0.8, 0.2], [0.4, 0.6]]}, "transposed"),
        ({"rho": [60, 40]}, "rho must sum to 1"),
        ({"rho": [1.2, -0.2]}, "negative"),
        ({"rho": [0.2, 0.3, 0.5]}, r"must end in \(2,\)"),
        ({"r": None}, "also needs r"),
        ({"r": "high"}, "array of numbers"),
        ({"rh": 1}, "Did you mean 'rho'"),
        ({"r": [1, 2, 3], "rho": [[0.5, 0.5]] * 2}, "do not broadcast"),
    ],
)
def test_bad_inputs_are_refused(inputs, message):
    with pytest.raises(nbsym.InputError, match=message):
        nbsym.kernel("rnb_rule_in", k=2)(**TABLE_A | {"r": 1} | inputs)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("rnb_rulein", "Did you mean 'rnb_rule_in'"),
        ("tp > 0", "claim"),
        ("rho[2]", "exist"),
        ("tp*sqrt(-2)", "negative number"),
        ("W[0]", "exist"),
    ],
)
def test_bad_formulas_are_refused(formula, message):
    with pytest.raises(nbsym.InputError, match=message):
        nbsym.kernel(formula, k=2)
