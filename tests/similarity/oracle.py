"""The measures and combiners as the manual defines them, on Python sets, one pair at a time."""

from functools import cache
from math import log, sqrt
from statistics import fmean

import polars as pl

from owlnets import Network
from owlnets.network.vocabulary import OBO, SUBCLASS_OF

IS_A, PART_OF = 0.8, 0.6
RELATIONS = {IS_A: SUBCLASS_OF, PART_OF: OBO + "BFO_0000050"}


def network_of(steps, terms=(), **columns):
    """From (child, parent) or (child, parent, IS_A or PART_OF)."""
    rows = [(child, RELATIONS[kind[0] if kind else IS_A], parent) for child, parent, *kind in steps]
    edges = pl.DataFrame(
        rows, schema=dict.fromkeys(("source", "relation", "target"), pl.String), orient="row"
    )
    return Network(edges, pl.DataFrame({"iri": list(terms), **columns}) if terms else None)


def divide(above, below):
    return above / below if below else 0.0


class Oracle:
    def __init__(self, steps, annotations, aspect=lambda term: None):
        self.parents, self.aspect, self.below, self.totals = {}, aspect, {}, {}
        for child, parent, weight in steps:
            self.parents.setdefault(child, []).append((parent, weight))
        self.values = cache(self._values)
        for item, terms in annotations.items():
            for ancestor in {ancestor for term in terms for ancestor in self.values(term)}:
                self.below.setdefault(ancestor, set()).add(item)
                self.totals.setdefault(aspect(ancestor), set()).add(item)

    def _values(self, term):
        """Each ancestor, with Wang's S-value."""
        best, waiting = {}, [(term, 1.0)]
        while waiting:
            reached, value = waiting.pop()
            if value > best.get(reached, 0):
                best[reached] = value
                waiting += [
                    (parent, value * weight) for parent, weight in self.parents.get(reached, ())
                ]
        return best

    def probability(self, term, least=0):
        return max(len(self.below.get(term, ())), least) / len(self.totals[self.aspect(term)])

    def ic(self, term):
        return -log(self.probability(term, least=1))

    def scores(self, a, b):
        up_a, up_b = self.values(a), self.values(b)
        common, either = up_a.keys() & up_b.keys(), up_a.keys() | up_b.keys()
        m = max(map(self.ic, common), default=0)
        lin, jaccard = divide(2 * m, self.ic(a) + self.ic(b)), len(common) / len(either)
        of_a, of_b = self.below.get(a, set()), self.below.get(b, set())
        return {
            "resnik": m,
            "lin": lin,
            "relevance": lin
            * (1 - min((self.probability(term, least=1) for term in common), default=1)),
            "jiang-conrath": 1 / (1 + self.ic(a) + self.ic(b) - 2 * m) if common else 0,
            "information-coefficient": lin * (1 - 1 / (1 + m)),
            "graphic": divide(sum(map(self.ic, common)), sum(map(self.ic, either))),
            "wang": sum(up_a[term] + up_b[term] for term in common)
            / (sum(up_a.values()) + sum(up_b.values())),
            "jaccard": jaccard,
            "phenodigm": sqrt(m * jaccard),
            "bodenreider": divide(len(of_a & of_b), sqrt(len(of_a) * len(of_b))),
            "mathur-dinakarpandian": divide(
                divide(len(of_a & of_b), len(of_a | of_b)),
                self.probability(a) * self.probability(b),
            ),
        }

    def combined(self, first, second, measure):
        grid = [[self.scores(a, b)[measure] for b in set(second)] for a in set(first)]
        forward, backward = (
            [max(row) for row in grid],
            [max(column) for column in zip(*grid, strict=True)],
        )
        return {
            "max": max(forward),
            "mean": fmean(score for row in grid for score in row),
            "bma": (fmean(forward) + fmean(backward)) / 2,
            "funsimmax": max(fmean(forward), fmean(backward)),
            "hausdorff": min(forward + backward),
        }
