"""Ten quantities beside SymEngine's LLVM code, a hand-written parallel Numba loop and JAX.

Each peer gets its input in the form that it likes best, and checks nothing.
"""

import subprocess
import sys
import time
from functools import partial
from statistics import median

import numpy as np
import sympy

import nbsym
from nbsym.kernels import outputs
from nbsym.kernels.threads import core_count, on_threads
from tests.benchmarks.timing import Row, best_time

TEN = [
    "eu_rule_in",
    "eu_rule_out",
    "el_rule_in",
    "el_rule_out",
    "rnb_rule_in",
    "rnb_rule_out",
    "gplr",
    "gnlr",
    "r_lower",
    "r_upper",
]
TAU, RHO, R = sympy.IndexedBase("tau"), sympy.IndexedBase("rho"), sympy.Symbol("r")
CELLS, RESULT = "(b, 0, k-1), (d, 0, k-1)", "Sum(rho[e]*tau[b,e], (e, 0, k-1))"
KAPPA = f"1 - Sum((b - d)**2*rho[d]*tau[b,d], {CELLS})/Sum((b - d)**2*rho[d]*{RESULT}, {CELLS})"
INFORMATION = f"Sum(rho[d]*tau[b,d]*log(tau[b,d]/{RESULT}), {CELLS})"
TURNS = 7
# The stages, the shapes of the tables and of r, and the least ratio of SymEngine's time to ours.
WORK = {
    "2 million tables, k = 3": (3, (2_000_000,), (2_000_000,), 1.2),
    "500,000 tables, k = 8": (8, (500_000,), (500_000,), 1.5),
    "1,000 tables by 400 values of r": (3, (1000, 1), (400,), 2),
    "10,000 tables": (3, (10_000,), (10_000,), 1 / 1.25),
    "One table": (3, (), (), 1 / 3),
}


def inputs(k, tables, ratios):
    rng = np.random.default_rng(0)
    tau = np.ascontiguousarray(rng.dirichlet(np.ones(k), (*tables, k)).swapaxes(-1, -2))
    return tau, rng.dirichlet(np.ones(k), tables), rng.uniform(0.1, 3, ratios)


def formulas(k, names=TEN):
    return [nbsym.formula(name, k=k) for name in names]


# Each contender gives a call to time, and a function that turns its result into (quantities, ...).


def with_nbsym(k, tau, rho, r, compiled=None, names=TEN):
    kernel = nbsym.kernel(names, k=k, compiled=compiled)
    return lambda: kernel(tau=tau, rho=rho, r=r), lambda values: list(values.values())


def with_new_memory(k, tau, rho, r, names=TEN):
    """As when every result is kept, so that no memory can be used again."""
    call, unpack = with_nbsym(k, tau, rho, r, names=names)
    return lambda: outputs._spare.clear() or call(), unpack


def with_symengine(k, tau, rho, r, names=TEN):
    import symengine

    entries = [*(TAU[at] for at in np.ndindex(k, k)), *(RHO[d] for d in range(k)), R]
    # Not x0, x1, ...: SymEngine takes those for its own shared terms.
    plain = dict(zip(entries, sympy.symbols(f"entry:{len(entries)}"), strict=True))
    exprs = [formula.xreplace(plain) for formula in formulas(k, names)]
    function = symengine.Lambdify(list(plain.values()), exprs, backend="llvm", cse=True)
    shape = np.broadcast_shapes(rho.shape[:-1], r.shape)
    parts = (tau.reshape(*rho.shape[:-1], -1), rho, r[..., None])
    packed = np.concatenate([np.broadcast_to(part, (*shape, part.shape[-1])) for part in parts], axis=-1)
    packed = np.ascontiguousarray(packed)
    return lambda: function(packed), lambda values: np.moveaxis(values, -1, 0)


def with_numba(k, tau, rho, r):
    import numba

    @numba.njit(parallel=True, error_model="numpy")
    def loop(tau, rho, r, out):
        for at in numba.prange(len(tau)):
            tn, fp, fn, tp, prevalence = rho[at, 0] * tau[at, 0, 0], 0.0, 0.0, 0.0, 0.0
            for b in range(1, k):
                fp += rho[at, 0] * tau[at, b, 0]
                fn += rho[at, b] * tau[at, 0, b]
                prevalence += rho[at, b]
                for d in range(1, k):
                    tp += rho[at, d] * tau[at, b, d]
            odds = prevalence / rho[at, 0]
            for column in range(r.shape[1]):
                ratio = r[at, column]
                out[0, at, column], out[1, at, column] = ratio * tn + tp, tn + tp / ratio
                out[2, at, column], out[3, at, column] = ratio * fp - tp, fp - tp / ratio
                out[4, at, column] = (tp - ratio * fp) / prevalence
                out[5, at, column] = (tn - fn / ratio) / rho[at, 0]
                out[6, at, column], out[7, at, column] = tp / fp / odds, fn / tn / odds
                out[8, at, column], out[9, at, column] = odds, tp / fp
        return out

    shape = np.broadcast_shapes(rho.shape[:-1], r.shape)
    tau, rho = tau.reshape(-1, k, k), rho.reshape(-1, k)
    r = np.broadcast_to(r, shape).reshape(len(rho), -1)
    return lambda: loop(tau, rho, r, np.empty((10, *r.shape))), lambda values: values.reshape(10, *shape)


