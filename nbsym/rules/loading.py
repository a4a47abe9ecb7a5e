"""`nbsym.load_rule`."""

import json
from os import PathLike

from nbsym.data.decoding import read_text
from nbsym.errors import InputError
from nbsym.rules.fitted_cuts import FittedCuts
from nbsym.rules.grey_zone import FittedGreyZone
from nbsym.rules.probabilities import FittedProbabilities
from nbsym.rules.records import from_record
from nbsym.rules.rule import FORMAT, VERSION, FittedRule
from nbsym.rules.score import FittedScore

KINDS = {kind.kind: kind for kind in (FittedCuts, FittedGreyZone, FittedScore, FittedProbabilities)}
MAX_RULE_BYTES = 1024**2


def load_rule(path: str | PathLike[str]) -> FittedRule:
    """The rule that `rule.save` or `--save-rule` wrote. Its file holds numbers and labels, and nothing is run.

    >>> import nbsym
    >>> data = {"stage": [0, 0, 0, 1, 1, 1], "x": [1, 2, 3, 7, 8, 9]}
    >>> _ = nbsym.evaluate(data, "stage", ["x"]).markers["x"].rule.save("rule.json")
    >>> nbsym.load_rule("rule.json").predict({"x": [4, None, 6]}).tolist()
    ['0', nan, '1']
    """
    if not isinstance(path, str | PathLike):
        raise InputError(f"Give the name of a rule's file; got a {type(path).__name__}.")
    text = read_text(path, max_bytes=MAX_RULE_BYTES)
    again = "Save the rule again with --save-rule, or with rule.save in Python."
    try:
        record = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a rule's file ({error}). {again}") from None
    if not isinstance(record, dict) or record.pop("format", None) != FORMAT:
        raise InputError(f'{path} is not a rule\'s file: it lacks "format": "{FORMAT}". {again}')
    version, kind = record.pop("format_version", None), record.pop("kind", None)
    if type(version) is int and version > VERSION:
        raise InputError(
            f"{path} has format version {version}, from a newer nbsym; this one reads up to version {VERSION}. "
            "Upgrade nbsym to open it."
        )
    try:
        if type(version) is not int or version < 1:
            raise InputError(f"format_version must be a whole number from 1; it is {repr(version)[:60]}.")
        if not isinstance(kind, str) or kind not in KINDS:
            raise InputError(f"kind must be one of {', '.join(KINDS)}; it is {repr(kind)[:60]}.")
        return from_record(KINDS[kind], record, "the rule")
    except InputError as error:
        raise InputError(f"{path} is damaged: {error} {again}") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(entries := dict(pairs)) < len(pairs):
        raise ValueError("an entry stands twice")
    return entries
