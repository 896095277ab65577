"""The multi-dividing SVM as a scikit-learn estimator."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from owlnets.similarity.dividing.pairs import Floats
from owlnets.similarity.dividing.ranker import DividingRanker
from owlnets.similarity.matrices import Matrix


class MultiDividingSVM(DividingRanker, BaseEstimator):
    """Learns one score f that puts ordered classes in order, the first class highest.

    It minimises ½‖β‖² + C · Σ max(0, ρ − (f(vi) − f(vj))), over the classes a < b and all i in a
    and j in b. Two samples are the more similar the smaller `|f(u) − f(v)|`.

    Parameters
    ----------
    C
        The weight of the loss, which is a sum over pairs and not a mean.
    rho
        The margin. One number; or one for each pair of classes, as a dict from `(higher, lower)` or
        as a square array in the order of `classes_`, of which the part above the diagonal is read.
    penalty
        "l2", or "l1" for ‖β‖₁ in place of ½‖β‖², which sets coefficients to zero (linear kernel
        only).
    kernel
        "linear", "rbf", "poly", "laplacian", "cosine", "precomputed", or a function of two sample
        matrices.
    gamma, degree, coef0
        The kernel's settings, as in `sklearn.svm.SVC`.
    n_components
        A kernel is exact up to this many samples. Above it, so many are drawn as Nyström landmarks.
    order
        The classes from the highest to the lowest. By default they are sorted, so class 1 lies
        above class 2.
    tol
        The relative duality gap at which to stop.
    max_iter
        The Newton steps allowed. If they do not reach `tol`, `fit` raises `ConvergenceError`.
    random_state
        Draws the landmarks.

    Attributes
    ----------
    classes_
        The classes, highest first.
    coef_
        β, of shape (n_features,), with the linear kernel.
    dual_coef_, landmarks_
        With another kernel, f is the kernel with `landmarks_.vectors`, times `dual_coef_`.
    thresholds_
        The scores that divide each class from the next.
    objective_, gap_, n_iter_
        The objective, how far above the best it can be (relative), and the steps taken.

    Examples
    --------
    >>> MultiDividingSVM(C=10).fit([[2], [1], [0]], [1, 2, 3]).coef_.round(6)
    array([1.])
    """

    def fit(self, X: ArrayLike | Matrix, y: ArrayLike) -> Self:
        """Learn f.

        Parameters
        ----------
        X
            Samples by features, dense or sparse.
        y
            Each sample's class.

        Returns
        -------
        The estimator itself.

        Examples
        --------
        >>> svm = MultiDividingSVM(C=10).fit([[2], [1], [0]], [1, 2, 3])
        >>> svm.classes_
        array([1, 2, 3])
        """
        return super().fit(*validate_data(self, X, y, accept_sparse="csr", dtype=np.float64))

    def decision_function(self, X: ArrayLike | Matrix) -> Floats:
        """Place samples on the line.

        Parameters
        ----------
        X
            Samples by features, dense or sparse.

        Returns
        -------
        f for each sample.

        Examples
        --------
        >>> svm = MultiDividingSVM(C=10).fit([[2], [1], [0]], [1, 2, 3])
        >>> svm.decision_function([[3]]).round(6)
        array([3.])
        """
        check_is_fitted(self, "thresholds_")
        return super().decision_function(
            validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
