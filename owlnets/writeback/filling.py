"""Edges and links, filled into their templates."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import polars as pl

from owlnets.errors import InputError, choose, counted, listing, warn
from owlnets.files import FilePath, extension
from owlnets.formats import as_network, is_network_file
from owlnets.network import Links, Network, Template, as_links
from owlnets.network.canonical import EDGE_KEY
from owlnets.network.edge_types import RELATION, SOURCE, TARGET, Triple
from owlnets.network.links import LINK_COLUMNS
from owlnets.network.owl_types import classes
from owlnets.network.vocabulary import (
    DCTERMS,
    MINTED_PREFIX,
    OWLNETS,
    PROV,
    RUN_PREFIX,
    STANDARD_PREFIXES,
    XSD,
    owl,
)
from owlnets.sources.credentials import masked
from owlnets.version import __version__
from owlnets.writeback import templates
from owlnets.writeback.fitting import edge_types_of, fit, is_similarity, require_iri
from owlnets.writeback.owl import TRIPLE_COLUMNS, Owl, as_table
from owlnets.writeback.terms import (
    BUILT_IN,
    FORMAT,
    FORMAT_VERSION,
    LINK_COUNT,
    METHOD,
    PARAMETERS,
    QUERY,
    TYPE,
    VERSION,
    text,
    typed,
)


def to_owl(
    network: Network | FilePath | None,
    links: Links | pl.DataFrame | FilePath | None = None,
    *,
    edge_types: Iterable[str] | None = None,
    standalone: bool = False,
) -> Owl:
    """Fill in the OWL templates of links, or of a network's own edges.

    Parameters
    ----------
    network
        The network that holds the templates. Similarities need none.
    links
        The links, or their file. Their OWL is marked as predicted. By default, the network's edges
        are taken.
    edge_types
        Keeps only the edges or links of these types.
    standalone
        For a tool that opens the OWL by itself: declares the existing classes too, and makes every
        restriction blank.

    Returns
    -------
    The triples, to iterate over or to write.

    Examples
    --------
    >>> import owlnets
    >>> network = owlnets.decode("fixtures/heart.ttl", relations="part of")
    >>> "owl:someValuesFrom ex:heart" in to_owl(network).turtle()
    True
    """
    net, rows, parameters = prepared(network, links)
    if edge_types is not None:
        names = [edge_types] if isinstance(edge_types, str) else edge_types
        rows = rows.filter(
            pl.col("edge_type").is_in(
                [choose("edge type", name, edge_types_of(net)) for name in names]
            )
        )
    try:
        return filled(rows, net, parameters, standalone=standalone)
    except templates.Unwritable as error:
        kinds = edge_types_of(net)
        others = listing(
            (name for name in rows["edge_type"].unique().sort() if kinds[name].template), most=12
        )
        advice = (
            f" Choose among the others with --edge-type (edge_types= in Python): {others}."
            if others
            else ""
        )
        raise InputError(f"{error}{advice}") from None


def prepared(
    network: Network | FilePath | None, links: Links | pl.DataFrame | FilePath | None
) -> tuple[Network | None, pl.DataFrame, Mapping[str, Any]]:
    """The network, the rows to fill in, and the parameters that made them."""
    require_links(links)
    if isinstance(network, str | os.PathLike) and is_network_file(network):
        network = as_network(network)
    if isinstance(network, Network) and links is not None:
        network = network.with_unlinked()
    given = (
        None
        if links is None
        else as_links(links, network if isinstance(network, Network) else None).affirmed()
    )
    if given is not None:
        _warn_of_undecided(given)
        net = None if network is None else _network_for(given, network)
        return net, _with_known(fit(given, net), net), given.parameters
    if network is None:
        raise InputError("Give a network, links, or both.")
    net = as_network(network)
    return (
        net,
        Links(net.edges.filter(~pl.col("mirror"))).table.select(
            *LINK_COLUMNS, "predicted", known=False
        ),
        {},
    )


def require_links(links: object) -> None:
    if isinstance(links, Network) or (
        isinstance(links, str | os.PathLike) and extension(links) == ".nets"
    ):
        raise InputError(
            "A network stands in the place of the links. Give the network first, then the links."
        )


def _warn_of_undecided(links: Links) -> None:
    if 0 < (undecided := links.decisions.null_count()) < len(links):
        warn(
            f"Beside the accepted links, this writes {counted(undecided, 'undecided one')}. "
            "All are marked as predictions; `promote` takes only the accepted ones."
        )


def _network_for(links: Links, network: Any) -> Network:
    """Similarities need only the nodes' names, which their ontology has too."""
    if len(links) and links.table.select(is_similarity().all()).item():
        from owlnets.similarity.ontology import as_ontology

        return as_ontology(network)
    return as_network(network)


