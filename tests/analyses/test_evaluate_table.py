import json
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import nbsym

TABLE_A = [[48, 10], [12, 30]]
ADNI = files("nbsym.analyses.sources") / "files" / "adni-matrices.csv"


def only_test(*arguments, **options):
    return nbsym.evaluate_table(*arguments, **options).markers["test"]


def test_table_a_is_standardised():
    values = only_test(TABLE_A, r=1 / 4).estimates
    assert [values[name] for name in ("nb_rule_in", "rnb_rule_in", "nb_rule_out")] == pytest.approx(
        [0.27, 0.675, 0.08]
    )


def test_a_given_prevalence_is_used_and_is_certain():
    test = only_test(TABLE_A, prevalence=0.05, r=1 / 4)
    error = np.sqrt(0.05**2 * 0.75 * 0.25 / 40 + (0.95 / 4) ** 2 * 0.2 * 0.8 / 60)
    assert test.estimates["nb_rule_in"] == pytest.approx(-0.01)
    assert test.intervals["nb_rule_in"] == pytest.approx([-0.01 - 1.959964 * error, -0.01 + 1.959964 * error])


def test_the_interval_of_a_likelihood_ratio_is_simels():
    error = np.sqrt(1 / 30 - 1 / 40 + 1 / 12 - 1 / 60)
    assert only_test(TABLE_A).intervals["gplr"] == pytest.approx(
        3.75 * np.exp([-1.959964 * error, 1.959964 * error])
    )


def test_an_empty_cell_gives_infinity_but_not_certainty():
    record = nbsym.evaluate_table([[60, 10], [0, 30]]).to_dict()["markers"]["test"]
    assert record["estimates"]["gplr"] == record["intervals"]["gplr"][1] == "Infinity"
    assert 0.85 < record["intervals"]["specificity"][0] < 0.97


def test_zero_over_zero_is_undefined_with_its_reason():
    result = nbsym.evaluate_table([[60, 40], [0, 0]])
    assert result.to_dict()["markers"]["test"]["estimates"]["gplr"] is None
    assert "no true positives and no false positives" in " ".join(str(result).split())


def test_yield_and_harms_per_population():
    counts = [[80, 6, 1], [15, 10, 3], [5, 4, 16]]
    test = only_test(counts, [0.7, 0.2, 0.1], population=10_000, workup_risk=0.01, missed_risk=[0.5, 1])
    assert test.consequences == pytest.approx(
        {"tn": 5600, "fp": 1400, "fn": 650, "tp": 2350, "under_staged": 800, "over_staged": 1800}
        | {"harmed_by_workup": 14, "harmed_by_missed_disease": 350}
    )


def test_the_useful_range_and_the_test_trade_off():
    test = only_test(TABLE_A, r=1)
    assert (*test.useful_r, test.test_tradeoff) == pytest.approx((10 / 48, 30 / 12, 1 / 0.18))


def test_two_tests_tie_where_they_are_said_to_swap():
    tables = {"new": [[0.85, 0.10], [0.15, 0.90]], "standard": [[0.95, 0.25], [0.05, 0.75]]}
    (pair,) = nbsym.evaluate_table(tables, 0.1, r=0.1).comparisons
    assert (pair.first, pair.region) == ("new", "better at ruling out")
    assert pair.swap_r == pytest.approx(0.1 * 0.15 / (0.9 * 0.10))
    at_swap = nbsym.evaluate_table(tables, pair.swap_prevalence, r=0.1).markers
    assert at_swap["new"].estimates["nb_rule_in"] == pytest.approx(
        at_swap["standard"].estimates["nb_rule_in"]
    )


def test_rates_percentages_and_sizes_equal_counts():
    from_counts = only_test(TABLE_A)
    for rates in ([[0.8, 0.25], [0.2, 0.75]], [[80, 25], [20, 75]]):
        test = only_test(rates, sizes=[60, 40])
        assert test.intervals["rnb_rule_in"] == pytest.approx(from_counts.intervals["rnb_rule_in"])


def test_rounded_rates_are_renormalised_on_the_command_line(cli):
    result = json.loads(cli("table", ADNI, "--prevalence", "0.72,0.2,0.08", "--json").stdout)
    assert result["ranking"] == ["Hippocampus", "ABETA142", "PTAU181P", "TAU", "WholeBrain"]
    best = result["markers"]["Hippocampus"]
    assert np.sum(best["tau"], axis=0) == pytest.approx(1, abs=1e-15)
    assert best["estimates"]["r_lower_exact"] == pytest.approx(0.133, abs=0.0005)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ([[0.8, 0.2], [0.25, 0.75]], {"prevalence": 0.4}, "looks transposed"),
        ([[0.7, 0.25], [0.2, 0.75]], {"prevalence": 0.4}, "sums to 0.9"),
        ([[0.8, 0.25], [0.2, 0.75]], {}, "prevalence"),
        ([[48, -10], [12, 30]], {}, "negative"),
        ([[48, 0], [12, 0]], {}, "no subjects in stage 1"),
        ([[48, 10], [12]], {}, "rectangular"),
        (TABLE_A, {"sizes": [1, 2]}, "Leave out sizes"),
        (TABLE_A, {"missed_risk": 2}, "at most 1"),
    ],
)
def test_a_bad_table_is_refused(table, options, message):
    with pytest.raises(nbsym.InputError, match=message):
        nbsym.evaluate_table(table, **options)


def test_harm_narrows_the_useful_range():
    assert only_test(TABLE_A, harm=0.06).useful_r == pytest.approx((16 / 48, 24 / 12))


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(np.transpose(TABLE_A)).rename_axis(index="true stage", columns="result"),
        pd.DataFrame(np.transpose(TABLE_A), ["healthy", "diseased"], ["negative", "positive"]),
        pd.DataFrame(TABLE_A).iloc[::-1],
        pd.DataFrame([[30, 12], [10, 48]], ["Positive", "Negative"], ["Cancer", "Benign"]),
    ],
)
def test_a_frame_is_turned_by_its_labels(frame):
    assert only_test(frame).counts.tolist() == TABLE_A


@pytest.mark.parametrize(
    "text", ["test,Cases,Controls\n>=15,30,12\n<15,10,48", "test,Ill,Fit\nPositive,30,12\nNegative,10,48"]
)
def test_a_table_with_one_axis_upside_down_is_refused(text, tmp_path):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(nbsym.InputError, match=r"positive more often without disease|--order"):
        nbsym.evaluate_table(tmp_path / "table.csv")


def test_results_are_matched_by_label_across_tables_and_with_the_utilities():
    table = pd.DataFrame([[70, 10], [20, 30], [10, 60]], ["low", "mid", "high"], ["healthy", "diseased"])
    utility = pd.DataFrame([[0, -4], [-2, 0], [-1, -1]], ["Low", "High", "Mid"], table.columns)
    markers = nbsym.evaluate_table({"A": table, "B": table[::-1]}, utility=utility).markers
    assert [marker.estimates["expected_utility"] for marker in markers.values()] == pytest.approx(
        [-110 / 200] * 2
    )


def test_actions_listed_backwards_are_refused():
    utility = pd.DataFrame([[-3, -1, 0], [-1, 0, -5], [0, -4, -10]], ["treat", "monitor", "reassure"])
    with pytest.raises(nbsym.InputError, match="mildest action"):
        nbsym.cutpoints([1, 2, 3], [0, 1, 2], utility=utility)
