"""Blazegraph, which is behind Wikidata."""

import re

from owlnets.sources.dialects.dialect import Dialect


class Blazegraph(Dialect):
    """It orders joins by exact counts of its own. In triples mode it has no named graphs.

    An error's body is the query and then a Java stack trace, which `cause` reads.
    """

    name, title = "blazegraph", "Blazegraph"

    header_pattern = re.compile(r"x-served-by: wdqs", re.IGNORECASE)
    error_pattern = re.compile(r"\s*SPARQL-(QUERY|UPDATE): |.*\bcom\.bigdata\.", re.DOTALL)

    marks_end = True

    default_is_union = True
    may_ignore_from = False
