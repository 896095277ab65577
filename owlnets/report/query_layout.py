"""The query graph as boxes and curves, in pixels with y downward.

The plot and the workbench both draw these.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from owlnets.report.layout import positions
from owlnets.report.style import shown

if TYPE_CHECKING:
    from owlnets.query.diagram import Arrow, Diagram, Vertex

Points = NDArray[np.float64]
_ARC_PIXELS = (125, 84)
# Where there is room, a graph is spread towards this many arcs across.
_ROOMY_ARCS = 9.5
_GAP = np.array([84, 32])
_CLEARANCE = np.array([52, 18])
_MARGIN = 12
_EDGE_BENDS = (0, 0.2, 0.35, 0.5, 0.7, 0.9, 1.3)


@dataclass(frozen=True)
class Box:
    vertex: Vertex
    text: str
    centre: Points
    half: Points

    def exit_towards(self, point: Points) -> Points:
        way = point - self.centre
        return self.centre + way / max(1, *np.abs(way) / (self.half + 3))


@dataclass(frozen=True)
class Curve:
    """`points` are those of a quadratic Bézier curve, and `middle` is where its label goes."""

    arrow: Arrow
    points: list[float]
    middle: Points

    @property
    def text(self) -> str:
        return shown(re.sub(r"^(owl|rdfs?|obo):|ValuesFrom$", "", self.arrow.label))

    @property
    def half(self) -> Points:
        """Of the label's width and height."""
        return np.array([3.2 * len(self.text), 8])

    @property
    def samples(self) -> Points:
        """Points along the curve, short of its two ends."""
        along = np.linspace(0.12, 0.88, 16)[:, None]
        first, control, last = np.reshape(self.points, (3, 2))
        return (1 - along) ** 2 * first + 2 * along * (1 - along) * control + along**2 * last


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    arcs: list[Curve]
    edges: list[Curve]
    corner: Points
    size: Points


def lay_out(diagram: Diagram, *, narrow: bool = False) -> Drawing:
    """For a `narrow` place, which can grow down but not sideways, a long graph stands upright."""
    row = {vertex.id: number for number, vertex in enumerate(diagram.vertices)}
    texts = [shown(vertex.label) for vertex in diagram.vertices]
    # The same whatever a vertex's kind, so that a click moves nothing.
    halves = np.array([(3.7 * len(text) + 11, 13) for text in texts])
    places = positions(len(row), [(row[arc.source], row[arc.target]) for arc in diagram.arcs])
    length = np.ptp(places[:, 0])
    if narrow:
        places = places[:, ::-1] if length > 3.5 else places
    else:
        places = places * np.clip(_ROOMY_ARCS / max(length, 1), 1, 2)
    places = _apart(places * _ARC_PIXELS, halves)
    boxes = dict(zip(row, map(Box, diagram.vertices, texts, places, halves), strict=True))
    arcs = list(_arcs(diagram.arcs, boxes))
    edges = list(_edges(diagram.edges, boxes, [*places, *(arc.middle for arc in arcs)]))
    labels = [curve.middle + side * curve.half for curve in arcs + edges for side in (-1, 1)]
    extremes = np.vstack(
        [places - halves, places + halves, *labels, *(edge.samples for edge in edges)]
    )
    return Drawing(
        list(boxes.values()),
        arcs,
        edges,
        extremes.min(0) - _MARGIN,
        np.ptp(extremes, axis=0) + 2 * _MARGIN,
    )


def _apart(places: Points, halves: Points) -> Points:
    """The layout takes vertices for points.

    This pushes boxes that crowd each other the shorter way out.
    """
    needed = halves[:, None] + halves + _GAP
    for _ in range(40):
        offsets = places[:, None] - places
        overlaps = needed - np.abs(offsets)
        crowded = (overlaps > 0).all(2, keepdims=True) & (
            overlaps == overlaps.min(2, keepdims=True)
        )
        places = places + (0.3 * np.sign(offsets) * overlaps * crowded).sum(1)
    return places


def _arcs(arrows: Sequence[Arrow], boxes: dict[str, Box]) -> Iterator[Curve]:
    """Straight, but several between two boxes fan out."""
    earlier: Counter[frozenset[str]] = Counter()
    for arrow in arrows:
        pair = frozenset((arrow.source, arrow.target))
        yield _curve(
            arrow, boxes, 0.5 * earlier[pair] * (1 if arrow.source <= arrow.target else -1)
        )
        earlier[pair] += 1


def _edges(arrows: Sequence[Arrow], boxes: dict[str, Box], taken: list[Points]) -> Iterator[Curve]:
    """Each takes the least bend that keeps it clear of the `taken` places, and of the edges before
    it."""
    for arrow in arrows:
        ways = [_curve(arrow, boxes, side * bend) for bend in _EDGE_BENDS for side in (1, -1)]
        ways += [replace(way, middle=way.samples[place]) for way in ways for place in (2, -3)]
        best = min(ways, key=lambda way: _crowding(way, np.array(taken)))
        taken += [best.middle, best.samples[8]]
        yield best


def _crowding(curve: Curve, taken: Points) -> float:
    first, control, last = np.reshape(curve.points, (3, 2))
    detour = np.hypot(*(control - (first + last) / 2)) / 2
    crossed = (np.abs(curve.samples[:, None] - taken) < _CLEARANCE).all(2).sum()
    covered = (np.abs(curve.middle - taken) < curve.half + _CLEARANCE).all(1).sum()
    return crossed + 3 * covered + detour / 70


def _curve(arrow: Arrow, boxes: dict[str, Box], bend: float) -> Curve:
    start, end = boxes[arrow.source], boxes[arrow.target]
    if start is end:
        control = start.centre - (0, 80 + 70 * abs(bend))
        first, last = (start.centre + np.array([side * 12, -start.half[1]]) for side in (-1, 1))
    else:
        control = (start.centre + end.centre) / 2 + bend * (end.centre - start.centre)[::-1] * (
            1,
            -1,
        )
        first, last = start.exit_towards(control), end.exit_towards(control)
    return Curve(
        arrow, np.r_[first, control, last].round(1).tolist(), (first + 2 * control + last) / 4
    )
