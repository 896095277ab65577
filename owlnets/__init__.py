"""Turn OWL into networks, find what is similar and what is missing there, and put the findings back as OWL."""
# ruff: noqa: F401

from importlib import import_module
from typing import TYPE_CHECKING, Any

from owlnets.version import __version__

if TYPE_CHECKING:
    from owlnets.abstraction import abstract, owl_graph
    from owlnets.abstraction.decoding import decode
    from owlnets.errors import InputError, OwlnetsError, OwlnetsWarning, QueryError, SourceError
    from owlnets.network import EdgeType, Links, Network, Template, read_links, read_network
    from owlnets.network.statistics import compare, statistics
    from owlnets.notebook import explain
    from owlnets.parallel import workers
    from owlnets.prediction import evaluate, predict, predictors
    from owlnets.similarity import Similarity
    from owlnets.similarity.across import CrossSimilarity
    from owlnets.similarity.dividing import Division, MultiDividingSVM
    from owlnets.sources import load, open
    from owlnets.workflow import Results, demo, run
    from owlnets.writeback import Owl, Run, runs, to_owl, undo, write_back

# Each name is imported on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "abstraction": "abstract owl_graph",
    "abstraction.decoding": "decode",
    "errors": "InputError OwlnetsError OwlnetsWarning QueryError SourceError",
    "network": "EdgeType Links Network Template read_links read_network",
    "prediction": "evaluate predict predictors",
    "notebook": "explain",
    "similarity": "Similarity",
    "similarity.across": "CrossSimilarity",
    "similarity.dividing": "Division MultiDividingSVM",
    "sources": "load open",
    "network.statistics": "compare statistics",
    "parallel": "workers",
    "workflow": "Results demo run",
    "writeback": "Owl Run runs to_owl undo write_back",
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'owlnets' has no attribute {name!r}")
    return getattr(import_module(f"owlnets.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*_MODULE_OF, "__version__"]
