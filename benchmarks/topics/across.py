"""InfAcrOnt's accuracy, with default settings, beside its baselines and the paper's figures (Cheng
et al. 2018).

Known process-function pairs are ranked against ten times as many random pairs, 100 times. In both
kinds of pair, each term directly annotates a gene of the network. The data are not the paper's. Its
lists had 80 human and 175 yeast pairs; these follow its recipe, a pathway's process with the
functions of its enzymes, and have 187 (MetaCyc pathways that are in HumanCyc) and 225 (YeastCyc).
GO is of 2019, with human annotations of 2019 and yeast ones of 2017. The human network is HumanNet
v1 as in the paper, keyed by symbol; the yeast one is YeastNet v2, where the paper has v3.

Diseases against phenotypes are correlated with the TF-IDF of HPO's disease annotations, joined
through the Disease Ontology's OMIM references, over the pairs that occur together. The disease
genes are DGA's 62,518 pairs, where the paper has 98,008, and HPO is of 2025. The paper's PubMed
counts for diseases against processes are not at hand.
"""

import warnings
from collections.abc import Iterator

import polars as pl

import owlnets
from benchmarks.harness import Figure, shared
from benchmarks.topics.similarity import hpo_folder
from owlnets.similarity.across import CrossSimilarity, co_occurrences, correlation, gold_auc, tf_idf

GO = "go/go-2019-01-27.obo.gz"
SPECIES = {
    "yeast": ("go/sgd-2017-01-14.gaf.gz", "yeastnet/yeastnet-v2.tsv.gz", "bp-mf-gold/yeastcyc.tsv"),
    "human": (
        "go/goa_human-2019-01-14.gaf.gz",
        "humannet/humannet-v1.tsv.gz",
        "bp-mf-gold/metacyc.tsv",
    ),
}
PAPER = {
    "yeast": {"infacront": 0.9308, "asr": 0.7664, "vsm": 0.7608, "crogo": 0.6546},
    "human": {"infacront": 0.9322, "asr": 0.7690, "vsm": 0.7721, "crogo": 0.6509},
    "tf-idf": {"infacront": 0.1158, "asr": 0.0163, "vsm": 0.1083, "crogo": 0.1015},
}


def measure(quick: bool) -> Iterator[Figure]:
    with warnings.catch_warnings(action="ignore", category=owlnets.OwlnetsWarning):
        go = owlnets.decode(shared(GO))
        for species in ["yeast"] if quick else SPECIES:
            yield from _known_pairs(go, species, repeats=2 if quick else 100)
        if not quick:
            yield from _diseases(go)


def _known_pairs(go: owlnets.Network, species: str, repeats: int) -> Iterator[Figure]:
    annotations, network, listed = map(shared, SPECIES[species])
    gold = pl.read_csv(listed, separator="\t").filter(
        usable_direct=1, **{"humancyc": 1} if species == "human" else {}
    )
    aucs = _by_measure(
        gold_auc(CrossSimilarity(go, annotations, network), gold, repeats=repeats), "auc"
    )
    ours = aucs.pop("infacront")
    target, met = (
        "at least 0.95, and above the baselines",
        ours >= 0.95 and ours > max(aucs.values()),
    )
    yield Figure(
        f"{species}: infacront", ours, "AUC", "the paper", PAPER[species]["infacront"], target, met
    )
    for name, value in aucs.items():
        yield Figure(f"{species}: {name}", value, "AUC", "the paper", PAPER[species][name])
    for option, settings in (
        ("--propagate", {"propagate": True}),
        ("--top-genes 200", {"top_genes": 200}),
    ):
        if species == "yeast":
            varied = CrossSimilarity(go, annotations, network, **settings)
            value = gold_auc(varied, gold, "infacront", repeats=repeats)["auc"].item()
            yield Figure(f"{species}: infacront {option}", value, "AUC", "the default", ours)


def _diseases(go: owlnets.Network) -> Iterator[Figure]:
    hpo = hpo_folder()
    diseases, genes = (
        owlnets.decode(shared("disease/doid-2019-03-01.obo.gz")),
        shared("disease/dga-2014-10-12.tsv.gz"),
    )
    annotations, network = (
        shared(SPECIES["human"][0]),
        owlnets.read_network(shared(SPECIES["human"][1])),
    )
    similarity = CrossSimilarity(
        [diseases, hpo / "hp.obo"], [genes, hpo / "genes_to_phenotype.txt"], network
    )
    found = correlation(similarity, tf_idf(co_occurrences(similarity, hpo / "phenotype.hpoa")))
    for name, value in _by_measure(found, "pearson").items():
        job = f"diseases against phenotypes, {found['pairs'][0]:,} pairs: {name}, with TF-IDF"
        yield Figure(job, value, "Pearson", "the paper", PAPER["tf-idf"][name])
    processes = CrossSimilarity([diseases, go], [genes, annotations], network, target="process")
    cases = ["diabetes mellitus", "Alzheimer's disease", "neuroblastoma"]  # the paper's
    for link in processes.neighbors(cases, 1):
        yield Figure(
            f"best process for {link['source_label']}: {link['target_label']}", link["score"], ""
        )


def _by_measure(table: pl.DataFrame, column: str) -> dict[str, float]:
    return dict(zip(table["method"].str.strip_prefix("similarity:"), table[column], strict=True))
