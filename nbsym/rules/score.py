"""Several columns as one score, by ordinal logistic regression, with cuts on that score."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np

from nbsym.data.arrays import Flags, Floats
from nbsym.data.cohort import Cohort
from nbsym.data.options import one_or_many
from nbsym.data.rows import Rows
from nbsym.data.setting import Setting
from nbsym.data.spelling import name_key
from nbsym.errors import InputError
from nbsym.rules.cuts import Cuts
from nbsym.rules.fitted_cuts import CutValues
from nbsym.rules.refits import Refits, Refitter, Resamples
from nbsym.rules.regression import OrdinalModel
from nbsym.rules.rule import Fit, Rule, Unusable, require_every_stage
from nbsym.rules.search.empirical import refit_scores
from nbsym.rules.search.linear import LinearCriterion
from nbsym.rules.targets import as_one_claim
from nbsym.rules.terms import Term

MOST_TERMS = 50


@dataclass(frozen=True)
class FittedScore(CutValues):
    kind: ClassVar[str] = "score"
    direction = "higher"

    terms: tuple[Term, ...]
    intercept: float  # with which the score is the log odds of disease
    cuts: tuple[float, ...]
    at_cut: str
    labels: tuple[str, ...]
    require: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for term in self.terms:
            factor = term.function == "factor"
            if len(term.coefficients) != len(term.levels or "1") or factor != bool(term.levels):
                raise InputError(f"The term {term} needs one coefficient, or one for each of its levels.")
        if not self.terms or not np.isfinite([self.intercept, *self._slopes]).all():
            raise InputError("A score needs terms with finite coefficients.")

    @property
    def columns(self) -> Sequence[str]:
        return list(dict.fromkeys(term.column for term in self.terms))

    @property
    def slopes(self) -> dict[str, float]:
        """By term, and for a factor by level, without the reference."""
        slopes: dict[str, float] = {}
        for term in self.terms:
            if term.levels:
                slopes |= {
                    f"{term}[{level}]": term.coefficients[at] for at, level in enumerate(term.levels) if at
                }
            else:
                slopes[str(term)] = term.coefficients[0]
        return slopes

    @property
    def _slopes(self) -> Floats:
        return np.concatenate([term.coefficients for term in self.terms])

    def score(self, data: Any, **reading: Any) -> Any:
        """Each row's log odds of disease at the prevalence of the development sample, as a pandas Series."""
        rows = self.rows_of(data, **reading)
        return rows.series(self.values(rows), "score")

    def values(self, rows: Rows) -> Floats:
        complete = _complete(self.terms, rows)
        covariates = _covariates(self.terms, rows.subset(complete))
        values = np.full(len(rows), np.nan)
        values[complete] = _scores(np.array([self.intercept]), self._slopes[None], covariates)[0]
        return values


