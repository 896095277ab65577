"""The paper's equations and the baselines' formulas, written out naively over dicts, and random
inputs for them."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from owlnets import Network
from owlnets.network.vocabulary import SUBCLASS_OF
from owlnets.similarity.across import CrossSimilarity


def scaled(values):
    low, high = min(values.values()), max(values.values())
    return {
        key: 1.0 if low == high else (value - low) / (high - low) for key, value in values.items()
    }


@dataclass
class World:
    """Terms `a0`, `a1`, ... and `b0`, `b1`, ... with their sets of genes, and weighted pairs of
    genes."""

    sets: dict
    links: dict

    @classmethod
    def random(cls, seed, terms=5, genes=12):
        random = np.random.default_rng(seed)
        sets = {
            f"{side}{n}": {
                f"g{gene}" for gene in random.integers(genes, size=random.integers(1, 5))
            }
            for side in "ab"
            for n in range(terms)
        }
        ends = {tuple(sorted(random.choice(genes - 2, 2, replace=False))) for _ in range(2 * genes)}
        return cls(sets, {(f"g{a}", f"g{b}"): random.uniform(0.5, 4) for a, b in sorted(ends)})

    def terms(self, side):
        return [term for term in self.sets if term[0] == side]

    def similarity(self, **settings):
        ontologies = [
            Network(
                pl.DataFrame({"source": self.terms(side), "target": side, "relation": SUBCLASS_OF})
            )
            for side in "ab"
        ]
        annotations = [
            pl.DataFrame(
                [(g, t) for t in self.terms(side) for g in self.sets[t]],
                ["item", "term"],
                orient="row",
            )
            for side in "ab"
        ]
        edges = [(*ends, weight) for ends, weight in self.links.items()]
        network = Network(pl.DataFrame(edges, ["source", "target", "weight"], orient="row"))
        return CrossSimilarity(ontologies, annotations, network, **settings)

    @property
    def genes(self):
        return sorted(set().union(*self.sets.values(), *self.links))

    @property
    def terms_of(self):
        return Counter(gene for genes in self.sets.values() for gene in genes)

    def visits(self, term, damping=0.85):
        """The channel model of Stojmirović and Yu, with the term as source and sink and all other
        nodes transient."""
        nodes, counts = [*self.genes, *self.sets], self.terms_of
        pairs = {
            (t, g): -math.log2(counts[g] / len(self.sets))
            for t, genes in self.sets.items()
            for g in genes
        }
        weights = np.zeros((len(nodes), len(nodes)))
        for (a, b), weight in (scaled(pairs) | scaled(self.links)).items():
            weights[nodes.index(a), nodes.index(b)] = weights[nodes.index(b), nodes.index(a)] = (
                weight
            )
        step = damping * weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        source = nodes.index(term)
        transient = [node for node in range(len(nodes)) if node != source]
        green = np.linalg.inv(np.eye(len(transient)) - step[np.ix_(transient, transient)])
        emitted, absorbed = step[source, transient] @ green, green @ step[transient, source]
        returned = step[source, transient] @ absorbed
        return (emitted * absorbed / (returned or 1))[: len(self.genes)]

    def infacront(self, a, b, damping=0.85, top_genes=None):
        weight = scaled(
            {term: -math.log2(len(genes) / len(self.terms_of)) for term, genes in self.sets.items()}
        )
        vectors = [self.visits(term, damping) for term in (a, b)]
        if top_genes:
            vectors = [
                vector * (vector >= np.sort(vector)[-top_genes] * (1 - 1e-9)) for vector in vectors
            ]
        return cosine(*vectors) * weight[a] * weight[b]

    def asr(self, a, b):
        return len(self.sets[a] & self.sets[b]) / min(len(self.sets[a]), len(self.sets[b]))

    def vsm(self, a, b):
        weights = {gene: math.log(len(self.sets) / count) for gene, count in self.terms_of.items()}
        return cosine(
            *([weight * (gene in self.sets[t]) for gene, weight in weights.items()] for t in (a, b))
        )

    def crogo(self, a, b):
        links = scaled(self.links)

        def far(first, second):
            return sum(
                math.prod(
                    0 if i == j else 1 - links.get((i, j), links.get((j, i), 0)) for j in second
                )
                for i in first
            )

        one, other = self.sets[a], self.sets[b]
        sides = [len(set().union(*map(self.sets.get, self.terms(side)))) for side in "ab"]
        union = len(one | other)
        specificity = math.sqrt((1 - len(one) / sides[0]) * (1 - len(other) / sides[1]))
        return (union - far(one, other) - far(other, one)) / union * specificity


def cosine(u, v):
    return np.dot(u, v) / (np.linalg.norm(u) * np.linalg.norm(v) or 1)
