"""The IRIs of well-known CURIEs. The OBO rule is applied to OBO ontologies alone."""

import re

from owlnets.network.vocabulary import OBO

FMA = "http://purl.org/sig/ont/fma/fma"
CURIE = re.compile(r"(?!urn:)([A-Za-z][\w.]*):(?:\1:)?([\w.-]+)", re.ASCII)

_OBO_ONTOLOGIES = """
    APO ARO BFO BTO CARO CHEBI CHMO CL CLO CMO DOID DRON ECO ECTO EMAPA ENVO FBbt FBcv FBdv FOODON
    FYPO GENO GO HANCESTRO HP HsapDv IAO IDO MA MAXO MI MmusDv MOD MONDO MP MPATH MS NBO NCBITaxon
    NCIT OBA OBI OGMS OMIT PATO PECO PO PR PW RO RS SO STATO SYMP TO UBERON UO UPHENO VO VT WBbt
    WBls WBPhenotype XAO XPO ZFA ZFS ZP
"""
# Each with the form of its local identifiers. OMIM's phenotypic series have another address.
_NAMESPACES = {
    **{name.lower(): (f"{OBO}{name}_", r"[A-Z0-9]+(-\d+)?") for name in _OBO_ONTOLOGIES.split()},
    **dict.fromkeys(("omim", "mim"), ("https://omim.org/entry/", r"\d+")),
    **dict.fromkeys(("orpha", "orphanet"), ("http://www.orpha.net/ORDO/Orphanet_", r"\d+")),
    "decipher": ("https://www.deciphergenomics.org/syndrome/", r"\d+"),
    "efo": ("http://www.ebi.ac.uk/efo/EFO_", r"\d+"),
    "fma": (FMA, r"\d+"),
    "hgnc": ("http://identifiers.org/hgnc/", r"\d+"),
    "mesh": ("http://id.nlm.nih.gov/mesh/", r"[A-Z]\d+"),
    "ncbigene": ("http://identifiers.org/ncbigene/", r"\d+"),
    "sgd": ("http://identifiers.org/sgd/", r"S\d+"),
    **dict.fromkeys(
        ("uniprot", "uniprotkb"), ("http://purl.uniprot.org/uniprot/", r"[A-Z][A-Z0-9]+")
    ),
}


def well_known_iri(name: str) -> str | None:
    if (curie := CURIE.fullmatch(name)) and curie[1].lower() in _NAMESPACES:
        namespace, form = _NAMESPACES[curie[1].lower()]
        return namespace + curie[2] if re.fullmatch(form, curie[2]) else None
    return None
