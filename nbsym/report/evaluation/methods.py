"""How an evaluation was made: its list of choices, and a paragraph for a paper."""

from nbsym import __version__
from nbsym.data.setting import Setting
from nbsym.inference.findings import Findings
from nbsym.report.evaluation.kinds import describe
from nbsym.report.evaluation.markers import is_corrected, is_flattered, noted
from nbsym.report.wording.numbers import level_name, percent
from nbsym.report.wording.phrases import counted, listed
from nbsym.report.wording.sample import design_in_words
from nbsym.report.wording.setting import prevalences, setting_choices
from nbsym.report.wording.stages import boundary_name

_NUMBERS = {2: "two", 3: "three", 4: "four", 5: "five"}


def choices(found: Findings) -> list[str]:
    setting = found.setting
    said = [*setting_choices(setting), *_rules(found), *_validation(found)]
    if not found.plan:
        said.append(f"Results: {' < '.join(setting.results)}; {setting.results[0]} is negative.")
        if any(marker.counts is None for marker in found.markers.values()):
            said.append("Rates were rescaled to sum to exactly 1.")
    said.append(
        f"Harm of testing: {setting.harm:g}. A random test gives each result as often as the marker does."
    )
    return said


def methods(found: Findings) -> str:
    said = [
        *_subjects(found),
        *_valuation(found.setting),
        *_rules(found),
        *_validation(found),
        *_intervals(found),
        *_comparisons(found),
    ]
    return " ".join([*said, f"Analyses used nbsym {__version__}."])


def _subjects(found: Findings) -> list[str]:
    sample, stages = found.sample, f"{len(found.stages)} ordered stages"
    if sample is None:
        return [f"Published classification tables over {stages} ({', '.join(found.stages)}) were reanalysed."]
    sizes = "; ".join(
        f"{stage}, n = {size:,}" for stage, size in zip(found.stages, sample.sizes, strict=True)
    )
    said = [f"The analysis covered {counted(int(sample.sizes.sum()), 'subject')} in {stages} ({sizes})."]
    if any(marker.missing for marker in found.markers.values()):
        said.append("Subjects without a value were left out for that marker only.")
    if design := design_in_words(sample):
        said.append(f"All estimates allow for {design}.")
    return said


def _valuation(setting: Setting) -> list[str]:
    terms = "under a prespecified matrix of utilities for each action and stage"
    if not setting.matrix_given:
        origin = "" if setting.r_given else ", equal to the prevalence"
        terms = (
            f"for {boundary_name(setting)}, at a threshold probability of {percent(setting.threshold, 1)}{origin} "
            f"(cost-benefit ratio {setting.r:.3g})"
        )
    harm = f", with a harm of testing of {setting.harm:.3g}" if setting.harm else ""
    origin = "taken as known" if setting.subjects_behind_rho is None else "estimated from the sample"
    return [
        "Tests were judged by their gain (relative utility), the net benefit over the best decision without a test "
        f"as a share of a perfect test's, {terms}{harm}.",
        f"Stage prevalences ({prevalences(setting)}) were {origin}.",
    ]


def _rules(found: Findings) -> list[str]:
    alike: dict[str, list[str]] = {}
    for marker in noted(found):
        alike.setdefault(describe(marker).methods, []).append(marker.name)
    if len(alike) == 1:
        return list(filter(None, alike))
    return [f"For {listed(names)}, {text[0].lower()}{text[1:]}" for text, names in alike.items() if text]


def _validation(found: Findings) -> list[str]:
    plan, markers = found.plan, found.markers.values()
    if plan is None or not any(map(is_corrected, markers)):
        if any(map(is_flattered, markers)):
            return [
                "Nothing was resampled, so the values are apparent, and flatter rules chosen from these subjects."
            ]
        return ["No rule was fitted to these subjects, so nothing was resampled."] if plan else []
    folds = next((one.assessment.validation.folds for one in markers if one.assessment.validation), 5)
    units = "holding out whole clusters" if found.sample and found.sample.clusters else "stratified by stage"
    scope = f" of the {found.screened} markers with the best apparent values" if found.screened else ""
    return [
        f"Performance{scope} was estimated by repeated {_NUMBERS.get(folds, folds)}-fold cross-validation, {units} "
        f"({plan.resamples:,} fits, seed {plan.seed}), with all that is learnt from the data learnt again in each fit.",
        "Net benefits are those in the held-out subjects; sensitivity, specificity and predictive values are those "
        "of the reported rule, corrected for optimism.",
    ]


def _intervals(found: Findings) -> list[str]:
    if not any(marker.intervals for marker in noted(found)):
        return []
    rules, replicates = "and take the rules as fixed", ""
    if any(map(is_corrected, noted(found))):
        rules = "with the variance between the repeats of the cross-validation added for fitted rules"
        replicates = " or, for a fitted rule where that is larger, from Rao-Wu bootstrap replicates"
    said = [
        f"The {level_name(found.setting.level)} confidence intervals come from the delta method, {rules}."
    ]
    if design_in_words(found.sample):
        said.append(f"Variances under the design come from Taylor linearisation{replicates}.")
    return said


def _comparisons(found: Findings) -> list[str]:
    said = []
    if any(pair.intervals for pair in found.comparisons):
        said.append(
            "Markers were compared in the subjects who had both, without adjustment for multiplicity."
        )
    if found.groups:
        own = "" if found.setting.subjects_behind_rho is None else ", at its own prevalence"
        said.append(f"The analysis was repeated in each group of {found.by}{own}.")
    return said
