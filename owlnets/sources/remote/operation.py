"""Build each HTTP request with SPARQLWrapper.

`Client` sends it, since SPARQLWrapper's own transport passes credentials on after a redirect.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.request import Request

from SPARQLWrapper import GET, INSERT, JSON, POST, POSTDIRECTLY, SELECT, URLENCODED, SPARQLWrapper

from owlnets.version import __version__

Form = Sequence[tuple[str, str]]

AGENT = f"owlnets/{__version__}"
_HEADERS = {
    "Accept": "application/sparql-results+json, application/sparql-results+xml;q=0.8, */*;q=0.1",
    "Accept-Encoding": "gzip",
}


@dataclass(frozen=True)
class Operation:
    """A query or an update, with the protocol's parameters. `method` is in `options.METHODS`."""

    text: str
    method: str
    parameters: Form = ()
    is_update: bool = False

    @property
    def field_names(self) -> set[str]:
        return {"update" if self.is_update else "query", *(name for name, _ in self.parameters)}

    def request_to(self, url: str) -> Request:
        """The request, without credentials."""
        wrapper = SPARQLWrapper(url, returnFormat=JSON, agent=AGENT)
        wrapper.setOnlyConneg(True)
        wrapper.setMethod(GET if self.method == "get" else POST)
        wrapper.setRequestMethod(POSTDIRECTLY if self.method == "post-direct" else URLENCODED)
        # `setQuery` would guess the type, and can take a word in an IRI for an update's keyword.
        wrapper.queryString, wrapper.queryType = self.text, INSERT if self.is_update else SELECT
        for name, value in self.parameters:
            wrapper.addParameter(name, value)
        for name, value in _HEADERS.items():
            wrapper.addCustomHttpHeader(name, value)
        return wrapper._createRequest()
