"""A little data, and short ways to ask about it."""

import pyoxigraph as ox

from owlnets.network.vocabulary import OWL, PREDICTED_BY, RUN_PREFIX
from owlnets.sources import Select

EX = "http://example.org/"
RUN = f"{RUN_PREFIX}1"
PREFIXES = f"PREFIX : <{EX}> PREFIX owl: <{OWL}>\n"


def predicted(subject, predicate, object_):
    """One triple with its mark, as Turtle."""
    return (
        f"{subject} {predicate} {object_} . [] a owl:Axiom ; owl:annotatedSource {subject} ; "
        f"owl:annotatedProperty {predicate} ; owl:annotatedTarget {object_} ; <{PREDICTED_BY}> <{RUN}> ."
    )


def run_of(*triple):
    return f"<{RUN}> {{ {predicted(*triple)} }}"


def store_of(trig):
    store = ox.Store()
    store.load(PREFIXES + trig, ox.RdfFormat.TRIG)
    return store


def pairs(source, predicate=":p", subject="?s", dataset=""):
    """The matches of one pattern, as 'ab' for `:a :p :b`, sorted and with any repeats."""
    body = f"{subject} {predicate} ?o ." if dataset else source.match(subject, predicate, "?o")
    rows = source.select(Select(("s", "o"), body, PREFIXES, dataset)).rows()
    return sorted("".join(term[len(EX) + 1 : -1] for term in row if term) for row in rows)
