"""The terms that write-back writes, in N-Triples syntax."""

from pyoxigraph import Literal

from owlnets.network.vocabulary import OWL, OWLNETS, PREDICTED_BY, RDF, RDFS, XSD

# Raise it when a later release writes runs that this one would misread.
FORMAT_VERSION = 1


def owl(name: str) -> str:
    return f"<{OWL}{name}>"


def rdfs(name: str) -> str:
    return f"<{RDFS}{name}>"


def ours(name: str) -> str:
    return f"<{OWLNETS}{name}>"


def text(value: str) -> str:
    return str(Literal(value))


def typed(value: object, datatype: str) -> str:
    return f'"{value}"^^<{XSD}{datatype}>'


TYPE = f"<{RDF}type>"
MARK = f"<{PREDICTED_BY}>"
SCORE, METHOD = ours("score"), ours("method")
FORMAT, LINK_COUNT = ours("formatVersion"), ours("linkCount")
