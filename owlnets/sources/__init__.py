"""Where triples live: files, stores, endpoints and other libraries' graphs, behind one protocol."""

from owlnets.sources.disk import open_for_writing
from owlnets.sources.loading import load
from owlnets.sources.opening import open
from owlnets.sources.source import SelectQuery, Source, SourceLike

__all__ = ["SelectQuery", "Source", "SourceLike", "load", "open", "open_for_writing"]
