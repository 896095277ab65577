"""The links in a run that another program wrote, found by their edge type's template."""

import polars as pl

from owlnets.network import EdgeType
from owlnets.network.edge_types import RELATION, SOURCE, TARGET, Triple
from owlnets.sources import Source
from owlnets.writeback import templates


def links_in(source: Source, run: str, kind: EdgeType) -> list[dict[str, str | None]]:
    """The `source`, `relation`, `target` and `edge_type` of the run's links of this type."""
    template = templates.checked(kind)
    inner = {node: f"?inner{number}" for number, node in enumerate(template.inner_nodes)}
    triples = _in_join_order(template.fill(inner))
    ends = [term for term in (SOURCE, RELATION, TARGET) if any(term in each for each in triples)]
    patterns = " . ".join(map(" ".join, triples))
    named = " && ".join(f"isIRI({term})" for term in ends)
    found = source.select(
        f"SELECT DISTINCT {' '.join(ends)} {{ GRAPH <{run}> {{ {patterns} }} FILTER ({named}) }}"
    )
    rows = found.select(pl.all().str.strip_chars("<>")).to_dicts()
    fixed = {"relation": kind.relation, "edge_type": kind.name}
    links = [fixed | row for row in rows]
    if kind.reverse_relation:
        links += [link | {"relation": kind.reverse_relation} for link in links]
    return links


def _in_join_order(triples: list[Triple]) -> list[Triple]:
    """Each pattern follows one that it shares an inner node with, so that no join is a product."""
    ordered, left = triples[:1], triples[1:]
    while left:
        known = {term for triple in ordered for term in triple if term.startswith("?inner")}
        ordered.append(next((each for each in left if known.intersection(each)), left[0]))
        left.remove(ordered[-1])
    return ordered
