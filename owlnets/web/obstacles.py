"""Why a link of the review cannot be written into the present network's source."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from owlnets.errors import InputError
from owlnets.network import Network
from owlnets.network.canonical import EDGE_KEY
from owlnets.network.review import Proposal, Status
from owlnets.web.project import Built, Project
from owlnets.writeback import templates

ASSERTED = "The source states it already."
OTHER_TYPE = "It is of an edge type that this network does not have."


def obstacles(built: Built, proposals: Mapping[str, Proposal]) -> dict[str, str]:
    """The reason, for each key that has one."""
    new = {key: each.link for key, each in proposals.items() if key not in built.obstacles}
    if new:
        rows = [(key, *(link[name] for name in EDGE_KEY)) for key, link in new.items()]
        links = pl.DataFrame(rows, dict.fromkeys(("key", *EDGE_KEY), pl.String), orient="row")
        facts = built.network.edges.filter(~pl.col("predicted"))
        built.obstacles |= {key: _misfit(link, built.whole) for key, link in new.items()}
        built.obstacles |= dict.fromkeys(links.join(facts, on=EDGE_KEY)["key"], ASSERTED)
    return {key: built.obstacles[key] for key in proposals if built.obstacles[key]}


def writable(project: Project, *statuses: Status) -> dict[str, Proposal]:
    """The links in these states that nothing stands in the way of."""
    if project.built is None:
        return {}
    proposals = project.review.having(*statuses)
    blocked = obstacles(project.built, proposals)
    return {key: each for key, each in proposals.items() if key not in blocked}


def has_both_ends(link: Mapping[str, Any], network: Network) -> bool:
    return link["source"] in network.names.exact and link["target"] in network.names.exact


def _misfit(link: Mapping[str, Any], network: Network) -> str:
    if link["edge_type"] is None:
        return "It fits no edge type, so there is no OWL for it."
    kind = network.edge_types.get(link["edge_type"])
    relations = (kind.relation, kind.reverse_relation) if kind else ()
    if kind is None or (kind.relation and link["relation"] not in relations):
        return OTHER_TYPE
    if not has_both_ends(link, network):
        return "One of its ends is not in this network."
    try:
        templates.checked(kind)
    except InputError as reason:
        return str(reason)
    return ""
