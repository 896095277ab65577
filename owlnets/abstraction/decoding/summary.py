"""The account of every logical axiom: decoded, or skipped and why."""

import polars as pl

from owlnets.abstraction.decoding import reasons
from owlnets.errors import counted, listing, warn
from owlnets.network.about import About, AxiomCount

_OUTCOMES = ["decoded", "decoded in part", "used", "skipped"]


def account(rows: pl.DataFrame, entailed: bool) -> list[AxiomCount]:
    """`axiom`, `outcome`, `reason` and `count`, from rows whose `reason` is null where they are
    edges."""
    reason = pl.col("reason")
    edges = rows.filter(reason.is_null()).select("axiom", "kind").unique("axiom")
    # Of several reasons, the one that the user should hear first.
    losses = (
        rows.drop_nulls("reason")
        .sort(~reason.str.starts_with("malformed"), "reason")
        .unique("axiom", keep="first")
    )
    in_part = pl.col("axiom").is_in(edges["axiom"].implode())
    is_used = (reason == reasons.FOR_ENTAILMENT) & entailed
    outcome = pl.when(is_used).then(2).when(in_part).then(1).otherwise(3)
    whole = edges.join(losses, on="axiom", how="anti").select(
        "kind", outcome=0, reason=pl.lit(None, pl.String)
    )
    less = losses.select(
        "kind",
        outcome=outcome,
        reason=pl.when(is_used).then(pl.lit("for entailment")).otherwise(reason),
    )
    counts = (
        pl.concat([whole, less])
        .group_by(pl.all())
        .len()
        .sort("outcome", -pl.col("len").cast(int), "kind", "reason")
    )
    return [
        {"axiom": kind, "outcome": _OUTCOMES[outcome], "reason": reason, "count": count}
        for kind, outcome, reason, count in counts.rows()
    ]


def warn_of_malformed(rows: pl.DataFrame, name: str) -> None:
    malformed = rows.filter(pl.col("reason").str.starts_with("malformed")).sort("reason", "source")
    for (reason,), found in malformed.group_by("reason", maintain_order=True):
        named = [
            term[1:-1]
            for term in found["source"].unique(maintain_order=True)
            if term.startswith("<")
        ]
        place = f", on {listing(named, most=3)}" if named else ""
        warn(
            f"{name}: {counted(found['axiom'].n_unique(), 'axiom')} {reason}{place}. The rest is "
            "decoded."
        )


def summary_text(about: About) -> str:
    """The account in a decoded network's `about`, as people read it."""
    lines = about["axioms"]
    width = max((len(line["axiom"]) for line in lines), default=0)
    text = [counted(sum(line["count"] for line in lines), "logical axiom")]
    for outcome in _OUTCOMES:
        if chosen := [line for line in lines if line["outcome"] == outcome]:
            text.append(f"{sum(line['count'] for line in chosen):>10,} {outcome}")
            text += [
                f"{line['count']:>14,}  {line['axiom']:<{width}}  {line['reason'] or ''}".rstrip()
                for line in chosen
            ]
    if about["deprecated_terms"]:
        text.append(f"{counted(about['deprecated_terms'], 'deprecated term')} left out")
    return "\n".join(text)
