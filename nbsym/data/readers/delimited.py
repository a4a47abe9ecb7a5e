"""Text with commas, semicolons, tabs or spaces between its fields. Arrow's CSV reader does all the parsing.

That reader wants lines of one length, which titles and notes do not have, and it is slow on thousands of columns.
So it gets a single column: each separator becomes a line break, and each line is closed by a field of its own.
"""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nbsym.data.arrays import Integers
from nbsym.data.readers.grid import LEADING_LINES, CellGrid, offsets, widths_of
from nbsym.data.texts import Texts, filtered, flags, lengths, to_numpy
from nbsym.errors import InputError
from nbsym.kernels.threads import on_threads

SEPARATORS = "\t;,|"
LONGEST_FIELD = 1 << 17  # bytes of UTF-8
PIECE = 1 << 19  # characters that are parsed at a time
LEADING_CHARACTERS = 1 << 20
_CLOSING = "\0"  # no text file holds it
_LINE_END = f"\n{_CLOSING}\n"
_QUOTED = re.compile(r'^ *("[^"]*(?:""[^"]*)*"?)', re.MULTILINE)


class _Piece(NamedTuple):
    """Some lines of a text, as far as they can be read. The arrays have a value for each line."""

    fields: Any
    counts: Integers
    widths: Integers
    heights: Integers  # 1, or more if a quoted field holds line breaks
    complete: bool


def text_grid(text: str, separator: str, where: str) -> CellGrid:
    """It is parsed in pieces, on every core, unless one of those ends within a quote."""
    pieces = list(on_threads(lambda span: _parsed(text[span], separator), _spans(text)))
    if not all(piece.complete for piece in pieces[:-1]):
        pieces = [_parsed(text, separator)]
    if not pieces[-1].complete:
        raise InputError(
            f"Line {1 + sum(piece.heights.sum() for piece in pieces)} of {where} opens a quote that is never closed, "
            f"or has a field of over {LONGEST_FIELD:,} bytes. Close or remove the quote, or check the file."
        )
    return _joined(pieces, text, separator, where)


def leading_grid(text: str, separator: str, where: str) -> CellGrid:
    """The first lines, as far as they can be read with a separator that may be the wrong one."""
    lines = text[: _line_end(text, LEADING_CHARACTERS)].split("\n", LEADING_LINES)[:LEADING_LINES]
    return _joined([_parsed("\n".join(lines), separator)], text, separator, where)


def _line_end(text: str, at: int) -> int:
    return text.find("\n", at) + 1 or len(text)


def _spans(text: str) -> list[slice]:
    spans = [slice(0, _line_end(text, PIECE))]
    while (start := spans[-1].stop) < len(text):
        spans.append(slice(start, _line_end(text, start + PIECE)))
    return spans


def _joined(pieces: Sequence[_Piece], text: str, separator: str, where: str) -> CellGrid:
    import pyarrow as pa

    empty_line = _flat_fields("", separator)  # a grid begins with an empty cell
    arrays = [empty_line, *(piece.fields for piece in pieces)]
    if sum(array.nbytes for array in arrays) >= 2**31:
        arrays = [array.cast(pa.large_string()) for array in arrays]
    counts = np.concatenate([piece.counts for piece in pieces])
    heights = np.concatenate([piece.heights for piece in pieces])
    return CellGrid(
        where,
        separator,
        cells_at=partial(Texts, pa.concat_arrays(arrays, pa.system_memory_pool())),
        numbers=offsets(heights, 1),
        starts=offsets(counts + 1, len(empty_line)),
        counts=counts,
        widths=np.concatenate([piece.widths for piece in pieces]),
        may_name_rows=separator in " \t" or text.startswith('"'),
    )


def _parsed(text: str, separator: str) -> _Piece:
    import pyarrow.compute as pc

    fields = _flat_fields(text, separator)
    sizes, closing = lengths(fields), flags(pc.starts_with(fields, _CLOSING))
    filled = (sizes > 0) & ~closing & ~flags(pc.utf8_is_space(fields))
    too_long = np.flatnonzero(sizes > LONGEST_FIELD)
    ends = np.flatnonzero(closing[: min(too_long, default=None)])
    counts = np.diff(ends, prepend=-1).astype(np.int32) - 1
    heights = np.ones(len(ends), np.int32)
    if '"' in text:
        if text.count("\n", 0, -1) >= len(ends):  # some line breaks are within quotes
            fields = pc.replace_substring(fields, _LINE_END, "\r")
            heights += np.diff(to_numpy(pc.count_substring(fields, "\r")).cumsum()[ends], prepend=0)
        fields = _restored(fields, separator)
    complete = closing[-1] and not len(too_long)  # an open quote swallows the last closing field
    return _Piece(fields, counts, widths_of(filled, ends - counts, counts), heights, complete)


def _flat_fields(text: str, separator: str) -> Any:
    """Those of every line, as one Arrow array."""
    import pyarrow as pa
    from pyarrow import csv

    flat = (text if text.endswith("\n") else text + "\n").replace("\n", _LINE_END).replace(separator, "\n")
    if '"' in flat and ' "' in flat:  # Arrow knows a quote only at the very start of a field
        flat = _QUOTED.sub(r"\1", flat)
    content = flat.encode(errors="replace")
    table = csv.read_csv(
        pa.py_buffer(content),
        csv.ReadOptions(column_names=["field"], use_threads=False, block_size=min(len(content), 1 << 30)),
        csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(
            check_utf8=False,
            column_types={"field": pa.string()},
            null_values=[""],
            strings_can_be_null=separator == " ",
            quoted_strings_can_be_null=False,
        ),
        memory_pool=pa.system_memory_pool(),  # which shares what is freed with NumPy
    )
    fields = pa.concat_arrays(table["field"].chunks, pa.system_memory_pool())
    return _without_padding(fields) if separator == " " else fields


def _without_padding(fields: Any) -> Any:
    """A run of spaces is one separator, so of the empty fields without quotes only the last of a line counts."""
    import pyarrow as pa
    import pyarrow.compute as pc

    written = flags(fields.is_valid())
    fields = pa.Array.from_buffers(fields.type, len(fields), [None, *fields.buffers()[1:]])
    written[:-1] |= flags(pc.starts_with(fields, _CLOSING))[1:]
    return filtered(fields, written)


def _restored(fields: Any, separator: str) -> Any:
    """With the separators that stood within quotes, and the line breaks, which are carriage returns by now."""
    import pyarrow as pa

    _, bounds, content = fields.buffers()
    content = content.to_pybytes().translate(bytes.maketrans(b"\n\r", f"{separator}\n".encode()))
    return pa.Array.from_buffers(fields.type, len(fields), [None, bounds, pa.py_buffer(content)])
