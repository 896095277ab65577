"""Ordered classes from an ontology's branches."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from owlnets.errors import InputError, listing
from owlnets.network.hierarchy import Hierarchy, Rows
from owlnets.similarity.ontology import branch

NO_CLASS = -1
# A branch with more of the terms than this is the trunk, as HPO's phenotypic abnormalities are.
TRUNK_SHARE = 0.9


def terms_under(hierarchy: Hierarchy, root: str | None) -> NDArray[np.bool_]:
    """The root and all below it; with no root, every term that has a parent or a child."""
    return hierarchy.has_step if root is None else branch(hierarchy, root)[1]


def branch_heads(
    hierarchy: Hierarchy, within: NDArray[np.bool_], named: Sequence[str] = ()
) -> Rows:
    """The named terms, in order. By default the branches at the first fork, the largest first."""
    if named:
        heads = hierarchy.network.names.rows(named, "term")
        if len(set(heads)) < max(2, len(heads)):
            raise InputError(
                "Dividing needs two or more different branches, and these were given: "
                f"{listing(named)}."
            )
        return heads
    ancestors, strictly_above = hierarchy.ancestors, hierarchy.strictly_above
    below = strictly_above.T.tocsr()
    sizes = np.diff(below.indptr)
    # Whatever lies below a term of `within` is in it too, so the steps out of each term's cycle
    # tell its tops.
    upward = ((ancestors > strictly_above) @ hierarchy.parents).multiply(strictly_above).tocsr()
    fork = None
    while within.any():
        tops = np.flatnonzero(within & ~(upward @ within) & (sizes > 0))
        # Of equivalent terms, the first stands for all.
        heads = np.unique(tops[ancestors[tops][:, tops].argmax(axis=1)]) if len(tops) else tops
        if len(heads) > 1:
            fork = heads[np.argsort(-sizes[heads], kind="stable")]
            if sizes[fork[0]] <= TRUNK_SHARE * sizes[fork].sum():
                break
            heads = fork[:1]
        within = np.bincount(below[heads].indices, minlength=hierarchy.size) > 0
    if fork is not None:
        return fork
    raise InputError(
        "The hierarchy never forks into two branches with terms in them, so it has a single class. "
        "Dividing needs at least two: name them with --branch, or give a higher term with --under."
    )


def classes_of(hierarchy: Hierarchy, heads: Rows) -> Rows:
    """The place of each term's branch among the heads; `NO_CLASS` if it has none, or several."""
    inside = hierarchy.ancestors[:, heads]
    return np.where(inside.sum(axis=1) == 1, inside @ np.arange(len(heads)), NO_CLASS)
