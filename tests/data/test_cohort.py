import click
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal

from nbsym import Cohort, InputError
from nbsym.cli.cohort_options import cohort_options
from nbsym.data.rows import Rows

FRAME = pd.DataFrame(
    {
        "dx": ["b", "a", None, "b", "a", "b", "a", "a"],
        "x": [4.5, 2.5, 7.0, 3.5, np.nan, 8.5, 1.5, 0.5],
        "grade": ["high", "low", "mid", "Mid ", "NA", "high", "low", "low"],
        "site": ["N", "N", "N", "N", "S", "S", "S", "S"],
        "clinic": [1, 2, 3, 1, 1, 2, 2, 1],
        "w": [1, 2, 3, 4, 5, 6, 0, 8],
    },
    index=list("pqrstuvw"),
)


def study(frame=FRAME, **options):
    return Cohort(frame, "dx", "a,b", **options)


def test_columns_stay_aligned_with_the_subjects():
    cohort = study(levels={"grade": "low,mid,high"})
    assert (cohort.codes.tolist(), cohort.sizes.tolist()) == ([1, 0, 1, 0, 1, 0, 0], [4, 3])
    assert_array_equal(cohort.matrix(["x", "GRADE"])[1], [2, 0, 1, np.nan, 2, 0, 0])
    assert (cohort.levels("grade"), cohort.levels("x")) == (("low", "mid", "high"), None)
    assert (cohort.place(2), cohort.left_out["stage"], cohort.design) == ("row s", 1, None)
    assert cohort.column("site").levels == ("N", "S")
    view = cohort.sorted("x")
    assert [group.tolist() for group in view.groups] == [[0.5, 1.5, 2.5], [3.5, 4.5, 8.5]]
    assert [rows.tolist() for rows in view.rows] == [[6, 5, 1], [2, 0, 4]]


def test_a_domain_keeps_the_clusters_of_the_whole_design():
    design = {"weights": "w", "cluster": "clinic", "survey_strata": "site"}
    for south in (study(where={"site": "s"}, **design), study(**design).groups("site")["S"]):
        assert south.design.strata.tolist() == [0, 0, 0, 1, 1]
        assert south.design.clusters.tolist() == [3, 4, 3]
        assert (south.totals.tolist(), list(south.index)) == ([13, 6], ["t", "u", "w"])
        assert_array_equal(south.numbers("x"), [np.nan, 8.5, 0.5])
    assert study(where={"site": "S"}, **design).left_out == {"where": 4, "stage": 0, "weight": 1}


def test_changing_the_frame_afterwards_does_not_shuffle_a_cohort():
    cohort = study(frame := FRAME.copy())
    frame["x"] = np.sort(frame.x)
    assert_array_equal(cohort.numbers("x"), study().numbers("x"))


def test_cells_outside_the_domain_are_not_read():
    frame = FRAME.assign(x=["<1"] + [2] * 7, dx=["other", *FRAME.dx[1:]])
    assert study(frame, where={"site": "S"}).numbers("x").tolist() == [2] * 4


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"w": [1, -2] * 4}, {"weights": "w"}, "'w' is -2 at row q"),
        ({"w": [1, None] * 4}, {"weights": "w"}, "'w' is missing at row q"),
        ({"w": [0, 1, 1, 0, 1, 0, 1, 1]}, {"weights": "w"}, "stage 'b' has weight 0"),
        ({}, {"weights": FRAME.w}, "name of a column"),
        ({"clinic": [1, None] * 4}, {"cluster": "clinic"}, "missing at row q"),
        ({"clinic": 1}, {"cluster": "clinic"}, "only one cluster"),
        ({"clinic": [1, 2] + [3] * 6}, {"cluster": "clinic", "survey_strata": "site"}, "stratum 'S'"),
        ({}, {"where": {"site": "E"}}, "No row has 'E' in 'site', which holds 'N', 'S'"),
        ({}, {"where": {"site": "S", "clinic": 3}}, "No row meets"),
        ({}, {"levels": {"grade": "low,high"}}, "row r holds 'mid'"),
        ({}, {"levels": {"grade": "low"}}, "at least two levels"),
    ],
)
def test_a_faulty_study_is_refused(changes, options, message):
    with pytest.raises(InputError, match=message):
        study(FRAME.assign(**changes), **options).numbers("grade")


def test_identifiers_are_markers_only_if_they_are_named():
    frame = FRAME.assign(
        row=np.arange(8) * 7 + 100, shuffled=[3, 8, 1, 5, 2, 7, 4, 6], age=[9, *range(61, 54, -1)]
    )
    for cohort in (study(frame, weights="w"), study(frame, weights="w", where={"site": "S"})):
        assert cohort.markers() == (["x", "clinic", "age"], ["row", "shuffled"])
        assert cohort.markers(["ROW"]) == (["row"], [])


def test_arrays_make_the_same_cohort_as_a_frame():
    cohort = Cohort.from_arrays({"stages": FRAME.x}, list(FRAME.dx), order="a,b", weights=FRAME.w.to_numpy())
    assert_array_equal(cohort.numbers("stages"), study(weights="w").numbers("x"))
    assert cohort.totals.tolist() == [15, 11]
    drawn = Cohort.from_codes({"x": np.array([2.0, 1, 3])}, np.array([0, 0, 2]), "abc").split_at(2)
    assert (drawn.stages, drawn.sorted("x").groups[0].tolist()) == (["a|b", "c"], [1, 2])


@pytest.mark.parametrize("index", [list("wvutsrqp"), range(8), list("qrstuvwx")])
def test_series_are_never_paired_across_different_indexes(index):
    with pytest.raises(InputError, match="Align them"):
        Cohort.from_arrays({"x": FRAME.x.set_axis(index)}, FRAME.dx, order="a,b")


def test_a_cohort_takes_no_further_options():
    cohort = study()
    assert Cohort.of(cohort, None, ["x"], order=None, missing=()) is cohort
    with pytest.raises(InputError, match="give order to"):
        Cohort.of(cohort, order="b,a")


def test_new_rows_need_no_stage():
    rows = Rows.read(FRAME.drop(columns="dx"), ["grade"])
    grades = rows.series(rows.numbers("grade", levels=["low|mid", "high"]), "grade")
    assert grades.dropna().to_dict() == {"p": 1, "q": 0, "r": 0, "s": 0, "u": 1, "v": 0, "w": 0}


def test_the_command_line_gives_the_cohorts_keywords():
    command = click.command()(cohort_options(lambda reading: print(reading)))
    given = "--where a=1 --where a=2 --levels g=x,y --missing 9 --survey-strata s"
    expected = {"where": {"a": ["1", "2"]}, "survey_strata": "s", "levels": {"g": "x,y"}, "missing": ["9"]}
    assert CliRunner().invoke(command, given.split()).output.strip() == str(expected)
