"""The paper's evaluations: known pairs against random ones, and correlation with a score."""

from __future__ import annotations

import os
from collections.abc import Iterable

import numpy as np
import polars as pl

from owlnets import files
from owlnets.arguments import TableLike, as_list
from owlnets.errors import InputError, choose, counted, listing, warn
from owlnets.metrics import auc
from owlnets.network.annotations import Annotations, AnnotationsLike
from owlnets.similarity.across.measures import MEASURES, Terms, measure_named
from owlnets.similarity.across.model import CrossSimilarity
from owlnets.similarity.across.scoring import score_pairs
from owlnets.similarity.pair_table import PairTable


def gold_auc(
    similarity: CrossSimilarity,
    gold: TableLike,
    measures: Iterable[str] = MEASURES,
    *,
    repeats: int = 100,
    negatives: int = 10,
    seed: int = 0,
) -> pl.DataFrame:
    """Test how well each measure ranks known pairs above random ones.

    Known and random pairs follow one rule: both terms have a gene that is in the network. No random
    pair is a known one, and every measure meets the same ones.

    Parameters
    ----------
    similarity
        The two sides and their genes.
    gold
        A table of the known pairs.
    measures
        Names in `MEASURES`. By default, all.
    repeats
        How many times to draw the random pairs.
    negatives
        How many to draw for each known pair.
    seed
        For the draws.

    Returns
    -------
    `method`, the mean `auc`, `auc_sd`, `repeats`, `positives` and `negatives`.

    Examples
    --------
    >>> files = [f"fixtures/across/{name}" for name in ("cell.obo", "cell.gaf", "genes.tsv")]
    >>> cross = CrossSimilarity(*files)
    >>> gold_auc(cross, "fixtures/across/known-pairs.tsv", "infacront")["auc"].item() > 0.9
    True
    """
    if min(repeats, negatives) < 1:
        raise InputError(
            f"repeats and negatives must be at least 1, not {repeats} and {negatives}."
        )
    names = _measures(measures)
    table = similarity.index.read_pairs(gold, strict=False)
    known = (
        _usable(similarity, table, 1).select("first", "second").unique().sort(pl.all()).to_numpy().T
    )
    drawn = _random_pairs(similarity, known, repeats * negatives * known.shape[1], seed)
    rows = []
    for name in names:
        scores = score_pairs(similarity.measure(name), *np.hstack([known, drawn]))[
            "score"
        ].to_numpy()
        positives, others = np.split(scores, [known.shape[1]])
        aucs = pl.Series([auc(positives, draw) for draw in np.split(others, repeats)])
        rows.append(
            (
                f"similarity:{name}",
                aucs.mean(),
                aucs.std(),
                repeats,
                len(positives),
                len(others) // repeats,
            )
        )
    figures = {"method": pl.String, "auc": pl.Float64, "auc_sd": pl.Float64}
    return pl.DataFrame(
        rows, figures | dict.fromkeys(("repeats", "positives", "negatives"), pl.Int64), orient="row"
    )


def correlation(
    similarity: CrossSimilarity,
    outside: TableLike,
    measures: Iterable[str] = MEASURES,
    *,
    weighting: str | None = None,
) -> pl.DataFrame:
    """Correlate each measure with an outside score.

    Parameters
    ----------
    similarity
        The two sides and their genes.
    outside
        A table of two terms and a `score`.
    measures
        Names in `MEASURES`. By default, all.
    weighting
        "tf-idf" or "mutual-information". The table then has counts, or is a .hpoa file for
        `co_occurrences`.

    Returns
    -------
    `method`, `pearson` with its `p_value`, `spearman`, and the number of `pairs`.

    Examples
    --------
    >>> files = [f"fixtures/across/{name}" for name in ("cell.obo", "cell.gaf", "genes.tsv")]
    >>> cross = CrossSimilarity(*files)
    >>> scores = cross.neighbors(top=3).table.select("source", "target", "score")
    >>> round(correlation(cross, scores, "infacront")["pearson"].item(), 6)
    1.0
    """
    from scipy import stats

    if weighting:
        weightings = {"tf-idf": tf_idf, "mutual-information": mutual_information}
        is_hpoa = isinstance(outside, str | os.PathLike) and files.extension(outside) == ".hpoa"
        weigh = weightings[choose("weighting", weighting, weightings)]
        outside = weigh(co_occurrences(similarity, outside) if is_hpoa else outside)
    names, table = _measures(measures), similarity.index.read_pairs(outside, strict=False)
    pairs = (
        _usable(similarity, table, 3, value=table.scores())
        .group_by("first", "second")
        .agg(pl.col("value").mean())
    )
    first, second, theirs = (column.to_numpy() for column in pairs.sort("first", "second"))
    if np.ptp(theirs) == 0:
        raise InputError(
            f"Every usable pair of {table.table.name} has the same score, "
            "so nothing correlates with it."
        )
    rows = []
    for name in names:
        ours = score_pairs(similarity.measure(name), first, second)["score"].to_numpy()
        found = (
            (*stats.pearsonr(ours, theirs), stats.spearmanr(ours, theirs)[0])
            if np.ptp(ours)
            else (None,) * 3
        )
        rows.append((f"similarity:{name}", *found, len(ours)))
    figures = dict.fromkeys(("pearson", "p_value", "spearman"), pl.Float64)
    return pl.DataFrame(rows, {"method": pl.String, **figures, "pairs": pl.Int64}, orient="row")


