import json

import pandas as pd
import pytest

import nbsym
from nbsym.analyses.sources.examples import DATA


@pytest.fixture(scope="module")
def reproduction():
    return nbsym.reproduce()


@pytest.mark.parametrize(("chapter", "count", "tolerance"), [(4, 1512, 1e-7), (5, 120, 0.0006)])
def test_every_table_matches_the_independent_recomputation(reproduction, chapter, count, tolerance):
    expected = pd.read_csv(DATA / f"chapter{chapter}.csv", dtype={"table": str})
    ours = [value for value in reproduction.values if value.table in set(expected.table)]
    assert len(ours) == count
    assert [value.computed for value in ours] == pytest.approx(expected.computed.tolist(), abs=tolerance)
    assert [value.verdict for value in ours] == expected.verdict.tolist()


def test_the_lecture_differs_only_where_it_truncates_a_slope(reproduction):
    assert [(v.printed, v.verdict) for v in reproduction.discrepancies if v.table == "lecture"] == [
        ("1.792", "truncated")
    ]


def test_abeta_beats_tau_at_either_ones_r(reproduction):
    expected = {
        "table": "5.10",
        "at_r": "r_utility",
        "printed_above": "TAU",
        "better_at_either_r": "ABETA142",
    }
    assert expected in list(reproduction.reversals())


def test_the_command_explains_each_difference_and_draws_the_figures(cli, tmp_path):
    run = cli("reproduce", "--json", "--figures", tmp_path)
    assert all(found["reason"] for found in json.loads(run.stdout)["discrepancies"])
    assert "ADNI" in run.stderr
    assert len(list(tmp_path.glob("figure-*.svg"))) == 12


def test_the_simulated_cohort_has_the_published_summaries():
    hippocampus = nbsym.example("cohort").groupby("Stage", observed=True).Hippocampus
    assert hippocampus.count().tolist() == [100, 197, 34]
    assert (abs(hippocampus.mean() - [7265.68, 6298.47, 5301.94]) < 3 * hippocampus.sem()).all()


def test_the_demo_says_what_is_simulated_and_spares_a_users_files(cli, tmp_path):
    run = cli("demo", "--out", tmp_path)
    assert (run.exit_code, "simulated" in run.stdout) == (0, True)
    assert "not patients" in (tmp_path / "demo-report.html").read_text(encoding="utf-8")
    (tmp_path / "paper.tex").write_text("mine")
    assert cli("demo", "--out", tmp_path).exit_code == 2
    assert (tmp_path / "paper.tex").read_text() == "mine"
