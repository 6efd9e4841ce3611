import math
import random

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer

import nlpkit
from nlpkit import NlpkitError, UsageError, vectorize

FLIES = ["Time flies like an arrow.", "Fruit flies like a banana."]
SAME_TOKENS = {"tokenizer": str.split, "token_pattern": None, "lowercase": False}

words = st.sampled_from(
    ["a", "a\x01", "ab", "b", "é", "猫", "Z", "a!", "internationalization", "international"]
)
corpora = st.lists(st.lists(words, min_size=3, max_size=12).map(" ".join), min_size=1, max_size=12)
ranges = st.sampled_from([(1, 1), (1, 2), (2, 2), (1, 3), (2, 4)])


def zipf_documents(count, seed=0, length=30, size=2000):
    rng = np.random.default_rng(seed)
    return [" ".join(f"w{n}" for n in rng.zipf(1.3, rng.integers(1, length)) % size) for _ in range(count)]


def test_the_command_writes_what_scipy_opens(cli):
    flags = ["--idf", "plain", "--tf", "relative", "--norm", "none"]
    cli("vectorize", "-o", "x.npz", "--vocab-output", "terms.txt", *flags, stdin="\n".join(FLIES))
    terms = (cli.folder / "terms.txt").read_text().split()
    assert terms == ["a", "an", "arrow", "banana", "flies", "fruit", "like", "time"]
    matrix = scipy.sparse.load_npz(cli.folder / "x.npz")
    rare = math.log(2) / 5
    assert matrix.toarray()[0] == pytest.approx([0, rare, rare, 0, 0, 0, 0, rare])
    assert matrix.nnz == 6


@settings(max_examples=60)
@given(corpora, ranges, st.sampled_from(["raw", "log"]), st.sampled_from(["l2", "l1", "none"]))
def test_tfidf_equals_scikit_learn(documents, ngrams, tf, norm):
    peer = TfidfVectorizer(
        ngram_range=ngrams, sublinear_tf=tf == "log", norm=None if norm == "none" else norm, **SAME_TOKENS
    )
    expected = peer.fit_transform(documents).toarray()
    matrix = vectorize(documents, tokenized=True, ngrams=ngrams, tf=tf, norm=norm)
    assert matrix.vocabulary == peer.get_feature_names_out().tolist()
    np.testing.assert_allclose(matrix.toarray(), expected, rtol=1e-6)
    np.testing.assert_allclose(matrix.idf, peer.idf_)


@settings(max_examples=40)
@given(corpora, corpora, ranges, st.sampled_from(["word", "char"]))
def test_new_documents_equal_scikit_learn(old, new, ngrams, analyzer):
    peer = TfidfVectorizer(
        ngram_range=ngrams, analyzer=analyzer, **(SAME_TOKENS if analyzer == "word" else {"lowercase": False})
    )
    fitted = vectorize(old, tokenized=True, ngrams=ngrams, analyzer=analyzer)
    np.testing.assert_allclose(fitted.toarray(), peer.fit_transform(old).toarray(), atol=1e-6)
    result = vectorize(new, like=fitted, tokenized=True)
    np.testing.assert_allclose(result.toarray(), peer.transform(new).toarray(), atol=1e-6)


@settings(max_examples=25)
@given(corpora, ranges, st.sampled_from([7, 64, 1 << 12]))
def test_hashing_equals_scikit_learn(documents, ngrams, buckets):
    peer = HashingVectorizer(
        n_features=buckets, ngram_range=ngrams, alternate_sign=False, norm=None, **SAME_TOKENS
    )
    matrix = vectorize(documents, tokenized=True, ngrams=ngrams, method="count", hash_buckets=buckets)
    assert (matrix.toarray() == peer.transform(documents).toarray()).all()
    assert matrix.terms is None


def test_hashed_tfidf_equals_plain_tfidf_when_nothing_collides():
    hashed = vectorize(FLIES, hash_buckets=1 << 16).values
    assert sorted(hashed.data) == pytest.approx(sorted(vectorize(FLIES).values.data))


def test_pruning_equals_scikit_learn():
    documents = zipf_documents(400)
    peer = CountVectorizer(ngram_range=(1, 3), min_df=3, max_df=0.25, **SAME_TOKENS)
    expected = peer.fit_transform(documents)
    matrix = vectorize(documents, tokenized=True, method="count", ngrams="1-3", min_df=3, max_df="25%")
    assert matrix.vocabulary == peer.get_feature_names_out().tolist()
    assert (matrix.values != expected).nnz == 0


