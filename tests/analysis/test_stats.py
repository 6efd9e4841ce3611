import json
import statistics
from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import nlpkit
from nlpkit.analysis.ranking import highest


@settings(max_examples=50)
@given(st.lists(st.lists(st.sampled_from(["a", "b", "ab", "é"]), max_size=9), max_size=8).filter(any))
def test_stats_equal_plain_counting(documents):
    stats = nlpkit.stats([" ".join(each) for each in documents], ngrams="1-3", top=3)
    lengths = [len(each) for each in documents if each]
    assert (stats.documents, stats.empty_documents) == (len(documents), len(documents) - len(lengths))
    assert (stats.tokens, stats.min_length, stats.max_length) == (sum(lengths), min(lengths), max(lengths))
    assert (stats.median_length, stats.mean_length) == (statistics.median(lengths), statistics.mean(lengths))
    for n, found in enumerate(stats.ngrams, 1):
        counts = Counter(" ".join(each[i : i + n]) for each in documents for i in range(len(each) - n + 1))
        assert (found.tokens, found.types) == (counts.total(), len(counts))
        assert found.hapaxes == list(counts.values()).count(1)
        assert found.most_frequent == sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:3]
        assert found.rarest == sorted(counts.items(), key=lambda item: item[::-1])[:3]


def test_gaps_are_not_counted_as_tokens():
    stats = nlpkit.stats(["Red fox, red hen.", "!"], adjacent=True)
    assert (stats.tokens, stats.types, stats.max_length, stats.empty_documents) == (4, 3, 4, 1)
    assert stats.ngrams[1].most_frequent == [("red fox", 1), ("red hen", 1)]


def test_the_command_writes_a_table_or_one_object(cli):
    rows = [line.split("\t") for line in cli("stats", "-n", 1, stdin="A b a\n\n").splitlines()]
    assert ["documents", "2", ""] in rows
    assert ["most_frequent", "2", "a"] in rows
    assert ["2gram_rarest", "1", "a b"] in rows
    assert json.loads(cli("stats", "--json", stdin="A b a\n"))["types"] == 2


@given(
    st.integers(0, 99),
    st.sampled_from([0, 5, 9000, 20_001]),
    st.integers(0, 300),
    st.sampled_from([3, 10**6]),
)
def test_highest_equals_a_stable_sort(seed, size, top, spread):
    scores = np.random.default_rng(seed).integers(-1, spread, size)
    expected = np.argsort(-scores, kind="stable")
    assert highest(scores, top, above=0).tolist() == expected[scores[expected] > 0][:top].tolist()
