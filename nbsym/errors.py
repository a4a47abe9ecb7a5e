"""The one exception that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that nbsym cannot use. The message names the cause, its place and the fix."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing if none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def require_choice(option: str, value: object, choices: Iterable[str]) -> None:
    known = list(choices)
    if not isinstance(value, str) or value not in known:
        raise InputError(
            f"{option} must be one of {', '.join(known)}; got {value!r}.{suggestion(str(value), known)}"
        )
