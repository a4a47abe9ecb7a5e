"""Measures on tables that only a manuscript's words explain, and measures with products, roots and exponentials."""

import numpy as np
import pytest
import sympy
from sklearn.metrics import balanced_accuracy_score, cohen_kappa_score, matthews_corrcoef, recall_score
from statsmodels.stats.inter_rater import cohens_kappa

import nbsym
from nbsym.algebra.symbols import rho, tau

COUNTS = np.array([[30, 8, 2], [12, 20, 9], [3, 7, 14]])
CALLED, TRUTH = (np.repeat(index.ravel(), COUNTS.ravel()) for index in np.indices((3, 3)))
SIZES, RECALLS = COUNTS.sum(0), recall_score(TRUTH, CALLED, average=None)
VALUES = {rho[d]: SIZES[d] / COUNTS.sum() for d in range(3)}
VALUES |= {tau[b, d]: COUNTS[b, d] / SIZES[d] for b, d in np.ndindex(3, 3)}
VALUES |= {sympy.IndexedBase("n")[d]: SIZES[d] for d in range(3)}

ON_COUNTS = r""" Put $N = \sum_{i=1}^K \sum_{j=1}^K n_{ij}$.
\[ \kappa = 1 - \frac{N \sum_{i=1}^K \sum_{j=1}^K |i-j| n_{ij}}{\sum_{i=1}^K \sum_{j=1}^K |i-j| n_{i+} n_{+j}} \]
\[ B = \frac1K \sum_{i=1}^K \frac{n_{ii}}{n_{i+}} \]"""
COUNTED = r"Let $n_{ij}$ be the number of subjects with true stage $i$ and test result $j$." + ON_COUNTS
RATES = r"""Let $p_{i|j} = P(T = i \mid D = j)$ and $\pi_j = P(D = j)$ for $i, j = 1, \ldots, K$.
\[ G = \left( \prod_{j=1}^{K} p_{j|j} \right)^{1/K} \]
\[ H = \exp\left( -\sum_{j=1}^{K} \pi_j \log(p_{j|j}) \right) \]
\[ F_j = \pi_j p_{j|j} \]
\[ F = \sum_{j=1}^K F_j \]"""
LETTERS = r"Put $p_{ij} = P(T=i, D=j)$ for $i,j=1,\dots,K$. \[ B = \frac1K \sum_{i=1}^K p_{ii}/p_{i+} \]"
TOTAL_IN_WORDS = r"""Let $n$ be the sample size, and $n_{ij}$ denote the number of patients with results $i$ and $j$.
\[ A = \frac1n \sum_{i=1}^K n_{ii} \]"""
MATTHEWS = r"""Let $p_{ij} = P(T = i, D = j)$ for $i, j = 1, \dots, K$.
\[ M = \frac{\sum_{i=1}^K p_{ii} - \sum_{i=1}^K p_{i+} p_{+i}}
{\sqrt{(1 - \sum_{i=1}^K p_{i+}^2)(1 - \sum_{i=1}^K p_{+i}^2)}} \]"""


@pytest.fixture
def paper(tmp_path):
    def saved(text):
        (tmp_path / "paper.tex").write_text(text)
        return tmp_path / "paper.tex"

    return saved


def value(expr):
    return float(expr.xreplace(VALUES).xreplace({sympy.Symbol("n"): COUNTS.sum()}))


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        (COUNTED, "kappa", cohen_kappa_score(TRUTH, CALLED, weights="linear")),
        (COUNTED, "B", balanced_accuracy_score(TRUTH, CALLED)),
        (COUNTED, "tn", 30 / 105),
        (
            r"$n_{ij}$ is the number of patients with result $i$ and reference class $j$." + ON_COUNTS,
            "B",
            balanced_accuracy_score(CALLED, TRUTH),
        ),
        (
            r"Let $n_{ij}$ be the joint probability of true class $i$ and prediction $j$." + ON_COUNTS,
            "B",
            RECALLS.mean(),
        ),
        (r"Let $T$ denote the true stage and $D$ the diagnosis. " + LETTERS, "B", RECALLS.mean()),
        (r"The true class $T \in \{1,\dots,K\}$ is known. " + LETTERS, "B", RECALLS.mean()),
        (r"The last is true stage $K$. " + LETTERS, "B", balanced_accuracy_score(CALLED, TRUTH)),
        (TOTAL_IN_WORDS, "A", 64 / 105),
        (RATES, "G", RECALLS.prod() ** (1 / 3)),
        (RATES, "H", np.exp(-np.average(np.log(RECALLS), weights=SIZES))),
        (RATES, "F", 64 / 105),
        (MATTHEWS, "M", matthews_corrcoef(TRUTH, CALLED)),
    ],
)
def test_a_measure_has_its_value_on_a_table(paper, text, name, expected):
    result = nbsym.evaluate_table(COUNTS, quantities=[name], using=paper(text))
    (marker,) = result.markers.values()
    assert marker.estimates[name] == pytest.approx(expected)


