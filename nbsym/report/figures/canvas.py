"""What the figures share: axes, colours, users' text and saving."""

import io
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nbsym.data.arrays import Floats
from nbsym.report.formats.cells import printable

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.transforms import Bbox

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = (
    "-",
    (0, (5, 2)),
    (0, (6, 1.5, 1, 1.5)),
    (0, (1.5, 1.2)),
    (0, (4, 1.2, 1, 1.2, 1, 1.2)),
    (0, (9, 2)),
)
SHAPES = ("o", "s", "^", "D", "v", "P", "X", "*")
GREY = "#555555"
SIZE = (5.8, 4.0)  # inches; within a page's text, and still legible across a phone
SMALL = 9  # points

Entries = list[tuple["Artist", str]]  # of a legend

_AXES = (0.12, 0.14, 0.82, 0.8)  # left, bottom, width and height, as shares of the figure
_NARROWEST_AXES = 0.35
_LONGEST_LABEL = 48
_CHARACTERS_ACROSS = 52  # of small type, over the narrowest axes
_WITHOUT_DATES: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Type": None, "Format": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


def new_axes() -> "Axes":
    """On a pyplot figure, for the user to show or to change."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=SIZE, layout="constrained").add_subplot()


def render(draw: "Callable[[Axes], None]", format: str) -> bytes:
    """The figure as a file's bytes, the same on every run and whatever the user's Matplotlib settings."""
    from matplotlib import rc_context, rcParamsDefault
    from matplotlib.figure import Figure

    settings: Any = {key: value for key, value in dict.items(rcParamsDefault) if key != "backend"}
    settings |= {"svg.hashsalt": "nbsym", "pdf.fonttype": 42}  # journals refuse Type 3 fonts
    content = io.BytesIO()
    with rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=SIZE)
        draw(ax := figure.add_axes(_AXES))
        figure.savefig(
            content, format=format, dpi=300, bbox_inches=_frame(ax), metadata=_WITHOUT_DATES[format]
        )
    return content.getvalue()


def _frame(ax: "Axes") -> "Bbox":
    """The box around the axes and their labels. The axes narrow if it would be wider than the figure.

    Matplotlib's layout engines and its own "tight" box measure every label four times, where once mostly does.
    """
    figure: Any = ax.figure
    box, width = figure.get_tightbbox(), figure.get_figwidth()
    if box.width > width:
        left, bottom, _, height = _AXES
        narrowed = ax.get_position().width - (box.width - width) / width
        ax.set_position((left, bottom, max(narrowed, _NARROWEST_AXES), height))
        box = figure.get_tightbbox()
    return box.padded(0.1)


def widen(ax: "Axes", characters: int) -> None:
    """Make room for long labels, unless the figure is one that the user sized."""
    from matplotlib.figure import Figure

    if isinstance(figure := ax.figure, Figure) and tuple(figure.get_size_inches()) == SIZE:
        figure.set_figwidth(SIZE[0] + max(characters, 0) * SMALL / 120)


def literal(text: object, longest: int = _LONGEST_LABEL) -> str:
    """Text that Matplotlib shows as it is, and never reads as mathematics."""
    shown = printable(str(text))
    if len(shown) > longest:
        shown = f"{shown[: longest // 2]}…{shown[-(longest // 2 - 1) :]}"
    return shown.replace("$", r"\$")


def line_style(position: int) -> dict[str, Any]:
    return {"color": COLOURS[position % len(COLOURS)], "linestyle": DASHES[position % len(DASHES)]}


def nan_for_inf(values: ArrayLike) -> Floats:
    """The values with NaN, which Matplotlib leaves off, in place of infinities."""
    array = np.asarray(values, dtype=np.float64)
    return np.where(np.isfinite(array), array, np.nan)


def label_axes(ax: "Axes", xlabel: str, ylabel: str) -> None:
    ax.set_xlabel(literal(xlabel, 80))
    ax.set_ylabel(literal(ylabel, 80))
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=SMALL)


def log_scale(ax: "Axes", which: str) -> None:
    """A logarithmic axis labelled 0.1, 0.2, 0.5, 1 rather than with powers of ten. Set its limits first."""
    from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

    axis, (low, high) = (ax.xaxis, ax.get_xlim()) if which == "x" else (ax.yaxis, ax.get_ylim())
    (ax.set_xscale if which == "x" else ax.set_yscale)("log")
    if high < 5 * low:
        axis.set_major_locator(MaxNLocator(6))
    elif high < 500 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(tick_label)
    axis.set_minor_formatter(NullFormatter())


def tick_label(value: float, _: object = None) -> str:
    return (f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:g}").replace("-", "−")


def percent_scale(ax: "Axes", which: str) -> None:
    """`which` holds x, y, both or neither."""
    for name in which:
        axis = ax.xaxis if name == "x" else ax.yaxis
        axis.set_major_formatter(lambda share, _: f"{tick_label(round(100 * share, 8))}%")


def label_lines(ax: "Axes", marks: Sequence[tuple[float, str]]) -> None:
    """Vertical lines, each named above the axes on the lowest row where its name is clear of the others.

    Set the limits and the scale first.
    """
    to_fraction = ax.transData + ax.transAxes.inverted()
    ends: list[float] = []  # of the last name on each row
    for at, name in sorted(marks):
        across = to_fraction.transform((at, 1))[0]
        if not 0 <= across <= 1:
            continue
        half = (len(name) + 2) / (2 * _CHARACTERS_ACROSS)
        row = next((row for row, end in enumerate(ends) if end < across - half), len(ends))
        ends[row : row + 1] = [across + half]
        ax.axvline(at, color=GREY, linestyle="--", linewidth=0.9)
        ax.annotate(
            literal(name),
            (at, 1),
            xycoords=("data", "axes fraction"),
            xytext=(0, 3 + 1.25 * SMALL * row),
            textcoords="offset points",
            ha="center",
            fontsize=SMALL,
        )


def legend(ax: "Axes", entries: Entries, *, title: str | None = None, below: bool = False) -> None:
    """A legend beside the axes or `below` them, where it hides no data."""
    from matplotlib.transforms import ScaledTranslation

    if not entries:
        return
    labels = [literal(label, 36) for _, label in entries]
    place: dict[str, Any] = {"bbox_to_anchor": (1.01, 1)}
    if below:
        under_the_label = ScaledTranslation(0, -0.48, ax.figure.dpi_scale_trans)
        columns = max(1, (_CHARACTERS_ACROSS + 22) // (max(map(len, labels)) + 8))
        place = {"bbox_to_anchor": (0, 0), "bbox_transform": ax.transAxes + under_the_label, "ncols": columns}
    box = ax.legend(
        [artist for artist, _ in entries],
        ["."] * len(entries),  # set below, since Matplotlib may drop a label that starts with "_"
        loc="upper left",
        frameon=False,
        fontsize=SMALL,
        handlelength=2.6,
        columnspacing=1.4,
        borderpad=0,
        title=title and literal(title),
        title_fontsize=SMALL,
        alignment="left",
        **place,
    )
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set_text(label)
