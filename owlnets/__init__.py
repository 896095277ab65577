"""Turn OWL into networks, find what is similar and what is missing there, and put the findings back as OWL."""

from typing import TYPE_CHECKING

from owlnets.lazy import on_first_use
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

__all__ = [
    "CrossSimilarity",
    "Division",
    "EdgeType",
    "InputError",
    "Links",
    "MultiDividingSVM",
    "Network",
    "Owl",
    "OwlnetsError",
    "OwlnetsWarning",
    "QueryError",
    "Results",
    "Run",
    "Similarity",
    "SourceError",
    "Template",
    "__version__",
    "abstract",
    "compare",
    "decode",
    "demo",
    "evaluate",
    "explain",
    "load",
    "open",
    "owl_graph",
    "predict",
    "predictors",
    "read_links",
    "read_network",
    "run",
    "runs",
    "statistics",
    "to_owl",
    "undo",
    "workers",
    "write_back",
]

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
__getattr__ = on_first_use(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
