from pathlib import Path

import pytest

from nbsym import InputError
from nbsym.data.decoding import read_text
from nbsym.data.writing import write_atomically


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "é",
        "1,2.5,±\n",
        "Démence,µg/L,±\n1,2,3\n",
        "$$\\frac{\\tau_{0}}{\\rho^{2}}$$ % é\n" * 50,
        "1,2\n" * 9000 + "Köln\n",
    ],
    ids=len,
)
def test_text_is_decoded(tmp_path, encoding, text):
    (tmp_path / "a").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "a") == text


def test_what_is_not_a_text_file_is_refused(tmp_path):
    (tmp_path / "big").write_text("x" * 11)
    for name, message in (("absent", "does not exist"), (".", "is a folder"), ("big", "over the limit")):
        with pytest.raises(InputError, match=message):
            read_text(tmp_path / name, max_bytes=10)


def test_an_input_is_never_overwritten_under_any_name(tmp_path):
    source = write_atomically(tmp_path / "new" / "data.csv", "data")
    (tmp_path / "link.csv").symlink_to(source)
    for path in (
        source,
        tmp_path / "link.csv",
        tmp_path / "new/../new/data.csv",
        tmp_path / "no/../new/data.csv",
    ):
        with pytest.raises(InputError, match="is an input"):
            write_atomically(path, "result", inputs=[source])
    assert source.read_text() == "data"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    path = write_atomically(tmp_path / "a.txt", "old")

    def fill_the_disk(draft, content):
        draft.write_text("n")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        write_atomically(path, "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.txt", "old")]


def test_a_file_cannot_be_a_folder_nor_a_folder_a_file(tmp_path):
    path = write_atomically(tmp_path / "a.txt", b"old")
    for place, message in ((path / "b.txt", "is a file"), (tmp_path, "is a folder")):
        with pytest.raises(InputError, match=message):
            write_atomically(place, "new")
