"""Whole processes, start-up included."""

import json
import shlex
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import nbsym
from tests.benchmarks.timing import Row, best_time, sample

COHORT = "cohort.csv --stage Stage --order CN,MCI,Dementia"
OTHERS = [
    "derive --steps --format latex",
    "derive --k 12 --document appendix.tex",
    "prove 'r_upper == prior_odds*gplr' --k 40",
    "check proved.tex",
    "verify",
    "demo",
    "reproduce",
    "table hippocampus.csv --prevalence 0.72,0.2,0.08 --sizes 100,197,34",
    "roc wbc.csv",
    "sample-size --auc 0.7,0.8 --correlation 0.5",
    f"evaluate {COHORT} --all-markers --report report.html",
    f"evaluate {COHORT} --all-markers --method kernel",
    f"evaluate {COHORT} --all-markers --combine",
    "evaluate million.csv --stage y --marker x",
    "roc million.csv --stage y --marker x --split 1",
    "evaluate 20000-markers.csv --stage y --all-markers",
    "evaluate 20000-markers.csv --stage y --all-markers --json",
    "simulate --distribution 'normal(0,1)' --distribution 'normal(1,1)' --sizes 100",
]


def process(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return best_time(lambda: subprocess.run(command, capture_output=True, text=True, check=True).stdout, 3)


def start_up():
    yield Row(
        "`nbsym --help`",
        process("-m", "nbsym", "--help")[1],
        "import sympy",
        process("-c", "import sympy")[1],
        2,
    )
    x, y = sample("continuous", 400, 3)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "subjects.csv")
        pd.DataFrame({"x": x, "y": y}).to_csv(path, index=False)
        _, seconds = process("-m", "nbsym", "evaluate", path, "--stage", "y", "--marker", "x")
    peer = process("-c", "import sympy, pandas")[1]
    yield Row("`nbsym evaluate`, 400 rows, whole process", seconds, "import sympy, pandas", peer, 1 / 2)


def cold(work):
    """The seconds that some statements take in a new process, once SymPy and NumPy are imported."""
    script = f"import time, numpy, sympy, nbsym\nstart = time.time()\n{work}\nprint(time.time() - start)"
    return float(process("-c", script)[0])


def algebra():
    yield Row("Kernel of the whole catalogue at k = 50", cold("nbsym.kernel(k=50)"), "3 seconds", 3, 1)
    path = Path(__file__).parents[1] / "fixtures" / "claims.jsonl"
    claims = [json.loads(line) for line in path.read_text().splitlines()]
    work = f"for claim in {claims!r}: assert nbsym.prove(claim['claim']).status == claim['status']"
    yield Row(f"{len(claims)} claims proved or refuted", cold(work), "3 seconds", 3, 1)
    bounds = [json.loads(line) for line in path.with_name("bounds.jsonl").read_text().splitlines()]
    calls = (
        partial(nbsym.prove, b["claim"], define=b.get("define", ()), assume=b.get("assume", ()))
        for b in bounds
    )
    yield Row(
        f"The slowest of {len(bounds)} bounds",
        max(best_time(call, 0)[1] for call in calls),
        "2 seconds",
        2,
        1,
    )


def other_commands():
    peer = process("-c", "import sympy, pandas")[1]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        nbsym.demo(".")
        Path("proved.tex").write_text(Path("paper.tex").read_text().replace("tau_{ij}", "tau_{ji}"))
        x, y = sample("continuous", 1_000_000, 3)
        pd.DataFrame({"x": x.round(6), "y": y}).to_csv("million.csv", index=False)
        wide = np.random.default_rng(0).normal(size=(500, 20_000)).round(4)
        pd.DataFrame(wide).add_prefix("g").assign(y=y[:500]).to_csv("20000-markers.csv", index=False)
        for command in OTHERS:
            seconds = process("-m", "nbsym", *shlex.split(command))[1]
            yield Row(
                f"`{command.replace(COHORT, 'cohort.csv ...')}`", seconds, "import sympy, pandas", peer, None
            )


CASES = [start_up, algebra, other_commands]
