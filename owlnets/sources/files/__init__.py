"""Reading RDF and OBO files."""

from owlnets.sources.files.rdf_files import RdfFiles

__all__ = ["RdfFiles"]
