"""The p-values of `rank` on HPO 2025-01-16 and its 12,687 diseases: their calibration and their
cost.

Random queries are distinct terms, drawn evenly from all of HPO. A valid p-value is at most 0.05 for
at most 5% of them. The diseases of one query are not independent, so a share counts as too high
when it is over its level by three standard errors between the queries.

A measure's first ranking also works out how well every term matches every disease.
"""

import random
import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np

import owlnets
from benchmarks.harness import Figure, seconds
from benchmarks.topics.similarity import hpo_folder


def measure(quick: bool) -> Iterator[Figure]:
    with warnings.catch_warnings(action="ignore", category=owlnets.OwlnetsWarning):
        hpo = owlnets.Similarity(hpo_folder() / "hp.obo", hpo_folder() / "phenotype.hpoa")
    draw = partial(random.Random(0).sample, hpo.terms().everything["id"].to_list())
    for name in ("resnik", "lin"):
        first = seconds(partial(hpo.rank, draw(10), name), 1)
        yield Figure(f"First ranking of 10 terms, {name}", first, target="under 1 s", met=first < 1)
        for size in (10, 30):
            taken = seconds(partial(hpo.rank, draw(size), name))
            job = f"Later rankings of {size} terms, {name}"
            yield Figure(job, taken, target="under 1 s", met=taken < 1)
        for size in (2, 10):
            queries = [draw(size) for _ in range(20 if quick else 300)]
            yield from calibration(hpo, queries, name)


def calibration(hpo: owlnets.Similarity, queries: list[list[str]], name: str) -> Iterator[Figure]:
    p_values = np.array([hpo.rank(query, name, top=None)["p_value"] for query in queries])
    for level in (0.5, 0.05, 0.001):
        shares = (p_values <= level).mean(axis=1)
        is_valid = shares.mean() <= level + 3 * shares.std(ddof=1) / np.sqrt(len(shares))
        job = f"Share of p ≤ {level}, {len(queries[0])} random terms, {name}"
        yield Figure(job, shares.mean(), "", "uniform", level, "no higher", bool(is_valid))
