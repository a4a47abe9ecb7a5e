import csv
import hashlib
import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from nbsym import InputError
from nbsym.data.numbers import as_numbers
from nbsym.data.plain_numbers import parsed_where_plain
from nbsym.data.readers import delimited
from nbsym.data.readers.subjects import read_subjects
from nbsym.data.rows import Rows
from nbsym.data.spelling import Decimals

CLEAN = "Stage,Tau µg,Site\nCN,1.25,Köln\nMCI,2.5,York\nDémence,,Köln\nCN,-0.75,York\n,1234.5,York\n"
ORDER = "CN,MCI,Démence"
CODES, TAU = [0, 1, 2, 0, -1], [1.25, 2.5, np.nan, -0.75, 1234.5]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(params=[1, 30, delimited.PIECE], ids="{} characters at a time".format)
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE", request.param)

    def read(content, columns=("Stage", "Tau µg"), **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_subjects(path, columns, **options)

    return read


def assert_clean(sheet):
    assert sheet.stages("Stage", order=ORDER).codes.tolist() == CODES
    assert_array_equal(sheet.numbers("Tau µg"), TAU)


UNTIDY = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": EUROPEAN.encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "grouped digits": EUROPEAN.replace("1234,5", "1.234,5"),
    "quoted thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "quoted decimal commas": '"' + EUROPEAN.strip().replace(";", '","').replace("\n", '"\n"') + '"',
    "separator line": "sep=;\n" + EUROPEAN,
    "title": "Stage, by site\n\nExported today,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\nMCI", "\n\n,,\nMCI") + "\n\n",
    "spaces and case": CLEAN.replace(",", " , ").replace("Stage", "STAGE").replace("MCI", "mci\xa0"),
    "closing separator": CLEAN.replace("\n", ",\n").replace("Site,", "Site"),
    "footnote": CLEAN + "\nSource: the registry,,\n",
    "break in a cell": CLEAN.replace("York", '"York,\nUK"', 1),
    "break in the header": CLEAN.replace("Tau µg", '"Tau\nµg"'),
    "inch mark": CLEAN.replace("York", '5" disk'),
    "minus sign": CLEAN.replace("-", "−"),
    **{
        f"missing as {word}": CLEAN.replace(",,", f",{word},")
        for word in ("NA", "n/a", ".", "#NULL!", "None")
    },
}


@pytest.mark.parametrize("form", UNTIDY)
def test_an_untidy_file_reads_like_the_clean_one(read, form):
    assert_clean(read(UNTIDY[form]))


REFUSED = {
    "'Tau µg' at line 3 holds '<0.5', a censored value": CLEAN.replace("2.5", "<0.5"),
    "line 5 holds 'high'": "Title\n\n" + CLEAN.replace("2.5", "high"),
    "a date": CLEAN.replace("2.5", "02.05.2020"),
    "could mean 1234 or 1.234": CLEAN.replace("2.5", '"1,234"'),
    "could mean 7250 or 7.250": "Stage;Tau µg\nCN;7.250\nMCI;980\n",
    "could mean 1718 or 1.718": "Stage;Tau µg;Other\nCN;1.718;0,5\nMCI;980;1,5\n",
    "one decimal mark": EUROPEAN.replace("2,5", "2.5"),
    "a percent sign, or none": CLEAN.replace("2.5", "2.5%"),
    "Line 3 .* has 4 fields": CLEAN.replace("2.5", "2,5"),
    "Line 3 .* has 2 fields": CLEAN.replace("2.5,", ""),
    "Line 3 .* never closed": CLEAN.replace("York", '"York', 1),
    "Line 2 .* runs on": CLEAN.replace("Köln", '"Köln', 1).replace("-0.75,York", '-0.75,York"'),
    "Columns 2 and 3 .* both named": CLEAN.replace("Site", "Tau µg"),
    "Did you mean 'Stages'": CLEAN.replace("Stage", "Stages"),
    "Did you mean 'Tau mg'": CLEAN.replace("Tau µg", "Tau mg"),
    "no header": "0,1.5\n1,2.5\n",
    "commas, semicolons, tabs or spaces": CLEAN.replace(",", ":").replace(" ", ""),
    "no rows of subjects": "Stage,Tau µg\n",
    "is empty": "",
    "is not text": bytes(range(256)) * 4,
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_doubtful_file_is_refused_with_its_cause(read, message):
    with pytest.raises(InputError, match=message):
        read(REFUSED[message]).numbers("Tau µg")


def test_a_stage_without_markers_on_the_last_line_is_not_a_footnote(read):
    sheet = read("Stage,x\nno disease,1\nlate disease,2\n\nlate disease,\n", ["Stage"])
    assert sheet.stages("Stage", order="no disease,late disease").codes.tolist() == [0, 1, 1]


def test_other_columns_settle_the_decimal_mark(read):
    assert read("Stage;x;y\n0;1,234;0,5\n1;2,345;1,5\n", ["Stage"]).numbers("x").tolist() == [1.234, 2.345]


def test_all_numeric_columns_can_be_read_without_naming_them(read):
    sheet = read(",Stage,a,site,b,c,empty\n1,0,1,x,2,3,\n2,1,4,y,5,<1,\n3,1,7,z,NA,9,\n", ["stage"])
    assert sheet.numeric_names() == ["Stage", "a", "b", "c"]
    assert_array_equal(Rows(sheet, missing=[4]).matrix(["b", "a"]), [[2, 5, np.nan], [1, np.nan, 7]])


@pytest.mark.parametrize("block", [1, delimited.PIECE])
@given(values=st.lists(st.floats(), min_size=1, max_size=20), european=st.booleans())
def test_floats_survive_a_file_exactly(tmp_path_factory, block, values, european):
    text = "Stage,x\n0,0.5\n" + "".join(f"1,{value!r}\n" for value in values)
    path = tmp_path_factory.getbasetemp() / "floats.csv"
    path.write_text(text.replace(",", ";").replace(".", ",") if european else text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "PIECE", block)
        assert_array_equal(read_subjects(path, ["Stage"]).numbers("x")[1:], values)


@given(st.text(alphabet='Sx01.,;"\n\t <-', max_size=40), st.sampled_from([1, delimited.PIECE]))
def test_any_text_gives_numbers_or_a_message(tmp_path_factory, text, block):
    assume(not {"S", "x"} <= set(text))  # which could be the header of another table
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("S,x\n0,1\n" + text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "PIECE", block)
        try:
            assert read_subjects(path, ["S", "x"]).numbers("x")[0] == 1
        except InputError as error:
            assert "line" in str(error).lower()


@settings(max_examples=200)
@given(
    st.text(alphabet='aé,;""\n ', max_size=30), st.sampled_from(",; "), st.sampled_from([1, delimited.PIECE])
)
def test_lines_and_cells_are_those_of_the_csv_module(text, separator, piece):
    # The last line is empty, unless an open quote swallows it.
    reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=separator, skipinitialspace=True)
    expected, number = [], 1
    for cells in reader:
        expected.append((number, [cell.strip(" ") for cell in cells] or [""]))
        number = reader.line_num + 1
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "PIECE", piece)
        if cells:
            with pytest.raises(InputError, match=f"Line {expected[-1][0]} .* never closed"):
                delimited.text_grid(text + "\n", separator, "it")
        else:
            grid = delimited.text_grid(text + "\n", separator, "it")
            assert [(line.number, [cell.strip(" ") for cell in line.cells]) for line in grid] == expected[:-1]
            assert grid.widths.tolist() == [line.width for line in grid]


