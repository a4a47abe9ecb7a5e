"""What a result remembers of the files that it read."""

import hashlib
import os

import pytest

import nbsym

TABLE = b"result,0,1\n0,48,10\n1,12,30\n"
HASH = "SHA-256 of the input"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "table.csv").write_bytes(TABLE)
    return tmp_path / "table.csv"


def piped(content):
    """As a shell's <(...) gives it: a path that can be read only once."""
    reading, writing = os.pipe()
    with open(writing, "wb") as pipe:
        pipe.write(content)
    return open(reading, "rb")


@pytest.mark.parametrize("call", [nbsym.evaluate_table, nbsym.roc, nbsym.roc_study, nbsym.decision_curve])
def test_the_hash_is_that_of_the_file(call, table):
    assert call(table).summary().rerun[HASH] == hashlib.sha256(TABLE).hexdigest()


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="pipes have no paths here")
@pytest.mark.parametrize("call", [nbsym.evaluate_table, nbsym.roc, nbsym.roc_study, nbsym.decision_curve])
def test_piped_tables_that_differ_get_different_hashes(call):
    with piped(TABLE) as one, piped(TABLE.replace(b"48", b"49")) as other:
        first, second = (call(f"/dev/fd/{pipe.fileno()}").summary().rerun[HASH] for pipe in (one, other))
    assert first != second


@pytest.mark.parametrize(
    "call",
    [
        lambda path: nbsym.cutpoints([1, 2, 3, 4], [0, 0, 1, 1], utility=path),
        lambda path: nbsym.evaluate_table(path),
        lambda path: nbsym.evaluate_table({"old": [[40, 5], [20, 35]], "new": path}),
        lambda path: nbsym.evaluate_table({"site": {"new": str(path)}}),
        lambda path: nbsym.roc(path),
        lambda path: nbsym.simulate(["normal(0, 1)"] * 2, 5, utility=path, n_studies=2, n_resamples=0),
    ],
)
def test_an_export_never_replaces_an_input(call, table):
    result = call(table)
    with pytest.raises(nbsym.InputError, match="an input of this run"):
        result.to_csv(table)
    assert table.read_bytes() == TABLE
