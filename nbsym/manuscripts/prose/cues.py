"""What the words between two formulas make of the second, and which of them may restrict a display."""

import re
from collections.abc import Iterator
from typing import Literal

from nbsym.manuscripts.scope import FaintHint, Hint
from nbsym.notation.tex import words

_NEAR = 7  # words
FormulaRole = Literal["supposed", "named", "reversed", ""]


def _cue_end(gap: str, cues: re.Pattern[str]) -> int:
    return max((cue.end() for cue in cues.finditer(gap)), default=0)


def after_cue(gap: str) -> str:
    """The words after the last "if", "let" or the like; all of them if there is none."""
    return gap[max(_cue_end(gap, words.SUPPOSING), _cue_end(gap, words.NAMING)) :]


def role_after(gap: str, previous: FormulaRole) -> FormulaRole:
    """`previous` is the role of the formula before the gap."""
    if words.EXCEPTING.search(gap) or (previous in ("supposed", "reversed") and words.OR.fullmatch(gap)):
        return "reversed"
    supposing, naming, rest = _cue_end(gap, words.SUPPOSING), _cue_end(gap, words.NAMING), after_cue(gap)
    is_consequence = words.CONSEQUENCE.search(rest)
    if naming > supposing:
        return "" if words.NOT.search(gap) or is_consequence else "named"
    if not supposing:
        is_listed = words.LISTING.fullmatch(gap) and (previous == "named" or words.FILLER.fullmatch(gap))
        return previous if is_listed and not is_consequence else ""
    if words.DENIED_CUE.search(gap[:supposing]):
        return "reversed"
    is_new_clause = "," in rest.strip(", ") or rest.strip().endswith(",") or words.STATING.search(rest)
    if is_consequence or is_new_clause:
        return ""
    return "reversed" if words.REVERSING.search(rest) else "supposed"


def qualifiers_in(gap: str, *, is_read: bool) -> Iterator[str]:
    """The phrases that may restrict a display. `is_read` says that the last one leads to a formula that is."""
    stop = len(gap)
    if is_read:
        cues = [*words.SUPPOSING.finditer(gap), *words.NAMING.finditer(gap)]
        stop = max((cue.start() for cue in cues), default=stop)
    for pattern in (words.QUALIFIER, words.NOT_ASSERTED, words.SPECIAL_CASE):
        for found in pattern.finditer(gap[:stop]):
            before, phrase = gap[: found.start()], re.split(r"[,:;.]", gap[found.start() :])[0].strip()
            if found[0] == "for" and words.OBJECT_OF_FOR.search(before):
                continue
            # In the middle of a clause, before its verb or far from the display, "for" belongs to a noun.
            rest = gap[found.end() :]
            is_remote = len(rest.split()) > _NEAR or words.VERB.search(rest)
            is_of_a_noun = found[0] == "for" and is_remote and not words.OPENS_A_CLAUSE.search(before)
            if is_of_a_noun or words.OF_A_RESULT.fullmatch(phrase):
                yield FaintHint(phrase)
            else:
                yield (
                    Hint(phrase) if pattern is words.SPECIAL_CASE or words.OF_A_STEP.match(phrase) else phrase
                )
