"""Links as SSSOM TSV, the format of mappings between ontologies."""

import hashlib
import re

import polars as pl

from owlnets import files, tables
from owlnets.files import FilePath
from owlnets.formats.kgx import labelled_links
from owlnets.formats.statements import as_iri, each_distinct, with_predicates
from owlnets.network.links import SIMILARITY, Links
from owlnets.network.network import Network
from owlnets.network.prefixes import Prefixes
from owlnets.network.vocabulary import OBO, OWLNETS, XSD
from owlnets.version import __version__

_ALWAYS = {"semapv": "https://w3id.org/semapv/vocab/", "owlnets": OWLNETS, "xsd": XSD}
# Measures and predictors whose scores lie between 0 and 1 by definition.
_BOUNDED = [
    "lin",
    "relevance",
    "jiang-conrath",
    "information-coefficient",
    "graphic",
    "wang",
    "jaccard",
    "bodenreider",
    "infacront",
    "asr",
    "vsm",
    "sorensen",
    "auto",
]


def write_links(links: Links, path: FilePath, network: Network | None) -> None:
    import yaml

    rows = with_predicates(labelled_links(links, network), network)
    curies = _Curies(network.curies if network else Prefixes({}))
    is_similarity = pl.col("edge_type").eq_missing(SIMILARITY)
    bounded = pl.col("method").str.extract(r"^(?:similarity:)?([^:]+)").is_in(_BOUNDED) & pl.col(
        "score"
    ).is_between(0, 1)
    table = rows.select(
        subject_id=each_distinct(rows["source"], curies.shorten),
        subject_label="source_label",
        predicate_id=each_distinct(rows["predicate"], curies.shorten),
        object_id=each_distinct(rows["target"], curies.shorten),
        object_label="target_label",
        mapping_justification=pl.when(is_similarity)
        .then(pl.lit("semapv:SemanticSimilarityThresholdMatching"))
        .otherwise(pl.lit("semapv:UnspecifiedMatching")),
        similarity_score=pl.when(bounded).then("score"),
        similarity_measure="method",
        ext_score="score",
    )
    header = {
        "curie_map": dict(sorted(curies.used.items())),
        "mapping_set_id": "urn:owlnets:links:"
        + hashlib.sha256(table.write_csv().encode()).hexdigest()[:32],
        "license": "https://w3id.org/sssom/license/unspecified",
        "mapping_tool": "owlnets",
        "mapping_tool_version": __version__,
        "extension_definitions": [
            {"slot_name": "ext_score", "property": "owlnets:score", "type_hint": "xsd:double"}
        ],
    }
    with files.writing(path) as file:
        file.write(
            "".join(
                f"#{line}\n" for line in yaml.safe_dump(header, sort_keys=False).splitlines()
            ).encode()
        )
        tables.write_delimited(table, file)


class _Curies:
    """SSSOM takes CURIEs only, so a namespace that has no prefix gets one."""

    def __init__(self, known: Prefixes) -> None:
        self._known = known
        self._declared = {
            namespace: prefix for prefix, namespace in known.namespaces.items() if prefix
        }
        self.used = dict(_ALWAYS)

    def shorten(self, name: str) -> str:
        iri = as_iri(name, self._known)
        term = re.fullmatch(rf"({re.escape(OBO)}([A-Za-z]+)_)([^/#]+)", iri)
        namespace = term[1] if term else re.sub(r"[^/#:]*$", "", iri)
        prefix = term[2] if term else self._declared.get(namespace)
        if not prefix or self.used.get(prefix, namespace) != namespace:
            prefix = "ns" + hashlib.sha256(namespace.encode()).hexdigest()[:8]
        self.used[prefix] = namespace
        return f"{prefix}:{iri[len(namespace) :]}"
