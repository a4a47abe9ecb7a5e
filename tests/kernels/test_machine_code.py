"""Machine code against the NumPy path, which test_kernel.py compares with the reference."""

import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import nbsym
from nbsym.kernels.machine_code import launching

pytest.importorskip("llvmlite")

OWN = {
    "distance": "Sum(Abs(b - d)**2*rho[d]*tau[b,d], (b, 0, k-1), (d, 0, k-1))",
    "mirror": "Sum(tau[k-1-d,d]*rho[d]/(d + 1) + KroneckerDelta(d, 1), (d, 0, k-1))",
    "below": "Sum(Sum(tau[d-1,d]*tau[b,d], (b, 0, d-1)), (d, 0, k-1))",
    "clipped": "Max(tp - r*fp, 0) - Min(r, sqrt(tn), 1/3)",
    "worst": "MaxOver(tau[0,d]*2**(-d), (d, 1, k-1))",
    "near": "Sum(Sum(tau[b,d]*rho[Max(b, d)], (b, Max(0, d-1), Min(k-1, d+1))), (d, 0, k-1))",
    "nothing": "1/Sum(rho[d], (d, k, k-1))",
    "constant": "k/3",
}


def tables(rng, k, shape, m=None):
    m = m or k
    return {
        "tau": rng.dirichlet(np.ones(m), (*shape, k)).swapaxes(-1, -2),
        "rho": rng.dirichlet(np.ones(k), shape),
        "r": rng.uniform(0.1, 3, shape),
        "u": rng.normal(size=(m, k)),
        "q": rng.dirichlet(np.ones(m), shape),
    }


def both(formulas, inputs, **options):
    compiled = nbsym.kernel(formulas, compiled=True, **options)
    values = compiled(**inputs)
    assert compiled.is_compiled
    return values, nbsym.kernel(formulas, compiled=False, **options)(**inputs)


@pytest.mark.parametrize(("k", "m"), [(2, 2), (3, 4), (5, 5), (30, 30)])
@pytest.mark.parametrize("formulas", [None, OWN], ids=["catalogue", "own"])
def test_every_digit_infinity_and_nan_is_as_in_numpy(formulas, k, m):
    inputs = tables(np.random.default_rng(k), k, (11,), m)
    inputs["tau"][:3] = [np.eye(m, k), np.eye(m)[[0] * k].T, np.eye(m)[[1] * k].T]
    inputs["tau"][3, 1, 1] = inputs["rho"][4, 0] = np.nan
    inputs["rho"][5] = np.eye(k)[0]
    inputs["r"][6:9] = 0, np.inf, np.nan
    compiled, expected = both(formulas, inputs, k=k, m=m)
    assert np.isinf(list(expected.values())).any()
    for name in expected:
        np.testing.assert_array_equal(compiled[name], expected[name], err_msg=name)


def test_logarithms_and_powers_agree_to_rounding():
    formulas = ["Sum(tau[b,0]*log(tau[b,0]/tau[b,1]), (b, 0, k-1))", "exp(-r)*tp**r", "log(tp - fp)", "fp**3"]
    compiled, expected = both(formulas, tables(np.random.default_rng(0), 3, (50,)))
    assert np.isnan(expected["log(tp - fp)"]).any()
    np.testing.assert_allclose(list(compiled.values()), list(expected.values()), rtol=1e-12)


def test_conditions_take_a_batch():
    r = sympy.Symbol("r")
    steps = sympy.Piecewise((r, (r <= 1) & (r > 0.5)), (sympy.sign(r - 2), True))
    for values in both({"steps": steps}, {"r": [0.25, 1, 2, 3]}, k=2):
        assert values["steps"].tolist() == [-1, 1, 0, 1]


def test_a_function_that_only_numpy_has_stays_there():
    kernel = nbsym.kernel({"t": sympy.tanh(sympy.Symbol("r"))}, k=2, compiled=True)
    assert kernel(r=0.5)["t"] == np.tanh(0.5)
    assert not kernel.is_compiled


NET_BENEFIT = nbsym.kernel("nb_rule_in", k=2, threads=2, compiled=True)
shapes = st.lists(st.sampled_from([1, 5]), max_size=3).map(tuple)