def with_jax(k, tau, rho, r):
    import jax

    jax.config.update("jax_enable_x64", True)
    plain = sympy.lambdify([TAU, RHO, R], formulas(k), "jax", cse=True)
    function = jax.jit(lambda *arrays: jax.numpy.broadcast_arrays(*plain(*arrays)))
    arrays = jax.device_put([np.moveaxis(tau, (-2, -1), (0, 1)), np.moveaxis(rho, -1, 0), r])
    return lambda: jax.block_until_ready(function(*arrays)), np.array


def just_reading(k, *arrays):
    parts = [part for array in arrays for part in np.array_split(array.ravel(), core_count())]
    return lambda: list(on_threads(np.max, parts)), lambda values: values


PEERS = {"SymEngine": with_symengine, "Numba": with_numba, "JAX": with_jax}
FLOOR = "reading the inputs once, on all cores"
OTHER_WORK = {
    "2 million tables, k = 3, into new memory": (TEN, 3, (2_000_000,), (2_000_000,), with_new_memory),
    "500,000 tables, k = 8, into new memory": (TEN, 8, (500_000,), (500_000,), with_new_memory),
    "100,000 tables, k = 4": (TEN, 4, (100_000,), (100_000,), with_nbsym),
    "100,000 tables, k = 12": (TEN, 12, (100_000,), (100_000,), with_nbsym),
    "20,000 tables, k = 20": (TEN, 20, (20_000,), (20_000,), with_nbsym),
    "Weighted kappa, 200,000 tables, k = 5": ([KAPPA], 5, (200_000,), (), with_nbsym),
    "Mutual information, 200,000 tables, k = 4": ([INFORMATION], 4, (200_000,), (), with_nbsym),
}


def in_turns(contenders, k, arrays):
    """Each one's values and time. They take turns, since the speed of memory drifts on a shared machine."""
    calls = {name: contender(k, *arrays) for name, contender in contenders.items()}
    repeats = int(np.clip(1_000_000 // np.broadcast(arrays[1][..., 0], arrays[2]).size, 1, 1000))
    values, times = {}, {name: [] for name in calls}
    for _ in range(TURNS):
        for name, (call, unpack) in calls.items():
            last, seconds = best_time(partial(repeated, call, repeats), budget=0.05)
            values[name] = sampled(unpack(last))
            times[name].append(seconds / repeats)
    return values, {name: median(each) for name, each in times.items()}


def repeated(call, repeats):
    for _ in range(repeats - 1):
        call()
    return call()


def kernels():
    others = PEERS | {"its own NumPy path": partial(with_nbsym, compiled=False)}
    for work, (k, tables, ratios, target) in WORK.items():
        arrays = inputs(k, tables, ratios)
        floor = {FLOOR: just_reading} if outputs.is_large(arrays[0].shape) else {}
        values, seconds = in_turns({"nbsym": with_nbsym} | floor | others, k, arrays)
        for peer in others:
            np.testing.assert_allclose(values["nbsym"], values[peer], 1e-6)
            yield Row(work, seconds["nbsym"], peer, seconds[peer], target if peer == "SymEngine" else None)
        if floor:
            yield Row(work, seconds["nbsym"], FLOOR, seconds[FLOOR], None)


def other_kernels():
    """Work without a target: other sizes, users' formulas, and results that the caller keeps."""
    for work, (names, k, tables, ratios, ours) in OTHER_WORK.items():
        contenders = {"nbsym": partial(ours, names=names), "SymEngine": partial(with_symengine, names=names)}
        values, seconds = in_turns(contenders, k, inputs(k, tables, ratios))
        np.testing.assert_allclose(values["nbsym"], values["SymEngine"], 1e-6, 1e-12)
        yield Row(work, seconds["nbsym"], "SymEngine", seconds["SymEngine"], None)


def sampled(values):
    return np.array([np.ravel(each)[::97] for each in values])


def first_call(name):
    """Seconds from having the formulas to having values for 10,000 tables, with the library's import."""
    arrays = inputs(3, (10_000,), (10_000,))
    formulas(3), nbsym.kernel
    contenders = PEERS | {"nbsym": with_nbsym, "nbsym, compiled": partial(with_nbsym, compiled=True)}
    started = time.perf_counter()
    contenders[name](3, *arrays)[0]()
    return time.perf_counter() - started


def kernel_first_calls():
    def in_new_process(name):
        code = f"from tests.benchmarks.kernels import first_call; print(first_call({name!r}))"
        return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(2))

    theirs = {peer: in_new_process(peer) for peer in PEERS}
    for ours in ("nbsym", "nbsym, compiled"):
        seconds = in_new_process(ours)
        for peer, peer_seconds in theirs.items():
            yield Row(f"First call on 10,000 tables, {ours}", seconds, peer, peer_seconds, None)


def long_double_sum():
    k = 200
    tau, rho, _ = inputs(k, (100,), ())
    loss = "Sum((b - d)**2*rho[d]*tau[b,d], (b, 0, k-1), (d, 0, k-1))"
    distances = np.subtract.outer(np.arange(k), np.arange(k)) ** 2.0
    theirs, peer = best_time(lambda: np.einsum("bd,nd,nbd->n", distances, rho, tau))
    _, first = best_time(lambda: nbsym.kernel(loss, k=k)(tau=tau[0], rho=rho[0]))
    yield Row(
        "A double sum at k = 200: building, checking and one table", first, "einsum, 100 tables", peer, None
    )
    kernel = nbsym.kernel(loss, k=k, compiled=True)
    ours, seconds = best_time(lambda: kernel(tau=tau, rho=rho)[loss])
    np.testing.assert_allclose(ours, theirs)
    yield Row("The same, 100 tables", seconds, "einsum", peer, None)


CASES = [kernels, other_kernels, kernel_first_calls, long_double_sum]