@settings(max_examples=30)
@given(corpora, st.integers(1, 20))
def test_feature_limit_goes_by_count_then_code_point(documents, limit):
    documents = [document.replace("\x01", "") for document in documents]
    everything = vectorize(documents, tokenized=True, method="count", ngrams="1-2")
    ranked = sorted(zip(-everything.toarray().sum(axis=0), everything.vocabulary, strict=True))
    limited = vectorize(documents, tokenized=True, ngrams="1-2", max_features=limit)
    assert limited.vocabulary == sorted(term for _, term in ranked[:limit])


def test_counts_binary_and_tf():
    documents = ["b a b b", "", "a"]
    assert vectorize(documents, method="count").toarray().tolist() == [[1, 3], [0, 0], [1, 0]]
    assert vectorize(documents, method="binary").toarray().tolist() == [[1, 1], [0, 0], [1, 0]]
    assert vectorize(documents, method="tf").toarray().tolist() == [[0.25, 0.75], [0, 0], [1, 0]]
    assert vectorize(documents, method="binary", norm="l1").toarray().tolist() == [[0.5, 0.5], [0, 0], [1, 0]]


def test_bm25_weights_equal_bm25s():
    import bm25s

    documents = zipf_documents(100)
    matrix = vectorize(documents, tokenized=True, method="bm25")
    peer = bm25s.BM25()
    peer.index([document.split() for document in documents], show_progress=False)
    for column, term in list(enumerate(matrix.vocabulary))[::10]:
        np.testing.assert_allclose(matrix.toarray()[:, column], peer.get_scores([term]), rtol=1e-5)


def test_onehot_has_a_row_for_each_token():
    matrix = vectorize(["b a b", "", "c a"], method="onehot", min_df=1, max_features=2)
    assert matrix.toarray().tolist() == [[0, 1], [1, 0], [0, 1], [0, 0], [1, 0]]
    assert matrix.arrays["offsets"].tolist() == [0, 3, 3, 5]
    letters = vectorize(["ab a", "b"], method="onehot", analyzer="char")
    assert letters.vocabulary == [" ", "a", "b"]
    assert letters.arrays["offsets"].tolist() == [0, 4, 5]


def test_index_sequences_are_padded_with_zeros():
    matrix = vectorize(["b a b", "", "c a"], method="index", max_features=2)
    assert matrix.toarray().tolist() == [[2, 1, 2], [0, 0, 0], [3, 1, 0]]
    assert matrix.arrays["offsets"].tolist() == [0, 3, 3, 5]
    assert vectorize(["a z"], like=matrix).toarray().tolist() == [[1, 3]]


def test_empty_documents_keep_their_rows_and_leave_idf_alone():
    with_empty = vectorize([FLIES[0], "", "...", FLIES[1]]).toarray()
    assert (with_empty[[0, 3]] == vectorize(FLIES).toarray()).all()
    assert not with_empty[1:3].any()


def test_threads_and_memory_change_no_byte(tmp_path):
    documents = zipf_documents(3000)
    for name, resources in {"a": {"threads": 1}, "b": {"threads": 3, "memory": "1M"}}.items():
        vectorize(documents, tokenized=True, ngrams="1-3", **resources).save(tmp_path / f"{name}.npz")
    assert (tmp_path / "a.npz").read_bytes() == (tmp_path / "b.npz").read_bytes()


def test_counts_and_shares_of_documents_are_spelt_differently(caplog):
    documents = ["red fox", "red hen"]
    with caplog.at_level("INFO", "nlpkit"):
        assert vectorize(documents, max_df=1).vocabulary == ["fox", "hen"]
    assert "1 to 1 of 2 documents" in caplog.text
    assert vectorize(documents, max_df="100%").vocabulary == ["fox", "hen", "red"]
    for ambiguous in ("3.0", 1.0, 0.5, "101%", "%", 0):
        with pytest.raises(UsageError, match="such as 50%"):
            vectorize(documents, max_df=ambiguous)


def test_ties_at_the_feature_limit_ignore_input_order():
    for documents in (["pear kiwi", "fig date"], ["fig date", "pear kiwi"]):
        assert vectorize(documents, max_features=2).vocabulary == ["date", "fig"]


def test_the_formula_is_named_and_saved(tmp_path):
    vectorize(["red fox", "red hen"]).save(tmp_path / "x.npz")
    matrix = nlpkit.load_matrix(tmp_path / "x.npz")
    assert matrix.toarray()[0] == pytest.approx([0.814802, 0, 0.579739], abs=1e-6)
    assert matrix.settings["vectorize"]["idf"] == "smooth"
    assert (matrix.settings["tf_form"], matrix.settings["norm_form"]) == ("raw", "l2")


