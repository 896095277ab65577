"""The query graph, with its NETS nodes, restrictions and NETS edges marked."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from owlnets.report import style
from owlnets.report.query_layout import Box, Curve, lay_out


class _Look(NamedTuple):
    legend: str
    fill: str
    outline: str
    ink: str = style.INK
    weight: str = "normal"


_LOOKS = {
    "nets node": _Look("NETS node", style.BLUE, style.BLUE, "white", "bold"),
    "restriction": _Look("restriction", "#fbe3b0", style.ORANGE),
    "variable": _Look("other variable", "white", style.GREY),
    "metadata": _Look("identifier, label or property", "#d5f0e7", style.GREEN),
    "constant": _Look("constant", "#eef0f3", "#eef0f3", style.GREY),
}
_PIXELS_PER_INCH = 96
_LEAST_INCHES, _MOST_INCHES, _LEGEND_INCHES = (9.5, 2), 30, 0.5


def plot_query(
    query: Any, *, names: Mapping[str, str] | None = None, narrow: bool = False
) -> Figure:
    """Draw an `Explanation`, or a query as text or a file.

    `names` has labels for its IRIs and edge types. A `narrow` drawing suits a phone.
    """
    from owlnets.query import Explanation, explain

    explanation = query if isinstance(query, Explanation) else explain(query)
    drawing = lay_out(explanation.diagram(names), narrow=narrow)
    least, legend = ((style.NARROW_INCHES, 2), 0.8) if narrow else (_LEAST_INCHES, _LEGEND_INCHES)
    per_inch = max(_PIXELS_PER_INCH, *drawing.size / _MOST_INCHES)
    inches = np.maximum(drawing.size / per_inch, least)
    centre, half = drawing.corner + drawing.size / 2, inches * per_inch / 2
    figure = Figure(figsize=(inches[0], inches[1] + legend))
    foot = legend / figure.get_figheight()
    axes = figure.add_axes((0, foot, 1, 1 - foot))
    axes.set(
        xlim=(centre[0] - half[0], centre[0] + half[0]),
        ylim=(centre[1] + half[1], centre[1] - half[1]),
    )
    axes.set_axis_off()
    pixel = 72 / per_inch
    for arc in drawing.arcs:
        _draw_curve(axes, arc, style.GREY, 0.8, 10 * pixel)
    for edge in drawing.edges:
        _draw_curve(axes, edge, style.VERMILION, 2, 11 * pixel)
    for box in drawing.boxes:
        _draw_box(axes, box, 12 * pixel)
    used = {box.vertex.kind for box in drawing.boxes}
    looks = (look for kind, look in _LOOKS.items() if kind in used)
    marks = [
        (look.legend, {"marker": "s", "ms": 9, "mfc": look.fill, "mec": look.outline})
        for look in looks
    ]
    marks.append(("NETS edge", {"color": style.VERMILION, "linestyle": "-", "lw": 2}))
    style.add_legend(figure, marks, 2 if narrow else 6)
    return figure


def _draw_box(axes: Axes, box: Box, font_size: float) -> None:
    look, (x, y), (wide, high) = _LOOKS[box.vertex.kind], box.centre, box.half
    shape = f"round,pad=0,rounding_size={high if box.vertex.variable else 4}"
    corner = (x - wide, y - high)
    axes.add_artist(
        FancyBboxPatch(corner, 2 * wide, 2 * high, shape, fc=look.fill, ec=look.outline, zorder=4)
    )
    style.write(axes, x, y, box.text, color=look.ink, size=font_size, weight=look.weight, zorder=5)


def _draw_curve(axes: Axes, curve: Curve, colour: str, width: float, font_size: float) -> None:
    path = Path(np.reshape(curve.points, (3, 2)), [Path.MOVETO, Path.CURVE3, Path.CURVE3])
    heads = "<|-|>" if curve.arrow.two_way else "-|>"
    axes.add_artist(
        FancyArrowPatch(path=path, arrowstyle=heads, color=colour, lw=width, mutation_scale=11)
    )
    backing = {"fc": "white", "ec": "none", "pad": 0.8, "alpha": 0.9}
    style.write(
        axes,
        curve.middle[0],
        curve.middle[1],
        curve.text,
        color=colour,
        size=font_size,
        bbox=backing,
    )
