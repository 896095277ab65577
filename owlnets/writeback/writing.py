"""Write-back from end to end: fill, check, store, and ask for the links again."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import polars as pl

from owlnets.errors import InputError, counted, listing, warn
from owlnets.files import FilePath
from owlnets.network import Links, Network
from owlnets.network.prefixes import Prefixes
from owlnets.network.vocabulary import MINTED_PREFIX
from owlnets.sources import SourceLike
from owlnets.writeback import checking
from owlnets.writeback.filling import filled, prepared
from owlnets.writeback.owl import Owl
from owlnets.writeback.provenance import with_provenance
from owlnets.writeback.records import Run
from owlnets.writeback.returning import returned
from owlnets.writeback.storing import store
from owlnets.writeback.targets import Target, open_target

_IS_REFUSED = pl.col("verdict").is_in(checking.REFUSALS).fill_null(False)
_MOST_NAMED = 20


class Refused(InputError):
    """Links contradict their target, so nothing was written. `links` is as in an `Outcome`."""

    def __init__(self, message: str, links: pl.DataFrame) -> None:
        super().__init__(message)
        self.links = links


class Outcome(Run):
    """What `write_back` or `promote` did. It is the run's IRI, so `undo` takes it.

    Attributes:
        owl: The triples for the run's graph.
        links: Each link with full IRIs, the checks' `verdict`, the classes that it would make
            `unsatisfiable`, the built-in rules' `reason` against it, and whether the query
            `returned` it. Each is null where nobody asked.
        changed: False for a dry run, and for a run that was there already.
        checks: Which checks ran, and what they found.
        shared: Whether the server's default graph includes the run, so that other users see it.
    """

    owl: Owl
    links: pl.DataFrame
    changed: bool
    checks: checking.Checks
    shared: bool

    @property
    def summary(self) -> str:
        links = counted(self.owl.links.height, "link")
        if self.changed:
            parts = [f"{'Promoted' if self.promoted else 'Wrote'} {links}."]
        elif self.complete:
            parts = [f"This run of {links} is there already, so nothing changed."]
        else:
            parts = [f"Nothing was written. {links} would go in the graph {self}."]
        parts.append(str(self.checks))
        if len(asked := self.links["returned"].drop_nulls()):
            parts.append(f"The query gives back {asked.sum():,} of {len(asked):,}.")
        if self.shared:
            parts.append(
                "This server's default graph includes every named graph, so other users will see "
                "the run in their queries until it is undone."
            )
        return " ".join(parts)


def write_back(
    network: Network | FilePath | None,
    links: Links | pl.DataFrame | FilePath,
    target: SourceLike,
    *,
    dry_run: bool = False,
    check: bool | None = None,
    verify: bool = True,
    **options: Any,
) -> Outcome:
    """Put links into a named graph of their own, unless they contradict the target.

    No existing triple changes, writing twice equals once, and `undo` takes the run out again.

    Parameters
    ----------
    network
        The network that holds the links' templates. Similarities need none.
    links
        The links, or their file.
    target
        A store, an endpoint, an rdflib Dataset or an owlready2 world.
    dry_run
        Check, and write nothing.
    check
        The built-in rules always check the links. By default HermiT does too, under a time limit,
        if there is Java and the target is small. False does without HermiT. True insists on it, and
        leaves out the links that are refused in place of stopping.
    verify
        Make the network again afterwards, and warn of links that do not come back.
    options
        Those of `open`.

    Returns
    -------
    The run's IRI, with what became of each link.

    Raises
    ------
    Refused
        If a link would make a class unsatisfiable, or the target inconsistent.

    Examples
    --------
    >>> import owlnets, pyoxigraph
    >>> store = pyoxigraph.Store()
    >>> store.load(path="fixtures/heart.ttl")
    >>> network = owlnets.decode(store)
    >>> write_back(network, owlnets.predict(network, "katz", top=1), store, check=False).changed
    True
    """
    opened = open_target(target, **options)
    if check:
        checking.java_command()
    net, rows, parameters = prepared(network, links)
    if rows.is_empty():
        raise InputError("There are no links to write.")
    owl = filled(rows, net, parameters)
    checks = checking.checked(owl, net, opened.source, check)
    refused = refusals(owl.links, checks.table, net, may_leave_out=bool(check))
    kept = filled(rows.filter(~refused), net, parameters) if refused.any() else owl
    graph = with_provenance(kept, opened)
    return write_run(graph, opened, net, owl.links, checks, dry_run=dry_run, verify=verify)


def write_run(
    graph: Owl,
    target: Target,
    network: Network | None,
    links: pl.DataFrame,
    checks: checking.Checks,
    *,
    dry_run: bool,
    verify: bool,
) -> Outcome:
    """Store a run's graph, and report on all the `links` that were checked for it."""
    report = _report(links, checks.table)
    run, changed = (Run(str(graph.run)), False) if dry_run else store(target, graph)
    if verify and network and not dry_run:
        # A promoted link must come back as a fact, and not by an earlier prediction.
        source = (run.promoted and target.source.asserted()) or target.source
        if (back := returned(report, network, source)) is not None:
            report = report.with_columns(returned=pl.when(~_IS_REFUSED).then(back))
            _warn_of_lost(report.filter(~pl.col("returned")), network)
    shared = target.shows_to_others(run, is_written=not dry_run)
    found = {"links": _labelled(report, network), "checks": checks, "shared": shared}
    return Outcome(run, **vars(run), owl=graph, changed=changed, **found)


