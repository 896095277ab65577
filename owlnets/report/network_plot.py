"""Drawings of networks. A large one is drawn as a readable part, and says so."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from owlnets.errors import InputError, counted
from owlnets.formats import as_network
from owlnets.network import Network
from owlnets.report import style
from owlnets.report.layout import positions

MAX_DRAWN = 1000
_MOST_LABELS = 40
_MARGIN = 0.14
_MOST_ARROWS = 250
_SIDE_BY_SIDE = (0, 0.1, 0.58, 0.81), (0.6, 0.1, 0.4, 0.81)
_ONE_ABOVE_THE_OTHER = (0, 0.52, 1, 0.42), (0, 0.11, 1, 0.34)
_INNER = {"color": style.ORANGE, "marker": "."}


def plot_network(
    network: Any, *, around: Iterable[str] = (), most: int = 80, narrow: bool = False
) -> Figure:
    """Draw up to `most` nodes, spreading from those named in `around`, or else from the best
    connected."""
    network = as_network(network)
    if not 1 <= most <= MAX_DRAWN:
        raise InputError(f"A drawing holds from 1 to {MAX_DRAWN:,} nodes, not {most}.")
    starts = network.names.rows([around] if isinstance(around, str) else around).tolist()
    rows, styles = _part(network, starts, most), _role_styles(network)
    width = float(np.clip(1.15 * len(rows) ** 0.5, 7.5, 20))
    figure = Figure(figsize=(style.NARROW_INCHES, 6) if narrow else (width, 0.68 * width))
    foot = 0.02 + 0.035 * len(styles) if narrow else 0.08
    _draw(figure.add_axes((0, foot, 1, 0.94 - foot)), network, rows, styles, stressed=starts)
    style.add_legend(figure, list(styles.items()), 1 if narrow else 5)
    return figure


def plot_representations(network: Any, owl_network: Any, *, narrow: bool = False) -> Figure:
    """The same few concepts twice: joined by their OWL, and joined by the abstraction's edges."""
    network, owl = as_network(network), as_network(owl_network)
    rows = _part(network, [], 6 if narrow else 9)
    figure = Figure(figsize=(style.NARROW_INCHES, 7.5) if narrow else (11, 5.4))
    left, right = map(figure.add_axes, _ONE_ABOVE_THE_OTHER if narrow else _SIDE_BY_SIDE)
    styles = _role_styles(network)
    _draw(left, owl, _owl_part(owl, network, rows), styles, "OWL representation\n")
    _draw(right, network, rows, styles, "Abstraction network\n")
    style.add_legend(figure, [*styles.items(), ("OWL structure", _INNER)], 2 if narrow else 6)
    return figure


def _part(network: Network, starts: Sequence[int], most: int) -> list[int]:
    """Breadth first, a few neighbours at a time, so that one hub does not fill the picture."""
    if network.nodes.height <= most and not starts:
        return list(range(network.nodes.height))
    adjacency = network.adjacency(include_predicted=True)
    degrees = np.diff(adjacency.indptr)
    others = iter(() if starts else np.argsort(-degrees, kind="stable").tolist())
    chosen, waiting = dict.fromkeys(starts[:most]), deque(starts)
    while (
        len(chosen) < most
        and (node := waiting.popleft() if waiting else next(others, None)) is not None
    ):
        chosen[node] = None
        around = adjacency.indices[adjacency.indptr[node] : adjacency.indptr[node + 1]]
        # Neighbours of modest degree first: hubs are joined to one another, and would draw as a
        # knot.
        new = [
            row
            for row in around[np.argsort(np.abs(degrees[around] - 4), kind="stable")].tolist()
            if row not in chosen
        ]
        taken = new[: min(3, most - len(chosen))]
        chosen |= dict.fromkeys(taken)
        waiting.extend([*taken, node] if taken else [])
    return list(chosen)


def _owl_part(owl: Network, network: Network, rows: list[int]) -> list[int]:
    """The OWL nodes on a shortest path behind each drawn edge."""
    from scipy.sparse.csgraph import breadth_first_order

    adjacency, iris = owl.adjacency(include_predicted=True), owl.nodes["iri"]
    is_concept = iris.is_in(network.nodes["iri"].implode()).to_numpy()
    drawn = iris.is_in(network.nodes["iri"].gather(rows).implode()).to_numpy()
    # A constant, such as a property, is shared by many structures and joins none of them.
    is_constant = ~is_concept & ~np.isin(
        np.arange(len(iris)), owl.indexed_edges["source_row"].to_numpy()
    )
    # Nor does a structure that very many concepts share, such as the restriction to one species.
    is_constant |= np.diff(adjacency.indptr) ** 2 > max(len(iris), 100)
    chosen = dict.fromkeys(np.flatnonzero(drawn).tolist())
    pairs = _edges_among(network, rows).select("source", "target").unique(maintain_order=True)
    for source, target in pairs.iter_rows():
        ends = [iris.index_of(end) for end in (source, target)]
        if None not in ends:
            usable = np.union1d(np.flatnonzero(~is_concept & ~is_constant), np.array(ends))
            start, node = np.searchsorted(usable, np.array(ends))
            before = breadth_first_order(adjacency[usable][:, usable], start)[1]
            while (node := before[node]) >= 0:
                chosen[int(usable[node])] = None
    return list(chosen)


