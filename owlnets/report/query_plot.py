"""The query graph, with its NETS nodes, restrictions and NETS edges marked."""

import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from owlnets.query import Explanation, explain
from owlnets.query.diagram import Arrow
from owlnets.report import style
from owlnets.report.layout import positions

# The name in the legend, then the fill, the outline, the text's colour and the shape.
_KINDS = {
    "nets node": ("NETS node", style.BLUE, style.BLUE, "white", "round"),
    "restriction": ("restriction", "#fbe3b0", style.ORANGE, style.INK, "square"),
    "variable": ("other variable", "white", style.GREY, style.INK, "round"),
    "metadata": ("identifier or label", "#d5f0e7", style.GREEN, style.INK, "round"),
    "constant": ("constant", "#eef0f3", "#eef0f3", style.GREY, "square"),
}
_INCHES_PER_ARC = np.array([1.4, 1.15])
_MOST_INCHES = 30
_BENDS = (-0.55, -0.3, 0.3, 0.55)


def plot_query(query: Any) -> Figure:
    """Draw an `Explanation`, or a query as text or a file."""
    diagram = (query if isinstance(query, Explanation) else explain(query)).diagram()
    row = {vertex.id: number for number, vertex in enumerate(diagram.vertices)}
    places = positions(len(row), [(row[arc.source], row[arc.target]) for arc in diagram.arcs]) * _INCHES_PER_ARC
    spans = [places[[row[edge.source], row[edge.target]]] for edge in diagram.edges]
    bends = [_clearest_bend(ends, places) for ends in spans]
    drawn = np.vstack([places, *map(_middle, spans, bends)])
    low, high = drawn.min(0) - (1, 0.5), drawn.max(0) + np.array((1, 0.5))
    figure = Figure(figsize=tuple(np.clip(high - low + (0, 0.5), (7.5, 3), _MOST_INCHES)), layout="constrained")
    axes = figure.add_subplot(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    axes.set_axis_off()
    boxes = {}
    for vertex, (x, y) in zip(diagram.vertices, places, strict=True):
        _, fill, outline, ink, shape = _KINDS[vertex.kind]
        box = {"boxstyle": f"{shape},pad=0.35", "fc": fill, "ec": outline}
        emphasis = {"size": 11, "weight": "bold"} if vertex.kind == "nets node" else {"size": 8.5}
        text = style.write(axes, x, y, style.shown(vertex.label, 22), color=ink, bbox=box, zorder=2, **emphasis)
        boxes[vertex.id] = text.get_bbox_patch()
    for arrow in diagram.arcs:
        _draw_arrow(axes, arrow, places[[row[arrow.source], row[arrow.target]]], boxes, 0)
    for arrow, ends, bend in zip(diagram.edges, spans, bends, strict=True):
        _draw_arrow(axes, arrow, ends, boxes, bend)
    used = {vertex.kind for vertex in diagram.vertices}
    marks = {k[0]: {"marker": "s", "ms": 9, "mfc": k[1], "mec": k[2]} for kind, k in _KINDS.items() if kind in used}
    style.add_legend(figure, marks | {"NETS edge": {"color": style.VERMILION, "linestyle": "-", "lw": 2}}, 6)
    return figure


def _clearest_bend(ends: np.ndarray, places: np.ndarray) -> float:
    return max(_BENDS, key=lambda bend: np.hypot(*(places - _middle(ends, bend)).T).min() - abs(bend) / 2)


def _middle(ends: np.ndarray, bend: float) -> np.ndarray:
    return ends.mean(0) + bend / 2 * (ends[1] - ends[0])[::-1] * (1, -1)


def _draw_arrow(axes: Axes, arrow: Arrow, ends: np.ndarray, boxes: dict[str, Any], bend: float) -> None:
    """A triple pattern is straight, and a NETS edge bends."""
    colour, width, size = (style.VERMILION, 2, 9) if bend else (style.GREY, 0.8, 7)
    shape: dict[str, Any] = {"arrowstyle": "<|-|>" if arrow.two_way else "-|>", "connectionstyle": f"arc3,rad={bend}"}
    cut = {"patchA": boxes[arrow.source], "patchB": boxes[arrow.target]}
    # Drawn after the boxes, whose outlines are known only then.
    axes.add_patch(
        FancyArrowPatch(ends[0], ends[1], color=colour, lw=width, mutation_scale=11, zorder=3, **cut, **shape)
    )
    x, y = _middle(ends, bend)
    # On a level arrow, the label would run into the boxes.
    across, up = np.abs(ends[1] - ends[0])
    lift = 0.2 if not bend and up < across / 3 else 0
    label = style.shown(re.sub(r"^(owl|rdfs?):|ValuesFrom$", "", arrow.label))
    backing = {"fc": "white", "ec": "none", "pad": 0.8, "alpha": 0.9}
    style.write(axes, x, y + lift, label, color=colour, size=size, bbox=backing, zorder=4)
