import io
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbsym
from nbsym import InputError
from nbsym.data.matrices.reading import read_matrices, read_matrix

STAGES = ["CN", "MCI", "AD"]
VALUES = [[74, 63, 2], [21, 70, 7], [19, 123, 36]]
BODY = "0,74,63,2\n1,21,70,7\n2,19,123,36\n"
CLEAN = "result,CN,MCI,AD\n" + BODY
TURNED = ",0,1,2\nCN,74,21,19\nMCI,63,70,123\nAD,2,7,36\n"


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return read_matrix(tmp_path / "table.csv", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("result", "test_stage").replace(",", "\t"),
        "Table 1, counts, by stage, 2020\n\n" + CLEAN + "\nSource: a paper\n",
        ",True stage,,\n,CN,MCI,AD\n" + BODY,
        ",True stage,,\n,0,1,2\n" + BODY,
        "Result,True stage,,\n,CN,MCI,AD\n" + BODY,
        "result,1,2,3\n" + BODY,
        "result,3,2,1\n2,36,123,19\n1,7,70,21\n0,2,63,74\n",
        ",,,,\n,result,CN,MCI,AD\n" + "".join(f",{line}\n" for line in BODY.split()),
        "result,CN,MCI,AD,Total\n0,74,63,2,139\n1,21,70,7,98\n2,19,123,36,178\nTotal,114,256,45,415\n",
        "result,CN,MCI,AD,Notes\n0,74,63,2,checked\n1,21,70,7,\n2,19,123,36,\n",
        "true stage" + TURNED,
        "stage \\ result" + TURNED,
        "Hippocampus biomarker\t\t\t\t\t\nDisease Status\tTest 0\tTest 1\tTest 2\t\t\n"
        "Non-diseased\t74\t21\t19\t\t\nEarly diseased\t63\t70\t123\t\t\nFully diseased\t2\t7\t36\t\t\n",
        TURNED.replace(",0,1,2", ",Test 0,Test 1,Test 2"),
    ],
)
def test_every_layout_gives_results_in_rows(read, text):
    assert read(text).values.tolist() == VALUES


def test_known_stages_decide_the_orientation(read):
    assert read(TURNED, stages=STAGES).values.tolist() == VALUES
    assert read(",CN,MCI,AD\n" + BODY, stages=STAGES).values.tolist() == VALUES


@given(st.permutations(range(3)), st.permutations(range(3)), st.booleans())
def test_any_shuffle_of_labelled_axes_reads_the_same(tmp_path_factory, down, across, turned):
    frame = pd.DataFrame(VALUES, pd.Index(STAGES, name="action"), pd.Index(STAGES, name="true stage"))
    frame = frame.iloc[list(down), list(across)]
    frame = frame.T if turned else frame
    frame.to_csv(path := tmp_path_factory.getbasetemp() / "shuffled.csv")
    for source in (frame, path, pd.read_csv(path)):
        matrix = read_matrix(source, stages=["cn", "MCI", "AD"])
        assert (matrix.values.tolist(), matrix.results) == (VALUES, STAGES)


def test_a_textbook_two_by_two_table_is_put_negative_first(read):
    matrix = read(",Diseased,Healthy\nTest positive,30,12\nTest negative,10,48\n")
    assert (matrix.values.tolist(), matrix.stages) == ([[48, 10], [12, 30]], ["Healthy", "Diseased"])


def test_rates_whose_columns_sum_to_one_need_no_corner(read):
    assert read(";a;b\nx;73,4%;20 %\ny;26,6%;80%\n").values.tolist() == [[0.734, 0.2], [0.266, 0.8]]


