import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nlpkit

FILLER = [f"w{i} x{i} y{i}" for i in range(50)]


def joined(texts, *phrases, **options):
    return [" ".join(tokens) for tokens in nlpkit.join_phrases(texts, *phrases, **options)]


def test_the_minimum_count_holds_and_npmi_stays_in_range():
    texts = ["ice tea"] * 6 + ["odd duck", *FILLER]
    assert joined(texts, min_count=5, passes=2)[5:7] == ["ice_tea", "odd duck"]
    everything = nlpkit.find_phrases([*texts, "a a a a"], min_count=1, threshold=-1, passes=2)
    assert len(everything) > 100 and all(-1 <= each.score <= 1 for each in everything)


def test_the_count_score_worked_by_hand():
    found = nlpkit.find_phrases(["ice tea"] * 6 + FILLER, scoring="count", threshold=1)
    assert found == [("ice_tea", 6, pytest.approx((6 - 5) / (6 * 6) * 162))]


def test_npmi_and_joining_equal_gensims(gensim):
    rng = random.Random(0)
    units = [f"w{i}" for i in range(60)] + [f"w{i} w{i * 7 % 90}" for i in range(50, 90)]
    texts = [" ".join(rng.choices(units, k=rng.randint(0, 12))) for _ in range(500)]
    peer = gensim.models.phrases.Phrases(
        [text.split() for text in texts], min_count=5, threshold=0.3, scoring="npmi"
    )
    ours = {each.phrase: each.score for each in nlpkit.find_phrases(texts, threshold=0.3)}
    assert len(ours) > 20 and ours == pytest.approx(peer.export_phrases())
    assert joined(texts, threshold=0.3) == [" ".join(peer[text.split()]) for text in texts]


@pytest.mark.parametrize("options", [{}, {"drop_punct": False}, {"remove_stopwords": True}])
def test_no_phrase_spans_punctuation_a_dropped_word_or_two_documents(options):
    texts = ["Red, Fox", "owl", "hen", "cats and dogs", "and"] * 6 + ["and"] * 500
    assert nlpkit.find_phrases(texts, threshold=0.9, **options) == []


def test_passes_make_longer_phrases():
    texts = ["New York City"] * 6 + ["", *FILLER]
    assert joined(texts)[5:7] == ["new_york city", ""]
    assert joined(texts, passes=2, delimiter="+")[0] == "new+york+city"


def test_a_learnt_list_applies_to_new_text():
    phrases = nlpkit.find_phrases(["Runners agreed"] * 6 + FILLER, stem=True)
    assert joined(["the runner agrees"], phrases, stem=True) == ["the runner_agre"]


@given(
    st.lists(st.lists(st.sampled_from("abcd"), min_size=2, max_size=4), min_size=1, max_size=8),
    st.lists(st.lists(st.sampled_from("abcde"), max_size=12), min_size=1, max_size=3),
)
def test_listed_phrases_join_longest_first_from_the_left(phrases, documents):
    def slowly(words):
        if not words:
            return []
        size = max((len(each) for each in phrases if words[: len(each)] == each), default=1)
        return ["_".join(words[:size]), *slowly(words[size:])]

    found = nlpkit.join_phrases(map(" ".join, documents), list(map(" ".join, phrases)))
    assert list(found) == list(map(slowly, documents))


def test_the_command_lists_joins_and_applies(cli):
    text = "I love New York.\n" * 3 + "New York, they say\n" * 3 + "\n".join(FILLER)
    assert cli("phrases", "--list-output", "list.tsv", stdin=text).startswith("i love new_york\n")
    assert (cli.folder / "list.tsv").read_text() == "new_york\t6\t1.0000\n"
    assert cli("phrases", "--apply", "list.tsv", stdin="new York; new, york\n") == "new_york new york\n"


@pytest.mark.parametrize(
    "texts, options, message",
    [
        (["...", ""], {}, "no words"),
        (["a"], {"threshold": 10}, "NPMI"),
        (["a"], {"delimiter": " "}, "white space"),
        (["a"], {"phrases": ["a b"], "min_count": 2}, "learns nothing"),
    ],
)
def test_refusals(texts, options, message):
    with pytest.raises(nlpkit.NlpkitError, match=message):
        joined(texts, **options)
