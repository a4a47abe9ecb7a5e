"""`nbsym.simulate`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nbsym.analyses.execution import EFFORT_OF_A_FIT, Execution
from nbsym.analyses.inputs.families import distribution
from nbsym.analyses.inputs.options import MOST_RESAMPLES, Seed, seed_of
from nbsym.analyses.inputs.settings import SettingOptions
from nbsym.analyses.rerun import Origin, options_among
from nbsym.analyses.result import Result
from nbsym.data.arrays import Floats, Integers
from nbsym.data.checks import numbers, whole_number
from nbsym.data.options import one_or_many
from nbsym.errors import InputError, require_choice
from nbsym.inference.simulation import Scenario, SimulatedStudies, performance, run_studies
from nbsym.report.formats.json import strict
from nbsym.report.simulation import simulation_summary
from nbsym.report.summary import Summary
from nbsym.rules.cuts import Cuts
from nbsym.rules.search.options import METHODS, checked_distributions

if TYPE_CHECKING:
    from nbsym.analyses.inputs.own_model import Assume, Define, Using

STUDIES_IN_A_TASK = 25
MOST_STUDIES = 1_000_000
LARGEST_STAGE = 10_000_000


@dataclass(frozen=True, repr=False)
class Simulation(SimulatedStudies, Result):
    """`.rows` has one dict for each design, quantity and estimator."""

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.setting.inputs

    def to_dict(self) -> dict[str, Any]:
        return strict({name: getattr(self, name) for name in ("n_studies", "n_resamples", "seed", "rows")})

    def _summarise(self) -> Summary:
        return simulation_summary(self)


def simulate(
    distributions: Sequence[Any] | Mapping[str, Sequence[Any]],
    sizes: int | Sequence[int] | Sequence[Sequence[int]],
    prevalence: Any = None,
    *,
    methods: str | Sequence[str] = "empirical",
    criteria: str | Sequence[str] | None = None,
    criterion: str | None = None,
    quantities: str | Sequence[str] = ("relative_utility", "rnb_rule_in"),
    r: float | None = None,
    threshold: float | None = None,
    utility: Any = None,
    loss: Any = None,
    harm: float = 0.0,
    split: Any = None,
    level: float = 0.95,
    define: "Define" = (),
    assume: "Assume" = (),
    using: "Using" = None,
    direction: str = "auto",
    consecutive: bool = False,
    n_studies: int = 500,
    n_resamples: int = 200,
    rng: Seed = 0,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Simulation:
    """Bias, RMSE and interval coverage of `evaluate` against the exact truth, with Monte Carlo errors.

    `distributions` has one for each stage, as a frozen scipy.stats distribution or as text such as
    "normal(0, 1)"; a dict of such lists names several scenarios. `sizes` and `prevalence` have one value for
    each stage, or are lists of such lists; a single size serves every stage. Every combination with `methods`
    and `criteria` (or one `criterion`) is run, on the same simulated subjects. With `consecutive`,
    only the total size is fixed and each study estimates the prevalence. The other options are `evaluate`'s.

    >>> import nbsym
    >>> study = nbsym.simulate(["normal(0, 1)", "normal(1, 1)"], sizes=30, n_studies=50, n_resamples=50)
    >>> apparent, validated = study.rows[:2]
    >>> apparent["bias"] > abs(validated["bias"])
    True
    """
    options = options_among(locals())
    seed, execution = seed_of(rng), Execution(workers, scheduler)
    if criteria is not None and criterion is not None:
        raise InputError("Give one criterion, or a list of criteria, not both.")
    aims = _names("criteria", (criterion or "utility") if criteria is None else criteria)
    whole_number("n_studies", n_studies, 2, MOST_STUDIES)
    whole_number("n_resamples", n_resamples, 0, MOST_RESAMPLES)
    valuing = SettingOptions.among(options | {"quantities": _names("quantities", quantities)})
    labels, designs = [], []
    for stream, (scenario, sources, stage_sizes) in enumerate(_samples(distributions, sizes)):
        stages = [str(stage) for stage in range(len(sources))]
        shares = [stage_sizes / stage_sizes.sum()] if prevalence is None else _alternatives(prevalence)
        for rho, method, aim in product(shares, _names("methods", methods), aims):
            require_choice("The method", method, METHODS)
            setting = replace(valuing, prevalence=rho, criteria=[aim]).for_stages(stages)
            rule = Cuts("marker", method=method, criterion=aim, direction=direction)
            designs.append(
                Scenario(sources, stage_sizes, rule, setting, n_resamples, (seed, stream), consecutive)
            )
            shown = {"scenario": scenario, "sizes": stage_sizes.tolist(), "prevalence": setting.rho.tolist()}
            labels.append(shown | {"r": setting.r, "method": method, "criterion": aim})
    with execution.limited():
        rows = [
            label | row
            for label, own in zip(labels, _run(designs, n_studies, execution), strict=True)
            for row in own
        ]
    first = designs[0].setting
    rerun = Origin("simulate", options | {"rng": seed}).details(first)
    return Simulation(rows, n_studies, n_resamples, seed, prevalence is not None, first, rerun)


def _run(designs: Sequence[Scenario], studies: int, execution: Execution) -> Iterator[list[dict[str, Any]]]:
    """The rows of each design."""
    optima = [design.optimum() for design in designs]
    batches = [range(at, min(at + STUDIES_IN_A_TASK, studies)) for at in range(0, studies, STUDIES_IN_A_TASK)]
    tasks = [(design, batch, best) for design, best in zip(designs, optima, strict=True) for batch in batches]
    effort = studies * sum(
        design.sizes.sum() * (design.resamples + 5) + EFFORT_OF_A_FIT for design in designs
    )
    outcomes = iter(execution.map("Studies", run_studies, tasks, effort))
    for design, best in zip(designs, optima, strict=True):
        yield list(_rows(design, best, np.concatenate([next(outcomes) for _ in batches])))


def _alternatives(given: Any) -> list[Any]:
    nested = isinstance(given, Sequence | np.ndarray) and len(given) and hasattr(given[0], "__len__")
    return list(given) if nested and not isinstance(given, str) else [given]


def _names(option: str, given: str | Sequence[str]) -> list[str]:
    names = list(dict.fromkeys(one_or_many(given)))
    if not names:
        raise InputError(f"{option} is empty; give at least one.")
    return names


def _samples(distributions: Any, sizes: Any) -> Iterator[tuple[str, Sequence[Any], Integers]]:
    if not isinstance(distributions, Mapping | list | tuple) or not distributions:
        raise InputError("distributions must be a list with one for each stage, or a dict of such lists.")
    scenarios = distributions if isinstance(distributions, Mapping) else {"": distributions}
    for (scenario, given), listed in product(scenarios.items(), _alternatives(sizes)):
        sources = checked_distributions([distribution(source) for source in given], len(given))
        counts = numbers("sizes", listed)
        if (
            len(counts) not in (1, len(sources))
            or not ((counts % 1 == 0) & (counts >= 2) & (counts <= LARGEST_STAGE)).all()
        ):
            raise InputError(
                f"sizes needs one whole number from 2 to {LARGEST_STAGE:,}, or one for each of the "
                f"{len(sources)} stages; got {listed!r}."
            )
        yield str(scenario), sources, np.broadcast_to(counts, len(sources)).astype(np.int64)


def _rows(design: Scenario, optimum: Floats, outcomes: Floats) -> Iterator[dict[str, Any]]:
    cuts = [f"cut {cut + 1}" for cut in range(len(optimum) - len(design.setting.asked))]
    for at, name in enumerate([*design.setting.asked, *cuts]):
        validated = design.resamples and name not in cuts
        for estimator in ("apparent", "validated") if validated else ("apparent",):
            described = {"quantity": name, "estimator": estimator, "optimum": float(optimum[at])}
            yield described | performance(outcomes[..., at], estimator)
