"""Corpus statistics: sizes, lengths, and the most frequent and rarest terms."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from nlpkit.analysis.options import StatsOptions
from nlpkit.analysis.ranking import highest
from nlpkit.corpus.corpus import Corpus, gap_id, read_corpus
from nlpkit.corpus.ngrams import Ngrams
from nlpkit.features.options import ngram_lengths
from nlpkit.features.units import document_lengths
from nlpkit.features.vocabulary import count_in_order
from nlpkit.io.source import Source
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import Strings
from nlpkit.text.options import TextOptions


@dataclass(frozen=True)
class NgramStats:
    length: int
    tokens: int
    types: int
    hapaxes: int  # types that occur once
    most_frequent: list[tuple[str, int]]
    rarest: list[tuple[str, int]]


@dataclass(frozen=True)
class CorpusStats:
    """Lengths are in tokens, over the documents that have some."""

    documents: int
    empty_documents: int
    tokens: int
    types: int
    hapaxes: int
    min_length: int
    median_length: float
    mean_length: float
    max_length: int
    ngrams: list[NgramStats]


def corpus_stats(
    source: Source, text: TextOptions, options: StatsOptions, resources: Resources
) -> CorpusStats:
    corpus = read_corpus(source, text, resources, gaps=options.adjacent)
    lengths, documents = _length_histogram(corpus)
    wanted = ngram_lengths(options.ngrams)
    ngrams, words, _ = count_in_order(corpus, wanted[-1], resources, locate=False)
    by_length = {length: _ngram_stats(ngrams, words, length, options.top) for length in {1, *wanted}}
    total = int(documents.sum())
    middle = np.searchsorted(np.cumsum(documents), [(total + 1) // 2, total // 2 + 1])
    return CorpusStats(
        documents=len(corpus),
        empty_documents=len(corpus) - total,
        tokens=by_length[1].tokens,
        types=by_length[1].types,
        hapaxes=by_length[1].hapaxes,
        min_length=int(lengths[0]),
        median_length=float(lengths[middle].mean()),
        mean_length=by_length[1].tokens / total,
        max_length=int(lengths[-1]),
        ngrams=[by_length[length] for length in wanted],
    )


def _length_histogram(corpus: Corpus) -> np.ndarray:
    """The lengths above zero that occur, ascending, and how many documents have each."""
    histogram: Counter[int] = Counter()
    gap = gap_id(corpus.words)
    for ids, offsets in corpus.parts():
        lengths, documents = np.unique(document_lengths(ids, offsets, gap), return_counts=True)
        histogram.update(dict(zip(lengths.tolist(), documents.tolist(), strict=True)))
    del histogram[0]
    return np.array(sorted(histogram.items())).T


def _ngram_stats(ngrams: Ngrams, words: Strings, length: int, top: int) -> NgramStats:
    tokens = types = hapaxes = 0
    frequent, rare = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for chunk in ngrams.chunks(length, length):
        counts = ngrams.counts[chunk]
        tokens, types = tokens + int(counts.sum()), types + len(counts)
        hapaxes += int(np.count_nonzero(counts == 1))
        frequent.append(chunk.start + highest(counts, top))
        rare.append(chunk.start + highest(-counts, top))

    def listed(candidates: np.ndarray, sign: int) -> list[tuple[str, int]]:
        best = candidates[highest(sign * ngrams.counts[candidates], top)]
        spelt = words.take(ngrams.words_of(best, length).ravel()).tolist()
        terms = (" ".join(spelt[at : at + length]) for at in range(0, len(spelt), length))
        return list(zip(terms, ngrams.counts[best].tolist(), strict=True))

    lists = listed(np.concatenate(frequent), 1), listed(np.concatenate(rare), -1)
    return NgramStats(length, tokens, types, hapaxes, *lists)
