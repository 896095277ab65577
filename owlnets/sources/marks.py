"""Finds the predicted triples that were merged into ordinary data. `vocabulary.PREDICTED_BY` states the rule."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import pyoxigraph as ox

from owlnets.network.vocabulary import OWL, PREDICTED_BY

_MARK = ox.NamedNode(PREDICTED_BY)
_ANNOTATED = [ox.NamedNode(f"{OWL}annotated{part}") for part in ("Source", "Property", "Target")]


def predicted_quads(store: ox.Store, counts: Callable[[Any], bool]) -> set[ox.Quad]:
    """The predicted quads among those whose graph `counts`. With no marks it costs one look-up."""

    def matching(subject: Any, predicate: Any = None, object_: Any = None) -> Iterator[ox.Quad]:
        return (
            quad
            for quad in store.quads_for_pattern(subject, predicate, object_)
            if counts(quad.graph_name)
        )

    found: set[ox.Quad] = set()
    waiting = list({quad.subject for quad in matching(None, _MARK)})
    for axiom in waiting:
        parts = ([quad.object for quad in matching(axiom, part)] for part in _ANNOTATED)
        for subject, predicate, object_ in product(*parts):
            if isinstance(subject, ox.NamedNode | ox.BlankNode) and isinstance(
                predicate, ox.NamedNode
            ):
                found.update(matching(subject, predicate, object_))
    # An annotated triple's object is also its axiom's target, so this walk reaches what hangs from either.
    seen = set(waiting)
    while waiting:
        for quad in matching(waiting.pop()):
            found.add(quad)
            if isinstance(quad.object, ox.BlankNode) and quad.object not in seen:
                seen.add(quad.object)
                waiting.append(quad.object)
    return found