@given(shapes, shapes, shapes, st.sampled_from([1, -1]), st.sampled_from([1, 10**6]))
def test_any_layout_broadcasts_as_numpy_does(tau_shape, rho_shape, r_shape, step, fewest):
    rng = np.random.default_rng(0)
    tau = tables(rng, 2, tau_shape)["tau"][::step]
    rho, r = np.asfortranarray(tables(rng, 2, rho_shape)["rho"]), rng.uniform(size=r_shape)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launching, "_FEWEST_FOR_A_THREAD", fewest)
        value = NET_BENEFIT(tau=tau, rho=rho, r=r)["nb_rule_in"]
    expected = rho[..., 1] * tau[..., 1, 1] - r * rho[..., 0] * tau[..., 1, 0]
    assert np.shape(value) == np.shape(expected)
    np.testing.assert_allclose(value, expected, atol=1e-15)


def test_an_empty_batch_gives_empty_outputs():
    assert NET_BENEFIT(tau=np.eye(2), rho=[0.5, 0.5], r=[])["nb_rule_in"].shape == (0,)


@pytest.mark.parametrize("k", [2, 40])
@pytest.mark.parametrize(
    ("name", "place", "value"),
    [("tau", (8, 1, 1), 2), ("tau", (0, 0, 1), -1), ("rho", (6, 1), 3), ("r", 3, -1)],
)
def test_a_bad_table_anywhere_gets_the_same_error(k, name, place, value):
    inputs = tables(np.random.default_rng(0), k, (9,))
    inputs["tau"][1, 0, 0] = np.nan
    inputs[name][place] = value
    messages = set()
    for compiled in (True, False):
        with pytest.raises(nbsym.InputError, match=name) as error:
            nbsym.kernel("nb_rule_in", compiled=compiled)(**inputs)
        messages.add(str(error.value))
    assert len(messages) == 1


def test_an_own_array_that_is_too_short_is_refused():
    with pytest.raises(nbsym.InputError, match="cost is too short"):
        nbsym.kernel("Sum(cost[d+1]*rho[d], (d, 0, k-1))", compiled=True)(rho=[0.5, 0.5], cost=[1, 2])


def test_repeated_small_calls_come_to_repay_compiling():
    kernel, inputs = (
        nbsym.kernel("gplr"),
        {"tau": np.array([[0.8, 0.25], [0.2, 0.75]]), "rho": np.full(2, 0.5)},
    )
    kernel(**inputs)
    assert not kernel.is_compiled
    assert {kernel(**inputs)["gplr"] for _ in range(3000)} == {3.75}
    assert kernel.is_compiled


def test_a_short_analysis_does_not_load_the_compiler():
    code = (
        "import sys, nbsym; nbsym.evaluate_table([[80, 10], [20, 90]]); sys.exit('llvmlite' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def gplr_at(k, kernel=nbsym.kernel("gplr", compiled=True)):  # noqa: B008
    return kernel(tau=(np.eye(k) + 1) / (k + 1), rho=np.full(k, 1 / k))["gplr"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_forks_and_pickles_compile_for_themselves():
    expected = [k / (k - 1) for k in range(2, 8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(gplr_at, [2, 2, 3, 3])) == pytest.approx([2, 2, 1.5, 1.5])
    if "fork" in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert pool.map(gplr_at, range(2, 8)) == pytest.approx(expected)
    assert gplr_at(3, pickle.loads(pickle.dumps(*gplr_at.__defaults__))) == pytest.approx(1.5)


def test_one_worker_means_no_other_thread(monkeypatch):
    monkeypatch.setattr("nbsym.kernels.threads._pool", None)
    monkeypatch.setattr(launching, "_FEWEST_FOR_A_THREAD", 1)
    stages = np.arange(2000) % 2
    frame = {"stage": stages, "x": np.random.default_rng(0).normal(stages)}
    result = nbsym.evaluate(frame, "stage", ["x"], require="npv >= 0.75", n_resamples=1000, workers=1)
    assert result.markers["x"].estimates["npv"] >= 0.75
