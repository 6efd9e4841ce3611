from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nlpkit
from nlpkit import NlpkitError, UsageError, WordVectors
from nlpkit.embeddings import documents
from nlpkit.embeddings.documents import Embedder
from nlpkit.embeddings.ngram_hash import ngram_buckets
from nlpkit.embeddings.subwords import Subwords
from nlpkit.runtime.strings import Strings
from nlpkit.text.options import TextOptions

WORDS = ["the", "fox", "hen", "run", "Paris", "paris"]
TEXTS = ["The fox, the hen.", "", "the owl", "Paris fox run run", "hen paris"]


def model(**details):
    return WordVectors(WORDS, np.random.default_rng(0).normal(size=(6, 5)).astype(np.float32), **details)


def obvious(vectors, texts, method):
    known = [[word for word in text.split() if word in vectors] for text in texts]
    counts, tokens = Counter(word for each in known for word in each), len(" ".join(texts).split())
    shares = {word: count / tokens for word, count in counts.items()}
    if vectors.counts is not None:
        shares = dict(zip(vectors.words, vectors.counts / vectors.counts.sum(), strict=True))
    rows = np.zeros((len(texts), vectors.dim))
    for row, words in zip(rows, known, strict=True):
        if words and method == "sif":
            row += np.mean([vectors[word] * 1e-3 / (1e-3 + shares[word]) for word in words], axis=0)
        elif words:
            frequencies = np.array([sum(word in each for each in known) for word in words])
            idf = np.log((1 + sum(map(bool, texts))) / (1 + frequencies)) + 1
            row += np.average([vectors[word] for word in words], 0, idf if method == "tfidf" else None)
    if method == "sif" and sum(map(bool, known)) >= 3:
        common = np.linalg.svd(rows)[2][0]
        rows -= np.outer(rows @ common, common)
    return rows


@pytest.mark.parametrize("method", ["mean", "tfidf", "sif"])
@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from([*WORDS, "owl"])).map(" ".join)), st.booleans(), st.integers(1, 30))
def test_rows_follow_the_formulas_in_parts_of_any_size(monkeypatch, method, texts, has_counts, part):
    monkeypatch.setattr(documents, "_PART_VALUES", 5 * part)
    monkeypatch.setattr(documents, "_MIN_SIF_DOCUMENTS", 3)
    vectors, texts = model(counts=np.arange(6, 0, -1) ** 4 if has_counts else None), [*texts, "fox"]
    rows = nlpkit.embed(texts, vectors, method=method).toarray()
    np.testing.assert_allclose(rows, obvious(vectors, texts, method), atol=1e-5)


def test_outside_vectors_are_tried_as_typed_and_then_in_lower_case():
    vectors = model()
    rows = nlpkit.embed(["Paris", "PARIS!", "The"], vectors).toarray()
    assert np.array_equal(rows, vectors.matrix[[4, 5, 0]])


def test_the_vectors_own_text_options_apply():
    vectors = model(text=TextOptions(lowercase=True, stem=True))
    assert np.array_equal(nlpkit.embed(["Running"], vectors).toarray()[0], vectors["run"])
    assert np.array_equal(
        nlpkit.embed(["the Foxes"], vectors, remove_stopwords=True).toarray()[0], vectors["fox"]
    )
    vectors = model(text=TextOptions(tokenized=True))
    with pytest.raises(UsageError, match="--tokenized"):
        nlpkit.embed(["fox"], vectors)
    assert nlpkit.embed(["fox"], vectors, tokenized=True).shape == (1, 5)


def test_unseen_words_count_if_their_ngrams_were_trained():
    used = np.unique(ngram_buckets(Strings.from_list(WORDS), 3, 6, 10**6)[0])
    vectors = model(subwords=Subwords(3, 6, 10**6, used, np.ones((len(used), 5), np.float32)))
    (row,) = nlpkit.embed(["foxes hen žžžž"], vectors).toarray()
    np.testing.assert_allclose(row, (vectors["foxes"] + vectors["hen"]) / 2, rtol=1e-6)


def test_low_coverage_is_reported_and_none_is_an_error(caplog):
    nlpkit.embed(["fox a b c"], model())
    assert "25.0%" in caplog.text
    with pytest.raises(NlpkitError, match="none of the words"):
        nlpkit.embed(["a b"], model())


@pytest.mark.parametrize("method", ["mean", "tfidf", "sif"])
def test_a_query_is_embedded_like_the_documents(tmp_path, method):
    nlpkit.save_vectors(model(), tmp_path / "v.npz")
    nlpkit.embed(TEXTS, tmp_path / "v.npz", method=method, normalize=True).save(tmp_path / "e.npz")
    fitted = nlpkit.load_matrix(tmp_path / "e.npz")
    assert np.linalg.norm(fitted.toarray(), axis=1) == pytest.approx([1, 0, 1, 1, 1], abs=1e-6)
    embedder = Embedder.from_matrix(fitted, tmp_path / "e.npz")
    assert np.array_equal(embedder.transform(TEXTS[3:4]), fitted.toarray()[3:4])
    assert np.array_equal(nlpkit.embed(TEXTS[:2], like=tmp_path / "e.npz").toarray(), fitted.toarray()[:2])
    with pytest.raises(NlpkitError, match="other word vectors"):
        nlpkit.embed(TEXTS, WordVectors(WORDS, model().matrix + 1), like=fitted)
    (tmp_path / "v.npz").unlink()
    with pytest.raises(NlpkitError, match="Cannot find the word vectors"):
        Embedder.from_matrix(fitted, tmp_path / "e.npz")


def test_the_command_finds_its_vectors_after_the_folder_moves(cli):
    nlpkit.save_vectors(model(), cli.folder / "old/v.txt")
    cli("embed", "--vectors", "old/v.txt", "--method", "sif", "-o", "old/build/e.npz", stdin="\n".join(TEXTS))
    (cli.folder / "old").rename(cli.folder / "new")
    cli("embed", "--like", "new/build/e.npz", "-o", "q.npy", stdin=TEXTS[0])
    assert np.array_equal(
        np.load(cli.folder / "q.npy"), nlpkit.load_matrix(cli.folder / "new/build/e.npz").rows[:1]
    )


def test_sif_takes_no_common_direction_from_a_few_documents():
    fox, hen = nlpkit.embed(["fox", "fox", "fox", "hen"], model(), method="sif", normalize=True).toarray()[2:]
    assert fox @ hen == pytest.approx(nlpkit.similarity(model(), "fox", "hen"), abs=1e-5)
