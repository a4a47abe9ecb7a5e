import csv
import io
import json
import pickle
import re
import subprocess
import sys

import click
import docx
import numpy as np
import pytest
from click.testing import CliRunner

import nbsym
from nbsym import InputError
from nbsym.cli.output import result_options
from nbsym.report.formats.text import WIDTH
from nbsym.report.summary import Summary, Table
from nbsym.report.wording.numbers import number
from tests.report.browser import ask
from tests.report.example import NAMES, Example


def run(*arguments, compute=Example, inputs=()):
    command = click.command()(
        result_options(lambda output: output.deliver(lambda _: compute(), tuple(inputs)))
    )
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return Example().report(tmp_path_factory.mktemp("report") / "report.html")


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.67549, "0.6755"), (-0.0, "0"), (1013456.5, "1013456.5"), (12345678, "12345678"), (2e4, "20000")],
)
def test_numbers_keep_what_matters(value, text):
    assert number(value) == text


def test_text_fits_the_page_and_cannot_drive_the_terminal():
    text = str(Example())
    assert max(map(len, text.splitlines())) <= WIDTH
    assert "\x1b" not in text
    assert all(
        part in text
        for part in ("0.51 (0.40-0.60)", "(-0.10 to 0.05)", "2.34565", "benefit 7", "Note: Only 3")
    )


def test_the_screen_shows_the_printed_rows_and_exports_hold_all():
    class Screened(Example):
        def _summarise(self):
            rows = [[f"gene{at}"] for at in range(30)]
            tables = {
                "top": Table("Top", ["A"], rows, printed=2),
                "all": Table("All", ["B"], rows, printed=0),
            }
            return Summary("Screen", [], tables)

    for shown in (str(Screened()), Screened()._repr_html_()):
        assert re.findall(r"gene\d+", shown) == ["gene0", "gene1"]
        assert "First 2 of 30 rows" in shown
    assert len(Screened().to_frame("top")) == len(Screened().to_frame("all")) == 30


def test_the_summary_is_built_once_and_left_out_of_a_pickle():
    result = Example()
    assert result.summary() is result.summary()
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_csv_keeps_numbers_and_disarms_formulas():
    rows = list(csv.DictReader(io.StringIO(Example().to_csv())))
    assert [row["Marker"] for row in rows[:2]] == [NAMES[0], "'=1+1"]
    assert [row["Relative utility"] for row in rows[:2]] == ["0.51234", "-0.02"]
    assert rows[1]["Relative utility low"] == "-0.1"


def test_a_frame_holds_numbers_and_untouched_names():
    frame = Example().to_frame()
    assert frame["Marker"].tolist() == NAMES
    np.testing.assert_array_equal(frame["Relative utility high"], [0.6, 0.05, np.nan, np.nan])
    with pytest.raises(InputError, match="Did you mean 'ranking'"):
        Example().to_frame("rankin")


