"""Between IRIs and CURIEs."""

import re
from collections.abc import Mapping

from owlnets.network.identifiers import FMA
from owlnets.network.vocabulary import OBO, OWLNETS, STANDARD_PREFIXES

OBO_TERM = rf"^{re.escape(OBO)}([A-Za-z][A-Za-z0-9]*(?:_[A-Za-z]+)*)_([^/#]+)$"
_OBO_PATTERN = re.compile(OBO_TERM)


class Prefixes:
    """CURIEs by the declared prefixes, and by the OBO rule: `HP:0001250` is `obo:HP_0001250`."""

    def __init__(self, declared: Mapping[str, str]) -> None:
        self.namespaces = {**STANDARD_PREFIXES, "owlnets": OWLNETS, **declared}
        self._longest_first = sorted(
            self.namespaces.items(), key=lambda item: (-len(item[1]), item[0])
        )

    def shorten(self, iri: str) -> str:
        if term := _OBO_PATTERN.match(iri):
            return f"{term[1]}:{term[2]}"
        if iri.startswith(FMA) and iri[len(FMA) :].isdecimal():
            return f"FMA:{iri[len(FMA) :]}"
        for prefix, namespace in self._longest_first:
            if namespace and iri.startswith(namespace):
                return f"{prefix}:{iri[len(namespace) :]}"
        return iri

    def brief(self, iri: str) -> str:
        """For people to read: the CURIE, or else the IRI's last part."""
        short = self.shorten(iri)
        return short if short != iri else last_part(iri)

    def expand(self, name: str) -> str:
        """The IRI of a CURIE with a declared prefix. Anything else comes back as it is."""
        prefix, colon, local = name.partition(":")
        return self.namespaces[prefix] + local if colon and prefix in self.namespaces else name


def last_part(iri: str) -> str:
    return re.split(r"[/#]", iri.rstrip("/#"))[-1] or iri
