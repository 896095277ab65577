"""What a kind of edge means, and the OWL that it stands for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote

from owlnets.network.vocabulary import DERIVED_RELATION_PREFIX

Triple = tuple[str, str, str]

SOURCE, TARGET, RELATION = "?source", "?target", "?relation"
# Between the properties of a chain. No IRI holds a space.
STEP_SEPARATOR = " / "
# The edge type of a similarity. Its template is built in, so it needs no network.
SIMILARITY = "similarity"

# An edge of these quantifiers says that the relation holds; one of NEGATIVE says that it does not.
# Any other ("only", "max", "union", "domain", ...) says neither, and takes no part in prediction.
POSITIVE = frozenset({"plain", "some", "value", "self", "min", "exactly"})
NEGATIVE = frozenset({"not", "max 0", "disjoint"})


@dataclass(frozen=True)
class Template:
    """The triples behind one edge.

    Parameters
    ----------
    triples
        Each term is a constant in N-Triples syntax, `?source`, `?target` or `?relation`, or an
        inner node to mint: `_:name` as a blank node and `?name` as an IRI.

    Examples
    --------
    >>> Template((("?source", "<urn:has>", "_:x"), ("_:x", "<urn:on>", "?target"))).inner_nodes
    ('_:x',)
    """

    triples: tuple[Triple, ...]

    @property
    def inner_nodes(self) -> tuple[str, ...]:
        """The terms to mint, in the order of their first use."""
        terms = dict.fromkeys(
            term for triple in self.triples for term in triple if term.startswith(("?", "_:"))
        )
        return tuple(term for term in terms if term not in (SOURCE, TARGET, RELATION))

    def fill(self, values: Mapping[str, str]) -> list[Triple]:
        """Substitute terms.

        Parameters
        ----------
        values
            What takes the place of each term. Other terms stay.

        Returns
        -------
        The triples.

        Examples
        --------
        >>> template = Template((("?source", "<urn:treats>", "?target"),))
        >>> template.fill({"?source": "<urn:aspirin>", "?target": "<urn:pain>"})
        [('<urn:aspirin>', '<urn:treats>', '<urn:pain>')]
        """
        return [(values.get(s, s), values.get(p, p), values.get(o, o)) for s, p, o in self.triples]


@dataclass(frozen=True)
class EdgeType:
    """What the edges of one type mean, and the OWL that they stand for.

    Parameters
    ----------
    name
        What the column `edge_type` holds.
    source_role, target_role
        The roles of the two ends.
    relation
        The property's IRI, or None where each edge has its own.
    two_way
        Whether each edge also has a mirror row from its target.
    reverse_relation
        The relation of the mirror row, if it is another.
    quantifier
        Such as "plain", "some", "only" or "not".
    derived_name
        What people read, where an edge is not a statement of its relation (a fan, a chain, `only`).
    template
        The triples behind an edge.
    unwritable
        Why there is no template.

    Examples
    --------
    >>> EdgeType("lacks", "cell", "organelle", quantifier="not").negative
    True
    """

    name: str
    source_role: str = "node"
    target_role: str = "node"
    relation: str | None = None
    two_way: bool = False
    reverse_relation: str | None = None
    quantifier: str = "plain"
    derived_name: str | None = None
    template: Template | None = None
    unwritable: str | None = None

    @property
    def positive(self) -> bool:
        """Whether an edge says that its relation holds."""
        return self.quantifier in POSITIVE

    @property
    def negative(self) -> bool:
        """Whether an edge says that its relation does not hold."""
        return self.quantifier in NEGATIVE

    @property
    def derived_iri(self) -> str | None:
        """The predicate for exports as plain statements, where the relation would be false."""
        if self.derived_name is None or (is_iri(self.derived_name) and "//" in self.derived_name):
            return self.derived_name
        return DERIVED_RELATION_PREFIX + quote(self.derived_name.replace(" ", "_"), safe="")


def derived_phrase(iri: str) -> str | None:
    """The words behind an IRI that `EdgeType.derived_iri` made; None for any other."""
    if not iri.startswith(DERIVED_RELATION_PREFIX):
        return None
    return unquote(iri.removeprefix(DERIVED_RELATION_PREFIX)).replace("_", " ")


def is_iri(text: str) -> bool:
    """Whether the text can stand between angle brackets in a query or an RDF file."""
    return re.fullmatch(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*', text) is not None
