"""What all plots share: colours, text that stays text, and saving. Nothing here touches pyplot."""

import base64
import io
import re
import textwrap
import threading
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from owlnets import files
from owlnets.errors import InputError, listing
from owlnets.files import FilePath

# Okabe and Ito's palette. Markers differ too, so colour is never the only sign.
BLUE, VERMILION, GREEN, PURPLE, SKY, ORANGE = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#E69F00",
)
COLOURS = (BLUE, GREEN, PURPLE, VERMILION, SKY)
# The width of a `narrow` figure, whose text can be read on a phone.
NARROW_INCHES = 3.9
MARKERS = "os^DvP"
INK, GREY, FAINT = "#1c2530", "#66727f", "#c4cbd3"
# Without a date, the same figure gives the same bytes.
_METADATA: Mapping[str, Any] = {
    ".svg": {"Date": None, "Creator": None},
    ".pdf": {"CreationDate": None},
    ".png": None,
}
# matplotlib takes these settings only from its global table, and lays out text with objects that
# threads share.
_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "owlnets"}
_SAVING = threading.Lock()


def series_style(number: int) -> dict[str, Any]:
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def shown(text: str, width: int = 28, lines: int = 1) -> str:
    """Users' text, cut to fit and without control characters."""
    plain = re.sub(r"[\x00-\x1f\x7f\ufffe\uffff]", " ", text[: 2 * width * lines])
    if lines == 1:
        return plain if len(plain) <= width else plain[: width - 1] + "…"
    return textwrap.fill(plain.replace("_", "_ "), width, max_lines=lines, placeholder="…").replace(
        "_ ", "_"
    )


def write(axes: Axes, x: float, y: float, text: str, **style: Any) -> Any:
    style = {"ha": "center", "va": "center", "color": INK, **style}
    return axes.text(x, y, text, parse_math=False, **style)


def add_legend(
    figure: Figure, entries: Sequence[tuple[str, Mapping[str, Any]]], columns: int
) -> None:
    if entries:
        styles: list[dict[str, Any]] = [{"linestyle": "", **style} for _, style in entries]
        handles = [Line2D([], [], **style) for style in styles]
        legend = figure.legend(
            handles, [" "] * len(handles), loc="outside lower center", ncols=columns, frameon=False
        )
        for text, (name, _) in zip(legend.get_texts(), entries, strict=True):
            text.set(text=shown(name, 48), parse_math=False, fontsize=9)


def chart_axes(axes: Axes, x_label: str, y_label: str) -> None:
    axes.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e9ecf0")


def check_figure_path(path: FilePath) -> None:
    if files.extension(path) not in _METADATA:
        raise InputError(
            f"Cannot tell a picture format from the name {path}. End it in {listing(_METADATA)}."
        )


def figure_bytes(figure: Figure, extension: str = ".svg") -> bytes:
    """In SVG, text stays text, so the viewer's fonts show any script."""
    picture = io.BytesIO()
    with _SAVING, matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        if extension == ".svg":
            warnings.filterwarnings(
                "ignore", "Glyph .* missing|Matplotlib currently does not support"
            )
        figure.savefig(picture, format=extension[1:], dpi=200, metadata=_METADATA[extension])
    return picture.getvalue()


def figure_address(figure: Figure) -> str:
    """For an `<img>`. As an image, an SVG can run nothing and its identifiers meet no others."""
    return "data:image/svg+xml;base64," + base64.b64encode(figure_bytes(figure)).decode()


def save_figure(figure: Figure, path: FilePath) -> None:
    """Write .svg, .png or .pdf."""
    check_figure_path(path)
    with files.writing(path) as file:
        file.write(figure_bytes(figure, files.extension(path)))
