import json

import numpy as np
import pytest
import scipy.sparse
from scipy.spatial.distance import jensenshannon
from sklearn.metrics.pairwise import cosine_similarity

import nlpkit
from nlpkit import NlpkitError, UsageError, search, vectorize
from nlpkit.embeddings.vectors import WordVectors

RNG = np.random.default_rng(0)
DOCUMENTS = [" ".join(f"w{n}" for n in RNG.zipf(1.25, RNG.integers(2, 25)) % 120) for _ in range(150)]
QUERIES = ["w1 w7 w30", "w2 w2 w9 w11 w125", "w5"]
# Some words have no vector, and w125 has one but is in no document.
WORDS = [f"w{n}" for n in range(130) if n % 10 != 9]
VECTORS = WordVectors(WORDS, (RNG.normal(size=(len(WORDS), 8)) + 0.3).astype(np.float32))


def assert_ranked_as(hits, expected, top=10, ascending=False):
    """The hits' scores are the best of `expected`, and each is its document's."""
    expected, scores = np.asarray(expected, float), [hit.score for hit in hits]
    assert scores == pytest.approx(sorted(expected, reverse=not ascending)[:top], abs=1e-5)
    assert scores == pytest.approx(expected[[hit.document - 1 for hit in hits]], abs=1e-5)


@pytest.fixture(scope="module")
def keyed_vectors(gensim):
    keyed = gensim.models.KeyedVectors(8)
    keyed.add_vectors(WORDS, VECTORS.matrix)
    return keyed


@pytest.mark.parametrize("method", [None, "count", "bm25"])
def test_bm25_equals_bm25s_on_text_counts_and_weights(method):
    import bm25s

    peer = bm25s.BM25()
    peer.index([each.split() for each in DOCUMENTS], show_progress=False)
    index = nlpkit.search_index(DOCUMENTS if method is None else vectorize(DOCUMENTS, method=method))
    for query in QUERIES:
        assert_ranked_as(index.search(query), peer.get_scores(query.split()))


@pytest.mark.parametrize("options", [{}, {"method": "count", "ngrams": "1-2"}, {"method": "lsa", "dim": 9}])
@pytest.mark.parametrize("metric", ["cosine", "dot"])
def test_cosine_and_dot_equal_scikit_learn(options, metric):
    matrix = vectorize(DOCUMENTS, **options)
    rows, queries = matrix.toarray(), vectorize(QUERIES, like=matrix).toarray()
    expected = cosine_similarity(queries, rows) if metric == "cosine" else queries @ rows.T
    for query, scores in zip(QUERIES, expected, strict=True):
        assert_ranked_as(search(DOCUMENTS, query, metric=metric, **options), scores)
        assert_ranked_as(search(matrix, query, metric=metric), scores)


def test_jensen_shannon_equals_scipy():
    matrix = vectorize(DOCUMENTS, method="count")
    for query, counts in zip(QUERIES, vectorize(QUERIES, like=matrix).toarray(), strict=True):
        expected = [jensenshannon(counts, row) for row in matrix.toarray()]
        assert_ranked_as(search(DOCUMENTS, query, metric="js"), expected, ascending=True)


def test_word_movers_distance_equals_gensim(keyed_vectors):
    index = nlpkit.search_index(DOCUMENTS, metric="wmd", vectors=VECTORS)
    for query in [*QUERIES, DOCUMENTS[3]]:
        expected = [keyed_vectors.wmdistance(query.split(), each.split()) for each in DOCUMENTS]
        assert_ranked_as(index.search(query), expected, ascending=True)
    expected[3] = np.inf
    assert_ranked_as(index.similar_to(4), expected, ascending=True)


def test_soft_cosine_equals_gensim(gensim, keyed_vectors):
    dictionary = gensim.corpora.Dictionary([[*WORDS], *(each.split() for each in DOCUMENTS)])
    similar = gensim.similarities.SparseTermSimilarityMatrix(
        gensim.similarities.WordEmbeddingSimilarityIndex(keyed_vectors), dictionary, nonzero_limit=200
    )
    index = nlpkit.search_index(DOCUMENTS, metric="soft-cosine", method="count", vectors=VECTORS)
    bags = [dictionary.doc2bow(each.split()) for each in DOCUMENTS]
    for query in QUERIES:
        expected = [
            similar.inner_product(dictionary.doc2bow(query.split()), bag, (True, True)) for bag in bags
        ]
        assert_ranked_as(index.search(query), expected)


def test_embeddings_are_searched_with_queries_embedded_alike():
    matrix = nlpkit.embed(DOCUMENTS, vectors=VECTORS, method="sif")
    expected = cosine_similarity(matrix.values[3:4], matrix.values)[0]
    assert_ranked_as(search(matrix, DOCUMENTS[3], vectors=VECTORS), expected)
    assert_ranked_as(search(DOCUMENTS, DOCUMENTS[3], vectors=VECTORS), expected)
    assert len(search(matrix, similar_to=4)) == 10