@pytest.mark.parametrize(
    ("text", "stages", "message"),
    [
        (",CN,MCI,AD\n" + BODY, None, "either way"),
        (",a,b\na,1,2\nb,3,4\n", ["a", "b"], "either way"),
        (",a,c\na,1,2\nb,3,4\n", ["a", "b"], "either way"),
        (",CN,MCI,AD\n" + BODY, ["0", "1", "2"], "either way"),
        (",a,b\nx,0.9,0.1\ny,0.3,0.7\n", None, "looks transposed"),
        ("stage,Stage 1,Stage 2\nTest 0,1,2\nTest 1,3,4\n", None, "suggest the reverse"),
        (CLEAN, ["CN", "MCI", "Dementia"], "but the stages are"),
        ("74,63,2\n21,70,7\n19,123,36\n", None, "lacks labels"),
        ("CN,MCI,AD\n74,63,2\n21,70,7\n19,123,36\n", STAGES, "lacks labels"),
        ("Stage 0,Stage 1,Stage 2\n74,63,2\n21,70,7\n19,123,36\n", None, "lacks labels"),
        ("disease-free,early,late\n74,63,2\n21,70,7\n19,123,36\n", None, "look like data"),
        ("Test negative,74,63\nTest unsure,21,70\nTest positive,19,123\n", None, "not with labels"),
        ("CN,MCI,AD\n" + BODY, None, "top left cell counts"),
        (CLEAN.replace("74", "n/a"), None, "no finite number at line 2, column 'CN'"),
        ("stratum,no,yes\n<10,,2\n<15,292,7\n<20,129,7\n<25,43,4\n", None, "no finite number at line 2"),
        ("stratum,no,yes\n<10,about 369,2\n<15,292,7\n<20,129,7\n", None, "line 2, column 'no' holds"),
        (CLEAN.replace(",", ";").replace("74", "1.074"), None, "could mean 1074"),
        (CLEAN.replace("AD", "cn"), None, "Two columns"),
        (CLEAN + "Total,114,250,45\n", None, "the cells sum to"),
        (CLEAN.replace("CN,MCI,AD", "late,early,healthy"), None, "mildest to most severe"),
        ("result,CN,MCI\n0,1,2\n", None, "at least two rows"),
        ("", None, "no table of numbers"),
    ],
)
def test_a_doubtful_table_is_refused(read, text, stages, message):
    with pytest.raises(InputError, match=message):
        read(text, stages=stages)


def test_a_frame_has_results_in_rows_unless_its_axes_say_otherwise():
    assert read_matrix(pd.DataFrame(VALUES, STAGES, STAGES)).values.tolist() == VALUES
    assert read_matrix(pd.DataFrame(VALUES), stages=["2", "1", "0"]).values.tolist() == VALUES
    assert read_matrix(pd.read_csv(io.StringIO(CLEAN))).values.tolist() == VALUES
    subjects = pd.DataFrame({"Stage": [1, 1, 1, 2], "Result": [0, 1, 1, 1]})
    crossed = pd.crosstab(subjects.Stage, subjects.Result, margins=True)
    assert read_matrix(crossed).values.tolist() == [[1, 0], [2, 1]]


def test_a_workbook(tmp_path):
    pd.read_csv(io.StringIO(CLEAN)).to_excel(tmp_path / "t.xlsx", index=False, startrow=3, startcol=2)
    matrix = read_matrix(tmp_path / "t.xlsx")
    assert (matrix.values.tolist(), matrix.results) == (VALUES, ["0", "1", "2"])


def test_the_published_tables():
    adni = files("nbsym.analyses.sources") / "files" / "adni-matrices.csv"
    for source in (adni, pd.read_csv(adni), pd.read_csv(adni, index_col=[0, 1])):
        matrices = read_matrices(source)
        assert list(matrices) == ["Hippocampus", "WholeBrain", "ABETA142", "PTAU181P", "TAU"]
        assert np.diag(matrices["Hippocampus"].values).tolist() == [0.7336, 0.3375, 0.7341]
        assert matrices["TAU"].values[0, 1] == 0.3907
    with pytest.raises(InputError, match="One table is needed"):
        read_matrix(adni)
    strata = read_matrix(files("nbsym.analyses.sources") / "files" / "wbc.csv")
    assert (strata.values.sum(axis=0).tolist(), strata.results[-1]) == ([859, 26], ">=25")


TWO = "result,healthy,diseased\nnegative,180,10\npositive,20,90\n"


