"""Run by the decode topic in pkt-kg's environment.

Prints its best time to read and decode the given RDF/XML file.
"""

import sys
import time

from pkt_kg.owlnets import OwlNets
from pkt_kg.utils import gets_ontology_classes
from rdflib import Graph


def once(path: str) -> float:
    start = time.perf_counter()
    graph = Graph().parse(path, format="xml")
    decoder = OwlNets(graph, "./builds", "/decoded.owl")
    decoder.removes_disjoint_with_axioms()
    decoder.removes_edges_with_owl_semantics()
    decoder.cleans_owl_encoded_entities(list(gets_ontology_classes(graph)))
    return time.perf_counter() - start


if __name__ == "__main__":
    print(min(once(sys.argv[1]) for _ in range(3)))
