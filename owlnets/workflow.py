"""The whole job: abstract, evaluate, predict, fill in the OWL, and report."""

from __future__ import annotations

import itertools
import os
import shlex
import shutil
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from owlnets import examples, files, sources, tables
from owlnets.abstraction import abstract, owl_graph
from owlnets.abstraction.decoding import decode
from owlnets.abstraction.emptiness import EmptyResult
from owlnets.abstraction.metadata import describe
from owlnets.abstraction.name_properties import NameProperties
from owlnets.abstraction.suggesting import Suggestions, suggest
from owlnets.arguments import as_list
from owlnets.errors import InputError, SourceError, counted, listing, warn
from owlnets.files import FilePath
from owlnets.formats.review_sheet import is_review
from owlnets.network import Links, Network
from owlnets.network.vocabulary import OWL, RDF, RDFS
from owlnets.prediction import Accuracy, Model, evaluate
from owlnets.prediction.evaluation import check_splits
from owlnets.prediction.facts import candidates_name
from owlnets.prediction.methods import Method, checked_method, method_name
from owlnets.query import Explanation, explain, read_query
from owlnets.query.explanation import QueryInput
from owlnets.query.parser import parse
from owlnets.query.syntax import Query
from owlnets.sources.files.syntax import EXTENSIONS
from owlnets.sources.opening import looks_like_url
from owlnets.writeback import Owl, to_owl

HOLD_OUT = (0.1, 0.3, 0.5)
REPEATS = 2
MAX_PER_NODE = 3
SAVED_QUERY = "query.rq"
Result = TypeVar("Result")


@dataclass(frozen=True)
class Results:
    """What `run` made.

    A part is None where the network was too small for it, or no link could be written.

    Attributes
    ----------
    explanation
        The query's nodes and edges. None if an ontology was decoded.
    network
        The abstraction network.
    owl_network
        Its OWL representation, as `owl_graph` gives it.
    evaluation
        The table of `evaluate`.
    links
        The predictions.
    owl
        Their OWL.
    command
        The command that repeats the run.
    notice
        What a run with no query did.
    suggestions
        The kinds of link that such a run chose from.
    accuracy
        How the predictor did on hidden edges.
    names
        The labels of the IRIs in the query, for its drawing in the report.

    Examples
    --------
    >>> results = run("fixtures/heart.ttl", method="jaccard", top=1, repeats=1)
    >>> results.explanation is None, results.suggestions.is_ontology
    (True, True)
    """

    explanation: Explanation | None
    network: Network
    owl_network: Network | None
    evaluation: pl.DataFrame | None
    links: Links | None
    owl: Owl | None
    command: str
    notice: str = ""
    suggestions: Suggestions | None = None
    accuracy: Accuracy | None = None
    names: Mapping[str, str] = field(default_factory=dict)

    def write(self, directory: FilePath) -> list[Path]:
        """Save each part, and the report.

        The file that an earlier run left for a part that this one lacks is removed.

        Parameters
        ----------
        directory
            The folder, which is made if need be.

        Returns
        -------
        The files that were written.

        Examples
        --------
        >>> results = run("fixtures/heart.ttl", method="jaccard", top=1, repeats=1)
        >>> "report.html" in [path.name for path in results.write("results")]
        True
        """
        from owlnets.report import write_report

        def report(path: Path) -> None:
            parts = {
                name: getattr(self, name)
                for name in ("explanation", "network", "owl_network", "evaluation", "accuracy")
            }
            parts |= {"names": self.names, "command": self.command, "notice": self.notice}
            write_report(path, **parts, links=self.links)

        evaluation = self.evaluation
        writers: dict[str, Callable[[Path], None] | None] = {
            "network.nets": self.network.write,
            "edges.tsv": self.network.write,
            "owl-graph.nets": None if self.owl_network is None else self.owl_network.write,
            "evaluation.tsv": None
            if evaluation is None
            else lambda path: tables.write_table(evaluation, path),
            "predictions.tsv": None if self.links is None else self.links.write,
            "predictions.owl": None if self.owl is None else self.owl.write,
            "report.html": report,
        }
        if self.suggestions is not None and self.explanation is not None:
            writers = {SAVED_QUERY: self.suggestions.write, **writers}
            _set_aside(files.path_of(directory) / SAVED_QUERY, self.suggestions.query)
        with files.writing_together(directory, writers) as drafts:
            if is_review(earlier := files.path_of(directory) / "predictions.tsv"):
                shutil.copy(earlier, drafts)  # writing the links there keeps its decisions
            for name, write in writers.items():
                if write:
                    write(drafts / name)
        return [files.path_of(directory) / name for name, write in writers.items() if write]


