"""Writing a file whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from nbsym.errors import InputError


def check_writable(path: str | PathLike[str], inputs: Iterable[Path] = ()) -> Path:
    """Refuse a destination that `write_atomically` would refuse. Nothing is created."""
    path = Path(path)
    target = Path(os.path.realpath(path))
    if os.path.exists(target):
        if not target.is_file():
            raise InputError(f"Cannot write {path}: it is a folder or a device; give the name of a file.")
        if any(os.path.exists(source) and target.samefile(source) for source in inputs):
            raise InputError(f"Cannot write {path}: it is an input of this run; choose another name.")
        if not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {path}: it is read-only; choose another name.")
    check_folder(path.parent)
    return path


def check_folder(folder: str | PathLike[str]) -> Path:
    """Refuse a folder that can be neither written to nor created."""
    folder = Path(folder)
    existing = next(place for place in (folder, *folder.absolute().parents) if os.path.exists(place))
    if not existing.is_dir():
        raise InputError(f"Cannot write in {folder}: {existing} is a file; choose another place.")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write in {folder}: permission is denied; choose another place.")
    return folder


def write_atomically(path: str | PathLike[str], content: str | bytes, *, inputs: Iterable[Path] = ()) -> Path:
    """Write `content` (text as UTF-8), creating folders as needed. A failure leaves any old file as it was."""
    path = check_writable(path, inputs)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".nbsym-{os.urandom(8).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return path
