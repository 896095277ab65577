"""Scores as the table of `Links`."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from owlnets.network.links import LINK_COLUMNS, SIMILARITY
from owlnets.network.vocabulary import SIMILAR_TO
from owlnets.similarity.overlap import Scores


def link_table(ends: pl.DataFrame, scores: Scores, parameters: Mapping[str, Any]) -> pl.DataFrame:
    """The columns of `Links`, and then the others of `ends`. Text is coded as categories if that of `ends` is."""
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
