"""Labels for the blank nodes of an OWL representation, which each answer labels in its own way.

The tables have `source`, `relation` and `target`, with the ends in N-Triples syntax.
"""

import polars as pl
import pyoxigraph as ox

_ENDS = pl.col("source", "target")
_HAS_BLANK = pl.any_horizontal(_ENDS.str.starts_with("_:"))


def canonical(triples: pl.DataFrame, prefix: str = "") -> pl.DataFrame:
    """With labels that do not depend on how the source was read, each starting with `prefix`."""
    blank = triples.filter(_HAS_BLANK)
    if blank.is_empty():
        return triples
    coloured = _coloured(blank)
    if len(colours := _blank_nodes(coloured)) == len(_blank_nodes(blank)):
        labels = "_:c14n" + pl.int_range(len(colours), eager=True).cast(pl.String)
        blank = coloured.with_columns(_ENDS.replace(colours.sort(), labels))
    else:  # the standard algorithm is far slower, but also orders nodes that look alike
        blank = _by_rdfc(blank)
    return pl.concat([triples.filter(~_HAS_BLANK), _prefixed(blank, prefix)])


def _blank_nodes(triples: pl.DataFrame) -> pl.Series:
    nodes = pl.concat([triples["source"], triples["target"]])
    return nodes.filter(nodes.str.starts_with("_:")).unique()


def _by_rdfc(blank: pl.DataFrame) -> pl.DataFrame:
    relations = sorted(blank["relation"].unique())
    stand_ins = {relation: f"urn:relation:{n}" for n, relation in enumerate(relations)}
    line = pl.format("{} <{}> {} .\n", "source", pl.col("relation").replace(stand_ins), "target")
    text = blank.select(line.str.join()).item()
    dataset = ox.Dataset(ox.parse(text, ox.RdfFormat.N_TRIPLES, lenient=True))
    dataset.canonicalize(ox.CanonicalizationAlgorithm.RDFC_1_0)
    original = {name: relation for relation, name in stand_ins.items()}
    rows = [
        (str(quad.subject), original[quad.predicate.value], str(quad.object)) for quad in dataset
    ]
    return pl.DataFrame(rows, schema=blank.schema, orient="row")


def difference(triples: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """The triples that `known` lacks. A structure of blank nodes is known if its like is."""
    both = pl.concat([_prefixed(triples, "new"), _prefixed(known, "known")])
    coloured = _coloured(both)
    new, old = coloured[: triples.height], coloured[triples.height :]
    unknown = new.with_row_index().join(old, on=old.columns, how="anti")
    return triples[unknown["index"]]


def _prefixed(triples: pl.DataFrame, prefix: str) -> pl.DataFrame:
    return triples.with_columns(_ENDS.str.replace("^_:", f"_:{prefix}"))


def _coloured(triples: pl.DataFrame) -> pl.DataFrame:
    """Each blank node replaced by a hash of its surroundings (Weisfeiler-Leman refinement)."""
    coloured, colour_count = triples.with_columns(_ENDS.str.replace("^_:.*", "_:")), 0
    while True:
        surroundings = pl.concat(
            coloured.select(node=triples[end], seen=pl.struct(pl.all(), end=pl.lit(end)).hash())
            for end in ("source", "target")
        )
        colours = (
            surroundings.filter(pl.col("node").str.starts_with("_:"))
            .group_by("node")
            .agg(colour=pl.format("_:{}", pl.col("seen").sum()))
        )
        if colours["colour"].n_unique() <= colour_count:
            return coloured
        colour_count = colours["colour"].n_unique()
        coloured = triples.with_columns(_ENDS.replace(colours["node"], colours["colour"]))
