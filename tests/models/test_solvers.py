"""The solvers and the scores agree with scikit-learn's."""

import numpy as np
import pytest
import scipy.sparse

from nlpkit.features.matrix import SparseRows
from nlpkit.models.classification.solvers import fit_linear, linear_scores, softmax
from nlpkit.models.metrics import label_report

pytest.importorskip("sklearn")
from sklearn import linear_model, metrics, naive_bayes, preprocessing, svm


@pytest.fixture(scope="module", params=[3, 10])
def problem(request):
    """Our rows; theirs, with a column of ones for the bias, which we penalise too; and classes."""
    random = np.random.default_rng(0)
    classes = random.integers(request.param, size=200)
    dense = preprocessing.normalize(
        random.poisson(random.gamma(1, 0.4, (request.param, 40))[classes])
    ).astype(np.float32)
    sparse = scipy.sparse.csr_array(dense)
    rows = SparseRows(sparse.data, sparse.indices, sparse.indptr.astype(np.int64), 40)
    return rows, np.column_stack([dense, np.ones(200)]), classes


@pytest.mark.parametrize(
    ("method", "peer"),
    [
        ("svm", svm.LinearSVC(C=2, fit_intercept=False, tol=1e-8)),
        ("logistic", linear_model.LogisticRegression(C=2, fit_intercept=False, tol=1e-8, max_iter=999)),
    ],
)
def test_classifiers_reach_the_same_optimum(problem, method, peer):
    rows, dense, classes = problem
    weights = fit_linear(method, rows, classes, classes.max() + 1, 2, tolerance=1e-7)
    np.testing.assert_allclose(weights.T, peer.fit(dense, classes).coef_, atol=5e-3)


def test_an_svm_of_two_classes_reaches_the_same_optimum(problem):
    rows, dense, classes = problem
    peer = svm.LinearSVC(C=2, fit_intercept=False, tol=1e-8).fit(dense, classes % 2)
    weights = fit_linear("svm", rows, classes % 2, 2, 2, tolerance=1e-7)
    np.testing.assert_allclose(weights.T, [-peer.coef_[0], peer.coef_[0]], atol=5e-3)


def test_ridge_regression(problem):
    rows, dense, classes = problem
    peer = linear_model.Ridge(alpha=1 / 4, fit_intercept=False).fit(dense, classes - classes.mean())
    scores = linear_scores(rows, fit_linear("regression", rows, classes.astype(float), 1, 2, tolerance=1e-7))
    np.testing.assert_allclose(scores[:, 0], peer.predict(dense) + classes.mean(), atol=5e-3)


def test_naive_bayes(problem):
    rows, dense, classes = problem
    peer = naive_bayes.MultinomialNB(alpha=0.5).fit(dense[:, :-1], classes)
    ours = softmax(linear_scores(rows, fit_linear("naive-bayes", rows, classes, classes.max() + 1, 2)))
    np.testing.assert_allclose(ours, peer.predict_proba(dense[:, :-1]), atol=1e-5)


def test_precision_recall_and_f1():
    random = np.random.default_rng(0)
    gold, predicted = random.integers(4, size=99), random.integers(3, size=99)
    table = label_report(list("abcd"), gold, predicted, None)
    ours = np.array([[row[key] for key in ("precision", "recall", "f1", "support")] for row in table])
    theirs = np.array(
        metrics.precision_recall_fscore_support(gold, predicted, average=None, zero_division=0)
    ).T
    np.testing.assert_allclose(ours[:4], theirs)
    np.testing.assert_allclose(ours[4:, 2], [np.mean(gold == predicted), theirs[:, 2].mean()])
