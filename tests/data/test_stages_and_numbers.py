import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from nbsym import InputError
from nbsym.data.arrays import BLOCK
from nbsym.data.numbers import as_numbers
from nbsym.data.stages import encode_stages

SEVERITY = pd.Categorical(["severe", "none", None, "mild"], ["none", "mild", "severe"], ordered=True)


@pytest.mark.parametrize(
    ("values", "options", "labels", "codes"),
    [
        ([3, 1, 2], {}, ["1", "2", "3"], [2, 0, 1]),
        (np.array([1, 0.5, np.nan, 0, -0.0]), {}, ["0", "0.5", "1"], [2, 1, -1, 0, 0]),
        ([1, 1.0, "1", " 2.0 ", None, "NA"], {}, ["1", "2"], [0, 0, 0, 1, -1, -1]),
        (np.array([True, False]), {}, ["False", "True"], [1, 0]),
        (["TRUE", "false"], {"order": "1,0"}, ["1", "0"], [0, 1]),
        (SEVERITY, {}, ["none", "mild", "severe"], [2, 0, -1, 1]),
        (pd.Series(SEVERITY), {"missing": "mild"}, ["none", "severe"], [1, 0, -1, -1]),
        (pd.Series([2, None, 1], dtype="Int64"), {}, ["1", "2"], [1, -1, 0]),
        (pd.Series([True, None, False], dtype="boolean"), {}, ["False", "True"], [1, -1, 0]),
        (np.ma.array([0, 7, 1], mask=[0, 1, 0]), {}, ["0", "1"], [0, -1, 1]),
        ([4, 3, 2, 1], {"order": "1|2, 3,4"}, ["1|2", "3", "4"], [2, 1, 0, 0]),
        ([4, 3, 2, 1], {"order": [[1, 2.0], "3", 4]}, ["1|2", "3", "4"], [2, 1, 0, 0]),
        ([1, 2, -9.0], {"missing": ["-9"]}, ["1", "2"], [0, 1, -1]),
        (["-", "++", "+"], {"order": "-,+,++"}, ["-", "+", "++"], [0, 2, 1]),
        (["a, b", "c|d"], {"order": 'c|d,"a, b"'}, ["c|d", "a, b"], [1, 0]),
    ],
)
def test_stages_are_numbered(values, options, labels, codes):
    stages = encode_stages(values, **options)
    assert (stages.labels, stages.codes.tolist()) == (labels, codes)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["CN", "MCI", "AD"], {}, "'CN', 'MCI', 'AD'.*--order"),
        (pd.Categorical(["a", "b"]), {}, "not known"),
        ([1, 2, 9], {}, "9 may be a code"),
        ([-1, 0, 1], {}, "-1 may be a code"),
        ([1, 1, None], {}, "At least two stages"),
        ([], {}, "At least two stages"),
        (np.linspace(0, 1, 500), {}, "500 different values"),
        (["None", "Mild", "Severe"], {"order": "Mild,Severe"}, "holds 'None' .first at row 0"),
        (["CN", "MCl"], {"order": "CN,MCI"}, "Did you mean 'MCI'"),
        ([1, 3], {"order": "1,2,3"}, "No subject has the stage '2'"),
        (SEVERITY[:3], {}, "No subject has the stage 'mild'"),
        ([1, 2], {"order": "1,2,1.0"}, "twice"),
        ([1, 2], {"order": "1|2"}, "at least two"),
        ([1, 2], {"order": "1,,2"}, "empty label"),
        ([1, 2], {"order": {1, 2}}, "must be a list"),
        ([1, 2, 3], {"order": "1,2,3", "missing": [3]}, "both in --order and in --missing"),
        (np.eye(2), {}, "shape"),
        ([[1, 2], [3, 4]], {}, "holds lists"),
    ],
)
def test_a_doubtful_order_is_refused(values, options, message):
    with pytest.raises(InputError, match=message):
        encode_stages(values, **options)


@given(st.integers(2, 50), st.sampled_from(["int8", "uint16", "int64", "float32", "float64"]), st.booleans())
def test_codes_agree_with_a_sort_when_stages_first_appear_in_a_later_block(k, dtype, falling):
    values = np.repeat(np.arange(1, k + 1), 2 * BLOCK // k + 1).astype(dtype)[:: -1 if falling else 1]
    assert_array_equal(encode_stages(values).codes, np.unique(values, return_inverse=True)[1])


@pytest.mark.parametrize(
    ("values", "missing", "expected"),
    [
        (["1e3", " inf", "-Inf", "NaN", None, 2, True], (), [1000, np.inf, -np.inf, np.nan, np.nan, 2, 1]),
        (["-9.0", "-9", "refused", "3"], ["-9", "Refused"], [np.nan, np.nan, np.nan, 3]),
        (np.array([99.9, 1], np.float32), ["99.9"], [np.nan, 1]),
        (np.array([-9, 1]), -9, [np.nan, 1]),
        (["1,5", "1,234", "1 234,5"], (), [1.5, 1.234, 1234.5]),
        (["12.3%", "0", "7 %"], (), [0.123, 0, 0.07]),
        (SEVERITY, (), [2, 0, np.nan, 1]),
        (pd.Categorical([10, 5]), (), [10, 5]),
        (pd.Series([True, None], dtype="boolean"), (), [1, np.nan]),
    ],
)
def test_numbers_are_read(values, missing, expected):
    assert_array_equal(as_numbers(values, "x", missing=missing), expected)


@pytest.mark.parametrize(
    "values",
    [
        ["1_000"],
        ["ND"],
        [1j],
        np.array(["2020-01-01"], "M8[ns]"),
        np.array([5], "m8[ns]"),
        pd.to_datetime([0]),
    ],
)
def test_other_things_are_not_numbers(values):
    with pytest.raises(InputError, match="'x' at row 0 holds"):
        as_numbers(values, "x")


def test_a_series_names_its_own_row():
    with pytest.raises(InputError, match="row P7"):
        as_numbers(pd.Series([1, "<2"], index=["P1", "P7"]), "x")


def test_floats_are_neither_copied_nor_changed():
    values = np.array([1.0, -9.0])
    assert as_numbers(values, "x") is values
    assert np.isnan(as_numbers(values, "x", missing=[-9])[1])
    assert values[1] == -9


def test_arrays_and_small_files_do_not_load_pandas(tmp_path):
    (tmp_path / "a.csv").write_text('s x\n0 1.5\n1 NA\n1 "2"\n')
    code = (
        "import sys; from nbsym.data.readers.subjects import read_subjects as read\n"
        "for t in read('a.csv', 'sx'), read({'s': [0, 1], 'x': [1, 2]}, 'sx'): t.stages('s'), t.numbers('x')\n"
        "sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0
