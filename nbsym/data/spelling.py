"""What one cell says: a name, a label, a number or nothing."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from nbsym.data.options import one_or_many
from nbsym.errors import InputError

DecimalMark = Literal[".", ","]
LabelKey = str | float

# "None" is absent because it is a common name for the first stage, and "ND" because it can mean a low value.
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "<na>", "nat", "null", "(null)", "\\n", "missing", "unknown"}
    | {".", "..", "...", "?", "-", "--", "---", "–", "—", "(blank)"}
    | {"#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#num!"}
    | {f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"}
)
BOOLEANS = {"false": 0.0, "true": 1.0}

_PLAIN = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)", re.ASCII)
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{group} '’]\d{{3}})+([{mark}]\d*)?")
    for mark, group in (".,", ",.")
}
_NO_VALUE = re.compile(
    r"missing|unknown|refused|(don['’]?t|do not) know|not (applicable|available|done|known|measured|recorded)"
)
_WITHOUT_WIDTH = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))


class Decimals(NamedTuple):
    """What is known of a file's decimal mark."""

    mark: DecimalMark | None = "."
    stated: bool = False  # by the user, so the other mark groups thousands
    points_are_decimal: bool = False  # as they are where commas separate the fields


def shown(cell: Any) -> str:
    """The cell as text without stray spaces; 1.0 is "1"."""
    if isinstance(cell, float | np.floating):
        return str(abs(cell) if cell == 0 else cell).removesuffix(".0")
    text = "" if cell is None else str(cell)
    return " ".join((text if text.isascii() else text.translate(_WITHOUT_WIDTH)).split())


def folded(cell: Any) -> str:
    """The cell's text in a form that is the same for any letter case and spacing."""
    text = shown(cell)
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text).casefold().replace("−", "-")


def name_key(cell: Any) -> str:
    return folded(cell).replace(" ", "")


def is_number(cell: Any) -> bool:
    return isinstance(cell, Real | Decimal | np.bool_) and not isinstance(cell, np.timedelta64)


def label_key(cell: Any) -> LabelKey:
    """What a label is matched by: 1, 1.0, "1" and True are one label, and so are "MCI" and " mci"."""
    text = folded(cell)
    if text in BOOLEANS:
        return BOOLEANS[text]
    value = read_number(text, "," if mark_shown(text) == "," else ".")
    return text if value is None else value


def label_text(cell: Any) -> str:
    """A label as it is printed: "1.0" is 1, and "TRUE" is True."""
    key = label_key(cell)
    if folded(cell) in BOOLEANS:
        return str(bool(key))
    return shown(key if isinstance(key, float) and "%" not in shown(cell) else cell)


def missing_keys(missing: Any) -> set[LabelKey]:
    """The user's own codes for a missing value: one, or several."""
    return set(map(label_key, one_or_many(missing)))


def means_no_value(label: str) -> bool:
    """Whether a code's value label is like "Missing" or "Refused", which no measurement has."""
    return folded(label) in MISSING or _NO_VALUE.match(folded(label)) is not None


def read_number(text: str, mark: DecimalMark) -> float | None:
    """The value of folded text that is a number with this decimal mark, with or without grouped digits."""
    if text.endswith("%"):
        value = None if text.endswith("%%") else read_number(text[:-1].rstrip(), mark)
        return None if value is None else float(Decimal(repr(value)).scaleb(-2))
    if mark == "." and _PLAIN.fullmatch(text):
        return float(text)
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^-+\d{mark}]", "", text)
    elif mark == "," and "." in text:
        return None
    text = text.replace(mark, ".")
    return float(text) if _PLAIN.fullmatch(text) else None


def reads_either_way(text: str) -> bool:
    """Whether the text is like 1,234 or 1.234, where the mark could be decimal or could group thousands."""
    return _EITHER_WAY.fullmatch(text.rstrip("% ")) is not None


def mark_shown(text: str) -> DecimalMark | None:
    """The only decimal mark with which the folded text is a number, if there is just one."""
    if "," not in text and "." not in text:
        return None
    with_point, with_comma = read_number(text, ".") is not None, read_number(text, ",") is not None
    if with_point == with_comma:
        return None
    return "." if with_point else ","


def usual_mark(cells: Iterable[Any], separator: str) -> Decimals:
    """A file's decimal mark, from cells that read only one way; None if semicolons leave it in doubt."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    marks: tuple[DecimalMark, ...] = (".", ",")
    shown_marks = (m for m in marks if any(mark_shown(folded(text)) == m for text in texts if m in text))
    return Decimals(next(shown_marks, None if separator == ";" else "."), points_are_decimal=separator == ",")


def stated_decimals(mark: object) -> Decimals:
    if mark not in (".", ","):
        raise InputError(f"--decimal must be a point or a comma ('.' or ','); got {mark!r}.")
    return Decimals("." if mark == "." else ",", stated=True)


def comma_separated(text: str) -> list[str]:
    """The items of an option like 'a,"b, c"'."""
    items = next(csv.reader([" ".join(text.split())[:100_000]], skipinitialspace=True), [])
    return [item.strip() for item in items]


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def quoted_list(labels: Iterable[str], limit: int = 20) -> str:
    found = list(labels)
    more = f" and {len(found) - limit:,} more" if len(found) > limit else ""
    return ", ".join(map(quoted, found[:limit])) + more


def is_numeric(cell: Any) -> bool:
    """Whether the cell is a number or a boolean, with either decimal mark."""
    return isinstance(label_key(cell), float)
