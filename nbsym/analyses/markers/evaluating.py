"""`nbsym.evaluate`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from nbsym.analyses.execution import Execution
from nbsym.analyses.inputs.markers import COMBINED, Markers, columns_named, rules_for
from nbsym.analyses.inputs.options import Prevalence, Seed, plan_for, population_for, seed_of
from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.analyses.markers.evaluation import Evaluation
from nbsym.analyses.markers.panel import Panel
from nbsym.analyses.markers.studying import study, with_groups
from nbsym.analyses.rerun import Origin, options_among
from nbsym.data.cohort import Cohort

if TYPE_CHECKING:
    from nbsym.analyses.inputs.own_model import Assume, Define, Using


def evaluate(
    frame: Any,
    stage: str | None = None,
    markers: Markers = None,
    order: Any = None,
    prevalence: Prevalence | None = None,
    r: float | None = None,
    utility: Any = None,
    loss: Any = None,
    method: str | Sequence[Any] = "empirical",
    criterion: str = "utility",
    cuts: Sequence[float] | Mapping[str, Sequence[float]] | None = None,
    direction: str = "auto",
    n_resamples: int | None = None,
    rng: Seed = 0,
    *,
    require: str | None = None,
    split: Any = None,
    by: str | None = None,
    level: float = 0.95,
    quantities: str | Sequence[str] = (),
    define: "Define" = (),
    assume: "Assume" = (),
    using: "Using" = None,
    threshold: float | None = None,
    harm: float = 0.0,
    at_cut: str = "milder",
    bandwidth: float | Sequence[float] | None = None,
    combine: bool = False,
    population: int = 1000,
    workup_risk: float | None = None,
    missed_risk: float | Sequence[float] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> Evaluation:
    """Fit a rule for each marker, cross-validate it, and rank and compare the markers.

    - `frame`: a `Cohort`; or a data frame, a dict of columns or a file, with `stage`, `order` and any other
      option of `Cohort`, such as `missing`, `sheet`, `weights` or `where`.
    - `markers`: columns, or a dict that names columns and rules such as `Cuts`. By default, every other numeric
      column but identifiers.
    - `split`: the mildest stage that counts as diseased, for r and the ranking; by default the second.
    - `quantities`: names or formulas to report and compare beside the usual ones. `define`, `assume` and
      `using` give your own, as for `derive`.
    - `by`: a column of groups, each of which is also evaluated by itself. `level`: that of the intervals.
    - `prevalence`: one share for each stage; by default the sample's.
    - `r` or `threshold`: the harm of a false positive over the benefit of a true one; by default the prior
      odds. `utility` or `loss` is a full matrix instead, with a row for each action and a column for each
      stage. `harm` is the cost of testing in the same units.
    - `method`: empirical, kernel (with `bandwidth`), normal, boxcox, or a frozen scipy.stats distribution for
      each stage. `criterion`: utility, or any quantity. `require`: a claim that the cuts must meet.
    - `cuts`: fixed cuts in stage order, or a dict of them for some markers. `direction`: auto, higher or
      lower; a lone fixed cut needs it. `at_cut`: whether a value equal to a cut goes to the milder or
      the severer stage.
    - `combine`: also evaluate the `Score` of the markers that are plain columns, named "combined".
    - `population`, `workup_risk`, `missed_risk`: the size of the yield table, and the shares of false
      positives and of missed cases who come to harm.
    - `n_resamples`: the number of fits in repeated five-fold validation; by default 1,000, or none above
      100,000 subjects. `rng` is the seed.
    - `workers`, `scheduler`: the number of local cores, or the address of a Dask scheduler.

    >>> import nbsym
    >>> data = {"stage": [0] * 6 + [1] * 6, "marker": [1, 2, 3, 4, 5, 8, 6, 7, 9, 10, 11, 12]}
    >>> result = nbsym.evaluate(data, stage="stage", markers=["marker"]).markers["marker"]
    >>> result.cuts, round(result.estimates["rnb_rule_in"], 3)
    (array([5.5]), 0.833)
    >>> result.validated["rnb_rule_in"] < result.estimates["rnb_rule_in"]
    True
    """
    options = options_among(locals(), "frame", "reading")
    seed, execution = seed_of(rng), Execution(workers, scheduler)
    cohort = Cohort.of(frame, stage, [*columns_named(markers), *([by] if by else [])], order=order, **reading)
    rules, identifiers = rules_for(markers, cohort, options)
    valuing = SettingOptions.among(options, rules.values())
    setting, plan = valuing.for_cohort(cohort), plan_for(len(cohort), n_resamples, seed, workers)
    panel = Panel(cohort, rules, setting, plan, execution)
    people = population_for(setting, population, workup_risk, missed_risk)
    studied = partial(study, people=people, may_screen=n_resamples is None)
    with execution.limited():
        found = studied(panel)
        if by is not None:
            found = with_groups(found, panel, by, valuing, studied)
    if combine and COMBINED in found.markers:
        regression = found.markers[COMBINED].assessment.fit.parameters
        found = replace(found, combination={name: regression[name] for name in ("intercept", "slopes")})
    origin = Origin("evaluate", options | cohort.options | {"rng": seed}, cohort.path, cohort.sha256)
    inputs = (*setting.inputs, *origin.inputs)
    return Evaluation.of(
        replace(found, identifiers=identifiers, rerun=origin.details(setting), inputs=inputs)
    )