def test_a_feature_limit_limits_memory_and_the_file(tmp_path):
    import tracemalloc

    rng = random.Random(0)
    lines = (" ".join(f"w{rng.randrange(300)}" for _ in range(20)) + "\n" for _ in range(40_000))
    (tmp_path / "in.txt").write_text("".join(lines))
    peaks = {}
    for memory in ("1G", "24M"):
        tracemalloc.start()
        matrix = vectorize(tmp_path / "in.txt", tokenized=True, ngrams=3, max_features=1000, memory=memory)
        peaks[memory] = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peaks["24M"] < peaks["1G"] / 2
    matrix.save(tmp_path / "x.npz")
    assert len(matrix.vocabulary) == 1000
    assert (tmp_path / "x.npz").stat().st_size < 300_000


def test_a_fitted_vocabulary_brings_its_text_options(tmp_path):
    vectorize(["Oslo oslo"], method="count", lowercase=False).save(tmp_path / "x.npz")
    assert vectorize(["Oslo"], like=tmp_path / "x.npz").toarray().tolist() == [[1, 0]]


def test_like_refuses_options_that_it_would_ignore():
    fitted = vectorize(FLIES)
    for options, flag in [({"method": "count"}, "--method"), ({"lowercase": False}, "--keep-case")]:
        with pytest.raises(UsageError, match=flag):
            vectorize(FLIES, like=fitted, **options)
    with pytest.raises(UsageError, match="--tokenized"):
        vectorize(FLIES, like=vectorize(FLIES, tokenized=True))


def test_like_reports_low_coverage_and_takes_blank_documents(caplog):
    fitted = vectorize(FLIES)
    assert vectorize(["Zeit vergeht like Pfeile"], like=fitted).values.nnz == 1
    assert "25.0%" in caplog.text
    assert vectorize(["", "?"], like=fitted).toarray().tolist() == [[0] * 8] * 2


def test_ngrams_can_be_kept_to_adjacent_words():
    text, options = ["cats ran to the barn. Dogs slept", "hens"], {"remove_stopwords": True, "ngrams": 2}
    assert vectorize(text, **options).vocabulary == ["barn dogs", "cats ran", "dogs slept", "ran barn"]
    fitted = vectorize(text, adjacent=True, **options)
    assert fitted.vocabulary == ["cats ran", "dogs slept"]
    assert vectorize(["cats, ran", "cats ran"], like=fitted).toarray().tolist() == [[0, 0], [1, 0]]


def test_gaps_change_no_word_weight():
    options = {"remove_stopwords": True, "stem": True, "method": "bm25"}
    documents = [*FLIES, "the", "Don't stop; it's flying, e.g. to Oslo!"]
    assert (
        vectorize(documents, adjacent=True, **options).toarray() == vectorize(documents, **options).toarray()
    ).all()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"min_df": 3}, NlpkitError, "Lower --min-df"),
        ({"ngrams": 9}, NlpkitError, "shorter --ngrams"),
        ({"ngrams": "2-1"}, UsageError, "such as 2 or 1-3"),
        ({"method": "count", "idf": "plain"}, UsageError, "--idf does not apply"),
        ({"method": "onehot", "ngrams": 2}, UsageError, "--ngrams does not apply"),
        ({"hash_buckets": 8, "min_df": 2}, UsageError, "keeps none"),
        ({"hash_buckets": 10**9, "memory": "1G"}, NlpkitError, "needs about"),
    ],
)
def test_impossible_jobs_name_the_remedy(options, error, message):
    with pytest.raises(error, match=message):
        vectorize(FLIES, **options)


def test_a_failure_leaves_the_old_output(cli):
    old = cli.write("x.npz", "old")
    assert "no words" in cli.fails("vectorize", "-o", "x.npz", stdin="\n?\n")
    assert old.read_text() == "old"
    assert ".npz" in cli.fails("vectorize", "-o", "x.bin", status=2)


def test_like_refuses_a_named_default_that_it_would_ignore(cli):
    cli("vectorize", "--method", "count", "--keep-case", "-o", "x.npz", stdin="Red fox\n")
    for flags in (["--method", "tfidf"], ["--lowercase"]):
        arguments = ("vectorize", "--like", "x.npz", *flags, "-o", "y.npz")
        assert f"{flags[0]} differs" in cli.fails(*arguments, stdin="fox\n", status=2)
    with pytest.raises(UsageError, match="--method differs"):
        vectorize(["fox"], like=cli.folder / "x.npz", method="tfidf")


def test_only_a_newline_makes_a_row(tmp_path):
    (tmp_path / "in.txt").write_bytes("a\u2028b\x85c\x0cd\n\ne\n".encode())
    assert vectorize(tmp_path / "in.txt", method="count").toarray().sum(axis=1).tolist() == [4, 0, 1]


def test_a_very_long_line_is_counted_whole():
    matrix = vectorize(["go on. " * 500_000], method="count", ngrams="1-2")
    counts = dict(zip(matrix.vocabulary, matrix.toarray()[0].tolist(), strict=True))
    assert counts == {"go": 500_000, "go on": 500_000, "on": 500_000, "on go": 499_999}
