"""Write-back from end to end: fill, check, store, and ask for the links again."""

from typing import Any

import polars as pl

from owlnets.errors import InputError, counted, listing, warn
from owlnets.files import FilePath
from owlnets.network import Links, Network
from owlnets.network.prefixes import Prefixes
from owlnets.network.vocabulary import MINTED_PREFIX
from owlnets.writeback import checking
from owlnets.writeback.filling import filled, prepared
from owlnets.writeback.owl import Owl
from owlnets.writeback.provenance import with_provenance
from owlnets.writeback.records import Run
from owlnets.writeback.returning import returned
from owlnets.writeback.storing import store
from owlnets.writeback.targets import open_target

_UNASKED: dict[str, Any] = {
    "verdict": pl.String,
    "unsatisfiable": pl.List(pl.String),
    "returned": pl.Boolean,
}


class Outcome(Run):
    """What `write_back` did. It is the run's IRI, so `undo` takes it.

    `owl` has the triples for the run's graph. `links` has each link with full IRIs, the reasoner's `verdict`, the
    classes that it would make `unsatisfiable`, and whether the query `returned` it; each is null where nobody asked.
    `changed` is false for a dry run, and for a run that was there already.
    """

    owl: Owl
    links: pl.DataFrame
    changed: bool

    @property
    def summary(self) -> str:
        links = counted(self.owl.links.height, "link")
        if self.changed:
            parts = [f"Wrote {links}."]
        elif self.complete:
            parts = [f"This run of {links} is there already, so nothing changed."]
        else:
            parts = [f"Nothing was written. {links} would go in the graph {self}."]
        if verdicts := self.links["verdict"].drop_nulls().value_counts().sort("verdict").rows():
            parts.append(
                f"HermiT: {listing(f'{count:,} {verdict}' for verdict, count in verdicts)}."
            )
        if len(asked := self.links["returned"].drop_nulls()):
            parts.append(f"The query gives back {asked.sum():,} of {len(asked):,}.")
        return " ".join(parts)


def write_back(
    network: Network | FilePath | None,
    links: Links | pl.DataFrame | FilePath,
    target: Any,
    *,
    dry_run: bool = False,
    check: bool = False,
    verify: bool = True,
    **options: Any,
) -> Outcome:
    """Put links into a named graph of their own in a store, an endpoint, an rdflib Dataset or an owlready2 world.

    No existing triple changes, writing twice equals once, and `undo` takes the run out again. `dry_run` writes
    nothing. `check` asks HermiT first, and leaves out the links that contradict the target. `verify` makes the
    network again afterwards, and warns of links that do not come back. `options` are those of `open`.
    """
    opened = open_target(target, **options)
    if check:
        checking.java_command()
    net, rows, parameters = prepared(network, links)
    if rows.is_empty():
        raise InputError("There are no links to write.")
    owl = filled(rows, net, parameters)
    report = owl.links.with_columns(
        pl.lit(None, kind).alias(name) for name, kind in _UNASKED.items()
    )
    if check:
        report = report.with_columns(checking.verdicts(owl, opened.source))
    refused = report["verdict"].is_in(checking.REFUSALS).fill_null(False)
    if refused.any():
        complaint = f"HermiT refuses {counted(int(refused.sum()), 'link')}: {_named(report.filter(refused), net)}."
        if refused.all():
            raise InputError(f"{complaint} No link is left, so nothing was written.")
        warn(complaint)
        owl = filled(rows.filter(~refused), net, parameters)
    owl = with_provenance(owl)
    run, changed = (Run(str(owl.run)), False) if dry_run else store(opened, owl)
    if (
        verify
        and net
        and not dry_run
        and (back := returned(report, net, opened.source)) is not None
    ):
        report = report.with_columns(returned=pl.when(~refused).then(back))
        _warn_of_lost(report.filter(~pl.col("returned")), net)
    return Outcome(
        run, **vars(run), owl=owl, links=net.labelled(report) if net else report, changed=changed
    )


def _warn_of_lost(lost: pl.DataFrame, network: Network) -> None:
    if not lost.is_empty():
        warn(
            f"The query does not give back {counted(lost.height, 'written link')}: {_named(lost, network)}. "
            "Their ends may lack something else that it asks for."
        )


def _named(links: pl.DataFrame, network: Network | None) -> str:
    prefixes = network.curies if network else Prefixes({})
    labels = dict(network.nodes.select("iri", "label").rows()) if network else {}

    def node(iri: str) -> str:
        return (
            f"{labels[iri]} ({prefixes.shorten(iri)})" if labels.get(iri) else prefixes.shorten(iri)
        )

    def reason(link: dict[str, Any]) -> str:
        if link["verdict"] == "inconsistent":
            return " makes the ontology inconsistent"
        classes = dict.fromkeys(
            "a class that it mints" if name.startswith(MINTED_PREFIX) else node(name)
            for name in link["unsatisfiable"] or ()
        )
        return f" makes {listing(classes, most=3)} unsatisfiable" if classes else ""

    return listing(
        f"{node(link['source'])} → {node(link['target'])}{reason(link)}"
        for link in links.to_dicts()
    )
