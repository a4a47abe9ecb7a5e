"""From a file to its stages and a matrix of its markers, beside readers that only parse it."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.csv
import pyreadstat
import rdata

import nbsym
from tests.benchmarks.timing import Row, best_time


def table(rows, markers):
    rng = np.random.default_rng([rows, markers])
    frame = pd.DataFrame(rng.normal(size=(rows, markers)).round(4)).add_prefix("g")
    return frame.assign(y=rng.integers(3, size=rows))


def markers_in(path):
    cohort = nbsym.Cohort(path, "y")
    return cohort.matrix(cohort.markers()[0])


def compared(frame, path, peers):
    matrix, seconds = best_time(partial(markers_in, path), 1)
    np.testing.assert_allclose(matrix, frame.drop(columns="y").to_numpy().T, rtol=1e-14)
    work = f"Reading {path.suffix}, {len(frame):,} rows by {len(matrix):,} markers"
    for name, read in peers.items():
        yield Row(work, seconds, name, best_time(partial(read, path), 0)[1], None)


def text_files():
    whole = pyarrow.csv.ReadOptions(
        block_size=1 << 26
    )  # in its usual blocks, a wide file takes ten times as long
    peers = {
        "pandas": pd.read_csv,
        "pyarrow": partial(pyarrow.csv.read_csv, read_options=whole),
        "polars": pl.read_csv,
    }
    with tempfile.TemporaryDirectory() as folder:
        for frame in (table(1_000_000, 1), table(500, 20_000)):
            path = Path(folder, "subjects.csv")
            pl.from_pandas(frame).write_csv(path)
            yield from compared(frame, path, peers)


def other_files():
    frame = table(100_000, 5)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "subjects")
        frame.to_excel(f"{path}.xlsx", index=False)
        frame.to_stata(f"{path}.dta", write_index=False)
        pyreadstat.write_sav(frame, f"{path}.sav")
        frame.to_csv(f"{path}.csv", index=False)
        script = 'saveRDS(read.csv("subjects.csv"), "subjects.rds")'
        subprocess.run(["Rscript", "-e", script], cwd=folder, check=True)
        for suffix, peers in {
            ".xlsx": {"pandas with calamine": partial(pd.read_excel, engine="calamine")},
            ".sav": {"pandas": pd.read_spss},
            ".dta": {"pandas": pd.read_stata},
            ".rds": {"rdata": rdata.read_rds},
        }.items():
            yield from compared(frame, path.with_suffix(suffix), peers)


CASES = [text_files, other_files]
