"""Running pandoc, which reads and writes Word's files."""

import shutil
import subprocess

from nbsym.errors import InputError

_SECONDS = 120


def pandoc(arguments: list[str], task: str, text: str = "") -> bytes:
    if not (program := shutil.which("pandoc")):
        raise InputError(f"pandoc is needed to {task}. Install it from pandoc.org, and put it on the PATH.")
    try:
        run = subprocess.run(
            [program, *arguments], input=text.encode(), capture_output=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"pandoc took over {_SECONDS} s to {task}.") from None
    if run.returncode:
        raise InputError(f"pandoc could not {task}: {run.stderr.decode(errors='replace').strip()[:300]}")
    return run.stdout
