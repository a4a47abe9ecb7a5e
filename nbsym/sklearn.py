"""nbsym for scikit-learn: a classifier and a scorer. It needs the extra nbsym[sklearn]."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.data.arrays import Floats, Integers
from nbsym.data.cohort import Cohort
from nbsym.data.columns import is_categorical
from nbsym.data.spelling import label_key, quoted_list
from nbsym.errors import InputError
from nbsym.rules.cuts import Cuts
from nbsym.rules.rule import cross_table, rates
from nbsym.rules.score import Score
from nbsym.rules.search.formula_criterion import FormulaCriterion

try:
    from sklearn import base, metrics
    from sklearn.utils import multiclass, validation
except ImportError as error:
    raise ImportError('nbsym.sklearn needs scikit-learn: pip install "nbsym[sklearn]"') from error


class StageCuts(base.ClassifierMixin, base.BaseEstimator):
    """The best ordered cuts on one feature, or on the ordinal logistic score of several.

    The options are those of `nbsym.evaluate`; `direction` applies to a single feature. After `fit`, `rule_` is the
    fitted rule, `cuts_` its cuts, and `stages_` the classes from disease-free to most severe.

    Text labels need `order`, unless they are an ordered categorical. With no order and no r, utility, prevalence or
    split, they are put in the order of their features and the cuts maximise Youden's index, to which it is all one
    which end is disease-free.

    >>> from nbsym.sklearn import StageCuts
    >>> model = StageCuts(r=1 / 4).fit([[1], [2], [4], [6], [8]], [0, 0, 0, 1, 1])
    >>> model.cuts_, model.predict([[3], [7]])
    (array([5.]), array([0, 1]))
    """

    def __init__(
        self,
        *,
        order: Any = None,
        prevalence: Any = None,
        r: float | None = None,
        threshold: float | None = None,
        utility: Any = None,
        loss: Any = None,
        split: Any = None,
        method: str = "empirical",
        criterion: str = "utility",
        require: str | None = None,
        define: Any = (),
        direction: str = "auto",
        at_cut: str = "milder",
    ) -> None:
        self.order, self.prevalence, self.split = order, prevalence, split
        self.r, self.threshold, self.utility, self.loss = r, threshold, utility, loss
        self.criterion, self.require, self.define = criterion, require, define
        self.method, self.direction, self.at_cut = method, direction, at_cut

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        stated = _order_in(y) if self.order is None else self.order
        X, y = validation.validate_data(self, X, y, dtype=(np.float64, np.float32))
        multiclass.check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("At least two stages are needed, but y holds one class.")
        weights = None if sample_weight is None else _checked_weights(sample_weight, codes)
        order, criterion = self._order_and_criterion(stated, X, codes)
        columns = self._columns(X)
        cohort = Cohort.from_arrays(columns, y, order=order, weights=weights, keep=True)
        if cohort.k != len(self.classes_) or cohort.left_out["stage"]:
            raise InputError("Each class must be one stage. Pool or remove classes in y itself.")
        rule = self._rule(list(columns), criterion)
        setting = SettingOptions.among(self.get_params(), [rule]).for_cohort(cohort)
        if not setting.staged:
            raise InputError("A classifier predicts stages, so the matrix needs one row for each of them.")
        fit = rule.fit(cohort, setting)
        self.rule_, self.cuts_ = fit.rule, fit.cuts
        by_key = {label_key(label): at for at, label in enumerate(self.classes_)}
        self.stages_ = self.classes_[[by_key[label_key(stage)] for stage in cohort.stages]]
        return self

    def predict(self, X: Any) -> Any:
        validation.check_is_fitted(self)
        X = validation.validate_data(self, X, dtype=(np.float64, np.float32), reset=False)
        rule: Any = self.rule_
        return self.stages_[rule.classify(rule.rows_of(self._columns(X), keep=True))]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # its checks' three blobs are not ordered along a line
        return tags

    def _columns(self, X: Floats) -> dict[str, Floats]:
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(X.shape[1])])
        return dict(zip(names, X.T, strict=True))

    def _order_and_criterion(self, stated: Any, X: Floats, codes: Integers) -> tuple[Any, str]:
        if stated is not None:
            return stated, self.criterion
        if self.classes_.dtype.kind in "biuf":
            return self.classes_, self.criterion
        given = (self.prevalence, self.r, self.threshold, self.utility, self.loss, self.split, self.require)
        has_a_healthy_end = self.direction != "auto" or any(option is not None for option in given)
        if has_a_healthy_end or self.criterion not in ("utility", "youden"):
            return None, self.criterion
        return self.classes_[_order_along(X, codes)], "youden"

    def _rule(self, columns: list[str], criterion: str) -> Cuts | Score:
        options = {name: getattr(self, name) for name in ("method", "require", "at_cut")}
        if len(columns) == 1:
            return Cuts(columns[0], direction=self.direction, criterion=criterion, **options)
        return Score.of_columns(columns, criterion=criterion, **options)


def make_scorer(
    quantity: str, *, order: Any = None, greater_is_better: bool | None = None, **options: Any
) -> Any:
    """A scorer of any classifier's predicted stages, for `cross_val_score`, `GridSearchCV` and the like.

    `quantity` is one of the catalogue's, or one that `define` or `using` gives. The other options are those of
    `nbsym.evaluate`: `r`, `utility`, `prevalence`, `split` and so on. A quantity that falls as a test improves, such
    as `gnlr`, is negated as scikit-learn's losses are, unless `greater_is_better` says otherwise.

    >>> from nbsym.sklearn import StageCuts, make_scorer
    >>> model = StageCuts().fit([[1], [2], [6], [8]], [0, 0, 1, 1])
    >>> make_scorer("rnb_rule_in", r=1 / 4)(model, [[1], [5], [6], [9]], [0, 0, 1, 1])
    0.875
    """
    if unknown := options.keys() - vars(SettingOptions()).keys():
        raise InputError(f"make_scorer has no option {quoted_list(sorted(unknown))}.")
    valuing = replace(SettingOptions(**options), quantities=[quantity])
    return metrics.make_scorer(_score, valuing=valuing, order=order, greater=greater_is_better)


def _score(
    y_true: Any,
    y_pred: Any,
    *,
    valuing: SettingOptions,
    order: Any,
    greater: bool | None,
    sample_weight: Any = None,
) -> float:
    order = _order_in(y_true) if order is None else order
    weights = None if sample_weight is None else np.asarray(sample_weight)
    cohort = Cohort.from_arrays(
        {"y_pred": np.asarray(y_pred)}, np.asarray(y_true), order=order, weights=weights
    )
    setting = valuing.for_cohort(cohort)
    results = cohort.numbers("y_pred", levels=setting.results)
    if np.isnan(results).any():
        raise InputError("Every subject needs a predicted stage.")
    tau = rates(cross_table(results.astype(np.intp), cohort, len(setting.utility), cohort.weights))
    value = float(setting.stacked(tau, setting.asked[:1])[0])
    if greater is None:
        greater = not FormulaCriterion(setting.formula(setting.asked[0]), setting).minimised
    return value if greater else -value


def _checked_weights(sample_weight: Any, codes: Integers) -> Floats:
    weights = validation.column_or_1d(sample_weight, dtype=np.float64)
    validation.check_consistent_length(codes, weights)
    if not np.bincount(codes, weights != 0).all():
        raise InputError("In some class every sample weight is zero; each class needs a positive one.")
    return weights


def _order_in(y: Any) -> list[Any] | None:
    """That of an ordered categorical, which scikit-learn's checks would drop."""
    return list(y.dtype.categories) if is_categorical(y) and y.dtype.ordered else None


def _order_along(X: Floats, codes: Integers) -> Integers:
    """The classes along the line that best fits their means."""
    standard = (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0), X.std(axis=0), 1)
    means = np.array([standard[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
    along = np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[2][0]
    return np.argsort(means @ (along * np.sign(along[np.abs(along).argmax()])), kind="stable")