def run(
    query: QueryInput | sources.SourceLike | None = None,
    source: sources.SourceLike | None = None,
    output: FilePath | None = None,
    *,
    method: Method = "auto",
    top: int = 20,
    max_per_node: int | None = MAX_PER_NODE,
    hold_out: Sequence[float] | float = HOLD_OUT,
    repeats: int = REPEATS,
    candidates: str = "typed",
    seed: int = 0,
    **options: Any,
) -> Results:
    """Go from a source to a network, ranked predictions and their OWL.

    Call it as `run(query, source, output)`, or with no query as `run(source, output)`. Then it
    takes the query of `owlnets.suggest`, or decodes a plain ontology.

    Parameters
    ----------
    query
        A SPARQL query, as text or as a file.
    source
        Anything that `owlnets.open` takes.
    output
        The folder to save the results in. Without it nothing is saved.
    method, top, max_per_node
        As in `predict`.
    hold_out, repeats
        As in `evaluate`.
    candidates, seed
        As in both.
    options
        Those of `abstract`.

    Returns
    -------
    All that was made.

    Examples
    --------
    >>> results = run("fixtures/drug-target-pathway.ttl", method="jaccard", top=3, repeats=1)
    >>> len(results.network.edge_types), len(results.links)
    (3, 3)
    """
    query, source, output = _in_their_places(query, source, output)
    # Checked first, since a later step would only be left out for them, after the long work.
    method, candidates, hold_out = (
        checked_method(method),
        candidates_name(candidates),
        as_list(hold_out),
    )
    check_splits(hold_out, repeats)
    if top < 1 or seed < 0:
        raise InputError(f"top must be at least 1 and the seed at least 0, not {top} and {seed}.")
    if output is not None and files.path_of(output).is_file():
        raise InputError(f"{output} is a file. Name a folder for the results.")
    parsed, opened = None if query is None else read_query(query), sources.open(source)
    naming = {name: options[name] for name in ("language", "label_properties") if name in options}
    found = None if parsed else suggest(opened, **naming)
    needs_query = any(options.get(name) for name in ("nodes", "weight", "names"))
    if found is not None and (needs_query or not found.is_ontology):
        parsed = parse(found.query, SAVED_QUERY)
    network, explanation, owl_network = _networks(parsed, opened, options)
    shared: dict[str, Any] = {"candidates": candidates, "seed": seed}
    trials: dict[str, Any] = {
        "hold_out": hold_out,
        "repeats": repeats,
        "fit_once": True,
        "max_pairs": _pairs_to_evaluate(network),
    }
    evaluation = _if_possible("evaluation", lambda: evaluate(network, **trials, **shared))
    predicted = _if_possible(
        "predictions", lambda: _predicted(Model(network, method, **shared), top, max_per_node)
    )
    links, accuracy = predicted or (None, None)
    settings = {"method": method_name(method), "top": top, "max-per-node": max_per_node or top}
    settings |= {"hold-out": hold_out, "repeats": repeats, **shared}
    results = Results(
        explanation,
        network,
        owl_network,
        evaluation,
        links,
        None if links is None else _writable_owl(network, links),
        _command(query, opened, network, settings),
        "" if found is None else _what_was_taken(found, is_decoded=parsed is None),
        found,
        accuracy,
        {} if explanation is None else names_in(explanation, opened, network),
    )
    if output is not None:
        results.write(output)
    return results


def demo(output: FilePath | None = None) -> Results:
    """Do the whole job on the bundled drugs, targets and pathways.

    They are an illustration, and not research data.

    Parameters
    ----------
    output
        The folder to save the results in. Without it nothing is saved.

    Returns
    -------
    All that was made.

    Examples
    --------
    >>> len(demo().network.edge_types)
    3
    """
    results = replace(
        run(examples.DEMO_QUERY, examples.DEMO_SOURCE),
        command="owlnets demo",
        notice=examples.NOTICE,
    )
    if output is not None:
        results.write(output)
    return results


def is_source(first: object) -> bool:
    """Whether the first argument of `run` is a source, and not a query or its file."""
    if not isinstance(first, str | os.PathLike):
        return not isinstance(first, Query)
    is_text = isinstance(first, str) and "{" in first and not os.path.exists(first)  # noqa: PTH110
    is_folder = os.path.isdir(files.path_of(first))  # noqa: PTH112 (Path raises on a long name)
    return not is_text and (
        is_folder or looks_like_url(first) or files.extension(first) in EXTENSIONS
    )


def _in_their_places(query: Any, source: Any, output: Any) -> tuple[QueryInput | None, Any, Any]:
    """With no query, the source comes first."""
    is_folder = source is None or isinstance(source, str | os.PathLike)
    if query is not None and is_source(query) and is_folder and (source is None or output is None):
        return None, query, source or output
    if source is None:
        raise InputError(
            "Name a source: an RDF or OBO file, a store folder or an endpoint's URL. "
            "A query, if you have one, comes before it."
        )
    return query, source, output