@pytest.mark.parametrize(
    ("text", "dropped"),
    [
        (TWO + "Total (n),200,100\n", ["Total (n)"]),
        (TWO + "No of cases and controls,200,100\n", ["No of cases and controls"]),
        (TWO + "Gesamt,200,100\n", ["Gesamt"]),
        ("result,healthy,diseased,N\nnegative,180,10,190\npositive,20,90,110\n", ["N"]),
        ("result,healthy,diseased,Σ\nnegative,180,10,190\npositive,20,90,110\nΣ,200,100,300\n", ["Σ", "Σ"]),
        ("healthy,diseased,result\n180,10,negative\n20,90,positive\n", []),
        ("healthy,diseased,result\n180,10,0\n20,90,1\n", []),
        ("healthy,call,diseased\n180,negative,10\n20,positive,90\n", []),
        ('"","result","healthy","diseased"\n"1","negative",180,10\n"2","positive",20,90\n', []),
        ('"healthy" "diseased"\n"negative" 180 10\n"positive" 20 90\n', []),
    ],
)
def test_margins_and_labels_are_found_from_the_numbers(read, text, dropped):
    matrices = [read(text), read_matrix(pd.read_csv(io.StringIO(text), sep="," if "," in text else " "))]
    for matrix in matrices:
        assert matrix.values.tolist() == [[180, 10], [20, 90]]
        assert [note.split("'")[1] for note in matrix.notes] == dropped


@pytest.mark.parametrize("labels", ["0,1,2", "negative,unsure,positive", "a,b,c", "<5,5-9,>9"])
def test_a_known_result_that_happens_to_sum_the_others_is_kept(read, labels):
    rows = zip(labels.split(","), ("30,5,1", "10,15,4", "40,20,5"), strict=True)
    text = "result,a,b,c\n" + "".join(f"{label},{cells}\n" for label, cells in rows)
    assert read(text, stages="abc").values.shape == (3, 3)


def test_utilities_have_no_margin(read):
    assert len(read("action,a,b\nx,0,-1\ny,-1,2\nz,-1,1\n", stages="ab", counts=False).results) == 3


def test_a_percent_sign_in_the_headings_makes_rates(read):
    matrix = read("result,healthy (%),diseased (%)\nnegative,90,20\npositive,10,80\n")
    assert (matrix.values.tolist(), matrix.stages) == ([[0.9, 0.2], [0.1, 0.8]], ["healthy", "diseased"])
    assert read("result,healthy,diseased\nnegative,90,20\npositive,10,80\n").values.sum() == 200
    with pytest.raises(InputError, match="Only some columns"):
        read("result,healthy,healthy %,diseased,diseased %\nnegative,9,90,2,20\npositive,1,10,8,80\n")


@pytest.mark.parametrize(
    "rows",
    [
        "positiv,90,20\nnegativ,10,180",
        "negativ,10,180\npositiv,90,20",
        "1,90,20\n0,10,180",
        "+,90,20\n-,10,180",
    ],
)
def test_unknown_stages_need_an_order_if_the_table_may_be_reversed(read, rows):
    with pytest.raises(InputError, match="--order"):
        read(f"test,krank,gesund\n{rows}\n")
    assert read(f"test,krank,gesund\n{rows}\n", stages=["gesund", "krank"]).values.tolist() == [
        [180, 10],
        [20, 90],
    ]


def test_the_commands_say_that_a_margin_was_dropped(cli, tmp_path):
    (tmp_path / "t.csv").write_text(TWO + "Gesamt,200,100\n")
    run = cli("table", tmp_path / "t.csv")
    assert ("gains 80%" in run.stdout, "The row 'Gesamt'" in run.stderr) == (True, True)


def test_risks_by_stage_are_read_by_label():
    risks = pd.Series({"AD": 1, "MCI": 0})
    marker = nbsym.evaluate_table(pd.DataFrame(VALUES, STAGES, STAGES), missed_risk=risks).markers["test"]
    assert marker.consequences["harmed_by_missed_disease"] == pytest.approx(1000 * 2 / 415)
