"""Which checks a write-back gets, and what they find."""

from dataclasses import dataclass

import polars as pl

from owlnets.errors import InputError, OwlnetsError, listing, warn
from owlnets.network import Network
from owlnets.network.links import SIMILARITY
from owlnets.sources import Source
from owlnets.sources.terms import text_of
from owlnets.writeback.checking.built_in import objections
from owlnets.writeback.checking.hermit import OutOfTime, find_java
from owlnets.writeback.checking.verdicts import Reasoning
from owlnets.writeback.owl import Owl

# Unasked, HermiT gets a target of at most so many triples, and so many seconds to find a clash.
MAX_TRIPLES, SECONDS = 100_000, 30
# A clash is worth a longer wait, to name the links that cause it.
SECONDS_TO_EXPLAIN = 180


@dataclass(frozen=True)
class Checks:
    """`table` has a `verdict`, the classes made `unsatisfiable`, and a `reason` for each link.

    The built-in rules always run. `without_reasoner` says why HermiT gave no answer, if it did not.
    """

    table: pl.DataFrame
    without_reasoner: str | None = None

    def __str__(self) -> str:
        if self.without_reasoner:
            return f"Checked with the built-in rules only, since {self.without_reasoner}."
        counts = self.table["verdict"].value_counts().sort("verdict").rows()
        verdicts = listing(f"{count:,} {verdict}" for verdict, count in counts)
        return f"Checked with the built-in rules and with HermiT: {verdicts}."


def checked(
    filled: Owl, network: Network | None, source: Source | None, reasoner: bool | None
) -> Checks:
    """`reasoner` is True to insist on HermiT, False to do without, and None to use it if it can."""
    own = objections(filled.links, network, source)
    if source is None:
        return _alone(own, "there is no target to reason over")
    refused = own["verdict"].is_not_null().arg_true().to_list()
    if reasoner:
        return _merged(own, Reasoning(filled, source, refused).verdicts())
    if reasoner is False:
        return _alone(own, "the reasoner was switched off")
    try:
        if why_not := _why_not(filled, source):
            return _alone(own, why_not)
        reasoning = Reasoning(filled, source, refused)
        broken = reasoning.broken_by_all(SECONDS)
    except OutOfTime:
        return _alone(own, f"the reasoner did not finish in {SECONDS} s (--check waits for it)")
    except OwlnetsError as error:
        warn(str(error))
        return _alone(own, "the reasoner could not check this target")
    if not broken:
        return _merged(own, _for_all(own, "consistent"))
    try:
        return _merged(own, reasoning.verdicts(SECONDS_TO_EXPLAIN))
    except OutOfTime:
        raise InputError(
            "Nothing was written: HermiT finds that the links contradict the target, and could "
            f"not tell which in {SECONDS_TO_EXPLAIN} s. Write fewer at a time, or add --check "
            "(check=True in Python), which waits, and writes only the links that fit."
        ) from None


def _why_not(filled: Owl, source: Source) -> str | None:
    if (filled.links["edge_type"] == SIMILARITY).all():
        return "similarities are annotations, which a reasoner ignores"
    if find_java() is None:
        return "there is no Java to run the reasoner"
    some = f"SELECT ?s {{ ?s ?p ?o }} LIMIT {MAX_TRIPLES + 1}"
    count = source.select(f"SELECT (COUNT(*) AS ?n) {{ {{ {some} }} }}")
    size = count.select(text_of(pl.col("n")).cast(pl.Int64, strict=False).sum()).item()
    if size + len(filled) > MAX_TRIPLES:
        return f"there are over {MAX_TRIPLES:,} triples (--check runs the reasoner anyway)"
    return None


def _for_all(own: pl.DataFrame, verdict: str | None) -> pl.DataFrame:
    classes = pl.lit([] if verdict else None, pl.List(pl.String))
    table = own.with_columns(verdict=pl.lit(verdict, pl.String), unsatisfiable=classes)
    return table.drop("reason")


def _alone(own: pl.DataFrame, why: str) -> Checks:
    return Checks(_merged(own, _for_all(own, None)).table, why)


def _merged(own: pl.DataFrame, reasoned: pl.DataFrame) -> Checks:
    verdict = own["verdict"].fill_null(reasoned["verdict"])
    return Checks(reasoned.with_columns(verdict=verdict, reason=own["reason"]))
