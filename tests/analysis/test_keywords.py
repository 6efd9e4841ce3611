import math

import numpy as np
import pytest

import nlpkit


@pytest.mark.parametrize("top", [1, 4, 150])
def test_keywords_are_each_rows_heaviest_terms(top):
    rng = np.random.default_rng(0)
    documents = [" ".join(f"w{n}" for n in rng.zipf(1.1, size) % 999) for size in (5, 0, 600, 40, 1)]
    matrix = nlpkit.vectorize(documents, tf="log", idf="plain")
    expected = [
        (number, matrix.vocabulary[column], row[column])
        for number, row in enumerate(matrix.toarray(), 1)
        for column in np.argsort(-row, kind="stable")[:top]
        if row[column]
    ]
    assert nlpkit.keywords(documents, top=top) == expected


def test_words_in_every_document_mark_none():
    found = nlpkit.keywords(["the the the the cat", "the dog"])
    assert [(each.document, each.term) for each in found] == [(1, "cat"), (2, "dog")]


def test_one_document_needs_something_to_compare_with():
    with pytest.raises(nlpkit.NlpkitError, match="--against"):
        nlpkit.keywords(["only one"])


def test_keyness_is_the_log_likelihood_ratio():
    found = nlpkit.keywords(["tea tea tea the cup"], against=["the the the tea pot", "pot " * 5])
    assert [each.term for each in found] == ["tea", "cup"]
    tea = 2 * (3 * math.log(3 / (4 * 5 / 15)) + math.log(1 / (4 * 10 / 15)))
    assert found[0] == ("tea", pytest.approx(tea), 3, 1)


def test_the_command_compares_corpora(cli):
    cli.write("other.txt", "green tea\n")
    assert cli("keywords", "--against", "other.txt", stdin="black tea\n") == "black\t1.3863\t1\t0\n"
    assert cli("keywords", stdin="black tea\n\ngreen tea\n") == "1\tblack\t1.0000\n3\tgreen\t1.0000\n"
