"""Output that cannot be written must not pass for a refutation."""

import os
import subprocess
import sys

import pytest


def run(*arguments, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-m", "nbsym", *arguments]
    return subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment, check=False
    )


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [("prove", "tp > 0"), ("--help",)])
def test_a_full_disk_is_an_error_with_exit_code_2(arguments):
    with open("/dev/full", "w") as full:
        done = run(*arguments, stdout=full)
    assert (done.returncode, done.stderr) == (
        2,
        b"Error: Cannot finish the output: No space left on device.\n",
    )


def test_a_closed_pipe_ends_quietly_with_exit_code_2():
    reading, writing = os.pipe()
    os.close(reading)
    done = run("--help", stdout=writing)
    os.close(writing)
    assert (done.returncode, done.stderr) == (2, b"")


def test_greek_in_a_windows_pipe_keeps_the_verdict(tmp_path):
    (paper := tmp_path / "Aβ.tex").write_text(r"\[ \mathrm{FP} = \rho_0 \tau_{00} \]")
    done = run("check", str(paper), PYTHONIOENCODING="cp1252")
    assert done.returncode == 1
    assert rb"A\u03b2.tex:1: refuted" in done.stdout
