"""InfAcrOnt and its three baselines: symmetric products of two terms' vectors over the genes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from owlnets.errors import choose
from owlnets.similarity.matrices import Matrix, unit_rows

Terms = NDArray[np.intp]
Scores = NDArray[np.floating]


@dataclass(frozen=True)
class GeneSets:
    """Each term's genes, marked by 1 in `members`. The first `sources` terms are one side.

    `links` is the symmetric matrix of the gene network, with its weights as they were given.
    """

    members: sparse.csr_array
    sources: int
    links: sparse.csr_array

    @property
    def sizes(self) -> NDArray[np.integer]:
        return np.diff(self.members.indptr)

    @property
    def terms_of_gene(self) -> NDArray[np.integer]:
        return np.bincount(self.members.indices, minlength=self.members.shape[1])

    def scaled_links(self) -> sparse.csr_array:
        """Equation 5."""
        return _with_values(self.links, min_max(self.links.data))


@dataclass(frozen=True)
class Flow:
    """InfAcrOnt's settings: the chance that the walk goes on, and the genes that a term keeps."""

    damping: float = 0.85
    top_genes: int | None = None


class CrossMeasure:
    """score(a, b) = `finish`(`left`(a) · `right`(b)).

    A vector has a value for each gene, or several such runs end to end.
    """

    def __init__(self, sets: GeneSets, flow: Flow) -> None:
        self.sets, self.flow = sets, flow

    def left(self, terms: Terms) -> Matrix:
        raise NotImplementedError

    def right(self, terms: Terms) -> Matrix:
        return self.left(terms)

    def finish(self, products: Scores, rows: Terms, columns: Terms) -> Scores:
        return products


class InfAcrOnt(CrossMeasure):
    """cos(visits of a, visits of b) · nw(a) · nw(b) (Cheng et al. 2018)."""

    def __init__(self, sets: GeneSets, flow: Flow) -> None:
        from owlnets.similarity.across.flow import Channel

        super().__init__(sets, flow)
        # Equations 1 to 4. Scaling cancels the totals in them, and the logarithm's base.
        annotation = _with_values(
            sets.members, min_max(-np.log(sets.terms_of_gene[sets.members.indices]))
        )
        self._term_weights = min_max(-np.log(sets.sizes))
        self._channel = Channel(annotation, sets.scaled_links(), flow.damping)

    def left(self, terms: Terms) -> Scores:
        visits = self._channel.visits(terms)
        if self.flow.top_genes and self.flow.top_genes < visits.shape[1]:
            least = np.partition(visits, -self.flow.top_genes, axis=1)[:, [-self.flow.top_genes]]
            # Genes that tie with the last stay, whatever the rounding.
            visits[visits < least * (1 - 1e-5)] = 0
        lengths = np.linalg.norm(visits, axis=1)
        visits *= (self._term_weights[terms] / np.where(lengths > 0, lengths, 1))[:, None]
        # Products below the normal range of floats would slow the matrix product many times.
        visits[visits < np.sqrt(np.finfo(visits.dtype).tiny)] = 0
        return visits


class AssociationRules(CrossMeasure):
    """|A ∩ B| / min(|A|, |B|)."""

    def left(self, terms: Terms) -> sparse.csr_array:
        return self.sets.members[terms]

    def finish(self, products: Scores, rows: Terms, columns: Terms) -> Scores:
        return products / np.minimum.outer(self.sets.sizes[rows], self.sets.sizes[columns])


class VectorSpace(CrossMeasure):
    """The cosine, with each gene weighted ln(terms / terms of that gene)."""

    def left(self, terms: Terms) -> sparse.csr_array:
        members = self.sets.members[terms]
        return unit_rows(
            _with_values(
                members, np.log(len(self.sets.sizes) / self.sets.terms_of_gene[members.indices])
            )
        )


class CroGO(CrossMeasure):
    """(|A ∪ B| − f(A,B) − f(B,A)) / |A ∪ B| · √((1 − |A|/|G₁|)(1 − |B|/|G₂|)).

    With near(i, B) = 1 − Π d(i, j) over j in B, the numerator is Σ_A near(i, B) + Σ_B near(j, A) −
    |A ∩ B|.
    """

    def __init__(self, sets: GeneSets, flow: Flow) -> None:
        super().__init__(sets, flow)
        closeness = sets.scaled_links() + sparse.eye_array(sets.links.shape[0], format="csr")
        self._log_distances = _with_values(
            closeness, np.log(np.maximum(1 - closeness.data, 1e-300))
        )
        sides = np.split(sets.members.indices, [sets.members.indptr[sets.sources]])
        genes = np.repeat(
            [len(np.unique(side)) for side in sides], [sets.sources, len(sets.sizes) - sets.sources]
        )
        self._specificity = np.sqrt(1 - sets.sizes / genes)

    def left(self, terms: Terms) -> sparse.csr_array:
        return sparse.hstack([self.sets.members[terms], self._near(terms)], format="csr")

    def right(self, terms: Terms) -> sparse.csr_array:
        members = self.sets.members[terms]
        return sparse.hstack([self._near(terms) - members, members], format="csr")

    def finish(self, products: Scores, rows: Terms, columns: Terms) -> Scores:
        members, sizes = self.sets.members, self.sets.sizes
        union = (
            np.add.outer(sizes[rows], sizes[columns])
            - (members[rows] @ members[columns].T).toarray()
        )
        return products / union * np.outer(self._specificity[rows], self._specificity[columns])

    def _near(self, terms: Terms) -> sparse.csr_array:
        return -(self.sets.members[terms] @ self._log_distances).expm1()


MEASURES: dict[str, type[CrossMeasure]] = {
    "infacront": InfAcrOnt,
    "asr": AssociationRules,
    "vsm": VectorSpace,
    "crogo": CroGO,
}
DEFAULT_MEASURE = "infacront"


def measure_named(name: str) -> str:
    return choose("measure across ontologies", name, MEASURES)


def min_max(values: NDArray[np.floating]) -> NDArray[np.floating]:
    """Scaled to run from 0 to 1. Values with no range all become 1."""
    if len(values) == 0 or values.min() == values.max():
        return np.ones_like(values)
    return (values - values.min()) / np.ptp(values)


def _with_values(matrix: sparse.csr_array, values: NDArray[np.floating]) -> sparse.csr_array:
    return sparse.csr_array(
        (values, matrix.indices.copy(), matrix.indptr.copy()), shape=matrix.shape
    )
