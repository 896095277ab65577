"""Repair invalid IRIs from libraries and servers that do not check them."""

from urllib.parse import quote

import pyoxigraph as ox

from owlnets.errors import InputError, warn


def named_node(iri: str, source_name: str) -> ox.NamedNode:
    """Percent-encode what an IRI cannot hold, such as a space, which would break a later query."""
    try:
        return ox.NamedNode(iri)
    except ValueError:
        pass
    try:
        node = ox.NamedNode(quote(iri, safe="%/:?#@!$&'()*+,;=", errors="replace"))
    except ValueError as error:
        raise InputError(
            f"<{iri[:200]}> in {source_name} is not an IRI: {error}. Give it a full, valid one."
        ) from None
    warn(
        f"Some IRIs in {source_name} are not valid. They are read with %20 for a space, and so on."
    )
    return node
