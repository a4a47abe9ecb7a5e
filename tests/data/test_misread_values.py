"""Files and frames whose values are easy to read wrongly."""

import pickle
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

import nbsym
from nbsym import Cohort, InputError
from nbsym.data.numbers import widened
from nbsym.data.rows import Rows

X, Y = [1.1, 2.2, 2.2, 2.2, 3.3, 4.4], [0, 0, 0, 1, 1, 1]


@pytest.fixture
def written(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "data.txt").write_text(text.replace(" / ", "\n") + "\n", encoding)
        return tmp_path / "data.txt"

    return write


def test_four_byte_floats_are_the_decimals_that_were_typed(tmp_path):
    frame = pd.DataFrame({"x": np.float32([*X, 99.9]), "y": [*Y, 1]})
    frame.to_stata(tmp_path / "a.dta")
    columns = {"x": list(frame.x.to_numpy()), "y": frame.y}
    for data in (frame, frame.astype({"x": "Float32"}), columns, pl.from_pandas(frame), tmp_path / "a.dta"):
        assert_array_equal(Cohort(data, "y", missing=["99.9"]).numbers("x"), [*X, np.nan])
    found = nbsym.evaluate(frame[:6], "y", ["x"], cuts=[2.2], direction="higher").markers["x"].estimates
    assert (found["sensitivity"], found["specificity"]) == pytest.approx((2 / 3, 1))
    severer = nbsym.evaluate(frame[:6], "y", ["x"], cuts=frame.x[1:2], direction="higher", at_cut="severer")
    assert severer.markers["x"].counts.tolist() == [[1, 0], [2, 3]]


@given(arrays(st.sampled_from([np.float32, np.float16]), 50))
def test_widening_agrees_with_printing(values):
    with np.errstate(invalid="ignore"):
        assert_array_equal(widened(values).astype(values.dtype), values)
        # Below a power of two the floats lie closer, so printing may save a digit by rounding the wrong way.
        values = values[np.abs(np.frexp(values)[0]) != 0.5]
        assert_array_equal(widened(values), [float(str(value)) for value in values])


@pytest.mark.parametrize(
    ("group", "decimal", "unused"), [(".", ",", "a"), (",", ".", "1,2"), (".", ",", "0.5")]
)
def test_a_mark_that_may_group_thousands_must_be_stated(written, group, decimal, unused):
    values = [650, 820, 940, 1250, 1480, 2100]
    lines = [f"{y}\t{f'{x:,}'.replace(',', group)}\t{unused}" for x, y in zip(values, Y, strict=True)]
    path = written(" / ".join(["y\tx\tnote", *lines]))
    with pytest.raises(InputError, match=r"line 5 .* could mean 1250 or 1\.250.*--decimal"):
        Cohort(path, "y").numbers("x")
    assert Cohort(path, "y", decimal=decimal).numbers("x").tolist() == values
    assert Cohort(path, "y", decimal=group).numbers("x").tolist() == [650, 820, 940, 1.25, 1.48, 2.1]


def test_three_decimals_alone_raise_no_doubt(written):
    assert Cohort(written("y\tx / 0\t1.250 / 1\t2 / 1\t3.125"), "y").numbers("x").tolist() == [1.25, 2, 3.125]


SUBJECTS = "id,y,x / " + " / ".join(f"P{row},{y},{row}" for row, y in enumerate(Y, 1))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (SUBJECTS + " / ,, / Mean,0.5,3.5", 9),
        (SUBJECTS + " /  / Mittel,0.5,3.5 / Median,0.5,3.5 / SD,0.55,1.87", 9),
        (SUBJECTS + " / Somme,3,21", 8),
        (SUBJECTS.replace("P", "") + " /  / Max,1,6", 9),
        (SUBJECTS + " / P7,2,7 / P8,2,8 / P9,2,9 /  / Mean,1,5", 12),
    ],
)
def test_a_summary_under_the_subjects_is_refused(written, text, line):
    with pytest.raises(InputError, match=f"Line {line} .* summary"):
        Cohort(written(text), "y")


@pytest.mark.parametrize(
    "text", [SUBJECTS + " / Total,,21", "id,x,z / A1,1,2 / A2,2,4 / A3,6,3 / Mittel,3,3"]
)
def test_a_summary_under_new_patients_is_refused(written, text):
    with pytest.raises(InputError, match=f"Line {text.count('/') + 1} .* summary"):
        Rows.read(written(text), ["x"])


@pytest.mark.parametrize("end", [" / Smith,,3.5", " / Smith,1,30", " / P7,,21"])
def test_a_closing_patient_is_not_taken_for_a_summary(written, end):
    assert len(Rows.read(written(SUBJECTS + end), ["x"])) == 7


