"""An ontology as a `Network`, from whatever form it is in."""

import os
from typing import Any

from owlnets.network import Network, read_network
from owlnets.network.formats import is_network_file

# What finds a term by its name, and tells GO's aspects apart.
_METADATA = ("identifiers", "synonyms", "namespace")


def as_ontology(ontology: Any, *more_metadata: str) -> Network:
    """A network is taken as it is, and a network file is read. OBO, OWL and every other source are decoded."""
    if isinstance(ontology, Network):
        return ontology
    if isinstance(ontology, str | os.PathLike) and is_network_file(ontology):
        return read_network(ontology)
    from owlnets.abstraction.decoding import decode

    return decode(ontology, metadata=(*_METADATA, *more_metadata))
