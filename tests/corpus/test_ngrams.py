from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nlpkit.corpus.corpus import build_corpus
from nlpkit.corpus.ngrams import count_ngrams
from nlpkit.runtime.ordering import code_point_order
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import Strings
from nlpkit.text.scan import scan

corpora = st.lists(st.lists(st.sampled_from("abcde"), max_size=15), max_size=8).filter(any)


@given(corpora, st.integers(1, 4), st.integers(1, 3), st.sampled_from([1000, 10**9]))
def test_ngrams_equal_a_counter_whatever_the_memory(documents, longest, min_count, memory):
    corpus = build_corpus([scan("".join(" ".join(each) + "\n" for each in documents).encode())], Resources())
    ngrams = count_ngrams(corpus, longest, Resources(memory=memory), min_count)
    ids = [tuple(corpus.ids[a:b]) for a, b in zip(corpus.offsets, corpus.offsets[1:], strict=False)]
    spelt = {-1: ()}
    for n in range(1, longest + 1):
        windows = [[each[i : i + n] for i in range(len(each))] for each in ids]
        counts = Counter(gram for each in windows for gram in each if len(gram) == n)
        expected = sorted(gram for gram in counts if n == 1 or counts[gram] >= min_count)
        numbers = np.arange(ngrams.starts[n - 1], ngrams.starts[n])
        assert list(map(tuple, ngrams.words_of(numbers, n))) == expected
        spelt.update(zip(numbers, expected, strict=True))
        for number, gram in zip(numbers, expected, strict=True):
            assert ngrams.counts[number] == counts[gram]
            assert ngrams.documents[number] == sum(gram in each for each in windows)
            assert (spelt[ngrams.prefixes[number]], spelt[ngrams.suffixes[number]]) == (gram[:-1], gram[1:])
        at_tokens = [gram if gram in expected else () for each in windows for gram in each]
        assert [spelt[number] for number in ngrams.at[n - 1]] == at_tokens


@given(st.sets(st.text("ab\0é猫🍵\uffff", max_size=6)), st.sampled_from(["", "x" * 7, "y" * 70]))
def test_packed_strings_sort_as_python_sorts(endings, start):
    strings = [*(start + each for each in sorted(endings, key=lambda each: each[::-1])), "z"]
    assert [strings[i] for i in code_point_order(Strings.from_list(strings))] == sorted(strings)