@pytest.mark.parametrize("end", [" /  / P7,2,7 / P8,2,9", " / P7,2,7", " /  / P7,1,7", " /  / Mean,,3.5"])
def test_closing_subjects_are_not_taken_for_a_summary(written, end):
    assert len(Cohort(written(SUBJECTS + end), "y")) == 6 + end.count("P")


@pytest.mark.parametrize("code", [-999, -9, 999, 99.9, 9999])
def test_a_run_of_nines_that_stands_apart_is_refused(code):
    data = {"y": Y + Y, "x": [*X, code, 12, code, 20, code, 0], "z": Y + Y}
    for read in (lambda cohort: cohort.numbers("x"), lambda cohort: cohort.matrix(["z", "x"])[1]):
        with pytest.raises(InputError, match=rf"{code} in 3 rows \(first at row 6.*--missing.*--keep"):
            read(Cohort(data, "y"))
        assert np.isnan(read(Cohort(data, "y", missing=[code]))).sum() == 3
        assert read(Cohort(data, "y", keep=[code])).tolist() == data["x"]


@pytest.mark.parametrize(
    "x",
    [[60, 99, 99, 99, 85, 70], [1, 2, 3, 4, 999, 999], [-9, -9, -9, -4, 1, 5], [0.1, 0, 0.2, 0.9, 0.9, 0.9]],
)
def test_other_nines_are_data(x):
    assert Cohort({"y": Y, "x": x}, "y").numbers("x").tolist() == x


def test_a_code_labelled_as_missing_is_missing(tmp_path):
    frame = pd.DataFrame({"y": [0.0, 1, 1, 9], "x": [1.0, 999, 3, 4]})
    labels = {"x": {999: "Missing"}, "y": {9: "Unknown"}}
    pyreadstat.write_sav(frame, str(tmp_path / "a.sav"), variable_value_labels=labels)
    assert_array_equal(Cohort(tmp_path / "a.sav", "y").numbers("x"), [1, np.nan, 3])


