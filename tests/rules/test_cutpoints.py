import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nbsym
from nbsym.reference import best_cuts_by_search
from nbsym.rules.search.candidates import candidates_of_many
from tests.rules.large_data import searched_as_large

seeds = st.integers(0, 10**6)


def tied_sample(rng, k, most=8):
    stages = rng.permutation(np.repeat(np.arange(k), rng.integers(1, most, k)))
    return np.round(rng.normal(rng.choice([-1, 0, 1]) * stages) * rng.choice([1, 3])), stages


def counted(values, stages, found, at_cut="milder"):
    sign = 1 if found.direction == "higher" else -1
    passes = np.greater if at_cut == "milder" else np.greater_equal
    counts = np.zeros_like(found.counts)
    np.add.at(counts, (passes(sign * np.array(values)[:, None], sign * found.cuts).sum(axis=1), stages), 1)
    return counts.tolist()


@settings(max_examples=200)
@given(seeds, st.integers(2, 5), st.integers(2, 4))
def test_any_utility_matrix_is_maximised_exactly(seed, k, m):
    rng = np.random.default_rng(seed)
    values, stages = tied_sample(rng, k)
    utility, rho = rng.integers(-4, 5, (m, k)).astype(float), rng.dirichlet(np.ones(k))
    utility[0, 0] = 5
    found = nbsym.cutpoints(values, stages, utility=utility, prevalence=rho)
    best = max(best_cuts_by_search(sign * values, stages, rho * utility).maximum for sign in (1, -1))
    assert found.estimates["expected_utility"] == pytest.approx(best, abs=1e-12)
    assert counted(values, stages, found) == found.counts.tolist()


@settings(max_examples=200)
@given(seeds, st.integers(2, 5), st.sampled_from(["higher", "lower"]))
def test_of_tied_youden_optima_the_one_nearest_the_healthy_end_is_taken(seed, k, direction):
    values, stages = tied_sample(np.random.default_rng(seed), k)
    found = nbsym.cutpoints(values, stages, criterion="youden", direction=direction)
    tables = best_cuts_by_search(values if direction == "higher" else -values, stages, np.eye(k)).tables
    assert found.counts.tolist() == tables[0].tolist()
    placements = [set(column) for column in tables.sum(axis=2).cumsum(axis=1).T[:-1]]
    assert [len(others) for others in found.tied_cuts] == [min(len(places) - 1, 10) for places in placements]


@given(seeds, st.integers(2, 4), st.sampled_from([0.25, 1, 3]))
def test_r_fixes_the_first_cut_and_youden_places_the_rest(seed, k, r):
    values, stages = tied_sample(np.random.default_rng(seed), k)
    found = nbsym.cutpoints(values, stages, r=r, direction="higher")
    sizes = np.bincount(stages)
    first = best_cuts_by_search(
        values, stages, np.array([np.zeros(k), [-r, *np.ones(k - 1)]]) * sizes
    ).tables[0]
    assert found.counts[0].tolist() == first[0].tolist()
    forced = np.eye(k) + 1e5 * np.array([[0] * k] + [[-r, *np.ones(k - 1)]] * (k - 1)) * sizes
    if not found.tied_cuts[0]:
        best = best_cuts_by_search(values, stages, forced, tolerance=1e-15).tables[0]
        assert np.trace(found.tau) == pytest.approx(np.trace(best / sizes))


@settings(max_examples=150)
@given(seeds, st.integers(2, 5), st.sampled_from(["youden", "utility"]), st.sampled_from([1, 5, 1000]))
def test_the_search_for_large_data_finds_what_the_full_search_finds(seed, k, criterion, fineness):
    rng = np.random.default_rng(seed)
    stages = np.repeat(np.arange(k), rng.integers(1, 150, k))
    values = np.round(fineness * rng.normal(rng.choice([-1, 0, 0.3]) * stages))
    options = {
        "criterion": criterion,
        "r": rng.choice([0.2, 1, 4]),
        "direction": rng.choice(["higher", "lower"]),
    }
    full = nbsym.cutpoints(values, stages, **options)
    with searched_as_large(4):
        pruned = nbsym.cutpoints(values, stages, **options)
    assert pruned.cuts.tolist() == full.cuts.tolist()


@pytest.mark.parametrize(("marker", "sign"), [("Bilirubin", 1), ("Albumin", -1)])
def test_the_mayo_liver_data_match_a_brute_force_search(shared, marker, sign):
    frame = pd.read_csv(shared("data/cirrhosis.csv")).dropna(subset="Stage")
    stages = frame.Stage.map({1: 0, 2: 0, 3: 1, 4: 2}).to_numpy()
    values = sign * frame[marker].to_numpy()
    by_youden = nbsym.cutpoints(frame[marker], frame.Stage, order="1|2,3,4", criterion="youden")
    assert by_youden.counts.tolist() == best_cuts_by_search(values, stages, np.eye(3)).tables[0].tolist()
    by_default = nbsym.cutpoints(frame[marker], frame.Stage, order=[[1, 2], 3, 4])
    assert by_default.estimates["rnb_rule_in"] == pytest.approx(
        best_cuts_by_search(values, stages > 0, np.eye(2)).maximum - 1
    )


def test_no_grid_misses_the_optimum():
    assert nbsym.cutpoints([0, 0.5001, 0.5002, 1], [0, 0, 1, 1]).estimates["youden"] == 1


def test_a_tie_is_reported():
    found = nbsym.cutpoints([1, 3, 2, 4], [0, 0, 1, 1])
    assert (found.cuts.tolist(), found.tied_cuts) == ([1.5], [[3.5]])
    assert "tied with 3.5" in str(found)


