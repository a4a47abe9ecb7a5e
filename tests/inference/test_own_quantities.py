import json
import pickle

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, f1_score
from statsmodels.stats.inter_rater import cohens_kappa

import nbsym

KAPPA = [
    "agree := Sum(rho[d]*tau[d,d], (d, 0, k-1))",
    "chance := Sum(rho[b]*Sum(rho[d]*tau[b,d], (d, 0, k-1)), (b, 0, k-1))",
    "kappa := (agree - chance)/(1 - chance)",
]
F1 = "f1 := 2*tp/(2*tp + fp + fn)"
TABLE = np.array([[80, 15, 6], [14, 40, 11], [6, 9, 33]])


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    stage = rng.choice(3, 300, p=[0.5, 0.3, 0.2])
    return {"stage": stage, "good": rng.normal(1.5 * stage), "weak": rng.normal(0.5 * stage)}


def test_kappa_of_a_table_has_the_textbook_value_and_error():
    marker = nbsym.evaluate_table(TABLE, define=KAPPA).markers["test"]
    peer = cohens_kappa(TABLE)
    assert (marker.estimates["kappa"], marker.standard_errors["kappa"]) == pytest.approx(
        (peer.kappa, peer.std_kappa)
    )
    assert marker.intervals["kappa"] == pytest.approx([peer.kappa_low, peer.kappa_upp])
    assert "agree" not in marker.estimates


def test_a_users_quantity_is_validated_and_compared_like_the_catalogues(data):
    mine = "mine := (tp - r*fp)/(tp + fn)"
    result = pickle.loads(
        pickle.dumps(nbsym.evaluate(data, "stage", define=[*KAPPA, mine], quantities=["kappa", "mine"]))
    )
    good, (pair,) = result.markers["good"], result.comparisons
    assert good.estimates["kappa"] == pytest.approx(
        cohen_kappa_score(data["stage"], np.digitize(data["good"], good.cuts))
    )
    for kind in (good.validated, good.corrected, good.intervals, pair.differences, pair.intervals):
        assert kind["mine"] == pytest.approx(kind["rnb_rule_in"])
    assert good.intervals["kappa"][0] < good.validated["kappa"] < good.estimates["kappa"]
    assert pair.intervals["kappa"][0] > 0


def test_a_quantity_of_the_two_by_two_table_follows_the_split(data):
    found = nbsym.cutpoints(data["good"], data["stage"], split=2, define=F1)
    assert found.estimates["f1"] == pytest.approx(f1_score(data["stage"] == 2, data["good"] > found.cuts[1]))


def test_simulate_measures_a_users_quantity():
    stages = ["normal(0, 1)", "normal(1.5, 1)"]
    apparent, validated = nbsym.simulate(
        stages, 40, define=F1, quantities="f1", n_studies=100, n_resamples=50
    ).rows[:2]
    # With equal prevalences the best cut is midway, where F1 is the sensitivity: Phi(0.75).
    assert validated["optimum"] == pytest.approx(0.773373, abs=1e-6)
    assert abs(validated["bias"]) < 0.015 < apparent["bias"]
    assert validated["coverage"] >= 0.9


def test_the_commands_take_definitions_from_a_file(cli, tmp_path):
    table, definitions = tmp_path / "table.csv", tmp_path / "own.txt"
    table.write_text("result,0,1,2\n" + "".join(f"{at},{a},{b},{c}\n" for at, (a, b, c) in enumerate(TABLE)))
    definitions.write_text("\n".join(KAPPA))
    run = cli("table", table, "--using", definitions, "--quantity", "kappa", "--quantity", "tp/fp", "--json")
    estimates = json.loads(run.stdout)["markers"]["table"]["estimates"]
    assert (estimates["kappa"], estimates["tp/fp"]) == pytest.approx((cohens_kappa(TABLE).kappa, 93 / 20))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"quantities": "kapa", "define": KAPPA}, "Did you mean 'kappa'"),
        ({"quantities": "x", "define": "x := w*tp"}, "depends on w"),
        ({"define": "x := w*tp"}, "depends on w"),
        ({"quantities": "accuracy", "define": "accuracy := tp"}, "accuracy"),
        ({"define": KAPPA, "utility": [[0, -1, -2], [-1, 0, 0]]}, "one result for each stage"),
        ({"define": "x := tp + tau[1,1]", "split": 2}, "leave out split"),
    ],
)
def test_a_quantity_without_a_meaning_here_is_refused(data, options, message):
    with pytest.raises(nbsym.InputError, match=message):
        nbsym.evaluate(data, "stage", n_resamples=0, **options)


def test_a_users_quantity_can_be_a_rules_criterion_or_target(data):
    rules = {
        "best": nbsym.Cuts("good", criterion="kappa"),
        "enough": nbsym.Cuts("good", require="found >= 0.95"),
    }
    result = nbsym.evaluate(data, "stage", rules, define=[*KAPPA, "found := tp/(tp + fn)"], n_resamples=20)
    best, enough = (marker.estimates for marker in result.markers.values())
    assert best["kappa"] > enough["kappa"]
    shown = result.markers["best"]
    assert (shown.value("kappa"), shown.value("found")) == (
        shown.validated["kappa"],
        shown.corrected["found"],
    )
    assert best["found"] < 0.95 <= enough["found"]


def test_an_interval_stops_at_a_limit_only_if_the_quantity_never_passes_it():
    table = [[9, 0, 0], [0, 8, 1], [0, 0, 9]]
    define = [*KAPPA, "missed := fn/(tp + fn)", "more := 21*(tp + tn)/20", "less := fn - 1/1000"]
    define.append("by_k := (k - 1)*sensitivity")  # at most 1 for two stages only
    found = nbsym.evaluate_table(table, define=define).markers["test"].intervals
    assert cohens_kappa(np.array(table)).kappa_upp > found["kappa"][1] == 1
    assert found["missed"][0] == 0
    assert found["more"][1] > 1
    assert found["less"][0] < 0
    assert 1 < found["by_k"][0] < 2
