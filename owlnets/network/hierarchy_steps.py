"""Which edges of a network lead from a child to a parent, whichever way round they are stated."""

import re
from collections.abc import Sequence

import polars as pl

from owlnets.errors import choose, warn
from owlnets.network.network import Network
from owlnets.network.vocabulary import OBO, OWL, SKOS, SUBCLASS_OF

# BFO's property, or the one that an OBO file or an older release makes of its own `part_of`.
PART_OF = rf"^{re.escape(OBO)}BFO_0000050$|[#/](OBO_REL_)?part_of$"
_HAS_PART = rf"^{re.escape(OBO)}BFO_0000051$|[#/]has_?[pP]art$"
EQUIVALENT_TO = OWL + "equivalentClass"

_THESAURUS = "http://purl.org/iso25964/skos-thes#"
_XKOS = "http://rdf-vocabulary.ddialliance.org/xkos#"
_BIOLINK = ("https://w3id.org/biolink/vocab/", "biolink:")
# Each relation of subsumption, and its inverse.
_SUBSUMPTIONS = {
    SKOS + "broader": SKOS + "narrower",
    SKOS + "broaderTransitive": SKOS + "narrowerTransitive",
    _THESAURUS + "broaderGeneric": _THESAURUS + "narrowerGeneric",
    _XKOS + "specializes": _XKOS + "generalizes",
    **{start + "subclass_of": start + "superclass_of" for start in _BIOLINK},
}
IS_A = (SUBCLASS_OF, EQUIVALENT_TO, *_SUBSUMPTIONS, *_SUBSUMPTIONS.values())
# The names of other relations that lead down, without case, spaces or underscores.
_DOWNWARD = re.compile(
    r"(has)?(narrower\w*|hyponym|children)|has(child|sub(class|type|category|concept|term))"
    r"|(is)?(parent|super(class|type))of"
)
_RELATION = pl.col("relation")
# A table or a list of triples may give the relation by its bare name.
_IS_SUBSUMPTION = _RELATION.is_in([*IS_A, "is_a", "subClassOf", "rdfs:subClassOf"])
_IN_GO = pl.all_horizontal(pl.col("source", "target").str.starts_with(OBO + "GO_"))


def upward_steps(network: Network, relations: Sequence[str]) -> pl.DataFrame:
    """`child` and `parent`, as rows of the nodes, and `is_a` for the steps of subsumption."""
    facts = network.facts().filter(pl.col("target") != OWL + "Thing")
    if relations:
        steps = pl.concat(_named_steps(name.strip(), facts, network) for name in relations)
    else:
        usual = _IS_SUBSUMPTION | (_RELATION.str.contains(PART_OF) & _IN_GO)
        steps = facts.filter(_is_statement(network), usual)
        steps = steps.with_columns(down=_RELATION.is_in(list(_SUBSUMPTIONS.values())))
    if "namespace" in network.nodes.columns:
        aspect = pl.lit(network.nodes["namespace"])
        differs = aspect.gather(pl.col("source_row")) != aspect.gather(pl.col("target_row"))
        steps = steps.filter(~(_IN_GO & differs).fill_null(False) | _IS_SUBSUMPTION)
    back = steps.filter(_RELATION == EQUIVALENT_TO).with_columns(~pl.col("down"))
    return (
        pl.concat([steps, back])
        .select(
            child=pl.when("down").then("target_row").otherwise("source_row"),
            parent=pl.when("down").then("source_row").otherwise("target_row"),
            is_a=_IS_SUBSUMPTION,
        )
        .unique(maintain_order=True)
    )


def _is_statement(network: Network) -> pl.Expr:
    """An edge through a fan or a chain carries a property without being a statement of it."""
    stating = [name for name, edge_type in network.edge_types.items() if not edge_type.derived_name]
    return pl.col("edge_type").is_in(stating)


def _named_steps(name: str, facts: pl.DataFrame, network: Network) -> pl.DataFrame:
    """The edges of one relation, each with whether it leads `down`. After `^`, all do."""
    if name.startswith("^") and name not in network.edge_types:
        return facts.filter(_named(name[1:], network)).with_columns(down=True)
    steps = facts.filter(_named(name, network))
    down = _RELATION.is_in([iri for iri in steps["relation"].unique() if _leads_down(iri, network)])
    steps = steps.with_columns(down=down | _is_whole_of(network))
    is_known = pl.col("down") | _IS_SUBSUMPTION | _RELATION.str.contains(PART_OF)
    if steps.filter(is_known).is_empty() and _is_upside_down(steps):
        warn(f"The relation {name!r} fans out, so it is read as leading from parent to child.")
        return steps.with_columns(down=True)
    return steps


def _leads_down(relation: str, network: Network) -> bool:
    names = (re.split("[/#:]", relation)[-1], network.relation_label(relation))
    return relation in _SUBSUMPTIONS.values() or any(
        _DOWNWARD.fullmatch(re.sub(r"[\s_-]", "", name.lower())) for name in names
    )


def _is_whole_of(network: Network) -> pl.Expr:
    """Between individuals, has part is the inverse of part of. Between classes it is not."""
    plain = [
        name for name, edge_type in network.edge_types.items() if edge_type.quantifier == "plain"
    ]
    return _RELATION.str.contains(_HAS_PART) & pl.col("edge_type").is_in(plain)


def _is_upside_down(steps: pl.DataFrame) -> bool:
    """Whether the edges are a tree from its root: one edge into each node, and far more ends."""
    pairs = steps.select("source_row", "target_row").unique()
    sources, targets = set(pairs["source_row"]), set(pairs["target_row"])
    is_nearly_a_tree = pairs.height <= 1.5 * len(targets)
    return is_nearly_a_tree and len(targets - sources) > 2 * max(len(sources - targets), 1)


def _named(name: str, network: Network) -> pl.Expr:
    """Which edges a user means by a relation's label, CURIE or IRI, or by an edge type."""
    statement = _is_statement(network)
    meanings = {
        type_name: (pl.col("edge_type") == type_name) & ~pl.col("mirror")
        for type_name in network.edge_types
    }
    for iri in network.edges["relation"].unique().sort():
        if name in (iri, network.curies.shorten(iri)):
            return statement & _RELATION.eq(iri)
        meanings[network.relation_label(iri).replace(" ", "_")] = statement & _RELATION.eq(iri)
    meanings["is_a"] = statement & _IS_SUBSUMPTION
    part_of = statement & _RELATION.str.contains(PART_OF)
    meanings["part_of"] = part_of | meanings.get("part_of", False)
    return meanings[
        name if name in meanings else choose("relation", "_".join(name.split()), meanings)
    ]
