"""One `Dialect` for each SPARQL engine. To add an engine, subclass it and list it here."""

from owlnets.sources.dialects.blazegraph import Blazegraph
from owlnets.sources.dialects.dialect import Dialect
from owlnets.sources.dialects.jena import Jena
from owlnets.sources.dialects.oxigraph import Oxigraph
from owlnets.sources.dialects.qlever import QLever
from owlnets.sources.dialects.rdf4j import Rdf4j
from owlnets.sources.dialects.virtuoso import Virtuoso

OXIGRAPH, STANDARD = Oxigraph(), Dialect()
# Probes are sent in this order. Jena's comes before Oxigraph's, which Jena 4.7 answers too.
DIALECTS = {
    dialect.name: dialect
    for dialect in (Jena(), OXIGRAPH, Virtuoso(), Blazegraph(), QLever(), Rdf4j(), STANDARD)
}
