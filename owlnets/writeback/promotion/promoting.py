"""`promote`, and the RDF that it writes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, overload

import polars as pl

from owlnets import files
from owlnets.errors import InputError, listing
from owlnets.files import FilePath
from owlnets.formats import as_network
from owlnets.network import Links, Network, Template, as_links
from owlnets.network.canonical import EDGE_KEY
from owlnets.network.links import LINK_COLUMNS
from owlnets.network.vocabulary import MINTED_PREFIX, PROMOTION_PREFIX, owl, rdfs
from owlnets.sources import SourceLike
from owlnets.writeback import checking, filling, templates
from owlnets.writeback.owl import RDF_FORMATS, Owl, as_table
from owlnets.writeback.promotion import kgcl, obo, robot
from owlnets.writeback.promotion.accepted import ANNOTATIONS, accepted_rows
from owlnets.writeback.promotion.axioms import Axiom, axioms_of
from owlnets.writeback.provenance import with_record
from owlnets.writeback.targets import open_target
from owlnets.writeback.terms import REFERENCE, REVIEWER, TYPE, text
from owlnets.writeback.writing import Outcome, refusals, write_run

_FOR_EDITORS: dict[str, Callable[[list[Axiom], Network], str]] = {
    ".robot.tsv": robot.as_text,
    ".kgcl": kgcl.as_text,
    ".obo": obo.as_text,
}
# A bare triple needs an axiom of its own to stay a fact when it is merged with its prediction.
_COMMENT = [(rdfs("comment"), text("Accepted in review."))]


class Promotion(Owl):
    """Accepted links as plain axioms, as `promote` gives them.

    It is an `Owl` whose `write` also takes the editors' formats. `links` has each link's `reviewer`
    and `reference` as lists.

    Parameters
    ----------
    rows
        The accepted links.
    network
        The network that holds their templates.

    Examples
    --------
    >>> import owlnets
    >>> network = owlnets.decode("fixtures/heart.ttl")
    >>> proposed = owlnets.predict(network, "katz", top=1)
    >>> promote(network, proposed, accept_all=True).links.height
    1
    """

    def __init__(self, rows: pl.DataFrame, network: Network) -> None:
        self._network, self._shapes = network, filling.templates_for(rows, network)
        self.digest = filling.digest_of(rows, self._shapes, (*EDGE_KEY, *ANNOTATIONS))
        table = _triples(rows, self._shapes, self.digest)
        super().__init__(table, rows, None, filling.prefixes_of(network))

    def write(self, path: FilePath) -> None:
        """Save the axioms.

        Parameters
        ----------
        path
            The file: RDF, a ROBOT template (`.robot.tsv`), KGCL (`.kgcl`) or OBO stanzas (`.obo`).

        Examples
        --------
        >>> import owlnets, pathlib
        >>> network = owlnets.decode("fixtures/heart.ttl")
        >>> proposed = owlnets.predict(network, "katz", top=1)
        >>> promote(network, proposed, accept_all=True).write("accepted.ttl")
        >>> "owl:Restriction" in pathlib.Path("accepted.ttl").read_text("utf-8")
        True
        """
        ending = ending_of(path)
        if ending in RDF_FORMATS:
            super().write(path)
            return
        axioms = axioms_of(self.links, self._shapes, self.digest)
        content = _FOR_EDITORS[ending](axioms, self._network)
        with files.writing(path) as file:
            file.write(content.encode())


def ending_of(path: FilePath) -> str:
    """The end of the name, if a promotion can be written under it."""
    name, endings = Path(path).name.lower().removesuffix(".gz"), [*_FOR_EDITORS, *RDF_FORMATS]
    for ending in filter(name.endswith, endings):
        return ending
    raise InputError(
        f"Cannot tell a format for axioms from the name {path}. End it in {listing(endings, 12)}."
    )


@overload
def promote(
    network: Network | FilePath,
    links: Links | pl.DataFrame | FilePath,
    target: None = None,
    *,
    accept_all: bool = False,
    check: bool | None = None,
) -> Promotion: ...


@overload
def promote(
    network: Network | FilePath,
    links: Links | pl.DataFrame | FilePath,
    target: SourceLike,
    *,
    accept_all: bool = False,
    dry_run: bool = False,
    check: bool | None = None,
    verify: bool = True,
    **options: Any,
) -> Outcome: ...


def promote(
    network: Network | FilePath,
    links: Links | pl.DataFrame | FilePath,
    target: SourceLike | None = None,
    *,
    accept_all: bool = False,
    dry_run: bool = False,
    check: bool | None = None,
    verify: bool = True,
    **options: Any,
) -> Promotion | Outcome:
    """Turn the accepted links of a review into plain axioms, with no mark of a prediction.

    The reviewer and the reference annotate each axiom. A link that the network already asserts
    is left out.

    Parameters
    ----------
    network
        The network that holds the links' templates.
    links
        The review, or its file.
    target
        A store, an endpoint, an rdflib Dataset or an owlready2 world, to write into as a run that
        `undo` takes out.
    accept_all
        Take every row that is not rejected, also without a `decision` column.
    dry_run, check, verify, options
        As in `write_back`. Without a target, the built-in rules check the links against the
        network.

    Returns
    -------
    The axioms, to `write` to a file. With a target, the run's IRI, as `write_back` gives it.

    Raises
    ------
    Refused
        If a link would make a class unsatisfiable, or the facts inconsistent.

    Examples
    --------
    >>> import owlnets
    >>> network = owlnets.decode("fixtures/heart.ttl")
    >>> proposed = owlnets.predict(network, "katz", top=1).table
    >>> review = proposed.with_columns(decision=pl.lit("accepted"), reference=pl.lit("PMID:1"))
    >>> 'oboInOwl:source "PMID:1"' in promote(network, review).turtle()
    True
    """
    opened = None if target is None else open_target(target, **options)
    if check and opened:
        checking.java_command()
    filling.require_links(links)
    net = as_network(network).with_unlinked()
    rows = accepted_rows(as_links(links, net), net, accept_all=accept_all)
    axioms = Promotion(rows, net)
    checks = checking.checked(axioms, net, opened.source if opened else None, check)
    refused = refusals(rows.select(LINK_COLUMNS), checks.table, net, may_leave_out=bool(check))
    kept = Promotion(rows.filter(~refused), net) if refused.any() else axioms
    if opened is None:
        return kept
    graph = with_record(kept, PROMOTION_PREFIX + kept.digest, opened)
    checked = rows.select(LINK_COLUMNS)
    return write_run(graph, opened, net, checked, checks, dry_run=dry_run, verify=verify)


def _triples(rows: pl.DataFrame, shapes: Mapping[str, Template], digest: str) -> pl.DataFrame:
    """As `Owl.table`."""
    has_annotations = pl.any_horizontal(pl.col(ANNOTATIONS).list.len() > 0)
    rows = rows.with_columns(annotated=has_annotations).with_row_index("link")
    for name in ANNOTATIONS:
        rows = rows.explode(name, empty_as_null=True)
    parts, declared = [], set()
    for (name, is_annotated), group in rows.group_by("edge_type", "annotated"):
        template = templates.with_types(shapes[name])
        properties = templates.object_properties(template)
        declared |= filling.declarations(properties, "ObjectProperty", group)
        if is_annotated:
            said = [(REVIEWER, "$reviewer"), (REFERENCE, "$reference")]
            template = templates.with_annotations(template, said)
        elif not template.inner_nodes:
            template = templates.with_annotations(template, _COMMENT)
        slots = {f"${name}": filling.literals(group[name]) for name in ANNOTATIONS}
        parts += filling.fill(template, group, digest, slots)
    body = pl.concat(parts).unique(maintain_order=True).sort("link", maintain_order=True)
    used = {REVIEWER, REFERENCE} & set(body["predicate"].unique())
    declared |= {(term, TYPE, owl("AnnotationProperty")) for term in used}
    header = (f"<{MINTED_PREFIX}{digest}>", TYPE, owl("Ontology"))
    return pl.concat([as_table([header, *sorted(declared)]), body])
