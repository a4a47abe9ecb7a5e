"""Outputs that are streamed into memory that is used again."""

import gc
import pickle
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbsym
from nbsym.kernels import outputs
from nbsym.kernels.machine_code import launching

FORMULAS = {"sum": "a + r", "product": "a*r", "difference": "a - r"}
KERNELS = [nbsym.kernel(FORMULAS, k=2, threads=3, compiled=compiled) for compiled in (True, False)]


@given(st.integers(1, 5), st.integers(1, 21), st.sampled_from([1, 10**6]), st.sampled_from(KERNELS))
def test_rows_of_any_length_are_written_whole(rows, length, fewest, kernel):
    a, r = np.arange(rows)[:, None] + 0.5, np.arange(length) + 1.0
    kernel._plans.clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(outputs, "LARGE", 1)
        patch.setattr(launching, "_streams", lambda *_: True)
        patch.setattr(launching, "_FEWEST_FOR_A_THREAD", fewest)
        outputs.large_outputs((3, 200)).fill(np.nan)
        values = kernel(a=a, r=r)
    np.testing.assert_array_equal(list(values.values()), [a + r, a * r, a - r])
    assert all(value.flags.c_contiguous and value.flags.writeable for value in values.values())


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_later_call_never_changes_what_is_kept_of_an_earlier_one(kernel):
    r = np.arange(outputs.LARGE // 16 + 1.0)
    part = kernel(a=1, r=r)["sum"][5:8]
    buffer = memoryview(kernel(a=2, r=r)["product"][5:8])
    gc.collect()
    for a in (3, 4, 5):
        np.testing.assert_array_equal(kernel(a=a, r=r)["difference"], a - r)
    assert part.tolist() == pickle.loads(pickle.dumps(part)).tolist() == [6, 7, 8]
    assert buffer.tolist() == [10, 12, 14]


def test_outputs_that_cannot_fit_raise_a_memory_error():
    with pytest.raises(MemoryError):
        KERNELS[0](a=np.ones((10**5, 1, 1)), r=np.broadcast_to(1.0, (10**6, 10**6)))


def test_compiled_code_still_fits_its_outputs_when_the_system_refuses_to_map_memory(monkeypatch):
    r = np.arange(outputs.LARGE // 16 + 3.0)
    KERNELS[0](a=1, r=r)
    monkeypatch.setattr(outputs, "_block", Mock(side_effect=OSError))
    np.testing.assert_array_equal(list(KERNELS[0](a=2, r=r).values()), [2 + r, 2 * r, 2 - r])
