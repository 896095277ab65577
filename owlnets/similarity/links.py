"""Scores as the table of `Links`."""

import polars as pl

from owlnets.network.links import LINK_COLUMNS, SIMILARITY
from owlnets.network.vocabulary import SIMILAR_TO
from owlnets.similarity.arguments import Parameters
from owlnets.similarity.overlap import Scores


def link_table(ends: pl.DataFrame, scores: Scores, parameters: Parameters) -> pl.DataFrame:
    """The columns of `Links`, then the others of `ends`. Text is categorical if it is there."""
    fixed = {
        "relation": SIMILAR_TO,
        "edge_type": SIMILARITY,
        "method": f"{SIMILARITY}:{parameters['measure']}",
    }
    fixed["relation_label"] = "similar to"
    if "combine" in parameters:
        fixed["combine"] = parameters["combine"]
    is_coded = ends["source"].dtype == pl.Enum
    constants = {
        name: pl.lit(text, pl.Enum([text]) if is_coded else pl.String)
        for name, text in fixed.items()
    }
    return ends.with_columns(score=pl.Series(scores), **constants).select(
        *LINK_COLUMNS, pl.exclude(*LINK_COLUMNS)
    )