def _networks(
    query: Query | None, source: sources.Source, options: dict[str, Any]
) -> tuple[Network, Explanation | None, Network | None]:
    """The network; and for a query, its explanation and its OWL representation."""

    def chosen(*names: str) -> dict[str, Any]:
        return {name: options[name] for name in names if name in options}

    if query is None:
        return decode(source, **chosen("language", "label_properties")), None, None
    with warnings.catch_warnings():
        warnings.simplefilter("error", EmptyResult)
        network = abstract(query, source, **options)
    for_both = chosen("nodes", "language", "label_properties", "plan")
    return (
        network,
        explain(query, options.get("nodes", ()), literals=network.about.get("literals", ())),
        _if_possible("OWL representation", lambda: owl_graph(query, source, **for_both)),
    )


def names_in(explanation: Explanation, source: sources.Source, network: Network) -> dict[str, str]:
    """The labels of the IRIs in a query, for the report."""
    terms = {term for arc in explanation.graph.arcs for term in (*arc.ends, *arc.predicates)}
    iris = sorted(term[1:-1] for term in terms if term.startswith("<"))
    options = network.about["options"]
    properties = NameProperties.named(options.get("label_properties", []), network.prefixes)
    own = [iri for iri in iris if not iri.startswith((OWL, RDF, RDFS))]
    labels = describe(source, own, options["language"], properties).select("iri", "label")
    return dict(labels.drop_nulls().rows())


def _what_was_taken(found: Suggestions, is_decoded: bool) -> str:
    if is_decoded:
        return (
            f"No query was given, and {found.source_name} is a plain ontology, so it was decoded."
        )
    kinds = [f"{kind.link} ({kind.count})" for kind in found if kind.default]
    return (
        f"No query was given, so the suggested one was used ({SAVED_QUERY}), for: "
        f"{listing(kinds)}. `owlnets suggest` lists all kinds of link to choose from."
    )


def _set_aside(path: Path, text: str) -> None:
    """Another query of this name may be the user's own work."""
    if not path.is_file():
        return
    with files.reading(path) as file:
        held = file.read()
    if held != text.encode():
        names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(1))
        aside = next(name for name in names if not name.exists())
        with files.writing(aside) as copy:
            copy.write(held)
        warn(f"{path} held another query, which is now in {aside.name}.")


def _predicted(model: Model, top: int, max_per_node: int | None) -> tuple[Links, Accuracy]:
    return model.predict(top, max_per_node=max_per_node), model.accuracy(
        top, max_per_node=max_per_node
    )


def _pairs_to_evaluate(network: Network) -> int:
    """Past so many candidates, those of some 60 nodes, an estimate keeps the evaluation from
    outlasting the job."""
    return min(max(1_000_000, 30 * network.nodes.height), 20_000_000)


def _if_possible(what: str, make: Callable[[], Result]) -> Result | None:
    """The network is worth keeping even if it is too small for a later step."""
    try:
        return make()
    except (InputError, SourceError) as reason:
        warn(f"No {what}: {reason}")
        return None


def _writable_owl(network: Network, links: Links) -> Owl | None:
    writable = [name for name, kind in network.edge_types.items() if kind.template]
    fits = links.table["edge_type"].is_in(writable).fill_null(False)
    if not fits.all():
        names = links.table["edge_type"].filter(~fits).unique().sort()
        reasons = (
            f"{name}: {network.edge_types[name].unwritable}" if name else "no edge type fits"
            for name in names
        )
        warn(f"No OWL for {counted(int((~fits).sum()), 'prediction')} ({listing(reasons)}).")
    return to_owl(network, links.filter(fits)) if fits.any() else None


def _command(
    query: QueryInput | None, source: sources.Source, network: Network, settings: dict[str, Any]
) -> str:
    """The command line that repeats the run. It names no header and no credential."""
    name = os.fspath(query) if isinstance(query, os.PathLike) else "query.rq"
    origins = source.origin if isinstance(source.origin, tuple) else (source.origin,)
    paths = [os.fspath(each) for each in origins if isinstance(each, os.PathLike)]
    options = network.about["options"]
    flags = {
        "node": [variable.lstrip("?") for variable in options.get("nodes", ())],
        "weight": options.get("weight", []),
        "name": [f"{kind}={phrase}" for kind, phrase in options.get("names", {}).items()],
        "language": [] if options["language"] == "en" else options["language"],
        "label-property": options.get("label_properties", []),
        "graph": source.options.graphs,
        **settings,
    }
    words = [
        "owlnets",
        "run",
        *([] if query is None else [name]),
        *(paths if len(paths) == len(origins) else [source.name]),
        "-o",
        "results",
    ]
    for flag, values in flags.items():
        for value in values if isinstance(values, list | tuple) else [values]:
            words += [f"--{flag}", str(value)]
    switches = {"--imports": source.options.imports, "--allow-service": source.allow_service}
    return shlex.join([*words, *(switch for switch, given in switches.items() if given)])