@dataclass(frozen=True)
class Score(Rule):
    """Several columns as one score with cuts, for `evaluate`'s `markers`. Both are fitted again in every resample.

    The score is the log odds of disease from a proportional-odds regression, or for two stages a logistic one. A
    term is a column's name, or `log(x)`, `log2(x)`, `log10(x)`, `sqrt(x)` or `log(x + 1)`. A column of labels is
    categorical, and so is `factor(x)`. The other options are those of `Cuts`.

    >>> import nbsym
    >>> markers = {"both": nbsym.Score(["Hippocampus", "log(TAU)"])}
    >>> rule = nbsym.evaluate(nbsym.example(), "Stage", markers, n_resamples=0).markers["both"].rule
    >>> rule.predict({"Hippocampus": [8000, 4000], "TAU": [40, 200]}).tolist()
    ['CN', 'Dementia']
    """

    terms: Sequence[str]
    _: KW_ONLY
    method: str | None = None
    criterion: str | None = None
    at_cut: str | None = None
    bandwidth: float | Sequence[float] | None = None
    require: str | None = None

    def __post_init__(self) -> None:
        terms = tuple(dict.fromkeys(map(str, one_or_many(self.terms))))
        if not 1 <= len(terms) <= MOST_TERMS:
            raise InputError(f"A score needs from 1 to {MOST_TERMS} terms; got {len(terms):,}.")
        object.__setattr__(self, "terms", terms)
        object.__setattr__(self, "require", as_one_claim(self.require))

    @classmethod
    def of_columns(cls, columns: Iterable[str], **options: Any) -> Self:
        """With each column as it stands, even if its name is like log(x)."""
        return cls([f"`{column}`" for column in columns], **options)

    def within(self, column: str) -> Self:
        varying = [term for term in self.terms if name_key(Term.read(term).column) != name_key(column)]
        return replace(self, terms=varying or self.terms)

    @property
    def name(self) -> str:
        return " + ".join(str(Term.read(term)) for term in self.terms)

    @property
    def columns(self) -> Sequence[str]:
        return list(dict.fromkeys(Term.read(term).column for term in self.terms))

    def present(self, rows: Rows) -> Flags:
        return _complete([Term.read(term).found_in(rows) for term in self.terms], rows)

    def fit(self, cohort: Cohort, setting: Setting) -> Fit:
        subjects = cohort.subset(self.present(cohort))
        terms, covariates, model = self._model(subjects)
        for term, part in zip(terms, _by_term(terms, covariates), strict=True):
            if not np.ptp(part, axis=1).any():
                raise Unusable(
                    str(term),
                    "is constant among the subjects who have every term. Leave it out of the score.",
                )
        intercepts, slopes = _coefficients(model, model.parameters[None], terms, setting)
        scored = self._scored(subjects, _scores(intercepts, slopes, covariates)[0])
        found = self._cuts().fit(scored, setting)
        cuts: Any = found.rule
        fitted = [
            replace(term, coefficients=tuple(part.tolist()))
            for term, part in zip(terms, _by_term(terms, slopes[0]), strict=True)
        ]
        rule = FittedScore(
            tuple(fitted), float(intercepts[0]), cuts.cuts, cuts.at_cut, cuts.labels, cuts.require
        )
        regression = {"intercept": rule.intercept, "slopes": rule.slopes, "separated": model.separated}
        return replace(found, rule=rule, parameters={**found.parameters, **regression})

    def maximises(self, setting: Setting) -> LinearCriterion | None:
        return self._cuts().maximises(setting)

    def rescorer(self, cohort: Cohort, setting: Setting) -> Callable[[Resamples], Floats]:
        """What gives every subject's score under each resample's own regression."""
        terms, covariates, model = self._model(cohort)

        def rescore(resamples: Resamples) -> Floats:
            parameters = model.refit(resamples.weights)
            return _scores(*_coefficients(model, parameters, terms, setting), covariates)

        return rescore

    def refitter(self, cohort: Cohort, setting: Setting) -> Refitter:
        cuts, rescore = self._cuts(), self.rescorer(cohort, setting)
        search = cuts.search(setting)

        def refit(resamples: Resamples) -> Refits:
            scores = rescore(resamples)
            if search.method == "empirical":
                return refit_scores(scores, resamples, cohort, search)
            rhos = np.broadcast_to(resamples.rho, (len(scores), cohort.k))
            return Refits.joined(
                [
                    cuts.refitter(self._scored(cohort, values), setting)(Resamples(weights[None], rho))
                    for values, weights, rho in zip(scores, resamples.weights, rhos, strict=True)
                ]
            )

        return refit

    def _cuts(self) -> Cuts:
        """A score is never reversed: chance would reverse half of those that are noise, and call it a gain."""
        options = {option.name: getattr(self, option.name) for option in fields(self)[1:]}
        if not isinstance(self.method, str | None):
            raise InputError("A score's distributions are not known in advance. Leave them out of method.")
        return Cuts(self.name, direction="higher", **options)

    def _scored(self, cohort: Cohort, scores: Floats) -> Cohort:
        return Cohort.from_codes({self.name: scores}, cohort.codes, cohort.stages, cohort.design)

    def _model(self, subjects: Cohort) -> tuple[list[Term], Floats, OrdinalModel]:
        require_every_stage(self.name, subjects.sizes, subjects.stages)
        terms = [Term.read(term).found_in(subjects).with_levels(subjects) for term in self.terms]
        covariates = _covariates(terms, subjects)
        model = OrdinalModel(covariates[_free(terms)], subjects.codes, subjects.k, subjects.weights)
        return terms, covariates, model


def _complete(terms: Sequence[Term], rows: Rows) -> Flags:
    return np.all([term.present(rows) for term in terms], axis=0)


def _covariates(terms: Sequence[Term], rows: Rows) -> Floats:
    return np.vstack([term.covariates(rows) for term in terms])


def _free(terms: Sequence[Term]) -> Flags:
    """Which coefficients are fitted: all but those of reference levels, which are 0."""
    return np.concatenate([np.arange(len(term.levels)) > 0 if term.levels else [True] for term in terms])


def _by_term(terms: Sequence[Term], values: Floats) -> list[Floats]:
    return np.split(values, np.cumsum([len(term.levels or "1") for term in terms])[:-1])


def _coefficients(
    model: OrdinalModel, parameters: Floats, terms: Sequence[Term], setting: Setting
) -> tuple[Floats, Floats]:
    """For each row of `parameters`, the intercept at the split and a slope for each covariate."""
    free = _free(terms)
    slopes = np.zeros((len(parameters), len(free)))
    intercepts, slopes[:, free] = model.unscaled(parameters)
    return intercepts[:, setting.split - 1], slopes


def _scores(intercepts: Floats, slopes: Floats, covariates: Floats) -> Floats:
    """(fits, rows). Summed term by term, since a matrix product may round equal rows apart and so break ties."""
    scores = np.repeat(intercepts[:, None], covariates.shape[1], axis=1)
    term = np.empty_like(scores)
    for slope, covariate in zip(slopes.T, covariates, strict=True):
        scores += np.multiply(slope[:, None], covariate, out=term)
    return scores
