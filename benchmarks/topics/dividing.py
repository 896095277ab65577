"""The multi-dividing SVM: its speed beside LinearSVC on explicit pairs, its growth, and its
accuracy.

The samples are Gaussian, with 20 features, in four overlapping classes; C and the margin are 1.
LinearSVC gets each pair's difference once, half of them with the sign turned, with the hinge loss
and no intercept, which is the same problem. It needs minutes to converge, so it is stopped after 10
passes, with a worse objective, and its time is a lower bound. Building its pairs is not timed.

On HPO (2025-01-16), the Disease Ontology and GO's functions (both of 2019), a fifth of the terms
that lie in one branch is held out. The right neighbours for P@10 are those that share most
ancestors, so structure in the vectors flatters both methods. The paper's own ontology, of chemical
indices with neighbours named by experts, is not at hand, so there is no figure of its to compare.
"""

import time
import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

import owlnets
from benchmarks.harness import Figure, seconds, shared
from benchmarks.topics.similarity import hpo_folder
from owlnets.similarity.dividing import Division, MultiDividingSVM


def measure(quick: bool) -> Iterator[Figure]:
    yield from _beside_explicit_pairs(400 if quick else 4000)
    yield from _growth((1000, 10_000) if quick else (40_000, 400_000))
    yield from _on_ontologies(quick)


def _samples(size: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    direction, y = random.normal(size=20), random.integers(4, size=size)
    return random.normal(size=(size, 20)) - 0.3 * y[:, None] * direction, y


def _beside_explicit_pairs(size: int) -> Iterator[Figure]:
    X, y = _samples(size)
    svm = MultiDividingSVM()
    ours = seconds(lambda: svm.fit(X, y))
    high, low = np.nonzero(y[:, None] < y)
    signs = np.resize([1.0, -1.0], len(high))
    differences = (X[high] - X[low]) * signs[:, None]
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        peer = LinearSVC(loss="hinge", fit_intercept=False, max_iter=10, random_state=0).fit(
            differences, signs
        )
    theirs = time.perf_counter() - start
    job = f"fit, {size:,} samples ({len(high):,} pairs)"
    yield Figure(job, ours, "s", "LinearSVC", theirs, "100 times faster", theirs >= 100 * ours)
    mine, its = (
        b @ b / 2 + np.maximum(0, 1 - signs * (differences @ b)).sum()
        for b in (svm.coef_, peer.coef_[0])
    )
    yield Figure(
        "its objective",
        mine,
        "",
        "LinearSVC",
        its,
        "no higher, to 1e-6",
        bool(mine <= its * (1 + 1e-6)),
    )


def _growth(sizes: tuple[int, int]) -> Iterator[Figure]:
    for penalty in ("l2", "l1"):
        svm = MultiDividingSVM(penalty=penalty)
        small, large = (
            seconds(lambda svm=svm, data=data: svm.fit(*data), 2) for data in map(_samples, sizes)
        )
        job, target = f"fit with {penalty}, {sizes[1]:,} samples", "near-linear: under 15 times"
        yield Figure(job, large, "s", f"{sizes[0]:,} samples", small, target, large < 15 * small)


def _on_ontologies(quick: bool) -> Iterator[Figure]:
    hpo = owlnets.decode(hpo_folder() / "hp.obo")
    yield from _held_out("HPO, labels only", Division(hpo, vectors="labels"))
    if not quick:
        yield from _held_out("HPO", Division(hpo))
        yield from _held_out("Disease Ontology", Division(shared("disease/doid-2019-03-01.obo.gz")))
        yield from _held_out(
            "GO's functions",
            Division(shared("go/go-2019-01-27.obo.gz"), under="molecular_function"),
        )


def _held_out(name: str, division: Division) -> Iterator[Figure]:
    line, cosine, blend = division.evaluate(at=[10]).to_dicts()
    job = f"{name} ({division.branches.height} branches)"
    for column in ("auc", "p@10"):
        yield Figure(f"{job}, the line", line[column], column.upper(), "cosine", cosine[column])
    ours, theirs = blend["p@10"], cosine["p@10"]
    yield Figure(f"{job}, the default", ours, "P@10", "cosine", theirs, "no lower", ours >= theirs)
