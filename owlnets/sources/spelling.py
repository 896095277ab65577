"""IRIs from graphs and servers that, unlike a parser, let anything through."""

from urllib.parse import quote

import pyoxigraph as ox

from owlnets.errors import InputError, warn


def named_node(iri: str, holder: str) -> ox.NamedNode:
    """Percent-encodes what an IRI cannot hold, most often a space: left in, it would break or
    change a later query."""
    try:
        return ox.NamedNode(iri)
    except ValueError:
        pass
    try:
        node = ox.NamedNode(quote(iri, safe="%/:?#@!$&'()*+,;=", errors="replace"))
    except ValueError as error:
        raise InputError(
            f"<{iri[:200]}> in {holder} is not an IRI: {error}. Give it a full, valid one."
        ) from None
    warn(f"Some IRIs in {holder} are not valid. They are read with %20 for a space, and so on.")
    return node