def _with_known(links: pl.DataFrame, network: Network | None) -> pl.DataFrame:
    links = links.with_columns(predicted=True)
    if network is None:
        return links.with_columns(known=False)
    asserted = network.edges.filter(~pl.col("predicted")).select(*EDGE_KEY, known=True)
    links = links.join(asserted, on=EDGE_KEY, how="left", maintain_order="left")
    if known := int(links["known"].sum()):
        warn(
            f"The network already asserts {counted(known, 'link')} of these, which will stay "
            "asserted."
        )
    return links.with_columns(pl.col("known").fill_null(False))


def filled(
    rows: pl.DataFrame,
    network: Network | None,
    parameters: Mapping[str, Any],
    *,
    standalone: bool = False,
) -> Owl:
    shapes = templates_for(rows, network, standalone=standalone)
    digest = digest_of(rows, shapes, (*LINK_COLUMNS, "predicted"))
    body, declared = _body(rows, shapes, digest, standalone)
    run = RUN_PREFIX + digest if rows["predicted"].any() else None
    about = [(f"<{run or MINTED_PREFIX + digest}>", TYPE, owl("Ontology"))]
    about += _description(run, rows.filter("predicted"), network, parameters) if run else []
    used = {*body["predicate"].unique(), *(predicate for _, predicate, _ in about)}
    declared |= {
        (term, TYPE, owl("AnnotationProperty")) for term in used if term.startswith(f"<{OWLNETS}")
    }
    table = pl.concat([as_table([*about, *sorted(declared)]), body])
    return Owl(table, rows.select(LINK_COLUMNS), run, prefixes_of(network))


def templates_for(
    rows: pl.DataFrame, network: Network | None, *, standalone: bool = False
) -> dict[str, Template]:
    """The template of each edge type among the rows, which must be fit to fill them."""
    kinds = edge_types_of(network)
    shapes = {name: templates.checked(kinds[name]) for name in rows["edge_type"].unique().sort()}
    if standalone:
        shapes = {name: templates.with_blank_restrictions(shape) for name, shape in shapes.items()}
    varying = [name for name, shape in shapes.items() if RELATION in chain(*shape.triples)]
    relations = rows.filter(pl.col("edge_type").is_in(varying))["relation"]
    for iri in pl.concat([rows["source"], rows["target"], relations]).unique(maintain_order=True):
        require_iri(iri)
    return shapes


def _body(
    rows: pl.DataFrame, shapes: Mapping[str, Template], digest: str, standalone: bool
) -> tuple[pl.DataFrame, set[Triple]]:
    """The links' own triples, link by link, and the declarations that they need."""
    parts, declared = [as_table(())], set()
    for group in rows.with_row_index("link").partition_by("edge_type", "predicted", "known"):
        name, predicted, known = group.select("edge_type", "predicted", "known").row(0)
        template = templates.with_types(shapes[name])
        declared |= declarations(templates.object_properties(template), "ObjectProperty", group)
        declared |= declarations(classes(template) if standalone else (), "Class", group)
        evidence = {
            templates.RUN_SLOT: pl.lit(f"<{RUN_PREFIX}{digest}>"),
            templates.SCORE_SLOT: pl.format(f'"{{}}"^^<{XSD}double>', "score"),
            templates.METHOD_SLOT: literals(group["method"]),
        }
        marked = templates.with_marks(template, known=known) if predicted else template
        parts += fill(marked, group, digest, evidence)
    return pl.concat(parts).sort("link", maintain_order=True), declared


