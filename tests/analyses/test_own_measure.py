"""From a manuscript alone to proofs, variances, cuts and code, in the notations that authors use."""

from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
import pytest
import sympy
from sklearn.metrics import cohen_kappa_score, f1_score, mean_absolute_error, recall_score
from statsmodels.stats.inter_rater import cohens_kappa

import nbsym
from nbsym.algebra.symbols import rho, tau

KAPPA = Path(nbsym.__file__).parent / "analyses/sources/files/kappa.tex"
COUNTS = np.array([[20, 5, 1], [6, 30, 7], [2, 4, 25]])
CALLED, TRUTH = (np.repeat(index.ravel(), COUNTS.ravel()) for index in np.indices((3, 3)))
VALUES = {rho[d]: COUNTS[:, d].sum() / 100 for d in range(3)}
VALUES |= {tau[b, d]: COUNTS[b, d] / COUNTS[:, d].sum() for b, d in np.ndindex(3, 3)}
QUADRATIC = cohen_kappa_score(TRUTH, CALLED, weights="quadratic")

RATES = r"""The prevalences are $\pi_j = P(D=j)$, $j=1,\ldots,K$, and the rates are $\theta_{ij} = P(T=i \mid D=j)$.
\[ m_i = \sum_{j=1}^K \pi_j\theta_{ij} \]
\[ \mathrm{MAE} = \sum_{j=1}^K \pi_j \sum_{i=1}^K |i-j| \theta_{ij} \]
\[ F_1 = \frac1K\sum_{j=1}^K \frac{2\pi_j\theta_{jj}}{\pi_j+m_j} \]"""
JOINT = r"""\[ \sum_{i=1}^K\sum_{j=1}^K p_{ij} = 1 \]
Write $p_{i\cdot}=\sum_{j=1}^K p_{ij}$ and $p_{\cdot j}=\sum_{i=1}^K p_{ij}$, and $w_{ij} = 1-\frac{(i-j)^2}{(K-1)^2}$.
\[ p_o = \sum_{i,j} w_{ij}p_{ij} \]
\[ p_e = \sum_{i=1}^K\sum_{j=1}^K w_{ij}p_{i\cdot}p_{\cdot j} \]
\[ \kappa_w = \frac{p_o-p_e}{1-p_e} \]
\[ R = \frac1K \sum_{k=1}^K \frac{p_{kk}}{p_{\cdot k}} \]"""
TAU_FROM_ONE = r"\[ A = \sum_{i=1}^K\sum_{j=1}^K |i-j| \rho_j\tau_{ij} \]"
FROM_ZERO = r"""Let $q_{rs} = \Pr(T = r, D = s)$ for $r, s = 0, \dots, C-1$.

$$a_r = \sum_{s=0}^{C-1} q_{rs}, \qquad b_s = \sum_{r=0}^{C-1} q_{rs}$$

$$\kappa = 1 - \frac{\sum_{r=0}^{C-1}\sum_{s=0}^{C-1} (r-s)^2 q_{rs}}
{\sum_{r=0}^{C-1}\sum_{s=0}^{C-1} (r-s)^2 a_r b_s}$$
"""
CASES = r"""Let $p_{ij} = P(T=i, D=j)$, for $i,j=1,\dots,3$.
\[ L_{ij} = \begin{cases} 0 & i = j \\ 2 & i < j \\ 1 & \text{otherwise} \end{cases} \]
\[ R = \sum_{i=1}^3\sum_{j=1}^3 L_{ij} p_{ij} \]"""
UNNAMED = r"""Let $D \in \{1,\dots,K\}$ and $T \in \{1,\dots,K\}$. With the loss $L(t,d) = |t-d|$,
\[ R = \sum_{t=1}^K\sum_{d=1}^K L(t,d) P(T=t, D=d). \]"""
CELLS = r"\[ F_1 = \frac{2\,TP}{2\,TP + FP + FN} \]"
LINKED = (
    "% nbsym: assume \\sum_{i=1}^K\\sum_{j=1}^K p_{ij} = 1\n% nbsym: p_{ij} := \\rho_{j-1} \\tau_{i-1,j-1}\n"
)
LINKED += r"\[ R := \frac{1}{K}\sum_{j=1}^K \frac{p_{jj}}{\sum_{i=1}^K p_{ij}} \]"
COUNTED = r"\[ A = \frac{\sum_{i=1}^K c_{ii}}{\sum_{i=1}^K\sum_{j=1}^K c_{ij}} \]"