def _edges_among(network: Network, rows: list[int]) -> pl.DataFrame:
    return network.indexed_edges.filter(
        pl.col("source_row").is_in(rows), pl.col("target_row").is_in(rows)
    )


def _role_styles(network: Network) -> dict[str, dict[str, Any]]:
    roles = (
        network.nodes["roles"]
        .list.first()
        .drop_nulls()
        .value_counts()
        .sort("count", "roles", descending=[True, False])
    )
    return {role: style.series_style(number) for number, role in enumerate(roles["roles"].head(10))}


def _draw(
    axes: Axes,
    network: Network,
    rows: list[int],
    styles: dict[str, dict[str, Any]],
    title: str = "",
    stressed: Sequence[int] = (),
) -> None:
    total, edges = network.nodes.height, _edges_among(network, rows)
    extent = (
        counted(total, "node")
        if len(rows) == total
        else f"A part: {len(rows):,} of {total:,} nodes"
    )
    axes.set_title(title + extent, fontsize=10, color=style.INK)
    axes.set_axis_off()
    place_of = {row: place for place, row in enumerate(rows)}
    pairs = np.array(
        [[place_of[row] for row in pair] for pair in edges["source_row", "target_row"].rows()], int
    )
    pairs = pairs.reshape(-1, 2)
    places = positions(len(rows), pairs)
    if rows:
        places = 0.5 + (places - (places.min(0) + places.max(0)) / 2) / np.maximum(
            np.ptp(places, axis=0), 1
        )
    axes.set(xlim=(-_MARGIN, 1 + _MARGIN), ylim=(-0.09, 1.09))
    _draw_edges(axes, network, edges, places[pairs])
    nodes = network.nodes[rows]
    roles = [
        next((role for role in held if role in styles), None) for held in nodes["roles"].to_list()
    ]
    for role in dict.fromkeys(roles):
        mark = styles[role] if role else _INNER
        axes.plot(
            *places[[each == role for each in roles]].T,
            linestyle="",
            ms=9,
            mec="white",
            mew=0.6,
            **mark,
        )
    is_stressed = np.isin(rows, stressed)
    axes.plot(*places[is_stressed].T, linestyle="", marker="o", ms=15, mfc="none", mec=style.INK)
    by_importance = np.lexsort((-np.bincount(pairs.ravel(), minlength=len(rows)), ~is_stressed))
    named = [place for place in by_importance.tolist() if roles[place] or not styles]
    labels = [
        nodes["label"][place] or network.curies.shorten(nodes["iri"][place]) for place in named
    ]
    _draw_labels(axes, places[named], labels)


def _draw_edges(axes: Axes, network: Network, edges: pl.DataFrame, segments: np.ndarray) -> None:
    """Dashed where predicted, and dotted where an edge does not say that its relation holds."""
    edge_types = [network.edge_types[name] for name in edges["edge_type"]]
    lines = [
        "--" if new else "-" if edge_type.positive else ":"
        for edge_type, new in zip(edge_types, edges["predicted"], strict=True)
    ]
    for line in dict.fromkeys(lines):
        # A two-way edge is drawn once, or its second row would fill the gaps of its dashes.
        ends = segments[(np.array(lines) == line) & ~edges["mirror"].to_numpy()]
        axes.add_collection(
            LineCollection(
                list(ends), colors=style.FAINT, linewidths=0.9, linestyles=line, zorder=1
            )
        )
    one_way = (
        segments[[not edge_type.two_way for edge_type in edge_types]] if edge_types else segments
    )
    if 0 < len(one_way) <= _MOST_ARROWS:
        step = one_way[:, 1] - one_way[:, 0]
        step = 0.018 * step / np.maximum(np.hypot(*step.T), 1e-9)[:, None]
        head: dict[str, Any] = {
            "units": "inches",
            "width": 0.012,
            "headwidth": 6,
            "headlength": 7,
            "headaxislength": 6,
        }
        axes.quiver(
            *one_way.mean(1).T,
            *step.T,
            angles="xy",
            scale_units="xy",
            scale=1,
            color="#9aa5b1",
            **head,
        )


def _draw_labels(axes: Axes, places: np.ndarray, labels: list[str]) -> None:
    """In order of importance, leaving out any that would cover another."""
    inches = np.array(axes.bbox.size) / axes.figure.dpi / (1.28, 1.18)
    taken: list[tuple[np.ndarray, np.ndarray]] = []
    for place, label in zip(places, labels, strict=True):
        lines = style.shown(label, 20, lines=2).split("\n")
        extent = np.array([0.07 * max(map(len, lines)), 0.14 * len(lines)]) / inches
        # A long label at the rim moves inwards, or it would be cut off.
        overhang = max(0, abs(place[0] - 0.5) + extent[0] / 2 - 0.5 - _MARGIN)
        place = place - (np.sign(place[0] - 0.5) * overhang, 0)
        below, above = (place + np.array([0, side * (extent[1] / 2 + 0.016)]) for side in (-1, 1))
        for middle in (below, above):
            if all((abs(middle - at) > (extent + other) / 2).any() for at, other in taken):
                taken.append((middle, extent))
                style.write(axes, middle[0], middle[1], "\n".join(lines), size=8)
                break
        if len(taken) == _MOST_LABELS:
            return
