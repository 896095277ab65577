"""The measures of two terms. Each is its formula.

m is the information content (IC) of the most informative common ancestor (MICA), and S(t) the items
annotated to t or below it.
"""

from collections.abc import Callable

import numpy as np

from owlnets.similarity.overlap import Scores, on_grid
from owlnets.similarity.term_pairs import TermPairs

Measure = Callable[[TermPairs], Scores]
MEASURES: dict[str, Measure] = {}
DEFAULT_MEASURE = "resnik"


def measure(formula: Measure) -> Measure:
    MEASURES[formula.__name__.replace("_", "-")] = formula
    return formula


def ratio(above: Scores, below: Scores) -> Scores:
    """0/0 is 0, since no formula here has any other zero denominator. `below` is overwritten."""
    return np.divide(above, np.maximum(below, np.finfo(float).tiny, out=below), out=below)


@measure
def resnik(pairs: TermPairs) -> Scores:
    """m (Resnik 1995)"""
    return pairs.ic_mica


@measure
def lin(pairs: TermPairs) -> Scores:
    """2m / (IC(a) + IC(b)) (Lin 1998)"""
    return ratio(pairs.at_mica(2 * pairs.stats.ic_at), pairs.ic_sum)


@measure
def relevance(pairs: TermPairs) -> Scores:
    """lin · (1 − P(MICA)) (Schlicker et al. 2006)"""
    return lin(pairs) * pairs.at_mica(1 - np.exp(-pairs.stats.ic_at))


@measure
def jiang_conrath(pairs: TermPairs) -> Scores:
    """1 / (1 + IC(a) + IC(b) − 2m) (Jiang and Conrath 1997)"""
    below = pairs.at_mica(pairs.stats.one_less_twice_ic_at)
    below += on_grid(pairs.stats.ic[pairs.a])
    below += on_grid(pairs.stats.ic[pairs.b])
    return np.reciprocal(below, out=below)


@measure
def information_coefficient(pairs: TermPairs) -> Scores:
    """lin · (1 − 1 / (1 + m)) (Li et al. 2010)"""
    return lin(pairs) * pairs.at_mica(1 - 1 / (1 + pairs.stats.ic_at))


@measure
def graphic(pairs: TermPairs) -> Scores:
    """Σ IC of the common ancestors / Σ IC of the ancestors of either (Pesquita et al. 2008)"""
    ancestors = pairs.overlap(pairs.stats.ancestors_by_ic)
    return ratio(ancestors.both, ancestors.either)


@measure
def wang(pairs: TermPairs) -> Scores:
    """The common ancestors' share of both terms' semantic value (Wang et al. 2007)"""
    value = pairs.overlap(pairs.stats.ancestors_by_contribution, alike=False)
    return value.both / (value.a + value.b)


@measure
def jaccard(pairs: TermPairs) -> Scores:
    """common ancestors / ancestors of either"""
    ancestors = pairs.overlap(pairs.stats.ancestors)
    return ancestors.both / ancestors.either


@measure
def phenodigm(pairs: TermPairs) -> Scores:
    """√(resnik · jaccard) (Smedley et al. 2013)"""
    return np.sqrt(resnik(pairs) * jaccard(pairs))


@measure
def bodenreider(pairs: TermPairs) -> Scores:
    """The cosine of S(a) and S(b) (Bodenreider et al. 2005)"""
    items = pairs.overlap(pairs.stats.items)
    return ratio(items.both, np.sqrt(items.a * items.b))


@measure
def mathur_dinakarpandian(pairs: TermPairs) -> Scores:
    """The Jaccard index of S(a) and S(b) / (P(a) · P(b)) (Mathur and Dinakarpandian 2010)"""
    items, probability = pairs.overlap(pairs.stats.items), pairs.stats.probability
    return ratio(items.both, items.either * (probability[pairs.a] * probability[pairs.b]))
