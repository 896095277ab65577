"""What a server's error means: its cause, whether to try again, and what the user can do."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import urllib3

from owlnets.errors import SourceError
from owlnets.sources.dialects import DIALECTS, Dialect

BUSY_STATUSES = (408, 429, 502, 503, 504)
ADVICE_TO_NARROW = "Narrow the query, or load a dump of the data with `owlnets load`."

_NO_GRAPHS = re.compile(r"in triples mode|\bgraphs?\b.{0,60}not supported", re.IGNORECASE)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def dialect(self) -> Dialect | None:
        """The engine that this reply's headers or error text identify, if any."""
        headers = [f"{name}: {value}" for name, value in self.headers.items()]
        error = self.body[:1_000_000].decode(errors="replace") if self.status >= 400 else ""
        for dialect in DIALECTS.values():
            if dialect.header_pattern and any(map(dialect.header_pattern.match, headers)):
                return dialect
            if dialect.error_pattern and dialect.error_pattern.match(error):
                return dialect
        return None

    @property
    def retry_after(self) -> float:
        try:
            return urllib3.Retry().parse_retry_after(self.headers.get("Retry-After", "0"))
        except urllib3.exceptions.InvalidHeader:
            return 0


class Refusal(SourceError):
    """A permanent error: the server would give it again, so it is not retried."""

    def __init__(self, message: str, reply: Reply) -> None:
        super().__init__(message)
        self.status, self.dialect = reply.status, reply.dialect

    @property
    def is_unsupported(self) -> bool:
        """Whether the server lacks a feature that the request needs, such as named graphs."""
        return self.status == 501 or re.search("(not |un)supported", str(self), re.I) is not None


class TransientError(SourceError):
    """An error that is worth a retry, after at least `pause` seconds."""

    def __init__(self, message: str, pause: float = 0, status: int | None = None) -> None:
        super().__init__(message)
        self.pause, self.status = pause, status


def advice(status: int, cause: str, *, is_update: bool) -> str:
    """For a refusal that is about neither a login nor a time limit."""
    if _NO_GRAPHS.search(cause):
        return (
            "It has no named graphs, so it takes no GRAPH, FROM or --graph, and cannot hold a "
            "write-back run. `owlnets to-owl` writes the same triples to a file."
        )
    if is_update and status < 500:
        return "If the server takes updates at another address, give that as --update-url."
    return {
        404: "Check the URL: it often ends in /sparql or /query.",
        405: "Check the URL, or try another --http-method.",
        414: "Try --http-method post.",
    }.get(status, "")
