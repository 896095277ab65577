"""Cytoscape's simple interaction format: on each line a node, and perhaps a relation and its targets."""

import polars as pl

from owlnets import files
from owlnets.errors import InputError
from owlnets.files import FilePath
from owlnets.formats.rows import network_of
from owlnets.network.network import Network


def read(path: FilePath, weight: str | None) -> Network:
    if weight:
        raise InputError(f"{path} has no weights, since SIF holds none.")
    text = files.read_text(path)
    # As in Cytoscape, one tab anywhere lets names hold spaces.
    words = pl.col("text").str.extract_all(r"\S([^\t]*\S)?" if "\t" in text else r"\S+")
    lines = (
        pl.DataFrame({"text": text.split("\n")})
        .select(words=words)
        .with_row_index("line", offset=1)
    )
    cells = pl.col("words").list
    for line in lines.filter(cells.len() == 2)["line"].head(1):
        raise InputError(f"{path}, line {line}: there is a node and a relation, but no target.")
    edges = lines.filter(cells.len() > 2).select(
        source=cells.get(0), relation=cells.get(1), target=cells.slice(2)
    )
    lone = lines.filter(cells.len() == 1).select(iri=cells.first()).unique()
    return network_of(edges.explode("target"), str(path), lone)
