"""Ten quantities beside SymEngine's LLVM code, a hand-written parallel Numba loop and JAX.

Each peer gets its input in the form that it likes best, and checks nothing.
"""

import subprocess
import sys
import time
from functools import partial

import numpy as np
import sympy

import nbsym
from tests.benchmarks.timing import Row, best_time, peak_bytes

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


def formulas(k):
    return [nbsym.formula(name, k=k) for name in TEN]


# Each contender gives a call to time, and a function that turns its result into (quantities, ...).


def with_nbsym(k, tau, rho, r, compiled=True):
    kernel = nbsym.kernel(TEN, k=k, compiled=compiled)
    return lambda: kernel(tau=tau, rho=rho, r=r), lambda values: list(values.values())


def with_symengine(k, tau, rho, r):
    import symengine

    entries = [*(TAU[at] for at in np.ndindex(k, k)), *(RHO[d] for d in range(k)), R]
    plain = dict(zip(entries, sympy.symbols(f"x:{len(entries)}"), strict=True))
    exprs = [formula.xreplace(plain) for formula in formulas(k)]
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


PEERS = {"SymEngine": with_symengine, "Numba": with_numba, "JAX": with_jax}


def timed(contender, k, arrays):
    call, unpack = contender(k, *arrays)
    repeats = 1 if arrays[0].ndim > 2 else 1000
    values, seconds = best_time(lambda: [call() for _ in range(repeats)][-1], budget=0.5)
    return unpack(values), seconds / repeats, call


def kernels():
    for work, (k, tables, ratios, target) in WORK.items():
        arrays = inputs(k, tables, ratios)
        ours, seconds, call = timed(with_nbsym, k, arrays)
        memory = peak_bytes(call) / sum(array.nbytes for array in arrays) if tables == ratios != () else None
        for peer, contender in (PEERS | {"its own NumPy path": partial(with_nbsym, compiled=False)}).items():
            theirs, peer_seconds, _ = timed(contender, k, arrays)
            np.testing.assert_allclose(sampled(ours, tables), sampled(theirs, tables), 1e-6)
            yield Row(work, seconds, peer, peer_seconds, target if peer == "SymEngine" else None, memory)


def sampled(values, tables):
    return np.array(values)[..., ::97] if tables else values


def first_call(name):
    """Seconds from having the formulas to having values for 10,000 tables, with the library's import."""
    arrays = inputs(3, (10_000,), (10_000,))
    formulas(3), nbsym.kernel
    contenders = PEERS | {"nbsym": partial(with_nbsym, compiled=None), "nbsym, compiled": with_nbsym}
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


CASES = [kernels, kernel_first_calls, long_double_sum]
