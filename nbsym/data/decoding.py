"""From a path to its bytes or its text."""

import io
from os import PathLike
from pathlib import Path
from typing import Any

from nbsym.errors import InputError

MAX_FILE_BYTES = 2 * 1024**3
# The sample is empty, since it would be judged by how much it looks like prose, which LaTeX and tables do not:
# "Aβ42" in UTF-8 would come out as Windows-1252.
_FIRST_THAT_DECODES: dict[str, Any] = {
    "cp_isolation": ["utf_8", "utf_16", "cp1252"],
    "steps": 1,
    "chunk_size": 0,
    "preemptive_behaviour": False,
}


def check_readable(path: str | PathLike[str], *, max_bytes: int = MAX_FILE_BYTES) -> Path:
    """`path`, once it is known to be a file that can be opened and is within the limit of size."""
    path = Path(path)
    try:
        size = path.stat().st_size
        if path.is_dir():
            raise InputError(f"{path} is a folder; name a file in it.")
        if path.is_file():  # opening a pipe would use it up
            path.open("rb").close()
    except FileNotFoundError:
        raise InputError(f"{path} does not exist; check the name and the folder.") from None
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', error)}.") from None
    _check_size(path, size, max_bytes)
    return path


def read_bytes(path: str | PathLike[str], *, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    path = check_readable(path, max_bytes=max_bytes)
    with path.open("rb") as file:
        data = file.read() if path.is_file() else file.read(max_bytes + 1)
    _check_size(path, len(data), max_bytes)
    return data


def decode(data: bytes, name: object, encoding: str | None = None) -> str:
    """The text of a file in `encoding`, or else in UTF-8, UTF-16 or Windows-1252. Every line ends in \\n."""
    from charset_normalizer import from_bytes

    try:
        text = str(from_bytes(data, **_FIRST_THAT_DECODES)[0]) if encoding is None else str(data, encoding)
    except (IndexError, UnicodeError):
        text = None
    except (LookupError, TypeError):
        raise InputError(f"{encoding!r} is not an encoding; name one such as cp1251 or shift_jis.") from None
    if text is None or "\0" in text:
        raise InputError(
            f"{name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}; save it again as UTF-8 text."
        )
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text.removeprefix("\ufeff"), final=True)


def read_text(path: str | PathLike[str], *, max_bytes: int = MAX_FILE_BYTES) -> str:
    return decode(read_bytes(path, max_bytes=max_bytes), path)


def _check_size(path: Path, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InputError(
            f"{path} is over the limit of {max_bytes / 1024**2:,.4g} MiB; keep only the part that is needed."
        )