@pytest.mark.parametrize("at_cut", ["milder", "severer"])
@pytest.mark.parametrize("stages", [[0, 1], [1, 0]])
@pytest.mark.parametrize(
    "values",
    [
        [1.0, np.nextafter(1.0, 2)],
        [1.5e308, 1.7e308],
        [-1.7e308, 1.7e308],
        [0, 5e-324],
        [1, np.inf],
        [-np.inf, np.inf],
        [-np.inf, -1e308],
    ],
)
def test_the_reported_cut_reproduces_the_reported_counts(values, stages, at_cut):
    found = nbsym.cutpoints(values, stages, at_cut=at_cut)
    assert counted(values, stages, found, at_cut) == found.counts.tolist() == [[1, 0], [0, 1]]
    again = nbsym.cutpoints(values, stages, cuts=found.cuts, direction=found.direction, at_cut=at_cut)
    assert again.counts.tolist() == [[1, 0], [0, 1]]


@given(seeds, st.integers(2, 4))
def test_mirrored_values_give_the_same_counts_and_mirrored_cuts(seed, k):
    values, stages = tied_sample(np.random.default_rng(seed), k)
    rising = nbsym.cutpoints(values, stages, direction="higher")
    falling = nbsym.cutpoints(-values, stages, direction="lower")
    assert (rising.counts.tolist(), rising.cuts.tolist()) == (
        falling.counts.tolist(),
        (-falling.cuts).tolist(),
    )


def test_youden_decides_the_direction_where_neither_pays():
    values, stages = [9, 7, 6, 0, 8, 1, 2, 3], [0, 0, 0, 0, 1, 1, 1, 1]
    found = nbsym.cutpoints(values, stages, r=100)
    assert (found.direction, found.cuts.tolist()) == ("lower", [-np.inf])
    assert "amount to not testing" in str(found)


def test_missing_values_are_left_out_and_counted():
    found = nbsym.cutpoints([1, np.nan, 2, 3, 4, 9], [0, 0, 0, 1, 1, np.nan])
    assert (found.counts.tolist(), found.missing) == ([[2, 0], [0, 2]], 1)


def test_given_cuts_are_kept_and_a_value_on_the_cut_goes_where_asked():
    values, stages = [1, 2, 2, 3], [0, 0, 1, 1]
    assert nbsym.cutpoints(values, stages, cuts=[2], direction="higher").counts.tolist() == [[2, 1], [0, 1]]
    assert nbsym.cutpoints(
        values, stages, cuts=[2], direction="higher", at_cut="severer"
    ).counts.tolist() == [[1, 0], [1, 2]]
    assert nbsym.cutpoints(values[::-1], stages, cuts=[2], direction="lower").counts.tolist() == [
        [2, 1],
        [0, 1],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"utility": [[0, 1, 2], [1, 0, 1], [2, 1, 0]]}, "looks like a loss matrix"),
        ({"loss": np.eye(3)}, "looks like a utility matrix"),
        ({"utility": np.eye(2)}, "a column for each"),
        ({"utility": np.eye(3)[:2], "criterion": "youden"}, "one result for each stage"),
        ({"r": 0}, "r must be above 0"),
        ({"r": 1, "threshold": 0.5}, "Give one of them"),
        ({"threshold": 1}, "below 1"),
        ({"prevalence": [72, 20, 8]}, "sum to 1"),
        ({"prevalence": 0.2}, "one value for each"),
        ({"cuts": [1]}, "need 2 cuts"),
        ({"cuts": [2, 1], "direction": "higher"}, "stage order"),
        ({"cuts": [1, 2], "criterion": "youden"}, "never optimised"),
        ({"bandwidth": 1}, "kernel only"),
        ({"method": "kernal"}, "Did you mean 'kernel'"),
    ],
)
def test_an_option_is_used_or_refused(options, message):
    with pytest.raises(nbsym.InputError, match=message):
        nbsym.cutpoints([1, 2, 3, 4, 5, 6], [0, 0, 1, 1, 2, 2], **options)


def test_the_subjects_do_not_pick_the_direction_of_a_given_cut():
    with pytest.raises(nbsym.InputError, match="Give the direction"):
        nbsym.cutpoints([1, 2, 3, 1, 2, 9], [0, 0, 0, 1, 1, 1], cuts=[5])


def test_series_in_different_orders_are_not_paired_by_position():
    values, stages = pd.Series([1, 2, 3, 4]), pd.Series([0, 0, 1, 1])
    for call in (nbsym.cutpoints, nbsym.roc, lambda x, y: nbsym.evaluate({"x": x, "y": y}, "y")):
        with pytest.raises(nbsym.InputError, match="different orders"):
            call(values[::-1], stages)


def test_prevalences_are_matched_by_label():
    found = nbsym.cutpoints([1, 2, 3], [0.0, 1.0, 2.0], prevalence={2.0: 0.1, 0: 0.7, "1": 0.2})
    assert found.to_dict()["prevalence"] == pytest.approx([0.7, 0.2, 0.1])


AWKWARD = [-np.inf, -1.7e308, -1.0, -0.0, 0.0, 5e-324, 1.0, 1 + 2**-52, 1 + 2**-51, 1e308, np.inf, np.nan]


@given(st.lists(st.lists(st.sampled_from(AWKWARD), min_size=9, max_size=9), min_size=1, max_size=3))
def test_many_markers_are_sorted_exactly_however_close_or_large_their_values(rows):
    values, stages = np.array(rows), np.arange(9, dtype=np.int8) % 2
    found = candidates_of_many(values, stages, 2)
    for row, below in zip(values, found.below, strict=True):
        expected = {tuple(np.bincount(stages[row <= value], minlength=2)) for value in [np.nan, *row]}
        assert set(map(tuple, below.T)) == expected