def tf_idf(counts: TableLike) -> pl.DataFrame:
    """Weigh counts of pairs by TF-IDF.

    Parameters
    ----------
    counts
        A table of two terms and a `count`. With no counts, each row counts once.

    Returns
    -------
    `source`, `target` and `score`: the target's share of the source's counts, times ln(sources /
    sources that have it).

    Examples
    --------
    >>> tf_idf([("a", "x"), ("b", "y")])["score"].round(3).to_list()
    [0.693, 0.693]
    """
    count = pl.col("count")
    rarity = (pl.col("source").n_unique() / pl.len().over("target")).log()
    return _counts(counts).select(
        "source", "target", score=count / count.sum().over("source") * rarity
    )


def mutual_information(counts: TableLike) -> pl.DataFrame:
    """Weigh counts of pairs by pointwise mutual information.

    Parameters
    ----------
    counts
        A table of two terms and a `count`. With no counts, each row counts once.

    Returns
    -------
    `source`, `target` and `score`: log₂ P(a, b) / (P(a) · P(b)), all from the table's counts.

    Examples
    --------
    >>> mutual_information([("a", "x"), ("b", "y")])["score"].to_list()
    [1.0, 1.0]
    """
    count = pl.col("count")
    lift = count * count.sum() / (count.sum().over("source") * count.sum().over("target"))
    return _counts(counts).select("source", "target", score=lift.log(2))


def co_occurrences(similarity: CrossSimilarity, annotations: AnnotationsLike) -> pl.DataFrame:
    """Count pairs of terms through entries, such as diseases, that one side refers to.

    Parameters
    ----------
    similarity
        The two sides and their genes.
    annotations
        The entries' terms of one side, such as `phenotype.hpoa`. The other side's terms have the
        entries as identifiers or cross-references.

    Returns
    -------
    `source`, `target` and `count`: how many entries of the source are annotated to the target.

    Examples
    --------
    >>> files = [f"fixtures/across/{name}" for name in ("cell.obo", "cell.gaf", "genes.tsv")]
    >>> cross = CrossSimilarity(*files)
    >>> co_occurrences(cross, {"TOY:0000003": ["TOY:0000021"]})["count"].to_list()
    [1]
    """
    citing, annotating = similarity.sides
    try:
        read = Annotations.read(annotations, annotating.annotations.hierarchy)
    except InputError:
        citing, annotating = annotating, citing
        read = Annotations.read(annotations, annotating.annotations.hierarchy)
    nodes = citing.network.nodes.filter(citing.within)
    cited = pl.concat_list(name for name in ("identifiers", "xrefs") if name in nodes.columns)
    references = nodes.select(source="iri", entry=cited).explode("entry")
    references = references.with_columns(pl.col("entry").str.replace("^MIM:", "OMIM:")).unique()
    rows = read.rows.select("item", "term").unique()
    entries = pl.DataFrame(
        {
            "entry": read.items["curie"][rows["item"]],
            "target": annotating.network.nodes["iri"][rows["term"]],
        }
    )
    counts = (
        references.join(entries, on="entry")
        .group_by("source", "target")
        .len("count")
        .sort("source", "target")
    )
    if counts.is_empty():
        raise InputError(
            f"No term of {citing.name} refers to an entry such as "
            f"{listing(read.items['curie'].head(3))}."
        )
    return counts


def _counts(pairs: TableLike) -> pl.DataFrame:
    table = PairTable.read(pairs)
    rows = pl.DataFrame({"source": table.sources, "target": table.targets, "count": table.counts()})
    return rows.group_by("source", "target", maintain_order=True).sum().filter(pl.col("count") > 0)


def _measures(measures: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(measure_named, as_list(measures))))


def _usable(
    similarity: CrossSimilarity, table: PairTable, least: int, **more: pl.Series
) -> pl.DataFrame:
    """The rows with a term of each side, both with a gene in the network, source first."""
    ends = [
        similarity.index.find(names, side, strict=False)["number"]
        for side, names in enumerate((table.sources, table.targets))
    ]
    low, high = np.minimum(*map(np.asarray, ends)), np.maximum(*map(np.asarray, ends))
    usable = (
        (low >= 0) & (low < similarity.gene_sets.sources) & (high >= similarity.gene_sets.sources)
    )
    usable[usable] = similarity.in_network[low[usable]] & similarity.in_network[high[usable]]
    first, second = (side.name for side in similarity.sides[:2])
    rule = f"a term of {first} and one of {second}, each with a gene in the network"
    if usable.sum() < least:
        raise InputError(
            f"{table.table.name} has {counted(int(usable.sum()), 'pair')} of {rule}, "
            f"and this needs {least}. It starts with "
            f"{listing([*table.sources.head(1), *table.targets.head(1)]) or 'nothing'}."
        )
    if not usable.all():
        warn(
            f"Used {usable.sum():,} of {counted(len(usable), 'row')} of {table.table.name}: "
            f"those with {rule}."
        )
    return pl.DataFrame({"first": low, "second": high, **more}).filter(usable)


def _random_pairs(similarity: CrossSimilarity, known: Terms, count: int, seed: int) -> Terms:
    """Drawn evenly, with replacement, from the usable pairs that are not known."""
    sources, targets = (
        numbers[similarity.in_network[numbers]] for numbers in similarity.index.numbers
    )
    taken = np.sort(
        np.searchsorted(sources, known[0]) * len(targets) + np.searchsorted(targets, known[1])
    )
    if len(taken) == len(sources) * len(targets):
        raise InputError(
            "Every usable pair of terms is a known one, so there are no negatives to draw."
        )
    free = np.random.default_rng(seed).integers(
        len(sources) * len(targets) - len(taken), size=count
    )
    rows, columns = np.divmod(
        free + np.searchsorted(taken - np.arange(len(taken)), free, "right"), len(targets)
    )
    return np.array([sources[rows], targets[columns]])