@pytest.mark.parametrize(
    "options", [{}, {"metric": "js"}, {"method": "lsa"}, {"metric": "wmd", "vectors": VECTORS}]
)
def test_ties_go_by_number_and_empty_documents_never_match(options):
    documents = ["", "w1 w2", "w1 w2", "w1 w3 w4", "w1 w2"]
    assert [hit.document for hit in search(documents, "w1 w2", **options)] == [2, 3, 5, 4]
    assert [hit.document for hit in search(documents, similar_to=5, top=2, **options)] == [2, 3]
    assert search(documents, ["", "unknown"], similar_to=1, **options) == []


def test_the_passage_is_where_the_query_matches():
    document = "the " * 40 + "Quick foxes ran off " + "and " * 40
    (hit,) = search([document, "other"], "the quick fox", stem=True, show_text=True, passage_words=8)
    assert "Quick foxes" in hit.text


def test_the_command_takes_queries_or_the_corpus_from_stdin(cli):
    cli.write("corpus.txt", "red fox\n\nred \x1b hen\n")
    result = cli.run("search", "corpus.txt", "-n", 1, stdin="HEN\nowl\nfox\n")
    assert [line.split("\t")[:2] for line in result.stdout.splitlines()] == [["HEN", "3"], ["fox", "1"]]
    assert "No document matches 'owl'" in result.stderr
    assert (
        json.loads(cli("search", "-", "hen", "--json", "--show-text", stdin="fox\nA hen\n"))["text"]
        == "A hen"
    )
    assert "No query" in cli.fails("search", "-", status=2)


def test_a_saved_matrix_shows_the_text_it_was_made_from(tmp_path):
    vectorize(["Red fox", "Red hen"]).save(tmp_path / "x.npz")
    assert search(tmp_path / "x.npz", "HEN", text=["Red fox", "Red hen"])[0].text == "Red hen"
    with pytest.raises(NlpkitError, match="has 1 document, but"):
        search(tmp_path / "x.npz", "hen", text=["Red fox"])


def test_another_tools_matrix_is_searched_by_document(tmp_path):
    scipy.sparse.save_npz(tmp_path / "x.npz", scipy.sparse.csr_array([[0.5, 0], [0, 1], [1, 1]]))
    assert search(tmp_path / "x.npz", similar_to=1) == [(1, 3, pytest.approx(0.5**0.5), None, None)]
    with pytest.raises(NlpkitError, match="--similar-to"):
        search(tmp_path / "x.npz", "words")
    with pytest.raises(NlpkitError, match="no document 4"):
        search(tmp_path / "x.npz", similar_to=4)


@pytest.mark.parametrize(
    ("made", "options", "message"),
    [
        (None, {"metric": "wmd"}, "needs --vectors"),
        (None, {"metric": "wmd", "vectors": VECTORS, "ngrams": 2}, "single words"),
        (None, {"metric": "bm25", "method": "lsa"}, "weights of its own"),
        ("tfidf", {"metric": "bm25"}, "needs text, counts"),
        ("tfidf", {"stem": True}, "--stem differs"),
        ("tfidf", {"show_text": True}, "--text"),
        ("lsa", {"metric": "js"}, "needs a sparse matrix"),
    ],
)
def test_options_that_would_go_unheeded_are_refused(made, options, message):
    with pytest.raises(UsageError, match=message):
        search(vectorize(DOCUMENTS, method=made) if made else DOCUMENTS, "w1", **options)


def test_the_passage_of_unspaced_text_reaches_the_match():
    [hit] = nlpkit.search(["これはペンです。" * 200 + "猫がいる。"], "猫", show_text=True)
    assert "猫" in hit.text


def test_a_hit_names_its_file(cli):
    cli.write("in/a.txt", "red fox\nblue hen\n")
    cli.write("in/b.txt", "old owl\n")
    nlpkit.vectorize(cli.folder / "in").save(cli.folder / "x.npz")
    for corpus in (["in", "--show-text"], ["x.npz", "--text", "in"]):
        rows = [line.split("\t") for line in cli("search", *corpus, "hen", "owl", "--show-file").splitlines()]
        assert [(row[1], *row[3:]) for row in rows] == [
            ("2", "in/a.txt", "blue hen"),
            ("3", "in/b.txt", "old owl"),
        ]
    assert "--text" in cli.fails("search", "x.npz", "hen", "--show-file", status=2)


def test_files_from_a_glob_are_not_taken_for_queries(cli):
    for name in ("a.txt", "b.txt"):
        cli.write(name, "red fox\n")
    assert "b.txt would be a query" in cli.fails("search", "a.txt", "b.txt", "fox", status=2)
