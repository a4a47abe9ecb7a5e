"""`nbsym.validate`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from nbsym.analyses.inputs.markers import CUT_OPTIONS, columns_named
from nbsym.analyses.markers.evaluating import evaluate
from nbsym.analyses.markers.evaluation import Evaluation
from nbsym.analyses.rerun import Origin
from nbsym.data.cohort import OPTIONS, Cohort
from nbsym.data.spelling import LabelKey, label_key, quoted_list
from nbsym.errors import InputError
from nbsym.inference.findings import Findings
from nbsym.inference.resampling import Plan
from nbsym.report.summary import Summary
from nbsym.report.validation import validation_summary
from nbsym.rules.development import Development
from nbsym.rules.loading import load_rule
from nbsym.rules.records import to_record
from nbsym.rules.rule import Rule

_FOR_FITTING = {*CUT_OPTIONS, "cuts", "combine", "markers"}


@dataclass(frozen=True, repr=False)
class ExternalValidation(Evaluation):
    """An evaluation in new subjects. `.development` has, by name, how each rule did where it was made."""

    @property
    def development(self) -> dict[str, Development]:
        rules = {name: marker.requested for name, marker in self.markers.items()}
        return {name: rule.development for name, rule in rules.items() if rule and rule.development}

    def record(self) -> dict[str, Any]:
        return super().record() | {"development": to_record(self.development)}

    def _summarise(self) -> Summary:
        summary = super()._summarise()
        return validation_summary(self, self.development, summary) if self.development else summary


def validate(rule: Any, frame: Any, stage: str | None = None, **options: Any) -> ExternalValidation:
    """Try a fitted rule on other subjects, and show how it does beside how it did. Nothing is refitted.

    `rule` is a marker's `.rule` or its saved file. A list or a dict of several compares them, and may hold given
    rules too, such as `Cuts(..., at=...)`. `frame` and the options are those of `evaluate`.

    Unless options say otherwise, the stages, the split, r, the utilities and the harm are those that the first rule
    was made for. The prevalence is the new subjects' own, unless one was given when it was made.

    >>> import nbsym
    >>> made = nbsym.evaluate({"stage": [0, 0, 0, 1, 1, 1], "x": [1, 2, 3, 7, 8, 9]}, "stage", ["x"])
    >>> new = {"stage": [0, 0, 1, 1], "x": [1, 6, 7, 8]}
    >>> nbsym.validate(made.markers["x"].rule, new).markers["x"].estimates["specificity"]
    0.5
    """
    if fitting := sorted(options.keys() & _FOR_FITTING):
        raise InputError(f"validate refits nothing, so leave out {', '.join(fitting)}.")
    rules, files = _named(rule)
    made = [one.development for one in rules.values() if one.development]
    given = {name: value for name, value in options.items() if value is not None}
    reading = {name: given.pop(name) for name in OPTIONS if name in given}
    if made and not isinstance(frame, Cohort):
        stage, reading = stage or made[0].stage_column, {"order": made[0].stages} | made[0].reading(reading)
    cohort = Cohort.of(frame, stage, columns_named(rules), **reading)
    for development in made:
        _require_same_stages(development, cohort)
    if made:
        given = _made_for(made[0], cohort.stages, given) | given
    given.pop("n_resamples", None)
    # With no resamples, evaluate would call the values apparent. These rules learn nothing, so none is drawn.
    found = _unresampled(evaluate(cohort, markers=rules, n_resamples=1, **given))
    origin = Origin("validate", {"rule": rules, **given, **cohort.options}, cohort.path, cohort.sha256)
    found = replace(found, rerun=origin.details(found.setting), inputs=(*found.inputs, *files))
    return ExternalValidation(**vars(found))


def _unresampled(found: Findings) -> Findings:
    return replace(
        found, plan=Plan(), groups={label: _unresampled(one) for label, one in found.groups.items()}
    )


def _named(given: Any) -> tuple[dict[str, Rule], list[Path]]:
    """The rules by name, and the files that they were read from."""
    if isinstance(given, Mapping):
        entries: list[tuple[Any, Any]] = list(given.items())
    else:
        entries = [(None, one) for one in (given if isinstance(given, list | tuple) else [given])]
    rules: dict[str, Rule] = {}
    for name, source in entries:
        rule = load_rule(source) if isinstance(source, str | PathLike) else source
        if not isinstance(rule, Rule) or rule.learns:
            raise InputError(
                f"validate takes fitted rules, such as result.markers[name].rule; got a {type(rule).__name__}."
            )
        name = str(name or (rule.name if rule.name not in rules or rule is source else source))
        if name in rules:
            raise InputError(f"Two rules are named {name!r}. Give each its own name, in a dict.")
        rules[name] = rule
    return rules, [Path(source) for _, source in entries if isinstance(source, str | PathLike)]


def _require_same_stages(development: Development, cohort: Cohort) -> None:
    """Another study may call its stages by other names, but a name cannot move to another place."""
    then, now = (list(map(label_key, stages)) for stages in (development.stages, cohort.stages))
    renumbered = _are_rising_numbers(then) and _are_rising_numbers(now)
    moved = not renumbered and any(key in then and then.index(key) != at for at, key in enumerate(now))
    if len(then) != len(now) or moved:
        raise InputError(
            f"The rule {development.name!r} was made for the stages {quoted_list(development.stages)}, but these "
            f"subjects have {quoted_list(cohort.stages)}. Give an --order that matches, pooling stages if need be."
        )


def _are_rising_numbers(keys: list[LabelKey]) -> bool:
    return keys == sorted(key for key in keys if isinstance(key, float))


def _made_for(development: Development, stages: list[str], given: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `evaluate` that give the rule's own setting, without those that the user has replaced."""
    options: dict[str, Any] = {"split": stages[development.stages.index(development.split)]}
    if development.prevalence_given:
        options["prevalence"] = development.prevalence
    if "threshold" not in given:
        options["r"] = development.r
    if given.keys() & {"utility", "loss"}:
        return options  # without the harm, which was in other units
    if development.utility is not None:
        import pandas as pd

        actions = stages if development.actions == development.stages else development.actions
        axes = pd.Index(actions, name="action"), pd.Index(stages, name="true stage")
        options["utility"] = pd.DataFrame(development.utility, *axes)
    return options | {"harm": development.harm}