def test_counts_are_refused_where_shares_cannot_stand_for_them(paper):
    with pytest.raises(nbsym.InputError, match="changes with the number of subjects"):
        nbsym.formula("N*B", using=paper(COUNTED))
    assert nbsym.prove("N == 1", using=paper(COUNTED)).status == "refuted"
    with pytest.raises(nbsym.InputError, match="which index of p is the true stage"):
        nbsym.formula("B", using=paper("Let $D$ be the diagnosis. " + LETTERS))
    unoriented = paper(r"Let $n_{ij}$ be the number of subjects in row $i$ and column $j$." + ON_COUNTS)
    with pytest.raises(nbsym.InputError, match="which index of n is the true stage"):
        nbsym.formula("B", using=unoriented)


def test_the_variance_on_counts_is_statsmodels(paper, cli):
    expected = cohens_kappa(COUNTS, wt="linear").var_kappa
    assert value(nbsym.delta_variance("kappa", 3, using=paper(COUNTED))) == pytest.approx(expected)
    functions = {}
    exec(
        cli("derive", "kappa", "--variance", "--format", "python", "--using", paper(COUNTED)).stdout,
        functions,
    )
    assert functions["kappa_variance"](COUNTS / SIZES, SIZES / SIZES.sum(), SIZES.sum()) == pytest.approx(
        expected
    )
    by_stage = nbsym.delta_variance("B", 3, prevalence="known", using=paper(COUNTED))
    assert value(by_stage) == pytest.approx((RECALLS * (1 - RECALLS) / SIZES).sum() / 9)


def test_a_product_is_printed_and_differentiated_as_one(paper):
    assert nbsym.latex("G", using=paper(RATES)) == r"\left( \prod_{j=1}^{K} p_{j|j} \right)^{\frac{1}{K}}"
    plain = nbsym.parse("Product(tau[d,d], (d, 0, k-1))")
    assert nbsym.parse(nbsym.latex(plain)) == plain
    assert sympy.Symbol("G") in nbsym.delta_variance("G", using=paper(RATES)).free_symbols
    expected = RECALLS.prod() ** (2 / 3) * ((1 - RECALLS) / (RECALLS * SIZES)).sum() / 9
    assert value(nbsym.delta_variance("G", 3, using=paper(RATES))) == pytest.approx(expected)


def test_the_variance_under_a_root_matches_finite_differences(paper):
    def measure(counts):
        called, truth = np.indices((3, 3)).reshape(2, -1)
        return matthews_corrcoef(truth, called, sample_weight=counts.ravel())

    steps = np.eye(9).reshape(9, 3, 3) * 1e-4
    slopes = np.array([measure(COUNTS + step) - measure(COUNTS - step) for step in steps]) / 2e-4
    variance = nbsym.delta_variance("M", 3, using=paper(MATTHEWS))
    assert value(variance) == pytest.approx(COUNTS.ravel() @ slopes**2)


def test_a_gradient_at_a_large_size_matches_finite_differences():
    stages, draw = 9, np.random.default_rng(0)
    point = {tau[at]: draw.random() for at in np.ndindex(stages, stages)}
    point |= {rho[d]: draw.random() for d in range(stages)}
    whole, slopes = nbsym.formula("ppv", stages), nbsym.gradient("ppv", stages)
    for entry in (tau[0, 0], tau[2, 5], rho[3]):
        high, low = (float(whole.xreplace(point | {entry: point[entry] + by})) for by in (1e-6, -1e-6))
        assert float(slopes[entry].xreplace(point)) == pytest.approx((high - low) / 2e-6, rel=1e-5)
