"""An ontology as a `Network`, from whatever form it is in, and the parts of it that users name."""

from __future__ import annotations

import os

import numpy as np
from numpy.typing import NDArray

from owlnets import files
from owlnets.formats import as_network, is_network_file
from owlnets.network import Network
from owlnets.network.hierarchy import Hierarchy
from owlnets.network.predictions import without_predictions
from owlnets.network.vocabulary import OBO
from owlnets.similarity.arguments import OntologyLike
from owlnets.tables import heading_of

# What finds a term by its name, and tells GO's aspects apart.
_METADATA = ("identifiers", "synonyms", "namespace")
# Annotations in these formats give each term by its identifier.
_BY_IDENTIFIER = (".gaf", ".gpad", ".gpa", ".hpoa")
# Each aspect of GO: its root, and what people call it.
_ASPECTS = {
    "biological_process": ("GO_0008150", "process", "bp", "p"),
    "molecular_function": ("GO_0003674", "function", "mf", "f"),
    "cellular_component": ("GO_0005575", "component", "cc", "c"),
}


def as_ontology(ontology: OntologyLike, *more_metadata: str) -> Network:
    """The asserted part of a network, of a network file, or of any other source as decoded."""
    return _loaded(ontology, (*_METADATA, *more_metadata))


def ontology_for(ontology: OntologyLike, annotations: object) -> Network:
    """`as_ontology`, where only the annotations name terms. A release needs no synonyms."""
    is_file = isinstance(annotations, str | os.PathLike)
    if is_file and files.extension(str(annotations)) in _BY_IDENTIFIER:
        return _loaded(ontology, ("identifiers", "namespace"))
    return as_ontology(ontology)


def _loaded(ontology: OntologyLike, metadata: tuple[str, ...]) -> Network:
    if _is_network(ontology):
        return without_predictions(as_network(ontology))
    from owlnets.abstraction.decoding import decode

    return without_predictions(decode(ontology, metadata=metadata))


def _is_network(ontology: object) -> bool:
    if isinstance(ontology, str | os.PathLike):
        return is_network_file(ontology)
    if isinstance(ontology, list | tuple) and ontology:
        # Any other list holds sources.
        return all(isinstance(row, list | tuple) and len(row) == 3 for row in ontology)
    return isinstance(ontology, Network)


def branch(hierarchy: Hierarchy, name: str) -> tuple[str, NDArray[np.bool_]]:
    """The label and the terms of an aspect of GO, such as "process", or of a term's branch."""
    nodes = hierarchy.network.nodes
    for aspect, (root, *words) in _ASPECTS.items():
        if heading_of(name) in (aspect, *words):
            within = hierarchy.below((nodes["iri"] == OBO + root).arg_true())
            if "namespace" in nodes.columns:
                within |= (nodes["namespace"] == aspect).fill_null(False).to_numpy()
            if within.any():
                return aspect, within
    row = hierarchy.network.names.row(name, "term")
    return nodes["label"][row] or name, hierarchy.below([row])