def digest_of(rows: pl.DataFrame, shapes: Mapping[str, Template], columns: Sequence[str]) -> str:
    """A hash of links and their templates. Stored runs are known by it, so it must never change."""
    content = [{name: sorted(shape.triples) for name, shape in shapes.items()}]
    content += [rows[column].to_list() for column in columns]  # type: ignore[misc]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:24]


def declarations(terms: Collection[str], kind: str, links: pl.DataFrame) -> set[Triple]:
    """For those of a template's terms that exist already: its constants, and the links' ends and
    relations."""
    existing = {term for term in terms if term.startswith("<")}
    for slot in {SOURCE, RELATION, TARGET} & set(terms):
        existing |= {f"<{iri}>" for iri in links[slot.removeprefix("?")].unique()}
    return {(term, TYPE, owl(kind)) for term in existing if not term.startswith(BUILT_IN)}


def literals(texts: pl.Series) -> pl.Expr:
    """The column of this name as RDF terms."""
    return pl.col(texts.name).replace({each: text(each) for each in texts.drop_nulls().unique()})


def fill(
    template: Template, links: pl.DataFrame, digest: str, slots: Mapping[str, pl.Expr]
) -> list[pl.DataFrame]:
    """One table for each triple of the template, with a row for each link that has its value."""
    values = {
        **{term: pl.format("<{}>", term.removeprefix("?")) for term in (SOURCE, RELATION, TARGET)},
        **slots,
    }
    for number, node in enumerate(template.inner_nodes):
        name = f"{digest}-{{}}-{number}{re.sub('[^A-Za-z]', '', node)[:30]}"
        values[node] = pl.format(
            f"_:n{name}" if node.startswith("_:") else f"<{MINTED_PREFIX}{name}>", "link"
        )
    column = {term: f"term {number}" for number, term in enumerate(values)}
    terms = links.select("link", **{column[term]: value for term, value in values.items()})
    return [
        terms.select(
            "link",
            **{
                place: pl.col(column[term]) if term in column else pl.lit(term)
                for place, term in zip(TRIPLE_COLUMNS, triple, strict=True)
            },
        ).drop_nulls("object")
        for triple in template.triples
    ]


def _description(
    run: str, links: pl.DataFrame, network: Network | None, parameters: Mapping[str, Any]
) -> list[Triple]:
    """What is known of a run before it is written.

    It has no label, so that no query takes it for a concept.
    """
    facts = [
        (FORMAT, typed(FORMAT_VERSION, "integer")),
        (VERSION, text(__version__)),
        (LINK_COUNT, typed(links.height, "integer")),
        *((METHOD, text(method)) for method in links["method"].drop_nulls().unique().sort()),
    ]
    if parameters:
        facts.append((PARAMETERS, text(json.dumps(parameters, sort_keys=True, default=str))))
    if network and network.about.get("query"):
        facts.append((QUERY, text(masked(network.about["query"]))))
    return [(f"<{run}>", *fact) for fact in facts]


def prefixes_of(network: Network | None) -> dict[str, str]:
    """Those that every RDF format can declare."""
    standard = {
        **STANDARD_PREFIXES,
        "owlnets": OWLNETS,
        "prov": PROV,
        "dcterms": DCTERMS,
        "minted": MINTED_PREFIX,
        "run": RUN_PREFIX,
    }
    declared = {
        name: iri
        for name, iri in (network.prefixes if network else {}).items()
        if re.fullmatch(r"(?!(?i:xml))[A-Za-z][A-Za-z0-9_-]*", name)
        and re.fullmatch(r"\w+:[\w/:.~-]+#?", iri, re.ASCII)
        and iri not in standard.values()
    }
    return declared | standard
