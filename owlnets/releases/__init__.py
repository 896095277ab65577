"""What changed between two networks, and what became of some links."""

import os

import polars as pl

from owlnets.files import FilePath
from owlnets.formats import as_network, is_network_file
from owlnets.network import Links, Network, as_links
from owlnets.releases.changes import changes
from owlnets.releases.follow_up import STATUSES, followed_up
from owlnets.releases.renaming import Renaming

__all__ = ["STATUSES", "as_release", "diff"]


def diff(
    old: Network | FilePath,
    new: Network | FilePath,
    links: Links | pl.DataFrame | FilePath | None = None,
) -> pl.DataFrame:
    """The nodes and edges that two networks do not share, or what became of some links.

    A relation that keeps its name under another IRI is the same relation.

    Parameters
    ----------
    old, new
        Networks, their files, or ontologies to decode.
    links
        Links that were proposed for `old`, such as a review.

    Returns
    -------
    Without `links`, a row for each `change` ("added", "removed" or "renamed") of an `item` ("node",
    "edge" or "relation"), with any `reason`. With them, the links in their order, each with a
    `reason` and a `status`: "confirmed" if `new` asserts it, "entailed", "contradicted", "stale" if
    an end is gone, or "open".

    Examples
    --------
    >>> def tree(*rows):
    ...     return Network(pl.DataFrame(list(rows), ["source", "relation", "target"], orient="row"))
    >>> old = tree(("a", "is_a", "d"), ("b", "is_a", "d"), ("c", "is_a", "d"))
    >>> new = tree(("a", "is_a", "b"), ("b", "is_a", "c"), ("c", "is_a", "d"))
    >>> links = pl.DataFrame({"source": ["a", "a", "c"], "target": ["b", "c", "b"]})
    >>> diff(old, new, links)["status"].to_list()
    ['confirmed', 'entailed', 'contradicted']
    """
    before, after = as_release(old), as_release(new)
    if links is None:
        return changes(Renaming(before, after))
    before, after = before.with_unlinked(), after.with_unlinked()
    return followed_up(as_links(links, before), Renaming(before, after))


def as_release(network: Network | FilePath) -> Network:
    if not isinstance(network, str | os.PathLike) or is_network_file(network):
        return as_network(network)
    from owlnets.abstraction.decoding import decode

    return decode(network)
