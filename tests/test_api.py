"""What the Python functions take as input."""

import numpy as np
import pytest

import nlpkit

TEXTS = ["Red fox, red hen.", "", "A blue hen"]


def test_files_strings_and_iterators_give_the_same(cli):
    path = cli.write("my texts.txt", "\n".join(TEXTS))
    with path.open() as lines:
        inputs = [path, str(path), [path], cli.folder, iter(TEXTS), np.array(TEXTS), lines]
        assert all(list(nlpkit.tokenize(each)) == list(nlpkit.tokenize(TEXTS)) for each in inputs)


def test_lists_of_tokens_are_taken_as_they_are():
    tokens = [["C++", "U.S.", "don't"], [], ["C++"]]
    assert list(nlpkit.tokenize(tokens)) == tokens
    assert nlpkit.vectorize(tokens, method="count").values.toarray().tolist() == [[1] * 3, [0] * 3, [1, 0, 0]]


@pytest.mark.parametrize(
    ("input", "message"),
    [
        ("Some text. " * 100, "put it in a list"),
        ({"text": TEXTS}, "one column of texts"),
        (None, "a path or an iterable"),
        (["a", float("nan")], "must be a string, not nan"),
        ([["new york"]], "no spaces"),
        ([["a"], "bc"], "list of tokens"),
        ([[1, 2]], "list of tokens"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_input_that_would_be_misread_is_refused(input, message):
    with pytest.raises(nlpkit.NlpkitError, match=message):
        list(nlpkit.tokenize(input))