@given(
    st.lists(
        st.sampled_from(["650", "1.250", "0.125", "2,5", "1,250", " 7 ", "NA", "-Inf", "1e3", "x1"]),
        min_size=6,
        max_size=6,
    ),
    st.sampled_from([".", ",", None]),
    st.booleans(),
    st.booleans(),
)
def test_the_fast_path_reads_only_what_the_slow_one_does(cells, mark, stated, commas):
    decimals = Decimals(mark, stated and mark is not None, commas)
    grid = delimited.text_grid("{};{}\n{};{}\n{};{}".format(*cells), ";", "it")
    for column, parsed in zip(
        columns := grid.columns([0, 1]), parsed_where_plain(columns, decimals), strict=True
    ):
        if parsed is not column:
            assert_array_equal(parsed, as_numbers(list(column), "x", decimals=decimals))


def test_a_field_past_the_limit_is_refused(read):
    with pytest.raises(InputError, match=r"Line 3 .* over 131,072"):
        read(CLEAN.replace("York", "y" * 140_000))


def test_frames_and_mappings_read_like_the_file():
    frame = pd.read_csv(io.StringIO(CLEAN))
    for source in (frame, frame.convert_dtypes(), frame.astype(object), frame.to_dict("list")):
        assert_clean(read_subjects(source, ["Stage", "Tau µg"]))
    with pytest.raises(InputError, match="'x' has 1 values but 'Stage' has 2"):
        read_subjects({"Stage": [0, 1], "x": [1]}, ["Stage"])


def test_a_wide_file_keeps_each_column_in_its_place(read):
    frame = pd.DataFrame(np.arange(900).reshape(3, 300) / 8).add_prefix("g").assign(Stage=["NA", "A", "NA"])
    for columns in (["Stage"], ["Stage", "g7", "g2"]):
        sheet = read(frame.to_csv(index=False), columns)
        assert sheet.stages("Stage", order="NA,A").codes.tolist() == [0, 1, 0]
        assert_array_equal(Rows(sheet).matrix(sheet.numeric_names()), frame.iloc[:, :300].to_numpy().T)


def test_a_wide_frame_keeps_each_column_in_its_place():
    values = np.arange(600.0).reshape(3, 200)
    frame = pd.DataFrame(values).astype({3: int, 5: "Int64", 7: str})
    assert_array_equal(Rows.read(frame, ["0"]).matrix(list(map(str, range(199, -1, -1)))), values.T[::-1])


