"""What the report says in words, for a reader who was not there."""

import re
from dataclasses import dataclass

import polars as pl

from owlnets.network import Network
from owlnets.network.links import link_key

# Each column of the evaluation that the report shows: its heading, and what it means.
MEASURES = {
    "filtered_hits_at_10": (
        "Top 10",
        "Given one end of a hidden link and its relation, how often the other end is among the "
        "method's first ten answers. Other true answers are not counted against it.",
    ),
    "filtered_mrr": (
        "MRR",
        "The mean reciprocal rank of that answer: 1 if it is always first, 0.5 if always second.",
    ),
    "auc_attached": (
        "AUC",
        "The chance that a hidden link outranks a pair with no link, where both ends still have "
        "other links. 0.5 is guessing. Most pairs are easy to rule out, so it can be high while "
        "the top of the list is poor.",
    ),
    "precision": (
        "Precision",
        "The share of hidden links among the best pairs, taking as many pairs as were hidden.",
    ),
}
STATISTICS = {
    "nodes": ("Nodes", "Concepts; in OWL, also the structure between them"),
    "edges": ("Linked pairs", "Several links between two nodes count once"),
    "mean_degree": ("Mean degree", "Neighbours of a node, on average"),
    "max_degree": ("Highest degree", "Neighbours of the best connected node"),
    "density": ("Density", "The share of all pairs that are linked"),
    "components": ("Components", "Parts with no path between them"),
    "largest_component": ("Largest component", "Its nodes"),
    "diameter": ("Diameter", "The most steps between two nodes of that component"),
    "mean_path_length": ("Mean path length", "The average of those steps"),
    "clustering": ("Clustering", "How often two neighbours of a node are linked, from 0 to 1"),
    "assortativity": ("Assortativity", "Above 0 if hubs link to hubs, below if to small nodes"),
    "heterogeneity": ("Heterogeneity", "1 if all degrees are equal; higher with hubs"),
    "maximal_cliques": ("Maximal cliques", "Groups in which all are linked, that cannot grow"),
    "largest_clique": ("Largest clique", "The nodes of the largest such group"),
    "power_law_alpha": ("Power law: α", "The fitted exponent; the lower, the more hubs"),
    "power_law_k_min": ("Power law: start", "The lowest degree that the fit covers"),
    "power_law_tail": ("Power law: nodes", "How many it covers"),
    "power_law_distance": ("Power law: misfit", "Its largest gap from the data; 0 is exact"),
}


@dataclass(frozen=True)
class EdgeTypeSummary:
    """The ends are empty where the roles say no more than the relation, as in an ontology."""

    source: str
    relation: str
    target: str
    count: int
    two_way: bool
    positive: bool
    unwritable: str | None


def edge_type_summaries(network: Network) -> list[EdgeTypeSummary]:
    """The asserted links by edge type and relation, commonest first. A two-way link counts once."""
    links = network.edges.filter(~pl.col("mirror"), ~pl.col("predicted"))
    two_way = [name for name, edge_type in network.edge_types.items() if edge_type.two_way]
    links = links.filter(link_key(two_way).is_first_distinct())
    counts = links.group_by("edge_type", "relation").len()
    counts = counts.sort("len", "edge_type", "relation", descending=[True, False, False])
    has_roles = network.about.get("made_by") != "decode"
    summaries = []
    for name, relation, count in counts.iter_rows():
        edge_type = network.edge_types[name]
        source, target = (
            _in_words(role) if has_roles else ""
            for role in (edge_type.source_role, edge_type.target_role)
        )
        why_not = None if edge_type.template else edge_type.unwritable or "it has no template"
        phrase = network.relation_label(relation, name)
        summaries.append(
            EdgeTypeSummary(
                source, phrase, target, count, edge_type.two_way, edge_type.positive, why_not
            )
        )
    return summaries


def _in_words(role: str) -> str:
    """A role is named after a variable, such as `otherDrug` or `gene_product`."""
    return re.sub(r"(?<=[a-z]{2})[A-Z](?=[a-z])", lambda m: " " + m[0].lower(), role).replace(
        "_", " "
    )