def test_a_stage_merged_down_a_worksheet_fills_its_rows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["y", "x"])
    for row in range(18):
        book.active.append([None if row % 6 else row // 6, row + 0.5])
    for top in (2, 8, 14):
        book.active.merge_cells(f"A{top}:A{top + 5}")
    book.save(tmp_path / "a.xlsx")
    assert Cohort(tmp_path / "a.xlsx", "y").codes.tolist() == [0] * 6 + [1] * 6 + [2] * 6


def test_what_is_masked_is_missing():
    for x in (np.ma.array(X), np.ma.array(range(6))):
        x[1] = np.ma.masked
        cohort = Cohort.from_arrays({"x": x}, np.ma.array(Y, mask=[1, 0, 0, 0, 0, 0]))
        assert np.isnan(cohort.numbers("x")).tolist() == [True, False, False, False, False]
    with pytest.raises(InputError, match="none of them missing"):
        nbsym.evaluate_table([[48, 10], [12, 30]], np.ma.array([0.5, 0.5], mask=[0, 1]))
    with pytest.raises(InputError, match="row 1, column 2"):
        nbsym.evaluate_table(np.ma.array([[48, 10], [12, 30]], mask=[[0, 1], [0, 0]]))


def test_arrow_and_polars_read_as_pandas_does():
    levels = ["none", "mild", "severe"]
    labels, x = ["severe", None, "none", "mild"], [9, 2, None, 4]
    stage = pa.DictionaryArray.from_arrays(pa.array([2, None, 0, 1]), levels, ordered=True)
    arrow = pa.table({"y": stage, "grade": stage, "x": x})
    polars = pl.DataFrame({"y": labels, "grade": labels, "x": x}).cast({pl.String: pl.Enum(levels)})
    for data in (
        arrow,
        arrow.to_pandas(types_mapper=pd.ArrowDtype),
        {"y": stage, "grade": arrow["grade"], "x": pa.array(x)},
        polars,
        polars.to_dict(),
    ):
        cohort = Cohort(data, "y")
        assert (cohort.stages, cohort.codes.tolist(), cohort.levels("grade")) == (
            levels,
            [2, 0, 1],
            tuple(levels),
        )
        assert_array_equal(cohort.matrix(cohort.markers()[0]), [[2, 0, 1], [9, np.nan, 4]])
    with pytest.raises(InputError, match="got a LazyFrame"):
        Cohort(polars.lazy(), "y")


def test_what_r_writes(tmp_path, program):
    script = """
        d <- data.frame(y = ordered(c("well", "very ill", NA, "well"), c("well", "very ill")), x = c(1.5, NA, 3, 4),
                        n = c(7L, NA, 2L, 2L), day = as.Date(c("2020-01-01", NA, "2020-01-03", "2021-01-04")))
        other <- data.frame(z = 1); class(d) <- c("tbl_df", "tbl", "data.frame")
        saveRDS(d, "a.rds"); save(d, other, file = "a.RData"); e <- d; save(d, e, file = "two.rda")
        write.table(d, "a.txt"); write.table(d, "a.tsv", sep = "\\t", quote = FALSE)
        write.table(d, "a.csv", sep = ","); write.table(d, "b.txt", row.names = FALSE, dec = ",")
    """
    subprocess.run([program("Rscript"), "-"], input=script, text=True, cwd=tmp_path, check=True)
    for name in ("a.rds", "a.RData", "two.rda", "a.txt", "a.tsv", "a.csv", "b.txt"):
        order = None if ".r" in name.lower() else "well,very ill"
        cohort = Cohort(tmp_path / name, "y", order, sheet="e" if name == "two.rda" else None)
        assert (cohort.stages, cohort.codes.tolist()) == (["well", "very ill"], [0, 1, 0])
        assert_array_equal(cohort.matrix(cohort.markers()[0]), [[1.5, np.nan, 4], [7, np.nan, 2]])
    with pytest.raises(InputError, match="'d', 'e'; choose one with --sheet"):
        Cohort(tmp_path / "two.rda", "y")


def test_unquoted_decimal_commas_are_not_taken_for_row_names(written):
    with pytest.raises(InputError, match=r"Line 2 .* has 4 fields"):
        Cohort(written("id,y,x / 1,0,1,5 / 2,1,2,5"), "y")


@pytest.mark.parametrize(
    "text", ["y x / 0 1.5 / 1 2.5", "  y     x  /   0   1.5 /   1   2.5  ", "y /  / y,x / 0,1.5 / 1,2.5"]
)
def test_columns_are_found_from_the_stage_alone(written, text):
    assert Cohort(written(text), "y").numbers("x").tolist() == [1.5, 2.5]


def test_options_name_the_columns_and_the_encoding(written):
    path = written("здоров;1,5 / болен;2,5", "cp1251")
    options = {"order": "здоров,болен", "encoding": "cp1251"}
    assert Cohort(path, "y", column_names="y,x", **options).numbers("x").tolist() == [1.5, 2.5]
    for changed, message in (
        ({}, "--column-names"),
        ({"column_names": "y,x,z"}, "gives 3 names"),
        ({"encoding": "cp9999"}, "not an encoding"),
        ({"encoding": "utf-8"}, "not text in utf-8"),
    ):
        with pytest.raises(InputError, match=message):
            Cohort(path, "y", **options | changed)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_a_transport_file_in_either_usual_encoding(tmp_path, encoding):
    path = tmp_path / "a.xpt"
    frame = pd.DataFrame({"y": ["no", "1 ug/L_"], "x": [1.5, 2.5]})
    pyreadstat.write_xport(frame, str(path), column_labels=["", "Tau in ug/L_"])
    path.write_bytes(path.read_bytes().replace(b"ug/L_", "µg/L".encode(encoding).ljust(5)))
    assert Cohort(path, "y", "no,1 µg/L").codes.tolist() == [0, 1]


@pytest.mark.parametrize(("suffix", "shown_as"), [("sav", "DATE11"), ("dta", "%td"), ("xpt", "DATE9.")])
@pytest.mark.parametrize("impossible", [1e15, -1e12, 4e11, 1e300])
def test_an_impossible_date_does_no_harm(tmp_path, suffix, shown_as, impossible):
    frame = pd.DataFrame({"y": [0.0, 1], "x": [1.5, 2.5], "seen": [20_000.5, impossible]})
    write = getattr(pyreadstat, "write_xport" if suffix == "xpt" else f"write_{suffix}")
    write(frame, str(tmp_path / f"a.{suffix}"), variable_format={"seen": shown_as})
    assert Cohort(tmp_path / f"a.{suffix}", "y").markers() == (["x"], [])


def test_a_sas_format_is_found_whatever_its_width(tmp_path, monkeypatch):
    frame = pd.DataFrame({"y": ["1", "2"], "x": [1.5, 2.5]})
    pyreadstat.write_xport(frame, str(tmp_path / "a.xpt"), variable_format={"y": "$A8."})
    (tmp_path / "formats.sas7bcat").touch()  # only SAS can write one
    catalogue = type("Catalogue", (), {"value_labels": {"$A": {"1": "well", "2": "ill"}}})
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda path, **_: (None, catalogue))
    assert Cohort(tmp_path / "a.xpt", "y").stages == ["well", "ill"]


def test_a_cohort_pickles(written):
    for data in (
        written(SUBJECTS),
        pd.read_csv(written(SUBJECTS)),
        {"y": Y, "x": range(1, 7), "id": ["P1", "P2", "P3", "P4", "P5", "P6"]},
    ):
        cohort = pickle.loads(pickle.dumps(Cohort(data, "y", where={"id": ["P1", "P6"]})))
        assert cohort.numbers("x").tolist() == [1, 6]


@pytest.mark.parametrize(
    ("name", "stage", "options", "sizes"),
    [
        ("pbc.dta", "histol", {}, [16, 67, 120, 109]),
        ("MouseNeurons.rda", "subclass_label", {"order": "L4,L5 PT,L2/3 IT", "cluster": "genotype_id"}, 860),
        ("ovarian-risks.txt", "Outcome1", {}, [460, 434]),
        ("pancreas.csv", "diagnosis", {}, [183, 208, 199]),
        (
            "nhanes.csv",
            "gly",
            {"weights": "WTMECPRP", "cluster": "SDMVPSU", "survey_strata": "SDMVSTRA"},
            None,
        ),
        ("CTG.xls", "NSP", {"sheet": "Raw Data"}, [1655, 295, 176]),
    ],
)
def test_real_studies_open(shared, name, stage, options, sizes):
    cohort = Cohort(shared(f"data/{name}"), stage, **options)
    if sizes is None:
        sizes = pd.read_csv(cohort.path).query("WTMECPRP > 0").gly.value_counts().sort_index().tolist()
    assert sizes in (cohort.sizes.tolist(), len(cohort))
    assert np.isfinite(cohort.matrix(cohort.markers()[0])).any(axis=1).all()


@pytest.mark.parametrize(
    "text",
    [
        "result,n,A,B / negative,182,170,12 / positive,118,30,88",
        "result,N,A,B / N,300,200,100 / negative,182,170,12 / positive,118,30,88",
    ],
)
def test_a_margin_may_come_first(written, text):
    result = nbsym.evaluate_table(written(text))
    assert result.stages == ["A", "B"]
    assert_array_equal(result.markers["data"].counts, [[170, 12], [30, 88]])


@pytest.mark.parametrize("heading", [" (percent)", "_pct", ", Per cent"])
def test_percent_in_words_makes_rates(written, heading):
    table = written(f'result,"healthy{heading}","diseased{heading}" / negative,85,12 / positive,15,88')
    with pytest.raises(InputError, match="no subjects to take the prevalence from"):
        nbsym.evaluate_table(table)


def test_a_reversed_table_is_noticed_in_french(written):
    with pytest.raises(InputError, match="from positive to negative"):
        nbsym.evaluate_table(written("test,malade,sain / positif,88,30 / négatif,12,170"))


def test_a_closing_row_of_medians_is_no_subject(written):
    rows = "id,y,x / a,0,1 / b,0,2 / c,0,3 / d,1,4 / e,1,2 / f,1,8 / g,1,9 / ,, / Median,1,3"
    with pytest.raises(InputError, match=r"Line 10 .* summary"):
        Cohort(written(rows), "y")


@pytest.mark.parametrize("command", ["table", "roc", "sample-size"])
def test_a_table_takes_a_decimal_mark_and_an_encoding(written, cli, command):
    clean = cli(command, written("result;здоров;болен / low;1740;63 / high;190;1230"))
    table = written("result;здоров;болен / low;1.740;63 / high;190;1.230", "cp1251")
    assert "--decimal" in cli(command, table).stderr
    stated = cli(command, table, "--decimal", ",", "--encoding", "cp1251")
    assert (stated.exit_code, stated.stdout) == (0, clean.stdout)


def test_labelled_sizes_are_read_by_label():
    rates = pd.DataFrame({"healthy": [0.8, 0.2], "diseased": [0.1, 0.9]}, ["negative", "positive"])
    for sizes in (pd.Series({"diseased": 10, "healthy": 190}), {"diseased": 10, "healthy": 190}):
        assert nbsym.evaluate_table(rates, sizes=sizes).to_dict()["prevalence"] == pytest.approx([0.95, 0.05])


def test_labelled_bandwidths_are_read_by_label():
    by_label, by_position = (
        nbsym.cutpoints(X, [*"aaabbb"], order="a,b", method="kernel", bandwidth=widths).cuts
        for widths in (pd.Series({"b": 0.2, "a": 1.0}), [1.0, 0.2])
    )
    assert_array_equal(by_label, by_position)


def test_a_refusal_is_no_measurement_but_a_top_code_is(tmp_path):
    frame = pd.DataFrame({"y": Y, "age": [40.0, 77, 55, 88, 90, 61]})
    labels = {"age": {77: "Refused", 88: "Don't know", 90: "90 or older"}}
    pyreadstat.write_sav(frame, tmp_path / "survey.sav", variable_value_labels=labels)
    assert_array_equal(Cohort(tmp_path / "survey.sav", "y").numbers("age"), [40, np.nan, 55, np.nan, 90, 61])


def test_a_tiny_two_byte_float_is_the_decimal_that_was_stored():
    assert widened(np.float16([8e-6, 2.2])).tolist() == [8e-6, 2.2]
