"""The check that needs no Java: the network's own axioms against the links, singly and together."""

import polars as pl

from owlnets.network import Network, Schema
from owlnets.network.entailment import Entailment
from owlnets.sources import Source
from owlnets.writeback.terms import PROMOTION_STARTED

COLUMNS = {"verdict": pl.String, "reason": pl.String}


def objections(links: pl.DataFrame, network: Network | None, source: Source | None) -> pl.DataFrame:
    """For each link the `reason` against it, if any, and a `verdict` if that refuses it.

    Of links that clash only with each other, the best-scored stays.
    """
    rows: list[tuple[str | None, str | None]] = [(None, None)] * links.height
    asked = links.with_row_index().filter(pl.col("edge_type").is_in(_types(network)))
    if network is None or asked.is_empty():
        return pl.DataFrame(rows, COLUMNS, orient="row")
    has_runs = source is not None and _has_runs(source)
    network = network if source is None else _as_in_target(network, source, has_runs)
    logic = Entailment(_with_ends(network, asked), include_predicted=has_runs)
    selection = logic.selection()
    for place, *link in _best_first(asked, logic).iter_rows():
        found = selection.contradiction(*link)
        if found and found.logical:
            rows[place] = _verdict(logic, *link[:2]), found.reason
        else:
            rows[place] = None, found and found.reason
            selection.add(*link)
    return pl.DataFrame(rows, COLUMNS, orient="row")


def _has_runs(source: Source) -> bool:
    return bool(source.runs() or source.find("?run", PROMOTION_STARTED, "?time", most=1).height)


def _types(network: Network | None) -> list[str]:
    return list(network.edge_types) if network else []


def _as_in_target(network: Network, source: Source, has_runs: bool) -> Network:
    """With the axioms that a file of version 1 lacks, and the runs written since it was decoded."""
    made_by, has_schema = network.about.get("made_by"), network.schema != Schema()
    if made_by == "abstract" and not has_schema:
        from owlnets.abstraction.schema import with_schema

        return with_schema(network, source.asserted() or source)
    if made_by != "decode" or (has_schema and not has_runs):
        return network
    from owlnets.abstraction.decoding import decode

    now = decode(source, metadata=False, **network.about.get("options", {}))
    held = now.edges.filter(pl.col("edge_type").is_in(_types(network)))
    edges = pl.concat([network.edges.filter(~pl.col("predicted")), held])
    return network.replace(edges=edges, schema=network.schema if has_schema else now.schema)


def _with_ends(network: Network, links: pl.DataFrame) -> Network:
    ends = pl.concat([links["source"], links["target"]]).unique().to_frame("iri")
    new = ends.join(network.nodes, on="iri", how="anti")
    if new.is_empty():
        return network
    return network.replace(nodes=pl.concat([network.nodes, new], how="diagonal"))


def _best_first(links: pl.DataFrame, logic: Entailment) -> pl.DataFrame:
    """The place of each link that the rules bear on, and the link as a statement."""
    network = logic.network
    if not any(kind.negative for kind in network.edge_types.values()):
        # Only a negated edge can contradict a pattern, and a pattern implies nothing else.
        kinds = links.select("edge_type", "relation").unique()
        is_pattern = [logic.reading(*kind).meaning == "pattern" for kind in kinds.rows()]
        links = links.join(kinds.filter(is_pattern), on=kinds.columns, how="anti")
    links = links.sort("score", "index", descending=[True, False], nulls_last=True)
    rows = (
        network.nodes["iri"].search_sorted(links[end]).alias(end) for end in ("source", "target")
    )
    return links.select("index", "edge_type", "relation", *rows)


def _verdict(logic: Entailment, edge_type: str, relation: str) -> str:
    reading = logic.reading(edge_type, relation)
    is_assertion = reading.meaning == "property" and reading.joins_individuals
    return "inconsistent" if is_assertion or reading.meaning == "instance" else "unsatisfiable"
