"""Timing, peak memory and the data that the benchmarks share."""

import subprocess
import tempfile
import time
import tracemalloc
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np

KINDS = ("continuous", "tied", "unbalanced")


@dataclass
class Row:
    work: str
    seconds: float
    peer: str
    peer_seconds: float
    target: float | None  # the least ratio of the peer's time to ours
    memory: float | None = None  # peak, over the size of the input arrays


def best_time(call, budget=1.5):
    """The result, and the fastest of the runs that fit in the budget (at least two), after one to warm up."""
    result = call()
    times = []
    while len(times) < 2 or (sum(times) < budget and len(times) < 30):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return result, min(times)


def peak_bytes(call):
    tracemalloc.start()
    try:
        with patch("nbsym.kernels.outputs._block", side_effect=OSError):  # tracemalloc sees no mapped memory
            call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def measured(call, *arrays):
    result, seconds = best_time(call)
    return result, seconds, peak_bytes(call) / sum(array.nbytes for array in arrays)


def sample(kind, rows, stages):
    """Values and stages in random order: about 30 distinct values if tied, 2% diseased if unbalanced."""
    rng = np.random.default_rng([rows, stages, KINDS.index(kind)])
    shares = np.r_[49 * (stages - 1), np.ones(stages - 1)] if kind == "unbalanced" else np.ones(stages)
    codes = rng.choice(stages, rows, p=shares / shares.sum())
    values = rng.normal(0.8 * codes)
    return (np.round(3 * values) if kind == "tied" else values), codes


def timed_in_r(package, call, values, codes):
    """The numbers that an R expression of x and y returns, and its faster time of two, without start-up."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.bin")
        np.concatenate([values, codes]).astype(np.float64).tofile(path)
        script = f"""
            suppressMessages(library({package}))
            n <- {len(values)}; both <- readBin("{path.as_posix()}", "double", 2 * n)
            x <- both[1:n]; y <- as.integer(both[n + 1:n]); set.seed(1)
            times <- sapply(1:2, function(run) system.time(answer <<- {call})[["elapsed"]])
            cat(format(c(min(times), answer), digits = 17))
        """
        printed = subprocess.run(["Rscript", "-e", script], capture_output=True, text=True, check=True).stdout
    seconds, *answer = map(float, printed.split())
    return answer, seconds
