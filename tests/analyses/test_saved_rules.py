"""Saving a rule, loading it, validating it on other subjects and applying it to new patients."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbsym
from nbsym import Cohort, Cuts, GreyZone, InputError, Probabilities, Score
from nbsym.rules.loading import KINDS

SAVED = Path(__file__).parents[1] / "fixtures" / "rules"  # as released: never write these again
STUDY = nbsym.example("study")
FIRST, SECOND = (STUDY[STUDY.cohort == cohort] for cohort in "AB")
UTILITY = pd.DataFrame([[0, -1, -9], [-1, 0, 0]], ["wait", "refer"], ["control", "benign", "cancer"])
MARKERS = {
    "blood": "CA19_9",
    "scan": "scan",
    "score": Score(["age", "sex", "log(CA19_9)"]),
    "sensitive": Score(["age", "urine"], require="sensitivity >= 0.9"),
    "zone": GreyZone("CA19_9", sensitivity=0.97, specificity=0.97),
    "model": Probabilities(["p_control", "p_benign", "p_cancer"]),
}


def developed(markers=MARKERS, frame=FIRST, **options):
    levels = {"scan": "low,mid,high"}
    return nbsym.evaluate(frame, "diagnosis", markers, levels=levels, n_resamples=20, **options)


@pytest.fixture(scope="module")
def development():
    return developed(threshold=0.2, split="cancer")


@pytest.fixture
def saved(development, tmp_path):
    return development.markers["score"].rule.save(tmp_path / "rule.json")


@pytest.mark.parametrize(
    "options", [{}, {"r": 1000}, {"utility": UTILITY, "harm": 0.01, "prevalence": [0.7, 0.2, 0.1]}]
)
def test_a_loaded_rule_gives_its_own_subjects_their_apparent_values(options, tmp_path):
    for marker in developed(**options).markers.values():
        rule = nbsym.load_rule(marker.rule.save(tmp_path / "rule.json"))
        assert (rule, rule.development) == (marker.rule, marker.rule.development)
        table = pd.crosstab(rule.predict(FIRST).reindex(FIRST.index), FIRST.diagnosis, dropna=False)
        assert table[table.index.notna()].to_numpy().tolist() == marker.counts.tolist()
        assert nbsym.validate(rule, FIRST).markers[marker.name].values == pytest.approx(
            marker.estimates, nan_ok=True
        )


PATIENTS = {
    "CA19_9": [5, 20, 37, 400, None],
    "age": [70] * 5,
    "p_control": [0.8, 0.3, 0.7, 0, None],
    "p_benign": [0.1, 0.6, 0.1, 0.1, None],
    "p_cancer": [0.1, 0.1, 0.2, 0.9, None],
    "sex": list("FMFMF"),
    "scan": ["low", "mid", "high", "low", "."],
}
RELEASED = {
    "cuts-1.json": ["control", "benign", "cancer", "cancer", None],
    "grey-zone-1.json": ["negative", "indeterminate", "indeterminate", "positive", None],
    "levels-1.json": ["wait", "wait", "refer", "wait", None],
    "probabilities-1.json": ["control", "benign", "cancer", "cancer", None],
    "score-1.json": ["control", "cancer", "cancer", "cancer", None],
}


@pytest.mark.parametrize("name", RELEASED)
def test_a_file_of_an_earlier_release_opens_whole(name, tmp_path):
    rule = nbsym.load_rule(SAVED / name)
    assert rule.predict(PATIENTS).astype(object).replace({np.nan: None}).tolist() == RELEASED[name]
    assert json.loads(rule.save(tmp_path / name).read_text()) == json.loads((SAVED / name).read_text())


def test_every_kind_of_rule_has_a_released_file():
    assert {nbsym.load_rule(SAVED / name).kind for name in RELEASED} == set(KINDS)


def test_the_file_holds_nothing_of_any_subject(saved, tmp_path):
    larger = developed(frame=pd.concat([STUDY] * 5), threshold=0.2, split="cancer").markers["score"].rule
    assert larger.save(tmp_path / "b.json").read_text().count("\n") == saved.read_text().count("\n")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: "[" * 100_000, "is damaged"),
        (lambda text: "[1]", "is not a rule's file"),
        (lambda text: text + " " * 2**20, "over the limit"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "newer nbsym.*Upgrade"),
        (lambda text: text.replace('"kind": "score"', '"kind": "tree"'), "kind must be one of"),
        (lambda text: text.replace('"intercept"', '"constant"'), "lacks the entry 'intercept'"),
        (lambda text: text.replace('"at_cut"', '"cuts": [], "at_cut"'), "stands twice"),
        (
            lambda text: text.replace('"at_cut"', '"direction": "lower", "at_cut"'),
            "unknown entry 'direction'",
        ),
        (lambda text: text.replace('"log"', '"exec"'), r"terms\[2\].function must be 'log' or"),
        (lambda text: text.replace('"cuts": [', '"cuts": [NaN,'), r"cuts\[0\] must be a number"),
        (lambda text: text.replace('"cuts": [', '"cuts": [-99,'), "a cut between each label"),
        (lambda text: text.replace('"coefficients": [', '"coefficients": [1,', 1), "one coefficient"),
        (lambda text: text.replace('"r": 0.25', '"r": -1'), "r must be positive"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(saved, damage, message):
    saved.write_text(damage(saved.read_text()))
    with pytest.raises(InputError, match=message):
        nbsym.load_rule(saved)


def places_in(record, path=()):
    parts = (
        record.items() if isinstance(record, dict) else enumerate(record) if isinstance(record, list) else ()
    )
    return [place for key, part in parts for place in [(*path, key), *places_in(part, (*path, key))]]


@given(st.sampled_from(sorted(RELEASED)), st.data())
def test_no_change_to_an_entry_gives_a_traceback(tmp_path_factory, name, data):
    holder = record = json.loads((SAVED / name).read_text())
    *path, last = data.draw(st.sampled_from([place for place in places_in(record) if len(place) < 4]))
    for key in path:
        holder = holder[key]
    holder[last] = data.draw(
        st.sampled_from([None, [], {}, "", "x", -1, 0, 1e300, 10**400, True, "Infinity"])
    )
    (file := tmp_path_factory.getbasetemp() / "changed.json").write_text(json.dumps(record))
    try:
        assert len(nbsym.load_rule(file).predict(PATIENTS)) == 5
    except InputError as error:
        assert str(error).endswith(".")


def test_validation_refits_nothing_and_keeps_the_setting(development, saved):
    cuts = development.markers["blood"].cuts
    for frame in (SECOND, SECOND.assign(CA19_9=1000 / SECOND.CA19_9)):
        found = nbsym.validate([development.markers["blood"].rule, saved], frame)
        marker, known = found.markers["blood"], frame.dropna()
        positive, cancer = cuts[1] < known.CA19_9, known.diagnosis == "cancer"
        assert (marker.direction, marker.cuts.tolist(), found.r) == ("higher", cuts.tolist(), 0.25)
        assert found.prevalence[2] == pytest.approx((frame.diagnosis == "cancer").mean())
        assert marker.values["sensitivity"] == pytest.approx(positive[cancer].mean())
    assert marker.values["relative_utility"] < 0
    before = found.to_dict()["development"]["blood"]["performance"]["sensitivity"]["value"]
    assert before == development.markers["blood"].values["sensitivity"]
    assert str(pickle.loads(pickle.dumps(found))) == str(found)


def test_validation_takes_other_labels_and_given_rules_but_no_other_order(development):
    rule = development.markers["blood"].rule
    numbered = Cohort(SECOND.assign(dx=SECOND.diagnosis.cat.codes + 1), "dx")
    found = nbsym.validate({"ours": rule, "at 37": Cuts("CA19_9", at=[20, 37])}, numbered, r=1)
    assert (
        found.markers["ours"].counts.tolist() == nbsym.validate(rule, SECOND).markers["blood"].counts.tolist()
    )
    assert (found.r, len(found.comparisons), list(found.development)) == (1, 1, ["ours"])
    for rules, options, message in (
        (rule, {"order": "cancer,benign,control"}, "made for the stages"),
        (rule, {"order": "control|benign,cancer"}, "made for the stages"),
        (rule, {"utility": UTILITY}, "a row for each of the rule's results"),
        (rule, {"direction": "lower"}, "refits nothing"),
        ([rule, Cuts("age")], {}, "takes fitted rules"),
    ):
        with pytest.raises(InputError, match=message):
            nbsym.validate(rules, SECOND, **options)


def test_validation_is_shown_beside_development(development):
    before = development.markers["score"]
    found = nbsym.validate(before.rule, SECOND)
    table = found.to_frame().set_index("Quantity")
    assert table.loc["Sensitivity", "Development"] == before.values["sensitivity"]
    assert table.loc["Sensitivity", "Validation"] == found.markers["score"].values["sensitivity"]
    assert "Nothing was refitted. In development its gain was" in str(found)
    assert "no validation" not in str(found)
    misused = " ".join(nbsym.validate(before.rule, FIRST, r=1).to_text(full=True).split())
    assert "this is no validation" in misused
    assert "had another threshold in development" in misused


def test_a_rule_remembers_the_codes_for_a_missing_value():
    rule = developed({"blood": "CA19_9"}, FIRST.fillna({"CA19_9": -9}), missing=[-9]).markers["blood"].rule
    assert rule.predict({"CA19_9": [-9]}).isna().all()
    assert rule.predict([-9], keep=[-9]).tolist() == ["control"]


def test_the_commands_develop_validate_and_apply(cli, development, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    STUDY.to_csv("study.csv", index=False)
    study = [
        "study.csv",
        "--stage",
        "diagnosis",
        "--order",
        "control,benign,cancer",
        "--threshold",
        "0.2",
        "--split",
        "cancer",
    ]
    markers = [
        "--marker",
        "age",
        "--marker",
        "CA19_9",
        "--resamples",
        "20",
        "--save-rule",
        "best.json",
        "--save-rule",
        "age=age.json",
    ]
    assert "rule of CA19_9 to best.json" in cli("evaluate", *study, "--where=cohort=A", *markers).stderr
    found = json.loads(
        cli("validate", "best.json", "age.json", "study.csv", "--where=cohort=B", "--json").stdout
    )
    expected = nbsym.validate(development.markers["blood"].rule, SECOND).markers["blood"]
    assert (found["ranking"], found["r"]) == (["CA19_9", "age"], 0.25)
    assert found["markers"]["CA19_9"]["counts"] == expected.counts.tolist()

    Path("new.csv").write_text('id;CA19_9;note;\n007;5,50;"a; b";x\n008;;=1;\n009;400;NA;\n')
    run = cli("apply", "best.json", "new.csv", "--out", "copy.csv")
    copy = 'id;CA19_9;note;;result\n007;5,50;"a; b";x;control\n008;;=1;;\n009;400;NA;;cancer\n'
    assert (Path("copy.csv").read_text(), "empty in 1 row" in run.stdout) == (copy, True)
    pd.DataFrame({"note": ["=1+1", None], "CA19_9": np.float32([5.1, 400])}).to_stata(
        "new.dta", write_index=False
    )
    cli("apply", "best.json", "new.dta", "--out", "copy.tsv")
    assert Path("copy.tsv").read_text() == "note\tCA19_9\tresult\n'=1+1\t5.1\tcontrol\n\t400\tcancer\n"

    for arguments, message in (
        ("apply best.json new.csv --out new.csv", "is an input"),
        ("apply best.json new.csv --out new.xlsx", "must end in .csv"),
        ("apply best.json copy.csv --out again.csv", "--column"),
        ("apply age.json new.csv --out again.csv", "no column 'age'"),
        ("validate study.csv best.json", "not a rule's file"),
        (f"evaluate {' '.join(study)} --marker age --save-rule study.csv", "is an input"),
        (f"evaluate {' '.join(study)} --marker age --resamples 0 --save-rule x=x.json", "must be one of age"),
    ):
        run = cli(*arguments.split())
        assert (run.exit_code, message in run.stderr) == (2, True), run.stderr


def test_one_cut_among_three_stages_is_the_test_of_the_pooled_stages(tmp_path):
    markers = {"at 37": Cuts("CA19_9", at=[37], direction="higher"), "fitted": "CA19_9"}
    made = nbsym.evaluate(FIRST.dropna(), "diagnosis", markers, split="cancer", threshold=0.2, n_resamples=10)
    new = SECOND.dropna()
    found = nbsym.validate(made.markers["at 37"].rule.save(tmp_path / "rule.json"), new).markers["at 37"]
    positive, cancer = new.CA19_9 > 37, new.diagnosis == "cancer"
    assert found.estimates["sensitivity"] == pytest.approx(positive[cancer].mean())
    assert found.estimates["specificity"] == pytest.approx(1 - positive[~cancer].mean())
    assert found.estimates["nb_rule_in"] == pytest.approx((positive * np.where(cancer, 1, -0.25)).mean())
    assert found.rule.predict([36, 38]).tolist() == ["negative", "positive"]


def test_one_patient_may_be_a_dict_of_values_or_a_row():
    rule = nbsym.evaluate(FIRST, "diagnosis", {"s": Score(["age", "sex"])}, n_resamples=0).markers["s"].rule
    expected = rule.score(SECOND.head(1)).tolist()
    assert rule.score(SECOND.iloc[0]).tolist() == rule.score(SECOND.iloc[0].to_dict()).tolist() == expected
    assert rule.predict({"age": None, "sex": "F"}).isna().all()


def test_a_score_drops_the_column_that_makes_the_groups():
    grouped = nbsym.evaluate(STUDY, "diagnosis", {"s": Score(["age", "sex"])}, by="sex", n_resamples=0)
    women = nbsym.evaluate(STUDY[STUDY.sex == "F"], "diagnosis", {"s": Score(["age"])}, n_resamples=0)
    assert grouped.groups["F"].markers["s"].rule.slopes == pytest.approx(women.markers["s"].rule.slopes)


def test_probabilities_in_alphabetical_order_are_refused():
    with pytest.raises(InputError, match="Give them as 'p_control', 'p_benign', 'p_cancer'"):
        nbsym.evaluate(STUDY, "diagnosis", {"m": Probabilities(["p_benign", "p_cancer", "p_control"])})


def test_a_target_may_be_a_percentage():
    data = {"stage": [0] * 4 + [1] * 4, "x": [1, 2, 4, 5, 3, 6, 7, 8]}
    found = nbsym.evaluate(data, "stage", ["x"], require="sensitivity >= 90%", n_resamples=0)
    assert found.markers["x"].cuts.tolist() == [2.5]


def test_a_target_in_ones_own_quantity_is_checked_or_said_not_to_be():
    own = {"define": "found := sensitivity"}
    made = nbsym.evaluate(FIRST, "diagnosis", ["CA19_9"], require="found >= 0.9", n_resamples=0, **own)
    rule = made.markers["CA19_9"].rule
    assert "found >= 0.9, was not checked" in " ".join(str(nbsym.validate(rule, SECOND)).split())
    assert [one.claim for one in nbsym.validate(rule, SECOND, **own).markers["CA19_9"].targets] == [
        "found >= 0.9"
    ]
