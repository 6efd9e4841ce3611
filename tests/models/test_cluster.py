import csv

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

import nlpkit
from nlpkit import NlpkitError, UsageError, cluster
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.models.kmeans import kmeans, unit_rows
from nlpkit.runtime.resources import Resources

PETS = ["the dog barks", "the cat purrs", "", "the cat naps", "a dog growls", "a cat purrs"]
VECTORS = WordVectors(["dog", "cat", "none", "kitten"], np.float32([[1, 0.1], [0, 1], [0, 0], [0.3, 1]]))


def test_news_falls_into_its_topics(data):
    with (data / "labelled/ag_news/test.csv").open() as file:
        rows = list(csv.reader(file))
    clusters = cluster([f"{title} {text}" for _, title, text in rows], k=4)
    assert normalized_mutual_info_score([row[0] for row in rows], clusters.labels) > 0.5
    assert not {"the", "of", "a"} & {term for terms in clusters.terms for term in terms}


@pytest.mark.parametrize("made", [None, {"method": "count"}, {}, {"method": "lsa", "dim": 2}])
def test_text_and_matrices_give_clusters_largest_first(made):
    documents = ["dog barks", "cat purrs", "", "cat naps", "dog growls", "cat purrs"]
    clusters = cluster(documents if made is None else nlpkit.vectorize(documents, **made), k=2)
    assert clusters.labels.tolist() == [2, 1, 0, 1, 2, 1]
    assert clusters.sizes == [3, 2]
    assert "cat" in clusters.terms[0][:2]
    assert clusters.terms[1][0] == "dog"


def test_word_vectors_cluster_words_or_place_documents():
    words = cluster(VECTORS, k=2)
    assert dict(zip(words.words, words.labels, strict=True)) == {"dog": 2, "cat": 1, "none": 0, "kitten": 1}
    assert sorted(words.terms[0]) == ["cat", "kitten"]
    assert cluster(["dog", "cat", "kitten"], k=2, vectors=VECTORS).labels.tolist() == [2, 1, 1]


def test_kmeans_finds_planted_clusters_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    planted = rng.integers(12, size=25_000)
    points = unit_rows((np.eye(12)[planted] + rng.normal(0, 0.08, (len(planted), 12))).astype(np.float32))
    one, three = (kmeans(points, 12, 4, 0, Resources(threads=threads))[0] for threads in (1, 3))
    assert (one == three).all()
    assert normalized_mutual_info_score(planted, one) == pytest.approx(1)


def test_too_few_or_identical_documents_are_reported(caplog):
    with pytest.raises(NlpkitError, match="5 usable documents cannot form 6"):
        cluster(PETS, k=6)
    assert cluster(["same text"] * 4, k=2).labels.tolist() == [1] * 4
    assert "only 1 cluster" in caplog.text
    with pytest.raises(UsageError, match="--stem applies only"):
        cluster(nlpkit.vectorize(PETS), k=2, stem=True)


def test_the_command_writes_a_line_for_each_document_or_word(cli):
    assert (
        cli("cluster", "-k", 2, "--terms-output", "t.tsv", "-n", 1, stdin="a b\nc d\n\nc e\n")
        == "2\n1\n0\n1\n"
    )
    assert (cli.folder / "t.tsv").read_text() == "1\t2\tc\n2\t1\ta\n"
    cli.write("v.txt", "3 2\ndog 1 0\ncat 0 1\nkitten 0.1 1\n")
    assert cli("cluster", "v.txt", "-k", 2) == "dog\t2\ncat\t1\nkitten\t1\n"


@pytest.mark.parametrize("format", ["text", "glove", "binary", "npz", "fasttext"])
def test_a_vector_file_of_any_format_is_never_taken_for_documents(tmp_path, format):
    nlpkit.save_vectors(WordVectors(VECTORS.words, VECTORS.matrix + 0.25), tmp_path / "v", format)
    assert cluster(tmp_path / "v", k=2).words == VECTORS.words


@pytest.mark.parametrize("text", ["1999 2000\nwas a year\n", "Leeds won 2 1\nYork lost 0 3\n"])
def test_text_with_numbers_is_not_taken_for_vectors(tmp_path, text):
    (tmp_path / "t.txt").write_text(text)
    assert cluster(tmp_path / "t.txt", k=2).words is None
