"""SPARQL 1.1 endpoints."""

from owlnets.sources.remote.endpoint import Endpoint

__all__ = ["Endpoint"]