@pytest.fixture
def paper(tmp_path):
    def saved(text):
        path = tmp_path / ("paper.md" if "$$" in text else "paper.tex")
        path.write_text(text)
        return path

    return saved


def test_the_best_cuts_for_kappa_are_those_of_brute_force():
    cohort = nbsym.example("cohort")
    values, stages = cohort["PTAU181P"].to_numpy(), cohort["Stage"].cat.codes.to_numpy()
    candidates = [-np.inf, *np.unique(values)]
    below = np.array([np.bincount(stages[values <= cut], minlength=3) for cut in candidates])
    low, high = np.array(list(combinations_with_replacement(range(len(candidates)), 2))).T
    tables = np.stack([below[low], below[high] - below[low], below[-1] - below[high]], axis=1)
    weights = np.subtract.outer(range(3), range(3)) ** 2
    best = 1 - (tables * weights).sum(axis=(1, 2)) / (tables.sum(axis=2) @ weights @ below[-1] / len(values))

    result = nbsym.evaluate(
        cohort, "Stage", markers=["PTAU181P"], using=KAPPA, criterion="kappa", n_resamples=20
    )
    marker = result.markers["PTAU181P"]
    called = np.searchsorted(marker.cuts, values)
    assert marker.estimates["kappa"] == pytest.approx(best.max(), abs=1e-12)
    assert cohen_kappa_score(stages, called, weights="quadratic") == pytest.approx(best.max(), abs=1e-12)
    assert "p[i, j] is taken as the share of subjects with result i and stage j" in " ".join(
        result.to_text(full=True).split()
    )


def test_the_variance_for_every_size_is_that_of_statsmodels():
    variance = nbsym.formula(nbsym.delta_variance("kappa", using=KAPPA), 3, using=KAPPA)
    expected = cohens_kappa(COUNTS, wt="quadratic").var_kappa
    assert float(variance.xreplace({**VALUES, sympy.Symbol("n"): 100})) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        (RATES, "MAE", mean_absolute_error(TRUTH, CALLED)),
        (RATES, "F_1", f1_score(TRUTH, CALLED, average="macro")),
        (JOINT, "kappa_w", QUADRATIC),
        (TAU_FROM_ONE, "A", mean_absolute_error(TRUTH, CALLED)),
        (FROM_ZERO, "kappa", QUADRATIC),
        (UNNAMED, "R", mean_absolute_error(TRUTH, CALLED)),
        (CELLS, "F_1", f1_score(TRUTH > 0, CALLED > 0)),
        (LINKED, "R", recall_score(TRUTH, CALLED, average="macro")),
        (CASES, "R", (2 * (5 + 1 + 7) + 6 + 2 + 4) / 100),
    ],
    ids=lambda value: value if str(value).isidentifier() else "",
)
def test_each_notation_gives_the_known_value(paper, text, name, expected):
    assert float(nbsym.formula(name, 3, using=paper(text)).xreplace(VALUES)) == pytest.approx(expected)


