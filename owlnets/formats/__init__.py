"""Files of networks and of links. The end of a file's name tells its format."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from owlnets import tables
from owlnets.errors import InputError, listing
from owlnets.files import FilePath
from owlnets.network.links import Links
from owlnets.network.network import Network

if TYPE_CHECKING:
    import networkx
    import polars as pl

# What `as_network` takes. A pandas frame will do in place of a polars one.
NetworkLike: TypeAlias = (
    "Network | Links | FilePath | networkx.Graph | pl.DataFrame | Iterable[Sequence[Any]]"
)

__all__ = [
    "NetworkLike",
    "as_network",
    "check_links_path",
    "check_network_path",
    "is_network_file",
    "read_network",
    "write_links",
    "write_network",
]

_CYTOSCAPE = (".cyjs", ".json")
_KGX = (".kgx.tsv", ".kgx_edges.tsv")
# From the end of a name to "module.function", which is imported on use. The longest ending that
# fits wins.
_NETWORK_WRITERS = {
    ".nets": "native.write",
    **dict.fromkeys(tables.EXTENSIONS, "edge_tables.write"),
    ".graphml": "graphml.write",
    ".gml": "gml.write",
    ".gexf": "gexf.write",
    **dict.fromkeys(_CYTOSCAPE, "cytoscape.write"),
    **dict.fromkeys(_KGX, "kgx.write"),
    ".nt": "statements.write_ntriples",
    **dict.fromkeys((".triples", ".triples.tsv"), "statements.write_triples"),
}
_NETWORK_READERS = {
    **dict.fromkeys(
        (*tables.EXTENSIONS, ".tab", ".edges", ".edgelist", ".ncol", ".triples", ".sif", ".mitab"),
        "edge_tables.read",
    ),
    ".tsv": "kgx.read_if_kgx",
    ".graphml": "graphml.read",
    ".gml": "gml.read",
    ".gexf": "gexf.read",
    **dict.fromkeys(_CYTOSCAPE, "cytoscape.read"),
}
_LINK_WRITERS = {**dict.fromkeys(_KGX, "kgx.write_links"), ".sssom.tsv": "sssom.write_links"}
_KNOWLEDGE_BASES = (
    ".ttl",
    ".owl",
    ".rdf",
    ".nt",
    ".nq",
    ".trig",
    ".n3",
    ".obo",
    ".jsonld",
    ".owx",
    ".ofn",
    ".omn",
)


def read_network(
    path: FilePath,
    *,
    weight: str | None = None,
    columns: tables.Columns = None,
    header: bool | None = None,
) -> Network:
    """Read a network file.

    Parameters
    ----------
    path
        The file. The end of its name tells its format.
    weight
        The column or the edge attribute that holds the weights.
    columns, header
        How to read a table, as in `TableFile`.

    Returns
    -------
    The network. The edges of a table of links are flagged as predicted.

    Examples
    --------
    >>> from owlnets.examples import FIXTURES
    >>> path = FIXTURES / "across" / "mentions.tsv"
    >>> network = read_network(path, columns={"source": "process", "target": 1}, weight="count")
    >>> network.edge_types["edge"].source_role
    'process'
    """
    if columns or header is not None:
        path = tables.TableFile.of(path, columns, header)
    if _ending(path, [".nets"]):
        if weight:
            raise InputError(
                f"{path} has its weights already. A weight column is chosen in a table or a graph "
                "file."
            )
        return _function("native.read")(path)
    if ending := _ending(path, _NETWORK_READERS):
        return _function(_NETWORK_READERS[ending])(path, weight)
    if _ending(path, _KNOWLEDGE_BASES):
        raise InputError(
            f"{path} is RDF or OBO, not a network. Make one with `owlnets abstract` or `owlnets "
            "decode`."
        )
    raise _unknown("network", path, [".nets", *_NETWORK_READERS])


def write_network(network: Network, path: FilePath) -> None:
    """Write a network file. Only `.nets` keeps everything."""
    check_network_path(path)
    _function(_NETWORK_WRITERS[_ending(path, _NETWORK_WRITERS)])(network, path)


def write_links(links: Links, path: FilePath, network: Network | None = None) -> None:
    """Write a table, a sheet to review, KGX or SSSOM, with names from the links' `network`.

    A new list that replaces a review keeps the rows that were worked on.
    """
    check_links_path(path)
    if ending := _ending(path, _LINK_WRITERS):
        _function(_LINK_WRITERS[ending])(links.affirmed(), path, network)
    else:
        _function("review_sheet.write")(links, path, network)


def check_network_path(path: FilePath) -> None:
    """Refuse a name under which no network can be written. Call it before long work."""
    if not _ending(path, _NETWORK_WRITERS) or _ending(path, [".sssom.tsv"]):
        raise _unknown("network", path, list(_NETWORK_WRITERS))


def check_links_path(path: FilePath) -> None:
    """Refuse a name under which no links can be written. Call it before long work."""
    endings = [*tables.EXTENSIONS, *_LINK_WRITERS]
    if not _ending(path, endings):
        raise _unknown("links", path, endings)


def is_network_file(path: FilePath) -> bool:
    """Whether the name is that of a network, and not of an ontology.

    JSON may be either, and counts as an ontology.
    """
    return _ending(path, [".nets", *_NETWORK_READERS]) not in ("", ".json")


def as_network(network: Any) -> Network:
    """A `Network` from itself, a file's path, a networkx graph, a DataFrame, or a list of rows."""
    if isinstance(network, Network):
        return network
    if isinstance(network, str | os.PathLike):
        return read_network(network)
    # Nothing can be a graph of a library that was never imported, so this imports none.
    if "networkx" in sys.modules and isinstance(network, sys.modules["networkx"].Graph):
        return Network.from_networkx(network)
    if (frame := tables.as_frame(network)) is not None:
        return _function("edge_tables.read")(frame)
    if isinstance(network, Links):
        return _function("edge_tables.read")(network.table)
    if isinstance(network, Iterable) and not isinstance(network, Mapping):
        rows = list(network)
        if all(
            isinstance(row, Sequence)
            and len(row) == 3
            and isinstance(row[2], str)
            and not isinstance(row, str)
            for row in rows
        ):
            rows = [
                dict(zip(("source", "relation", "target"), map(str, row), strict=True))
                for row in rows
            ]
        return _function("edge_tables.read")(rows)
    raise InputError(
        "Expected a Network, a path, a networkx graph, a DataFrame, or a list of pairs or triples, "
        f"not {type(network).__name__}."
    )


def _ending(path: FilePath, endings: Iterable[str]) -> str:
    name = Path(path).name.lower().removesuffix(".gz")
    return max((ending for ending in endings if name.endswith(ending)), key=len, default="")


def _function(place: str) -> Callable[..., Any]:
    module, name = place.split(".")
    return getattr(import_module(f"{__name__}.{module}"), name)


def _unknown(noun: str, path: FilePath, endings: list[str]) -> InputError:
    return InputError(
        f"Cannot tell a {noun} format from the name {path}. End it in {listing(endings, 20)}."
    )
