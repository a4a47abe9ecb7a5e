"""What a report must state so that its numbers can be computed again."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nbsym.data.arrays import Floats
from nbsym.data.setting import Setting
from nbsym.report.wording.options import options_in_words


@dataclass(frozen=True)
class Origin:
    """The call that made a result, and the file that it read."""

    call: str
    options: Mapping[str, Any]
    path: Path | None = None
    sha256: str = ""

    @classmethod
    def of(cls, call: str, source: Any, options: Mapping[str, Any]) -> "Origin":
        # A pipe has been used up by now, so what it held counts as data in memory.
        if not (isinstance(source, str | PathLike) and Path(source).is_file()):
            return cls(call, options)
        with open(source, "rb") as file:
            return cls(call, options, Path(source), hashlib.file_digest(file, "sha256").hexdigest())

    @property
    def inputs(self) -> tuple[Path, ...]:
        return (self.path,) if self.path else ()

    def details(self, setting: Setting | None = None, data: Sequence[Floats] = ()) -> dict[str, str]:
        """A summary's `rerun`. The `data` are hashed only where there is no file to hash."""
        details = {"Call": f"nbsym.{self.call}"}
        if self.sha256 or data:
            details["Input"] = self.path.name if self.path else "data in memory"
            details["SHA-256 of the input"] = self.sha256 or _sha256(data)
        return details | {"Options": options_in_words(self.options, setting)}


class WithOrigin:
    """For a result that keeps its call, and so knows the file that it must not write over."""

    origin: Origin

    @property
    def inputs(self) -> tuple[Path, ...]:
        return self.origin.inputs


def options_among(arguments: Mapping[str, Any], *data: str) -> dict[str, Any]:
    """A call's `locals()` on entry, less its `data` and the options that cannot change a number."""
    left_out = {*data, "workers", "scheduler"}
    return {name: value for name, value in arguments.items() if name not in left_out}


def _sha256(arrays: Iterable[Floats]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