def _report(links: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    return links.with_columns(verdicts).with_columns(returned=pl.lit(None, pl.Boolean))


def _labelled(report: pl.DataFrame, network: Network | None) -> pl.DataFrame:
    """`reason` comes last, so that the columns before it keep their places."""
    table = network.labelled(report) if network else report
    return table.select(pl.exclude("reason"), "reason")


def refusals(
    links: pl.DataFrame, verdicts: pl.DataFrame, network: Network | None, *, may_leave_out: bool
) -> pl.Series:
    """Which links the checks refuse. They are named in a warning, or in `Refused`."""
    report = _report(links, verdicts)
    refused = report.filter(_IS_REFUSED)
    count, named = counted(refused.height, "link"), _lines(refused, network)
    if refused.height and not may_leave_out:
        raise Refused(
            f"Nothing was written: the check refuses {count} of {report.height:,}.{named}\n"
            "Reject or delete these rows (--report lists them all), or add --check "
            "(check=True in Python) to write the others without them.",
            _labelled(report, network),
        )
    if refused.height == report.height:
        message = f"The check refuses {count}:{named}\nNo link is left, so nothing was written."
        raise Refused(message, _labelled(report, network))
    if refused.height:
        warn(f"The check refuses {count}:{named}")
    if (unwanted := report.filter(~_IS_REFUSED, pl.col("reason").is_not_null())).height:
        warn(
            f"OWL allows {counted(unwanted.height, 'link')} that you may not want:"
            f"{_lines(unwanted, network)}"
        )
    return report.select(_IS_REFUSED).to_series()


def _warn_of_lost(lost: pl.DataFrame, network: Network) -> None:
    if not lost.is_empty():
        name = namer(network)
        ends = (f"{name(a)} → {name(b)}" for a, b in lost.select("source", "target").rows())
        warn(
            f"The query does not give back {counted(lost.height, 'written link')}: "
            f"{listing(ends)}. Their ends may lack something else that it asks for."
        )


def namer(network: Network | None) -> Callable[[str], str]:
    prefixes = network.curies if network else Prefixes({})
    labels = dict(network.nodes.select("iri", "label").rows()) if network else {}

    def name(iri: str) -> str:
        if iri.startswith(MINTED_PREFIX):
            return "a class that it mints"
        short = prefixes.brief(iri)
        return f"{labels[iri]} ({short})" if labels.get(iri) not in (None, "", short) else short

    return name


def _lines(links: pl.DataFrame, network: Network | None) -> str:
    """A line for each link, with what speaks against it."""
    if links.is_empty():
        return ""
    name, lines = namer(network), []
    for link in links.head(_MOST_NAMED).to_dicts():
        classes = listing(dict.fromkeys(map(name, link["unsatisfiable"] or ())), most=3)
        effect = f"{classes} unsatisfiable" if classes else "the ontology inconsistent"
        reason = link["reason"] or f"it makes {effect}"
        ends = f"{name(link['source'])} → {name(link['target'])}"
        lines.append(f"{ends}, {link['edge_type']}: {reason}")
    if links.height > _MOST_NAMED:
        lines.append(f"and {links.height - _MOST_NAMED:,} more")
    return "".join(f"\n  {line}" for line in lines)