@pytest.mark.parametrize("text", [RATES, KAPPA.read_text(), TAU_FROM_ONE], ids=["rates", "joint", "tau"])
def test_the_catalogue_means_the_same_in_an_authors_arrays(paper, text):
    own, values = {"using": paper(text)}, VALUES | {sympy.IndexedBase("n")[d]: 20 + d for d in range(3)}
    spelt_out = nbsym.derive("gplr", **own).formula
    assert nbsym.formula(spelt_out, 3, **own).xreplace(values) == pytest.approx((66 / 72) / (8 / 28))
    theirs = nbsym.delta_variance("gplr", 3, prevalence="known", **own)
    assert theirs.xreplace(values) == pytest.approx(nbsym.delta_variance("gplr", 3).xreplace(values))
    assert "^{K}" in nbsym.latex("gplr", **own)
    assert nbsym.prove("r_upper == prior_odds*gplr", **own)


def test_a_measure_that_needs_the_true_stage_asks_which_index_it_is(paper):
    with pytest.raises(nbsym.InputError, match=r"rho\[j-1\]\*tau\[i-1,j-1\]"):
        nbsym.formula("R", using=paper(JOINT))
    with pytest.raises(nbsym.InputError, match="needs the true stages"):
        nbsym.prove("sensitivity < 1", using=paper(JOINT))
    for link, sides in (
        ("rho[j-1]*tau[i-1,j-1]", (TRUTH, CALLED)),
        ("rho[i-1]*tau[j-1,i-1]", (CALLED, TRUTH)),
    ):
        recall = nbsym.formula("R", 3, using=paper(JOINT), define=f"p[i,j] := {link}")
        assert recall.xreplace(VALUES) == pytest.approx(recall_score(*sides, average="macro"))


def test_a_table_of_which_nothing_is_said_has_no_variance(paper):
    with pytest.raises(nbsym.InputError, match="nothing says what that is"):
        nbsym.delta_variance("A", using=paper(COUNTED))
    own = {"using": paper(COUNTED), "define": "c[i,j] := rho[j-1]*tau[i-1,j-1]"}
    assert nbsym.formula("A", 3, **own).xreplace(VALUES) == pytest.approx(0.75)
    assert nbsym.prove("A == stage_accuracy", **own)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (
            r"\[ \sum_{j=1}^K v_j = 1 \] \[ \sum_{j=1}^K \pi_j = 1 \] Let $\theta_{ij} = P(T=i \mid D=j)$.",
            "Both",
        ),
        (
            r"Let $\theta_{ij} = P(D=i \mid T=j)$ and $v_j = P(T=j)$, for $i,j=1,\dots,K$.",
            "stages at each result",
        ),
    ],
)
def test_arrays_whose_roles_are_in_doubt_are_printed_but_not_computed(paper, more, cause):
    path = paper(more + r"\[ S = \sum_{j=1}^K v_j \theta_{jj} \]")
    assert r"\sum_{j=1}^{K}" in nbsym.latex("S", using=path)
    for call in (nbsym.formula, nbsym.delta_variance):
        with pytest.raises(nbsym.InputError, match=cause):
            call("S", using=path)


def test_an_authors_r_is_not_taken_for_the_cost_benefit_ratio(paper):
    path = paper(RATES + r"\[ G = \sum_{j=1}^K \pi_j \sum_{i=1}^K |i-j|^r \theta_{ij} \]")
    with pytest.raises(nbsym.InputError, match="G depends on r"):
        nbsym.evaluate_table(COUNTS, quantities="G", using=path)
    result = nbsym.evaluate_table(COUNTS, quantities="G", using=path, define="r := 2")
    (marker,) = result.markers.values()
    assert marker.estimates["G"] == pytest.approx(np.mean((TRUTH - CALLED) ** 2))


def test_nbsyms_arrays_are_not_mixed_with_an_authors():
    with pytest.raises(nbsym.InputError, match="has p where nbsym has tau"):
        nbsym.prove("tau[0,0] < 1", using=KAPPA)
    with pytest.raises(nbsym.InputError, match="has p where nbsym has rho"):
        nbsym.derive("mine", using=KAPPA, define="mine := kappa*rho[0]")
