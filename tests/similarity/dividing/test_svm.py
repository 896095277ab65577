import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, sparse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from owlnets import InputError, MultiDividingSVM
from owlnets.similarity.dividing import ConvergenceError, multi_dividing_auc, solver


def samples(size=30, features=4, classes=3, seed=0, apart=0.5):
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(size) % classes)
    return random.normal(size=(size, features)) - apart * y[:, None] * random.normal(
        size=features
    ), y


def explicit(X, y, rho=1.0):
    high, low = np.nonzero(y[:, None] < y)
    return X[high] - X[low], np.broadcast_to(rho, (y.max() + 1,) * 2)[y[high], y[low]]


def loss(beta, X, y, rho=1.0):
    differences, margins = explicit(X, y, rho)
    return np.maximum(0, margins - differences @ beta).sum()


def quadratic_programme(X, y, C, rho=1.0):
    """β by SLSQP, with a slack for every pair."""
    differences, margins = explicit(X, y, rho)
    pairs, size = differences.shape
    matrix = np.hstack([differences, np.eye(pairs)])
    return optimize.minimize(
        lambda v: v[:size] @ v[:size] / 2 + C * v[size:].sum(),
        np.r_[np.zeros(size), margins],
        jac=lambda v: np.r_[v[:size], np.full(pairs, C)],
        bounds=[(None, None)] * size + [(0, None)] * pairs,
        constraints={
            "type": "ineq",
            "fun": lambda v: matrix @ v - margins,
            "jac": lambda v: matrix,
        },
        method="SLSQP",
        options={"ftol": 1e-13, "maxiter": 500},
    ).x[:size]


def linear_programme(X, y, C):
    differences, margins = explicit(X, y)
    pairs, size = differences.shape
    matrix = sparse.hstack(
        [sparse.csr_array(np.hstack([-differences, differences])), -sparse.eye_array(pairs)]
    )
    found = optimize.linprog(np.r_[np.ones(2 * size), np.full(pairs, C)], matrix, -margins)
    return found.x[:size] - found.x[size : 2 * size], found.fun


