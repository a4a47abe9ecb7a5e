import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from nbsym.report.figures.canvas import SIZE, render
from nbsym.report.figures.curves import Curve, plot_curves, plot_decision_curves
from nbsym.report.figures.cut_map import plot_cut_map
from nbsym.report.figures.distributions import plot_distributions
from nbsym.report.figures.forest import plot_forest
from nbsym.report.figures.roc_space import plot_likelihood_ratios, plot_roc
from nbsym.report.summary import Estimate
from tests.report.example import Example

NAME = r"_$\nonsense$"  # hidden from a legend, and an error as mathtext
INF, NAN = np.inf, np.nan
AWKWARD = {
    "distributions": lambda ax: plot_distributions(
        [[1, 1], [], [INF, NAN, 1e308, 2]], [NAME] * 3, cuts=[-INF, 1.5], marker=NAME, ax=ax
    ),
    "curves": lambda ax: plot_curves(
        [0, 1, 2, INF],
        [Curve(NAME, [1, NAN, -INF, 0], np.tile([-INF, 1], (4, 1)))],
        xlabel=NAME,
        ylabel=NAME,
        log_x=True,
        shaded=(NAME, (0, INF)),
        marks={NAME: 1.5, "never": INF},
        benefit=True,
        ax=ax,
    ),
    "decision": lambda ax: plot_decision_curves([0.5], [Curve(NAME, [NAN])], treat_all=[-INF], ax=ax),
    "roc": lambda ax: plot_roc(
        {NAME: ([0, 1], [0, 1])}, best=(0, 0), slope=INF, points={"x": (NAN, 1)}, ax=ax
    ),
    "regions": lambda ax: plot_likelihood_ratios((0.0, 0.0), NAME, others={NAME: (0, 1)}, ax=ax),
    "map": lambda ax: plot_cut_map([0, 1, INF], ["a", NAME, "c", "d"], point=(0.2, INF), ax=ax),
    "forest": lambda ax: plot_forest([(NAME, Estimate(INF)), ("b", Estimate(1, -INF, INF))], ax, xlabel=NAME),
}


@pytest.fixture
def ax():
    return Figure().add_subplot()


def label_at(ax, point, artists, paths):
    """The legend's label for the one filled area that holds the point."""
    (holder,) = (artist for artist, path in zip(artists, paths, strict=True) if path.contains_point(point))
    legend = ax.get_legend()
    pairs = zip(legend.legend_handles, legend.get_texts(), strict=True)
    colour = to_hex(np.ravel(holder.get_facecolor()))
    return next(
        text.get_text()
        for key, text in pairs
        if hasattr(key, "get_hatch") and to_hex(key.get_facecolor()) == colour
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_names_and_values_draw_the_same_each_time(name):
    svg = render(AWKWARD[name], "svg")
    assert b"nonsense" in svg
    assert svg == render(AWKWARD[name], "svg")


def test_a_result_draws_on_the_axes_that_it_is_given(ax):
    assert Example().plot("distributions", ax=ax) is ax
    assert [text.get_text() for text in ax.texts] == ["0.5", "1.5"]


def test_distributions_draw_no_subject(ax):
    plot_distributions(np.random.default_rng(0).lognormal(size=(2, 77)), ["a", "b"], ax=ax)
    assert ax.get_xscale() == "log"
    assert [len(line.get_xdata()) for line in ax.lines if line.get_marker() != "None"] == [1, 1]


def test_regions_agree_with_the_likelihood_ratios(ax):
    plot_likelihood_ratios((0.3, 0.7), "reference", {}, ax)
    for x, y in np.random.default_rng(0).random((200, 2)):
        letter = "IAPS"[2 * (y / x > 0.7 / 0.3) + ((1 - y) / (1 - x) < 0.3 / 0.7)]
        assert label_at(ax, (x, y), ax.patches, [patch.get_path() for patch in ax.patches])[0] == letter


def test_the_map_gives_the_lectures_cuts(ax):
    plot_cut_map([0.792, 1.793, 3.073], ["lower", ">=15", ">=20", "higher"], (0.2, 0.5), ax)
    paths = [band.get_paths()[0] for band in ax.collections]
    assert label_at(ax, (0.2, 0.5), ax.collections, paths) == ">=20"
    assert label_at(ax, (0.5, 1.0), ax.collections, paths) == ">=15"


def test_treating_everyone_does_not_flatten_a_decision_curve(ax):
    t = np.linspace(0, 0.99, 100)
    plot_decision_curves(t, [Curve("model", 0.2 * (1 - t))], treat_all=0.2 - 0.8 * t / (1 - t), ax=ax)
    low, high = ax.get_ylim()
    assert -0.1 < low < 0 < 0.2 < high < 0.25


def test_a_long_roc_curve_is_thinned_but_keeps_its_shape(ax):
    x = np.linspace(0, 1, 200_000)
    plot_roc({"x": (x, x**0.3)}, ax)
    drawn_x, drawn_y = ax.lines[1].get_data()
    assert len(drawn_x) < 10_000
    assert np.trapezoid(drawn_y, drawn_x) == pytest.approx(1 / 1.3, abs=1e-4)


def test_a_skewed_marker_gets_a_log_like_axis_that_shows_its_zeros(ax):
    values = np.r_[0, 0, np.random.default_rng(0).lognormal(3, 2.5, 300)]
    plot_distributions([values], ["a"], ax=ax)
    zero, lower, upper = (ax.transData + ax.transAxes.inverted()).transform(
        [(at, 0) for at in np.quantile(values, [0, 0.25, 0.75])]
    )[:, 0]
    assert 0 < zero < lower < upper - 0.2


@pytest.mark.parametrize("seed", range(5))
def test_the_labels_of_cuts_never_overlap(seed):
    rng = np.random.default_rng(seed)
    ax = Figure(figsize=SIZE, layout="constrained").add_subplot()
    cuts = rng.normal(5000, 10.0 ** rng.integers(1, 4), 5).round(2)
    plot_distributions(
        rng.normal(5000, 900, (6, 50)), [f"a long name for stage {at}" for at in range(6)], cuts=cuts, ax=ax
    )
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 5
