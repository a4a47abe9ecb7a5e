"""A call's options, as they would be typed again."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from nbsym.data.setting import Setting

_LONGEST_OPTION = 2000


def options_in_words(options: Mapping[str, Any], setting: Setting | None) -> str:
    """Matrices are spelt out, since their files may change."""
    given = {name: value for name, value in options.items() if value is not None and not _is_empty(value)}
    if setting is not None and setting.matrix_given:
        given.pop("loss", None)
        given["utility"] = setting.utility
    return ", ".join(f"{name}={_shown(value)[:_LONGEST_OPTION]}" for name, value in given.items())


def _is_empty(value: Any) -> bool:
    return isinstance(value, list | tuple) and not value


def _shown(value: Any) -> str:
    if hasattr(value, "dist"):
        arguments = [
            *map(_shown, value.args),
            *(f"{name}={_shown(given)}" for name, given in value.kwds.items()),
        ]
        return f"{getattr(value.dist, 'name', 'distribution')}({', '.join(arguments)})"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_shown, value[:_LONGEST_OPTION]))}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_shown(part)}" for key, part in value.items()) + "}"
    if isinstance(value, PathLike):
        return repr(Path(value).name)
    return repr(value.tolist() if hasattr(value, "tolist") else value)
