"""The multi-dividing SVM itself, for samples that are already checked."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from owlnets.errors import InputError, choose, listing
from owlnets.metrics import auc
from owlnets.similarity.dividing.kernels import KERNELS, Landmarks, scaled_gamma, whitening
from owlnets.similarity.dividing.pairs import Floats, Integers, OrderedPairs
from owlnets.similarity.dividing.solver import Solution, minimise
from owlnets.similarity.matrices import Matrix

# One margin, or one for each pair of classes.
Margins = float | Mapping[tuple[Hashable, Hashable], float] | ArrayLike

MAX_CLASSES = 2000
# Each sample is held once for every class above its own, at about 150 bytes a time.
MAX_WINDOWS = 50_000_000


class DividingRanker:
    """`MultiDividingSVM` without scikit-learn's checks. See that for settings and attributes.

    `Division` makes its own samples, and so need not import scikit-learn, which takes longer than
    most of its fits.
    """

    def __init__(
        self,
        C: float = 1.0,
        rho: Margins = 1.0,
        *,
        penalty: str = "l2",
        kernel: str | Callable[[Matrix, Matrix], Matrix] = "linear",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        n_components: int = 1000,
        order: Sequence[Hashable] | None = None,
        tol: float = 1e-6,
        max_iter: int = 1000,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.C = C
        self.rho = rho
        self.penalty = penalty
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.n_components = n_components
        self.order = order
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        kernel = self._checked_settings()
        X = sparse.csr_array(X) if sparse.issparse(X) else X
        self.classes_ = _classes(np.asarray(y), self.order)
        ranks = self._ranks(y)
        self.__dict__.pop("coef_", None)  # from an earlier, linear fit
        if kernel == "linear":
            self.coef_ = self._solve(X, ranks).coefficients
            scores = X @ self.coef_
        else:
            self.landmarks_ = self._landmarks(X, kernel)
            similarities = self.landmarks_.kernel_with(X)
            basis = whitening(similarities[self.landmarks_.rows])
            self.dual_coef_ = basis @ self._solve(similarities @ basis, ranks).coefficients
            scores = similarities @ self.dual_coef_
        self.thresholds_ = _thresholds(scores, ranks)
        return self

    def decision_function(self, X: Matrix) -> Floats:
        """f for each sample."""
        return (
            X @ self.coef_
            if hasattr(self, "coef_")
            else self.landmarks_.kernel_with(X) @ self.dual_coef_
        )

    def predict(self, X: Matrix) -> NDArray:
        """Classify samples.

        Parameters
        ----------
        X
            Samples by features, dense or sparse.

        Returns
        -------
        The class in whose stretch of the line each sample's score falls.

        Examples
        --------
        >>> from owlnets import MultiDividingSVM
        >>> svm = MultiDividingSVM(C=10).fit([[2], [1], [0]], [1, 2, 3])
        >>> svm.predict([[0.9]])
        array([2])
        """
        scores = self.decision_function(X)
        return self.classes_[np.searchsorted(-self.thresholds_, -scores)]

    def score(self, X: Matrix, y: ArrayLike) -> float:
        """Measure how well the classes are ordered.

        Parameters
        ----------
        X
            Samples by features, dense or sparse.
        y
            Each sample's class.

        Returns
        -------
        The multi-dividing AUC.

        Examples
        --------
        >>> from owlnets import MultiDividingSVM
        >>> svm = MultiDividingSVM(C=10).fit([[2], [1], [0]], [1, 2, 3])
        >>> svm.score([[5], [4]], [1, 3])
        1.0
        """
        return multi_dividing_auc(self.decision_function(X), self._ranks(y))

    def _checked_settings(self) -> str | Callable[[Matrix, Matrix], Matrix]:
        numbers = ["C", "tol", "max_iter", "n_components", "degree"]
        if self.gamma != "scale":
            numbers.append("gamma")
        for name in numbers:
            if not isinstance(value := getattr(self, name), Real) or not 0 < float(value) < np.inf:
                raise InputError(f"{name} must be a number above 0, not {value!r}.")
        kernel = self.kernel if callable(self.kernel) else choose("kernel", self.kernel, KERNELS)
        if choose("penalty", self.penalty, ("l2", "l1")) == "l1" and kernel != "linear":
            raise InputError("The l1 penalty selects features, so it needs the linear kernel.")
        return kernel

    def _ranks(self, y: ArrayLike) -> Integers:
        labels, inverse = np.unique(y, return_inverse=True)
        rank = {label: place for place, label in enumerate(self.classes_.tolist())}
        if unknown := [label for label in labels.tolist() if label not in rank]:
            raise InputError(f"The SVM was not fitted on the classes {listing(unknown)}.")
        return np.array([rank[label] for label in labels.tolist()])[inverse.ravel()]

    def _landmarks(self, X: Matrix, kernel: str | Callable[[Matrix, Matrix], Matrix]) -> Landmarks:
        from sklearn.utils import check_random_state

        if kernel == "precomputed" and X.shape[0] != X.shape[1]:
            raise InputError(
                f"A precomputed kernel must be square, not {X.shape[0]} by {X.shape[1]}."
            )
        rows = np.sort(
            check_random_state(self.random_state).permutation(X.shape[0])[: int(self.n_components)]
        )
        gamma = scaled_gamma(X) if self.gamma == "scale" else float(self.gamma)
        return Landmarks(
            kernel, {"gamma": gamma, "degree": self.degree, "coef0": self.coef0}, rows, X[rows]
        )

    def _solve(self, features: Matrix, ranks: Integers) -> Solution:
        if ranks.sum() > MAX_WINDOWS:
            raise InputError(
                f"{len(ranks):,} samples in {len(self.classes_):,} classes are too many. "
                "Merge classes."
            )
        features = features[np.argsort(ranks, kind="stable")]
        if not sparse.issparse(features):
            # Only differences matter, and an offset would cost digits.
            features -= features.mean(axis=0)
        solution = minimise(
            features,
            OrderedPairs(np.bincount(ranks), _margins(self.rho, self.classes_.tolist())),
            float(self.C),
            sparse_penalty=self.penalty.lower() == "l1",
            tolerance=self.tol,
            most_iterations=int(self.max_iter),
        )
        self.objective_, self.gap_, self.n_iter_ = (
            solution.objective,
            solution.gap,
            solution.iterations,
        )
        return solution


def multi_dividing_auc(scores: ArrayLike, classes: ArrayLike) -> float:
    """Measure how well scores order some classes, the first highest.

    Parameters
    ----------
    scores, classes
        One of each for every sample.

    Returns
    -------
    The mean, over the pairs of classes a < b, of the chance that a sample of a scores above one of
    b. A tie counts a half.

    Examples
    --------
    >>> multi_dividing_auc([0.9, 0.2, 0.5], [1, 1, 2])
    0.5
    """
    scores, classes = np.asarray(scores, float), np.asarray(classes)
    groups = [scores[classes == label] for label in np.unique(classes)]
    if len(groups) < 2:
        raise InputError("The multi-dividing AUC needs samples of at least two classes.")
    return float(
        np.mean(
            [auc(high, low) for place, high in enumerate(groups) for low in groups[place + 1 :]]
        )
    )


def _classes(y: NDArray, order: Sequence[Hashable] | None) -> NDArray:
    present = np.unique(y)
    if len(present) < 2:
        raise InputError(
            f"All samples are of one class ({present[0]}). Dividing needs at least two classes."
        )
    if len(present) > MAX_CLASSES:
        raise InputError(
            f"y has {len(present):,} classes, and the limit is {MAX_CLASSES:,}. Group the values."
        )
    if order is None:
        return present
    place = {label: number for number, label in enumerate(order)}
    if len(place) < len(order) or not place.keys() >= set(present.tolist()):
        raise InputError(
            f"The order must name each class once. The classes are: {listing(present, 30)}."
        )
    return present[np.argsort([place[label] for label in present.tolist()])]


def _margins(rho: Margins, classes: list[Hashable]) -> Floats:
    size = len(classes)
    if isinstance(rho, Mapping):
        rho = [
            [rho.get((high, low), rho.get((low, high), np.nan)) for low in classes]
            for high in classes
        ]
    margins = np.asarray(rho, float)
    if margins.shape not in ((), (size, size)):
        raise InputError(
            f"rho must be a number, a dict by pair of classes, or a {size} by {size} array."
        )
    margins = np.broadcast_to(margins, (size, size))
    is_bad = np.triu(~((margins > 0) & np.isfinite(margins)), 1)
    if is_bad.any():
        high, low = np.argwhere(is_bad)[0]
        raise InputError(
            f"rho needs a finite margin above 0 between the classes {classes[high]!r} and "
            f"{classes[low]!r}."
        )
    return margins


def _thresholds(scores: Floats, ranks: Integers) -> Floats:
    """For each boundary between classes, the cut with the fewest samples on its wrong side."""
    order = np.argsort(-scores)
    scores, ranks = scores[order], ranks[order]
    cuts = np.r_[np.inf, (scores[:-1] + scores[1:]) / 2, -np.inf]
    possible = np.flatnonzero(np.r_[True, scores[:-1] > scores[1:], True])
    gains = (
        np.r_[0, np.cumsum(np.where(ranks <= rank, 1, -1))][possible] for rank in range(ranks.max())
    )
    return cuts[[possible[gain.argmax()] for gain in gains]]
