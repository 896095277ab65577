"""The words in an IRI or a label, and the everyday words that hint at what a term is for.

They are hints, which hold in any vocabulary that is written in English. Shapes decide without them.
"""

import re
from functools import lru_cache
from urllib.parse import unquote

from owlnets.network.relation_names import RELATION_NAMES
from owlnets.network.vocabulary import OBO, OWL, PROV, RDF, RDFS
from owlnets.query import owl


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LABEL = _words("name label title symbol")
IDENTIFIER = _words("id identifier accession notation code")
PROSE = _words("comment description note definition abstract date created source url version")
RELATION = _words("predicate relation relationship verb")
# What one thing does to another. Statements that differ in this must not become one kind of link.
EFFECT = re.compile(
    r"(up |down |up|down|de|in|positively |negatively )?"
    r"(activat|inhibit|regulat|increas|decreas|induc|repress|suppress|stimulat|phosphorylat"
    r"|bind|block|treat|caus|prevent|promot|support|oppos)(e?s|ion)\b"
)
# A class whose members stand for a link between other things.
LINKING_CLASS = _words(
    "association interaction statement reaction catalysis control conversion transport modulation "
    "annotation relation relationship assertion axiom link edge claim membership participation "
    "role observation measurement"
)
LINKING_NAME = _words("association assoc interaction statement stmt")
FROM = _words(
    "subject source from left input substrate reactant consumes educt agent actor controller "
    "regulator cause bait head first origin start 1"
)
TO = _words(
    "object target to right output product produces controlled regulated effect prey tail second "
    "destination end 2"
)
# Only a link has both of a pair. An enzyme has a substrate and a product, and is a concept.
SIDES = (_words("subject object"), _words("left right"), _words("from to"))
PARTICIPANT = _words("participant participants interactor interactors interaction")
NEGATION = _words("negated negation negative not")

PROVENANCE = _words(
    "evidence provenance source reference references contributor curator provided provider "
    "retrieved attributed license licence rights version dataset scheme subset rank "
    "editor curation obsolescence"
)
EDITING_PHRASE = re.compile(r"\b(last (modified|edited|changed)|updated|entered|imported) by\b")
CROSS_REFERENCE = _words("xref dbxref xrefs homepage image url depiction thumbnail")
CROSS_REFERENCE_PHRASE = re.compile(
    r"\b(see also|same as|(exact|close|broad|narrow|related) match|cross reference|defined by"
    r"|top concept|replaced by|wiki page|primary topic|equivalent class)\b"
)
# Provenance, unless a work cites its like, or what was made has a name.
CITING, MAKING = _words("citation citations"), _words("creator")
QUALIFIER = _words("role unit status qualifier")
TAXON = _words("taxon organism species taxonomy")

_WIKIDATA = "http://www.wikidata.org/prop/direct/"
INSTANCE_OF = frozenset({owl.TYPE, f"<{_WIKIDATA}P31>"})
CLASSIFYING = INSTANCE_OF | {owl.SUBCLASS_OF, f"<{_WIKIDATA}P279>"}
CLASSIFYING_PHRASE = re.compile(r"(has )?(instance of|type|category|kind)")

# For a source that leaves these labels to an import.
KNOWN_LABELS = {f"<{iri}>": name for iri, name in RELATION_NAMES.items()} | {
    f"<{OBO}IAO_0000231>": "has obsolescence reason",
    f"<{OBO}IAO_0100001>": "term replaced by",
    owl.TYPE: "is an instance of",
    owl.SUBCLASS_OF: "is a",
}

_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*|\d+")
_WIKIBASE_PROPERTY = re.compile(r"(<.*)/prop/(?:[a-z/-]+/)?(P\d+>)")


def local_name(term: str) -> str:
    """Without a code before the words, as in `P14_carried_out_by`."""
    last = unquote(re.split(r"[/#:]", term.strip("<>").rstrip("/#"))[-1])
    return re.sub(r"^[A-Z]\d+[a-z]?_(?=[A-Za-z]{2})", "", last)


def steps_of(path: str) -> list[str]:
    """
    >>> steps_of("<urn:name>/<urn:text>")
    ['<urn:name>', '<urn:text>']
    """
    return re.split(r"(?<=>)/(?=<)", path)


def split(text: str) -> list[str]:
    """
    >>> split("hasDNA_target2")
    ['has', 'dna', 'target', '2']
    """
    return [word.lower() for word in _WORD.findall(text)]


@lru_cache(maxsize=10_000)
def of_iri(term: str) -> frozenset[str]:
    return frozenset(split(local_name(term)))


def is_opaque(term: str) -> bool:
    """Whether an IRI ends in a number, as identifiers do, and not in words."""
    return re.search(r"\d{3}|^\w?\d+$", local_name(term)) is not None


def is_built_in(term: str) -> bool:
    return term.startswith((f"<{OWL}", f"<{RDF}", f"<{RDFS}", "<http://www.w3.org/2003/11/swrl"))


def is_provenance(term: str) -> bool:
    return term.startswith(f"<{PROV}")


def wikibase_entity(term: str) -> str | None:
    """Wikibase has several IRIs for one property, and puts the label on yet another."""
    found = _WIKIBASE_PROPERTY.fullmatch(term)
    return f"{found[1]}/entity/{found[2]}" if found else None