@parametrize_with_checks(
    [
        MultiDividingSVM(),
        MultiDividingSVM(penalty="l1"),
        MultiDividingSVM(kernel="rbf", n_components=20),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_three_points_give_the_primal_answer_and_not_that_of_the_papers_dual():
    assert MultiDividingSVM(C=10).fit([[2], [1], [0]], [1, 2, 3]).coef_ == pytest.approx(
        [1], abs=1e-9
    )


@given(
    st.integers(0, 999),
    st.sampled_from([0.01, 1, 30]),
    st.integers(2, 4),
    st.sampled_from([1, 3, 20]),
    st.booleans(),
)
def test_objective_is_that_of_a_general_solver_on_explicit_pairs(
    seed, C, classes, features, with_ties
):
    X, y = samples(12, features, classes, seed)
    X = X.round() if with_ties else X
    rho = np.random.default_rng(seed).uniform(0.2, 3, (classes, classes))
    fitted, beta = MultiDividingSVM(C, rho).fit(X, y), quadratic_programme(X, y, C, rho)
    ours, theirs = (b @ b / 2 + C * loss(b, X, y, rho) for b in (fitted.coef_, beta))
    assert ours == pytest.approx(theirs, rel=1e-5)
    assert fitted.objective_ == pytest.approx(ours, rel=1e-9)


@given(
    st.integers(0, 999),
    st.sampled_from([0.01, 1, 100]),
    st.sampled_from([2, 8, 50]),
    st.sampled_from([0.1, 1, 50]),
)
def test_sparse_objective_is_that_of_a_linear_programme(seed, C, features, scale):
    X, y = samples(24, features, seed=seed)
    X *= scale
    beta = MultiDividingSVM(C, penalty="l1").fit(X, y).coef_
    assert np.abs(beta).sum() + C * loss(beta, X, y) == pytest.approx(
        linear_programme(X, y, C)[1], rel=2e-6
    )


def test_the_sparse_variant_has_the_linear_programmes_zeros():
    X, y = samples(60, 25)
    expected = linear_programme(X, y, 0.02)[0] != 0
    assert 0 < expected.sum() < 20
    assert (MultiDividingSVM(0.02, penalty="l1").fit(X, y).coef_ != 0).tolist() == expected.tolist()


def test_a_kernel_agrees_with_libsvm_on_the_kernel_of_explicit_pairs():
    X, y = samples(18, 2)
    gram, new = rbf_kernel(X, gamma=0.7), samples(5, 2, seed=1)[0]
    signs = explicit(np.eye(len(X)), y)[0]
    signs = np.vstack(
        [signs, -signs]
    )  # each pair both ways, at half the cost, leaves no use for an intercept
    peer = SVC(C=0.5, kernel="precomputed", tol=1e-9).fit(
        signs @ gram @ signs.T, np.repeat([1, -1], len(signs) // 2)
    )
    expected = peer.decision_function(rbf_kernel(new, X, gamma=0.7) @ signs.T)
    for kernel, train, test in [
        ("rbf", X, new),
        (lambda a, b: rbf_kernel(a, b, gamma=0.7), X, new),
        ("precomputed", gram, rbf_kernel(new, X, gamma=0.7)),
    ]:
        fitted = MultiDividingSVM(kernel=kernel, gamma=0.7).fit(train, y)
        assert fitted.decision_function(test) == pytest.approx(expected, abs=1e-3)


def test_landmarks_order_rings_that_no_line_can():
    X = np.random.default_rng(0).normal(size=(900, 2))
    y = np.digitize(np.hypot(*X.T), [0.8, 1.6])
    assert MultiDividingSVM().fit(X[:600], y[:600]).score(X[600:], y[600:]) < 0.65
    assert (
        MultiDividingSVM(kernel="rbf", n_components=50)
        .fit(X[:600], y[:600])
        .score(X[600:], y[600:])
        > 0.99
    )


@pytest.mark.parametrize("penalty", ["l2", "l1"])
def test_sparse_features_and_conjugate_gradients_reach_the_same_objective(monkeypatch, penalty):
    X, y = samples(60, 12)
    X[np.abs(X) < 1] = 0
    expected = MultiDividingSVM(penalty=penalty).fit(X, y).objective_
    assert MultiDividingSVM(penalty=penalty).fit(
        sparse.csr_matrix(X), y
    ).objective_ == pytest.approx(expected, 2e-6)
    monkeypatch.setattr(solver, "MOST_FACTORISED", 0)
    assert MultiDividingSVM(penalty=penalty).fit(
        sparse.csr_matrix(X), y
    ).objective_ == pytest.approx(expected, 2e-6)


@pytest.mark.parametrize(("C", "scale", "offset"), [(1e6, 1, 0), (1, 1e4, 0), (1e4, 1e3, 1e9)])
def test_classes_that_come_apart_get_the_hard_margin_at_any_scale(C, scale, offset):
    X, y = samples(12, 20)
    fitted = MultiDividingSVM(C).fit(X * scale + offset, y)
    assert fitted.coef_ * scale == pytest.approx(quadratic_programme(X, y, 100), abs=1e-3)


def test_features_that_say_nothing_give_zero():
    fitted = MultiDividingSVM().fit(np.ones((6, 2)), [1, 1, 1, 1, 2, 2])
    assert (fitted.coef_.tolist(), fitted.objective_) == ([0, 0], pytest.approx(8))
    assert fitted.predict([[1, 1]]).tolist() == [1]


def test_classes_follow_the_given_order_and_margins():
    margins = {("high", "mid"): 1, ("mid", "low"): 3, ("high", "low"): 1}
    fitted = MultiDividingSVM(100, margins, order=["high", "mid", "low"]).fit(
        [[0], [1], [2]], ["high", "mid", "low"]
    )
    assert fitted.coef_ == pytest.approx([-3])
    assert fitted.predict([[-5], [0.4], [0.6], [1.6]]).tolist() == ["high", "high", "mid", "low"]


def test_auc_weighs_each_pair_of_classes_alike():
    # 1 against 2: 1.5 of 2. 1 against 3: 2 of 2. 2 against 3: 1 of 1.
    assert multi_dividing_auc([3, 1, 1, 0], [1, 1, 2, 3]) == pytest.approx((0.75 + 1 + 1) / 3)


def test_a_grid_search_chooses_by_auc():
    X, y = samples(90, 20)
    search = GridSearchCV(
        MultiDividingSVM(penalty="l1"), {"C": [1e-6, 0.1]}, cv=StratifiedKFold(3)
    ).fit(X, y)
    assert search.best_params_ == {"C": 0.1}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"C": 0}, "C must be a number above 0"),
        ({"rho": -1}, "margin above 0 between the classes 0 and 1"),
        ({"rho": {(0, 1): 1, (1, 2): 1}}, "between the classes 0 and 2"),
        ({"rho": [1, 2]}, "3 by 3 array"),
        ({"kernel": "rfb"}, "Did you mean 'rbf'"),
        ({"kernel": "rbf", "penalty": "l1"}, "needs the linear kernel"),
        ({"kernel": "precomputed"}, "must be square"),
        ({"kernel": lambda a, b: -a @ b.T}, "positive semi-definite"),
        ({"order": [0, 1]}, "name each class once"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        MultiDividingSVM(**settings).fit(*samples())


def test_bad_samples_are_named():
    with pytest.raises(InputError, match="one class"):
        MultiDividingSVM().fit([[1], [2]], [7, 7])
    with pytest.raises(ValueError, match="NaN"):
        MultiDividingSVM().fit([[1], [np.nan]], [1, 2])
    with pytest.raises(InputError, match="too large"):
        MultiDividingSVM().fit([[1e200], [-1e200]], [1, 2])


def test_an_unfinished_fit_is_an_error():
    with pytest.raises(ConvergenceError, match="did not converge: after 2 iterations"):
        MultiDividingSVM(max_iter=2).fit(*samples())