def test_the_hash_is_of_the_file_or_of_the_columns_used(read):
    assert read(CLEAN).sha256 == hashlib.sha256(CLEAN.encode()).hexdigest()
    same, other, changed = (
        read_subjects({"s": ["a", "b"], "x": x, "unused": unused}, ["s", "x"]).sha256
        for x, unused in (([1, 2], [0, 0]), ([1.0, 2.0], [5, 5]), ([1, 3], [0, 0]))
    )
    assert same == other != changed


def test_a_workbook_is_searched_for_the_sheet_with_the_columns(tmp_path):
    frame, path = pd.read_csv(io.StringIO(CLEAN)), tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Stage"]}).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="Visit 1", startrow=2, startcol=1, index=False)
        frame.assign(Site="<0.5").drop(columns="Tau µg").to_excel(book, sheet_name="Visit 2", index=False)
    for sheet in (None, "visit 1", "2"):
        assert_clean(read_subjects(path, ["Stage", "Tau µg"], sheet=sheet))
    with pytest.raises(InputError, match="choose one with --sheet"):
        read_subjects(path, ["Stage", "Site"])
    with pytest.raises(InputError, match=r"row 2 holds '<0\.5'"):
        read_subjects(path, ["Stage"], sheet="Visit 2").numbers("Site")
    with pytest.raises(InputError, match="no sheet 'Vsit 1'"):
        read_subjects(path, ["Stage"], sheet="Vsit 1")


def test_a_sheet_is_refused_for_other_formats(read):
    with pytest.raises(InputError, match="--sheet applies to Excel"):
        read(CLEAN, sheet="Data")


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_work_by_label_or_by_code(tmp_path, suffix):
    path = tmp_path / f"data.{suffix}"
    labels = {"dx": {1: "CN", 2: "MCI", 3: "AD", 9: "Refused"}}
    frame = pd.DataFrame({"dx": [3.0, 1, 2, 9], "x": [0.0, 1, 2, 3]})
    getattr(pyreadstat, f"write_{suffix}")(frame, str(path), variable_value_labels=labels)
    sheet = read_subjects(path, ["DX", "x"])
    with pytest.raises(InputError, match="9 = Refused"):
        sheet.stages("dx")
    assert sheet.stages("dx", missing=["refused"]).labels == ["CN", "MCI", "AD"]
    for order in ("CN,MCI|AD", "1,2|3"):
        assert sheet.stages("dx", order=order, missing=[9]).codes.tolist() == [1, 0, 1, -1]


def test_sas_zero_stays_zero(tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"dx": [0.0, 1], "x": [0.0, 2.5]}), str(tmp_path / "data.xpt"))
    assert read_subjects(tmp_path / "data.xpt", ["dx"]).numbers("x").tolist() == [0, 2.5]


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "sav", "dta", "sas7bdat", "xpt"])
@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", CLEAN.encode()])
def test_a_damaged_file_is_refused(tmp_path, suffix, content):
    (tmp_path / f"data.{suffix}").write_bytes(content)
    with pytest.raises(InputError, match="cannot be read as"):
        read_subjects(tmp_path / f"data.{suffix}", ["Stage"])


@pytest.mark.parametrize(
    ("name", "stage", "marker", "sheet", "options", "sizes"),
    [
        ("cirrhosis.csv", "Stage", "Copper", None, {"order": "1|2,3,4"}, [113, 155, 144]),
        ("pbc.sav", "STAGE", "BILI", None, {"missing": ["-9"]}, [16, 67, 120, 109]),
        ("CTG.xls", "NSP", "ASTV", "Raw Data", {}, [1655, 295, 176]),
        ("CTG.xls", "NSP", "ASTV", "Data", {}, [1655, 295, 176]),
        ("AL.csv", "group", "ktemp", None, {"order": "D-,D0,D+"}, [45, 44, 29]),
        ("aSAH.csv", "outcome", "s100b", None, {"order": "Good,Poor"}, [72, 41]),
        ("df_binary.csv", "cancer", "marker", None, {}, [645, 105]),
    ],
)
def test_published_data_have_their_published_sizes(shared, name, stage, marker, sheet, options, sizes):
    table = read_subjects(shared(f"data/{name}"), [stage, marker], sheet=sheet)
    codes = table.stages(stage, **options).codes
    assert np.bincount(codes[codes >= 0]).tolist() == sizes
    assert np.isfinite(table.numbers(marker)).sum() > sum(sizes) / 2


@pytest.mark.parametrize("name", ["hcvdat0.csv", "chemo.csv", "df_case_control.csv", "cirrhosis.csv"])
def test_real_files_agree_with_pandas(shared, name):
    frame = pd.read_csv(shared(f"data/{name}"))
    numeric = frame.select_dtypes("number").iloc[:, 1:]
    table = read_subjects(shared(f"data/{name}"), list(numeric))
    np.testing.assert_allclose(Rows(table).matrix(list(numeric)), numeric.to_numpy().T, rtol=1e-14)


def test_an_undeclared_missing_code_is_named(shared):
    with pytest.raises(InputError, match="-9 may be a code"):
        read_subjects(shared("data/pbc.sav"), ["STAGE"]).stages("STAGE")
