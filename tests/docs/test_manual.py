"""Runs every example in the manual and in the public docstrings."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import matplotlib
import pytest

import nbsym
from docs.generate import pages

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)

matplotlib.use("Agg")


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    nbsym.demo(folder)
    return folder


def run_commands(script, cli):
    printed = ""
    for line in script.replace("\\\n", " ").splitlines():
        if line.startswith("nbsym "):
            expected = re.search(r"# exit (\d)$", line)
            run = cli(*shlex.split(line, comments=True)[1:])
            assert run.exit_code == (int(expected[1]) if expected else 0), f"{line}\n{run.output}"
            printed += run.output
    return printed


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))],
    ids=lambda page: page.name,
)
def test_the_examples_run_and_print_what_the_page_shows(page, examples, cli, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "work"))
    namespace = {}
    for language, code, shown in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        printed = capsys.readouterr().out if language == "python" else run_commands(code, cli)
        assert [line for line in shown.splitlines() if line.strip() != "..." and line not in printed] == [], (
            printed
        )


@pytest.mark.parametrize("name", sorted(set(nbsym.__all__) - {"InputError"}))
def test_the_docstring_example_holds(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (example,) = doctest.DocTestFinder(recurse=False).find(getattr(nbsym, name))
    outcome = doctest.DocTestRunner().run(example)
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_the_generated_pages_are_fresh():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, "Refresh them with: python docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
