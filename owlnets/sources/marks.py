"""Find predicted triples that were merged into ordinary data.

The *mark* of a prediction is the property `vocabulary.PREDICTED_BY`, which states the rule.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import pyoxigraph as ox

from owlnets.network.vocabulary import OWL, OWLNETS, PREDICTED_BY, RDF, RUN_VERSION
from owlnets.sources.graphs import holds_run

Graph = ox.NamedNode | ox.BlankNode | ox.DefaultGraph

_MARK, _TYPE = ox.NamedNode(PREDICTED_BY), ox.NamedNode(f"{RDF}type")
_ANNOTATED = [ox.NamedNode(f"{OWL}annotated{part}") for part in ("Source", "Property", "Target")]
_ANNOTATION_PROPERTY = ox.NamedNode(f"{OWL}AnnotationProperty")
_DECLARED = {ox.NamedNode(OWL + name) for name in ("Class", "ObjectProperty", "AnnotationProperty")}


def predicted_quads(store: ox.Store, is_included: Callable[[Graph], bool]) -> set[ox.Quad]:
    """The quads that runs added to the included graphs. With no run it costs two look-ups."""
    return {quad for quads in _by_run(store, is_included).values() for quad in quads}


def moves_to_runs(store: ox.Store) -> dict[ox.Quad, list[ox.Quad]]:
    """Maps each predicted quad of the default graph to its copies in the graphs of its runs.

    Moving it there keeps it distinct from the same triple asserted by other data.
    """
    found = _by_run(store, lambda graph: graph == ox.DefaultGraph())
    if not found or not all(map(holds_run, found)):
        return {}
    # Declarations carry no mark. Where there is nothing else, only the runs can have made them.
    predicted, declarations = set().union(*found.values()), set()
    for quad in store.quads_for_pattern(None, None, None, ox.DefaultGraph()):
        if quad.predicate == _TYPE and quad.object in _DECLARED:
            declarations.add(quad)
        elif quad not in predicted:
            declarations.clear()
            break
    declarations -= predicted
    moves = defaultdict(list)
    for run, quads in found.items():
        for quad in quads | declarations:
            moves[quad].append(ox.Quad(quad.subject, quad.predicate, quad.object, run))
    return dict(moves)


def with_runs_apart(store: ox.Store) -> Iterator[ox.Quad]:
    """The store's quads, after `moves_to_runs`. The store does not change."""
    if not (moves := moves_to_runs(store)):
        return iter(store)
    return (moved for quad in store for moved in moves.get(quad, [quad]))


def _by_run(store: ox.Store, is_included: Callable[[Graph], bool]) -> dict[Any, set[ox.Quad]]:
    """The predicted quads of each run.

    A mark applies only within its own graph: the same triple in another graph is a fact.
    """
    nodes: dict[tuple[Any, Graph], set[Any]] = defaultdict(set)
    for quad in store.quads_for_pattern(None, _MARK, None):
        nodes[quad.object, quad.graph_name].add(quad.subject)
    for quad in store.quads_for_pattern(None, ox.NamedNode(RUN_VERSION), None):
        # The run describes itself, and its software as `run#software`.
        if isinstance(quad.subject, ox.NamedNode) and holds_run(quad.subject):
            run = ox.NamedNode(quad.subject.value.partition("#")[0])
            nodes[run, quad.graph_name].add(quad.subject)
    found: dict[Any, set[ox.Quad]] = defaultdict(set)
    for (run, graph), marked in nodes.items():
        if is_included(graph):
            found[run].update(
                _annotated(store, marked, graph),
                _reachable_from(store, marked, graph),
                _own_declarations(store, graph),
            )
    return found


def _annotated(store: ox.Store, axioms: set[Any], graph: Graph) -> Iterator[ox.Quad]:
    for axiom in axioms:
        parts = (
            [quad.object for quad in store.quads_for_pattern(axiom, part, None, graph)]
            for part in _ANNOTATED
        )
        for subject, predicate, object_ in product(*parts):
            if not isinstance(subject, ox.Literal) and isinstance(predicate, ox.NamedNode):
                quads = store.quads_for_pattern(subject, predicate, object_, graph)
                yield from (quad for quad in quads if not _has_unmarked_axiom(store, quad))


def _has_unmarked_axiom(store: ox.Store, quad: ox.Quad) -> bool:
    """A promoted link has one, and so stays a fact when merged with its earlier prediction."""
    graph = quad.graph_name

    def holds(axiom: Any, predicate: ox.NamedNode, value: Any) -> bool:
        return next(store.quads_for_pattern(axiom, predicate, value, graph), None) is not None

    source, property_, target = _ANNOTATED
    return any(
        holds(each.subject, target, quad.object)
        and holds(each.subject, property_, quad.predicate)
        and not holds(each.subject, _MARK, None)
        for each in store.quads_for_pattern(None, source, quad.subject, graph)
    )


def _reachable_from(store: ox.Store, nodes: set[Any], graph: Graph) -> Iterator[ox.Quad]:
    """The quads of these nodes, and of every blank node that they lead to.

    That includes the object of an annotated triple, since it is its axiom's `annotatedTarget`.
    """
    stack, seen = list(nodes), set(nodes)
    while stack:
        for quad in store.quads_for_pattern(stack.pop(), None, None, graph):
            yield quad
            if isinstance(quad.object, ox.BlankNode) and quad.object not in seen:
                seen.add(quad.object)
                stack.append(quad.object)


def _own_declarations(store: ox.Store, graph: Graph) -> Iterator[ox.Quad]:
    for quad in store.quads_for_pattern(None, _TYPE, _ANNOTATION_PROPERTY, graph):
        if isinstance(quad.subject, ox.NamedNode) and quad.subject.value.startswith(OWLNETS):
            yield quad
