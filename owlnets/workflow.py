"""The whole job: abstract, evaluate, predict, fill in the OWL, and report."""

from __future__ import annotations

import os
import shlex
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from owlnets import examples, files, sources, tables
from owlnets.abstraction import abstract, owl_graph
from owlnets.abstraction.emptiness import EmptyResult
from owlnets.arguments import as_list
from owlnets.errors import InputError, SourceError, counted, listing, warn
from owlnets.files import FilePath
from owlnets.network import Links, Network
from owlnets.prediction import evaluate, predict
from owlnets.prediction.evaluation import check_splits
from owlnets.prediction.methods import predictor_name
from owlnets.prediction.numbering import candidates_name
from owlnets.query import Explanation, explain, read_query
from owlnets.query.explanation import QueryInput
from owlnets.writeback import Owl, to_owl

HOLD_OUT = (0.1, 0.3, 0.5)
REPEATS = 2
Result = TypeVar("Result")


@dataclass(frozen=True)
class Results:
    """What a run made. A part is None where the network was too small for it, or no link could be written."""

    explanation: Explanation
    network: Network
    owl_network: Network | None
    evaluation: pl.DataFrame | None
    links: Links | None
    owl: Owl | None
    command: str
    notice: str = ""

    def write(self, directory: FilePath) -> list[Path]:
        """Save each part, and remove the file that an earlier run left for a part that this one lacks."""
        from owlnets.report import write_report

        def report(path: Path) -> None:
            parts = {
                name: getattr(self, name)
                for name in ("explanation", "network", "owl_network", "evaluation")
            }
            write_report(path, **parts, links=self.links, command=self.command, notice=self.notice)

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
        with files.writing_together(directory, writers) as drafts:
            for name, write in writers.items():
                if write:
                    write(drafts / name)
        return [files.path_of(directory) / name for name, write in writers.items() if write]


def run(
    query: QueryInput,
    source: Any,
    output: FilePath | None = None,
    *,
    method: str = "auto",
    top: int = 20,
    hold_out: Sequence[float] | float = HOLD_OUT,
    repeats: int = REPEATS,
    candidates: str = "typed",
    seed: int = 0,
    **options: Any,
) -> Results:
    """From a query and a source to a network, ranked predictions and their OWL, saved in the folder `output`.

    `options` are those of `owlnets.abstract`.
    """
    # Checked first, since a later step would only be left out for them, after the long work.
    method, candidates, hold_out = (
        predictor_name(method),
        candidates_name(candidates),
        as_list(hold_out),
    )
    check_splits(hold_out, repeats)
    if top < 1 or seed < 0:
        raise InputError(f"top must be at least 1 and the seed at least 0, not {top} and {seed}.")
    if output is not None and files.path_of(output).is_file():
        raise InputError(f"{output} is a file. Name a folder for the results.")
    parsed, opened = read_query(query), sources.open(source)
    with warnings.catch_warnings():
        warnings.simplefilter("error", EmptyResult)
        network = abstract(parsed, opened, **options)
    for_both = ("nodes", "language", "label_properties", "plan")
    of_nodes = {name: options[name] for name in for_both if name in options}
    owl_network = _if_possible("OWL representation", lambda: owl_graph(parsed, opened, **of_nodes))
    shared: dict[str, Any] = {"candidates": candidates, "seed": seed}
    trials: dict[str, Any] = {
        "hold_out": hold_out,
        "repeats": repeats,
        "max_pairs": _pairs_to_evaluate(network),
    }
    evaluation = _if_possible("evaluation", lambda: evaluate(network, **trials, **shared))
    links = _if_possible("predictions", lambda: predict(network, method, top, **shared))
    settings = {"method": method, "top": top, "hold-out": hold_out, "repeats": repeats, **shared}
    results = Results(
        explain(parsed, options.get("nodes", ()), literals=network.about.get("literals", ())),
        network,
        owl_network,
        evaluation,
        links,
        None if links is None else _writable_owl(network, links),
        _command(query, opened, network, settings),
    )
    if output is not None:
        results.write(output)
    return results


def demo(output: FilePath | None = None) -> Results:
    """The whole job on the bundled drugs, targets and pathways, which are an illustration and not research data."""
    results = replace(
        run(examples.DEMO_QUERY, examples.DEMO_SOURCE),
        command="owlnets demo",
        notice=examples.NOTICE,
    )
    if output is not None:
        results.write(output)
    return results


def _pairs_to_evaluate(network: Network) -> int:
    """Past so many candidates, those of some 150 nodes, an estimate keeps the evaluation from outlasting the job."""
    return min(max(5_000_000, 150 * network.nodes.height), 20_000_000)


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
    query: QueryInput, source: sources.Source, network: Network, settings: dict[str, Any]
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
        name,
        *(paths if len(paths) == len(origins) else [source.name]),
        "-o",
        "results",
    ]
    for flag, values in flags.items():
        for value in values if isinstance(values, list | tuple) else [values]:
            words += [f"--{flag}", str(value)]
    switches = {"--imports": source.options.imports, "--allow-service": source.allow_service}
    return shlex.join([*words, *(switch for switch, given in switches.items() if given)])
