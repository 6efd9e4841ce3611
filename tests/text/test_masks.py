"""A mask has one spelling, whichever command lower-cases the text around it."""

import pytest

import nlpkit

PAGE = "See https://a.example/x, (Ada@example.org) <b"


@pytest.mark.parametrize("repeats", [1, 2000], ids=["plain", "compiled"])
@pytest.mark.parametrize("options", [{}, {"stem": True}, {"lemmatize": True}, {"lang": "tr"}], ids=str)
def test_lower_casing_spares_masks(options, repeats):
    masked = list(nlpkit.clean([PAGE], urls="mask", emails="mask")) * repeats
    tokens = nlpkit.tokenize(masked, lowercase=True, drop_punct=True, **options)
    assert list(tokens) == [["see", "<URL>", "<EMAIL>", "b"]] * repeats


def test_cleaning_and_vectorizing_agree_on_masks():
    cleaned = list(nlpkit.clean([PAGE], urls="mask", emails="mask", lowercase=True, drop_punct=True))
    assert "<URL>" in nlpkit.vectorize(cleaned, tokenized=True).vocabulary
    assert nlpkit.vectorize(cleaned).vocabulary == ["<EMAIL>", "<URL>", "b", "see"]


@pytest.mark.parametrize("lowercase", [False, True])
def test_a_mask_can_be_a_stop_word(lowercase):
    assert list(nlpkit.tokenize(["see <URL>"], stopwords=["<URL>"], lowercase=lowercase)) == [["see"]]
