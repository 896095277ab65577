"""Networks and links as HTML, for a notebook. Labels stay text."""

from html import escape

import polars as pl

from owlnets import tables
from owlnets.errors import counted
from owlnets.network.links import Links
from owlnets.network.network import Network
from owlnets.network.readable import readable_links

_MOST_ROWS = 20
_FIRST_EDGES = 5


def network_html(network: Network) -> str:
    counts = dict(network.edges["edge_type"].value_counts().rows())
    rows = [
        (
            name,
            f"{edge_type.source_role} {'↔' if edge_type.two_way else '→'} {edge_type.target_role}",
            edge_type.quantifier,
            counts.get(name, 0),
        )
        for name, edge_type in network.edge_types.items()
    ]
    type_table = pl.DataFrame(rows, ["edge type", "joins", "quantifier", "edges"], orient="row")
    first = readable_links(Links(network.labelled(network.edges.head(_FIRST_EDGES)))).select(
        "source", "relation", "target"
    )
    return _table(f"Network: {network}", type_table) + _table("The first edges", first)


def links_html(links: Links) -> str:
    return _table(counted(len(links), "link"), readable_links(links))


def _table(caption: str, table: pl.DataFrame) -> str:
    if table.height > _MOST_ROWS:
        caption += f" (the first {_MOST_ROWS} rows)"
    header = "".join(_cell(name, "th") for name in table.columns)
    body = "".join(
        f"<tr>{''.join(map(_cell, row))}</tr>"
        for row in tables.flattened(table.head(_MOST_ROWS)).rows()
    )
    # The classes keep a notebook from reading `$` as mathematics.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(caption)}</caption>'
        f"<thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"
    )


def _cell(value: object, tag: str = "td") -> str:
    text = "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
    return f'<{tag} style="text-align: left">{escape(text)}</{tag}>'
