"""Labels and identifiers, fetched apart from the main query, in which they would multiply the rows."""

from collections.abc import Sequence

import polars as pl

from owlnets import progress
from owlnets.network.edge_types import is_iri
from owlnets.query import owl
from owlnets.sources.source import Select, Source
from owlnets.sources.terms import language_rank, text_of

BATCH = {"oxigraph": 5_000, "virtuoso": 500, "standard": 500}


def describe(source: Source, iris: Sequence[str], language: str) -> pl.DataFrame:
    """`iri`, the best `label` in the language, and `identifiers`, for those of the IRIs that have any."""
    found = _fetch(source, [f"<{iri}>" for iri in iris if is_iri(iri)]).with_columns(
        iri=text_of(pl.col("node")), text=text_of(pl.col("value"))
    )
    found = found.filter(pl.col("text").str.strip_chars() != "")
    preference = pl.col("property").replace_strict(owl.LABELS, range(len(owl.LABELS)), default=None)
    is_label = pl.col("property").is_in(owl.LABELS)
    return (
        found.sort(language_rank(pl.col("value"), language), preference, "text")
        .group_by("iri")
        .agg(
            label=pl.col("text").filter(is_label).first(),
            identifiers=pl.col("text").filter(~is_label),
        )
    )


def _fetch(source: Source, terms: list[str]) -> pl.DataFrame:
    size = BATCH[source.dialect]
    parts = [pl.DataFrame(schema=dict.fromkeys(("node", "property", "value"), pl.String))]
    with progress.task("Fetching labels", len(terms)) as advance:
        present = _predicates_in_use(source) if terms else []
        for start in range(0, len(terms), size):
            batch = terms[start : start + size]
            for predicate in present:
                ends = ("?value", "?node") if predicate == owl.DENOTES else ("?node", "?value")
                pattern = source.match(ends[0], predicate, ends[1])
                joined = f"LATERAL {{ {pattern} }}" if source.dialect == "oxigraph" else pattern
                body = f"VALUES ?node {{ {' '.join(batch)} }} {joined} FILTER (!isBlank(?value))"
                rows = source.select(Select(("node", "value"), body))
                parts.append(rows.select("node", pl.lit(predicate).alias("property"), "value"))
            advance(len(batch))
    return pl.concat(parts)


def _predicates_in_use(source: Source) -> list[str]:
    first_uses = (
        f"{{ SELECT ({predicate} AS ?used) WHERE {{ {source.match('?node', predicate, '?value')} }} LIMIT 1 }}"
        for predicate in (*owl.LABELS, *owl.IDENTIFIERS, owl.DENOTES)
    )
    return source.select(Select(("used",), " UNION ".join(first_uses), most=100))["used"].to_list()
