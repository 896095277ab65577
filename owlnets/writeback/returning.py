"""Whether the network's own query, or decoding, gives the written links back."""

import polars as pl

from owlnets.errors import OwlnetsError, warn
from owlnets.network import Network
from owlnets.network.canonical import EDGE_KEY
from owlnets.network.links import SIMILARITY
from owlnets.sources import Source
from owlnets.sources.credentials import lacks_login


def returned(links: pl.DataFrame, network: Network, source: Source) -> pl.Series | None:
    """For each link, whether it is an edge now; null for a similarity.

    None if the network cannot be made again.
    """
    asked = links["edge_type"] != SIMILARITY
    if not asked.any() or network.about.get("made_by") not in ("abstract", "decode"):
        return None
    if lacks_login(network.about.get("query", "")):
        warn("The links are written. The query was not run again, since its login is not saved.")
        return None
    try:
        edges = _edges_now(network, source, links)
    except OwlnetsError as error:
        warn(
            f"The links are written, but the network could not be made again from {source.name}: "
            f"{error}"
        )
        return None
    found = links.join(
        edges.select(*EDGE_KEY, found=True), on=EDGE_KEY, how="left", maintain_order="left"
    )
    return found.select(pl.when(asked).then(pl.col("found").fill_null(False))).to_series()


def _edges_now(network: Network, source: Source, links: pl.DataFrame) -> pl.DataFrame:
    if network.about["made_by"] == "decode":
        from owlnets.abstraction.decoding import decode

        return decode(source, **network.about.get("options", {})).edges
    from owlnets.abstraction.nearby import edges_at

    edges = edges_at(network, source, links)
    return Network(edges, edge_types=network.edge_types.values()).edges