def test_latex_compiles_within_the_margins(tmp_path, program):
    tables = [path.stem for path in Example().save_tables(tmp_path) if path.suffix == ".tex"]
    assert tables == ["ranking", "wide", "long"]
    body = "".join(rf"\input{{{name}}}" for name in tables)
    preamble = r"\documentclass{article}\usepackage{booktabs,longtable}"
    (tmp_path / "main.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-no-shell-escape", "main.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0
    assert b"Overfull" not in done.stdout


def test_results_go_to_stdout_and_notes_to_stderr():
    text, as_json = run(), run("--json")
    assert "prior odds" in text.stdout
    assert "Only 3" in text.stderr
    assert "Only 3" not in text.stdout
    assert json.loads(as_json.stdout) == {"gplr": ["Infinity", "-Infinity", None], "n": 3}
    assert "prior odds" in as_json.stderr


@pytest.mark.parametrize(("format", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_figures_are_written_in_each_format(tmp_path, format, start):
    run("--figures", tmp_path / "new", "--figure-format", format)
    assert (tmp_path / "new" / f"forest.{format}").read_bytes().startswith(start)


def test_destinations_are_checked_before_the_work(tmp_path):
    (data := tmp_path / "data.html").write_text("data")
    for arguments, message in (
        (["--report", data], "is an input"),
        (["--report", tmp_path / "report.pdf"], r"must end in \.html"),
        (["--tables", data], "is a file"),
        (["--figure-format", "png"], "add --figures"),
    ):
        with pytest.raises(InputError, match=message):
            run(*arguments, compute=pytest.fail, inputs=[data])


def test_no_table_is_written_if_one_would_replace_an_input(tmp_path):
    (data := tmp_path / "long.csv").write_text("data")
    for write in (lambda: run("--tables", tmp_path, inputs=[data]), lambda: Example((data,)).to_csv(data)):
        with pytest.raises(InputError, match="is an input"):
            write()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("long.csv", "data")]


def test_the_report_is_offline_and_opens_with_the_finding(report):
    page = report.read_text(encoding="utf-8")
    assert re.findall(r'<section id="(\w+)"', page) == ["finding", "methods", "supplement", "rerun"]
    assert page.index("<img") < page.index("<table")
    assert not re.search(r"https?:|<script|<link", page)
    assert f"nbsym {nbsym.__version__}" in page
    assert "the prior odds of disease" in page
    assert not re.search(r"\\[a-zA-Z]", "".join(re.findall(r"<math.*?</math>", page)))


def test_names_stay_text_in_html(report):
    for page in (report.read_text(encoding="utf-8"), Example()._repr_html_()):
        assert "Aβ_42 &amp; &lt;b&gt;50%" in page
        assert "<script>" not in page


def test_chromium_shows_the_report(report, tmp_path, program):
    question = """document.querySelectorAll("details").forEach(folded => folded.open = true);
        return {
        heading: document.querySelector("h1").innerText,
        images: [...document.images].map(image => image.naturalWidth > 0),
        stacked: [...document.querySelectorAll("mfrac")].map(({children: [top, bottom]}) =>
            top.getBoundingClientRect().top < bottom.getBoundingClientRect().top),
        fits: document.documentElement.scrollWidth <= innerWidth}"""
    seen = ask(program("chromium"), report, tmp_path, question)
    assert seen["heading"] == f"Net benefit of {NAMES[0]}"
    assert seen["images"] == [True, True]
    assert set(seen["stacked"]) == {True}
    assert seen["fits"]


def test_the_word_file_has_real_tables_figures_and_the_methods(tmp_path):
    run("--report", tmp_path / "report.docx")
    document = docx.Document(tmp_path / "report.docx")
    header, first, *others = ([cell.text for cell in row.cells] for row in document.tables[0].rows)
    assert header == ["Marker", "n", "Cut", "Relative utility", "GPLR"]
    assert first == [NAMES[0], "1234567", "1013456.5", "0.51 (0.40 to 0.60)", "inf"]
    assert others[1][0] == NAMES[2]
    assert len(document.inline_shapes) == 2
    assert "Cuts maximised net benefit." in [paragraph.text for paragraph in document.paragraphs]


def test_full_adds_what_the_brief_text_leaves_out():
    class Detailed(Example):
        def _summarise(self):
            tables = {"minor": Table("Minor", ["A"], [["tucked away"]], printed=0)}
            return Summary("Title", ["Answer."], tables, question=["Question?"], details=["A detail."])

    brief, full = (run(*options, compute=Detailed).stdout for options in ((), ("--full",)))
    assert brief.index("Question?") < brief.index("Answer.") < brief.index("--full")
    assert [part in brief for part in ("tucked away", "A detail.")] == [False, False]
    assert [part in full for part in ("tucked away", "A detail.", "--full")] == [True, True, False]
    assert full == Detailed().to_text(full=True) + "\n"


def test_printing_loads_no_heavy_library():
    code = (
        "import sys, nbsym.cli.output, nbsym.analyses.result\n"
        "sys.exit(bool({'numpy', 'sympy', 'pandas', 'rich', 'jinja2', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
