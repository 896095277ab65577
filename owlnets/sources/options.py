"""How a source is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from owlnets.errors import InputError, choose
from owlnets.network.edge_types import is_iri
from owlnets.sources.dialects import DIALECTS

AUTH_SCHEMES = ("basic", "digest", "bearer")
METHODS = ("get", "post", "post-direct")
# People know their server by its own name, and not always by its engine's.
_SERVERS = {"fuseki": "jena", "graphdb": "rdf4j", "wikidata": "blazegraph"}


@dataclass(frozen=True)
class Options:
    """The keywords of `open`. Those from `update_url` on concern endpoints only."""

    graphs: Sequence[str] = ()
    imports: bool = False
    allow_service: bool = False
    update_url: str | None = field(default=None, repr=False)
    engine: str | None = None
    contact: str | None = field(default=None, repr=False)
    auth: str | None = None
    user: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    http_method: str | None = None
    timeout: float = 300
    retries: int = 3
    page_size: int | None = None

    def __post_init__(self) -> None:
        graphs = [self.graphs] if isinstance(self.graphs, str) else self.graphs or ()
        object.__setattr__(self, "graphs", tuple(dict.fromkeys(map(_graph_name, graphs))))
        if self.auth:
            object.__setattr__(
                self, "auth", choose("kind of authentication", self.auth, AUTH_SCHEMES)
            )
        if self.engine:
            engine = _SERVERS.get(self.engine.lower(), self.engine)
            object.__setattr__(self, "engine", choose("engine", engine, list(DIALECTS)))
        if self.http_method:
            object.__setattr__(
                self, "http_method", choose("HTTP method", self.http_method, METHODS)
            )
        if not self.timeout > 0:
            raise InputError(f"The time-out must be above 0 seconds, not {self.timeout}.")
        if self.retries < 0:
            raise InputError(f"The number of retries must be 0 or more, not {self.retries}.")
        if self.page_size is not None and self.page_size < 1:
            raise InputError(f"The page size must be 1 row or more, not {self.page_size}.")

    def changes(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        usual = vars(Options())
        return {name: value for name, value in vars(self).items() if value != usual[name]}


def _graph_name(graph: object) -> str:
    name = str(graph).strip().removeprefix("<").removesuffix(">")
    if not is_iri(name):
        raise InputError(
            f"{name!r} is not a graph's name. Give a full IRI, such as http://example.org/graph."
        )
    return name
