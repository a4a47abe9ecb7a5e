"""The files of a document: finding them, and turning places in them into lines."""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbsym.errors import InputError

MAX_FILES = 1000
MAX_DEPTH = 15  # of files that include files, as in TeX
MAX_CHARACTERS = 20_000_000


@dataclass(frozen=True)
class Source:
    name: str
    text: str

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]

    def line_of(self, at: int) -> int:
        return bisect_left(self._line_ends, at) + 1


class Files:
    """`read` gives a file's text."""

    def __init__(self, main: Path, read: Callable[[Path], str]) -> None:
        self.folders = [main.parent]  # where names are looked up, the last first
        self._read = read
        self._open: list[Path] = []
        self._count = self._characters = 0

    def find(self, names: Iterable[str], *, beside_first: bool = False) -> Path | None:
        beside = [path.parent for path in self._open[-1:]]
        folders = beside + self.folders[::-1] if beside_first else self.folders[::-1] + beside
        paths = [folder / name for name in names for folder in folders]
        return next((Path(os.path.normpath(path)) for path in paths if os.path.isfile(path)), None)

    @contextmanager
    def opened(self, path: Path) -> Iterator[Source]:
        self._count += 1
        if len(self._open) >= MAX_DEPTH or self._count > MAX_FILES:
            raise InputError(
                f"Files may nest {MAX_DEPTH} deep and number {MAX_FILES:,}. Does {path} include itself?"
            )
        text = self._read(path)
        self._characters += len(text)
        if self._characters > MAX_CHARACTERS:
            raise InputError(
                f"With {path}, the document is past {MAX_CHARACTERS:,} characters. Check it a chapter at a time."
            )
        self._open.append(path)
        try:
            yield Source(str(path), text)
        finally:
            self._open.pop()
