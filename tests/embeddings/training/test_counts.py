"""Co-occurrence counts, and the two methods that stand on them."""

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from nlpkit import NlpkitError, UsageError, info, train_embeddings
from nlpkit.corpus import cooccurrence
from nlpkit.corpus.corpus import Corpus
from nlpkit.embeddings.training import glove
from nlpkit.embeddings.training.svd import positive_pmi
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import Strings
from nlpkit.text.options import TextOptions

DOCUMENTS = np.random.default_rng(0).zipf(1.3, (300, 12)) % 30
LINES = [" ".join(f"w{word}" for word in document) for document in DOCUMENTS]


def slow_counts(documents, size, window):
    counts = np.zeros((size, size))
    for document in documents:
        for i, word in enumerate(document):
            for j in range(max(0, i - window), i):
                counts[word, document[j]] += 1 / (i - j)
    return counts + counts.T


def counted(documents, size, window, **resources):
    ids = np.concatenate(documents).astype(np.int32)
    offsets, words = np.cumsum([0, *map(len, documents)]), Strings.from_list(map(str, range(size)))
    corpus = Corpus(ids, offsets, words, np.bincount(ids, minlength=size))
    return cooccurrence.count_cooccurrence(corpus, window, 1, TextOptions(), Resources(**resources))


def dense(matrix):
    result = np.zeros((len(matrix.words),) * 2)
    for rows, columns, counts in matrix.both_halves():
        np.add.at(result, (rows, columns), counts)
    return result


@settings(max_examples=30)
@given(st.lists(st.lists(st.integers(0, 19), max_size=30), min_size=1, max_size=8), st.integers(1, 12))
def test_counts_equal_the_slow_version(documents, window):
    np.testing.assert_allclose(
        dense(counted(documents, 20, window)), slow_counts(documents, 20, window), 1e-6
    )


def test_a_small_budget_changes_no_count(monkeypatch):
    whole, parts = dense(counted(DOCUMENTS, 30, 5)), Corpus.parts
    monkeypatch.setattr(Corpus, "parts", lambda self: parts(self, 12))
    assert (dense(counted(DOCUMENTS, 30, 5, memory=4000, threads=1)) == whole).all()
    with pytest.raises(NlpkitError, match="Counting pairs of words needs about"):
        counted(DOCUMENTS, 30, 5, memory=100)


@pytest.mark.parametrize("method", ["glove", "svd"])
def test_saved_counts_open_in_scipy_and_train_like_the_text(tmp_path, method):
    path, options = tmp_path / "counts.npz", {"method": method, "dim": 5, "seed": 3}
    direct = train_embeddings(LINES, counts_output=path, window=4, min_count=1, **options)
    order = [int(word[1:]) for word in direct.words]
    expected = slow_counts(DOCUMENTS, 30, 4)[np.ix_(order, order)]
    np.testing.assert_allclose(scipy.sparse.load_npz(path).toarray(), expected, rtol=1e-6)
    assert info(path)["window"] == 4
    later = train_embeddings(path, **options)
    assert (later.words, later.matrix.tobytes()) == (direct.words, direct.matrix.tobytes())
    with pytest.raises(UsageError, match="--window was settled"):
        train_embeddings(path, window=5, **options)


def test_ppmi_equals_the_formula():
    counts = slow_counts(DOCUMENTS, 30, 3)
    totals = counts.sum(axis=0)
    ratios = counts / np.outer(totals**0.75 / (totals**0.75).sum(), totals)
    ppmi = positive_pmi(counted(DOCUMENTS, 30, 3), Resources())
    found = scipy.sparse.csr_array((ppmi.data, ppmi.indices, ppmi.indptr), counts.shape).toarray()
    np.testing.assert_allclose(found, np.log(np.maximum(ratios, 1)), atol=1e-5)


def test_a_glove_block_equals_the_slow_version():
    random, dim, rate, x_max = np.random.default_rng(0), 20, 0.05, 10
    cells = np.zeros(200, cooccurrence.CELL)
    cells["row"], cells["column"] = 2 * random.integers(5, size=(2, 200)) + [[0], [1]]
    cells["count"] = random.uniform(0.1, 30, 200)
    vectors, extras = np.zeros((2, 10, 32), np.float32), np.ones((2, 10, 4), np.float32)
    vectors[..., :dim] = random.normal(0, 0.3, (2, 10, dim))
    slow, (biases, squares, bias_squares), loss = vectors.astype(float), np.ones((3, 2, 10)), 0
    for at, (row, column, count) in enumerate(cells.tolist()):
        pair = (0, row // 2 * 2 + at % 2), (1, column // 2 * 2 + 1 - at % 2)
        x, y = (slow[place].copy() for place in pair)
        error, weight = (
            x @ y + sum(biases[place] for place in pair) - np.log(count),
            min(count / x_max, 1) ** 0.75,
        )
        loss += weight * error**2 / 2
        for place, own, other in zip(pair, (x, y), (y, x), strict=True):
            slow[place] -= rate * weight * (error * other + 0.015 * own) / squares[place] ** 0.5
            squares[place] += ((rate * weight * error * other) ** 2).sum() / dim
            biases[place] -= weight * error / bias_squares[place] ** 0.5
            bias_squares[place] += (weight * error) ** 2
    weights = {number: glove.Weights(vectors[number], extras[number]) for number in (0, 1)}
    _, losses = glove.train_job(glove.Job(weights, [(0, 1, cells)], 0, 2, dim, x_max, rate))
    assert losses == [pytest.approx(loss, rel=1e-4)]
    np.testing.assert_allclose(vectors, slow, atol=1e-4)


def test_glove_is_the_same_on_any_number_of_threads():
    results = {
        train_embeddings(LINES, method="glove", seed=1, epochs=3, threads=n).matrix.tobytes() for n in (1, 5)
    }
    assert len(results) == 1
