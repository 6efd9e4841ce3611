"""Estimate a model from a corpus, by interpolated modified Kneser-Ney (Chen and Goodman, 1998)."""

from collections.abc import Iterator

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.corpus.ngrams import Ngrams, count_ngrams
from nlpkit.models.language.model import END, MARKERS, START, UNKNOWN, LanguageModel, with_markers
from nlpkit.models.language.options import NgramOptions
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.progress import log, progress
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.spool import Spool, release
from nlpkit.runtime.strings import Strings, StringTable
from nlpkit.text.options import TextOptions

_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])
_RUN = 1 << 20


def estimate(corpus: Corpus, options: NgramOptions, text: TextOptions, resources: Resources) -> LanguageModel:
    marked = _marked_corpus(corpus, options.min_count)
    ngrams = count_ngrams(marked, options.order, resources)
    ngrams.at.clear()
    starts, contexts = ngrams.starts, ngrams.starts[-2]
    what = f"A model of {starts[-1]:,} n-grams"
    resources.require(8 * starts[-1] + 12 * contexts, what, "lower --order or raise --min-count")

    # Kneser-Ney counts a shorter n-gram once for each word that has come before it.
    children, continuations = np.zeros((2, contexts + 1), np.int32)
    for chunk in ngrams.chunks(2, options.order):
        np.add.at(children[1:], ngrams.prefixes[chunk], np.int32(1))
        if options.smoothing == "kneser-ney":
            np.add.at(continuations, ngrams.suffixes[chunk], np.int32(1))
    children[0] = starts[1]
    np.cumsum(children, out=children)

    def counts_of(run: slice) -> np.ndarray:
        counts = ngrams.counts[run].copy()
        if run.start < contexts:  # nothing comes before <s>, so n-grams that begin with it keep their counts
            np.copyto(counts, continuations[run], where=continuations[run] > 0)
        if run.start <= START:
            counts[START - run.start] = 0
        return counts

    probabilities, backoffs = np.empty(starts[-1], np.float32), np.empty(contexts, np.float32)
    probabilities[: starts[1]] = 1 / (starts[1] - 1)
    with progress("Smoothing", starts[-1], " n-grams") as advance:
        for length in range(1, options.order + 1):
            discounts = np.zeros(4)
            if options.smoothing == "kneser-ney":
                discounts = _discounts(map(counts_of, ngrams.chunks(length, length)), length)
            for edges, weights in _context_runs(ngrams, length, children, backoffs):
                run = slice(edges[0], edges[-1])
                if length > 1:
                    probabilities[run] = probabilities[ngrams.suffixes[run]]
                _interpolate(edges - edges[0], counts_of(run), discounts, probabilities[run], weights)
                advance(run.stop - run.start)
    probabilities[START] = 0
    with np.errstate(divide="ignore"):
        np.log10(np.minimum(probabilities, 1, out=probabilities), out=probabilities)
        np.log10(backoffs, out=backoffs)
    return LanguageModel(
        options, text, marked.words, starts, ngrams.last_words, children, probabilities, backoffs
    )


def _marked_corpus(corpus: Corpus, min_count: int) -> Corpus:
    """The corpus with <s> and </s> around each document, and <unk> for rare words."""
    vocabulary, frequent = StringTable(), int(np.count_nonzero(corpus.counts >= min_count))
    vocabulary.add(Strings.from_list(MARKERS))
    numbers = np.full(len(corpus.words), UNKNOWN, np.int32)
    numbers[:frequent] = vocabulary.add(corpus.words.take(np.arange(frequent)))
    if numbers.max() <= END:
        raise NlpkitError(f"No word occurs at least {min_count:,} times. Lower --min-count, or add text.")
    numbers[frequent:] = np.maximum(vocabulary.find(corpus.words)[frequent:], UNKNOWN)
    ids, offsets = Spool(np.int32), Spool(np.int64)
    offsets.append(np.zeros(1))
    counts = np.zeros(len(vocabulary), np.int64)
    for part, part_offsets in corpus.parts():
        part, part_offsets = with_markers(numbers[part], part_offsets)
        offsets.append(part_offsets[1:] + len(ids))
        ids.append(part)
        np.add.at(counts, part, 1)
    return Corpus(ids.array(), offsets.array(), vocabulary.strings(), counts)


def _discounts(counts: Iterator[np.ndarray], length: int) -> np.ndarray:
    """What to take from a count of 0, 1, 2, and 3 or more."""
    seen = sum((np.bincount(np.minimum(part, 5), minlength=6) for part in counts), np.zeros(6))
    if seen[1:4].all():
        count = np.arange(1, 4)
        discounts = count - (count + 1) * seen[1] / (seen[1] + 2 * seen[2]) * seen[2:5] / seen[1:4]
        if (discounts > 0).all():
            return np.concatenate([[0], discounts])
    log.info(
        f"The text is too small or too repetitive to fit the {length}-gram discounts; using 0.5, 1, 1.5."
    )
    return _FALLBACK_DISCOUNTS


def _context_runs(
    ngrams: Ngrams, length: int, children: np.ndarray, backoffs: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Runs of the contexts of n-grams of this length: where their children start, and their backoffs."""
    if length == 1:
        yield np.array(ngrams.starts[:2], np.int32), np.empty(1, np.float32)
        return
    first, end = ngrams.starts[length - 2 : length]
    while first < end:
        enough = np.int32(min(int(children[first]) + _RUN, int(children[-1])))
        last = min(max(int(children.searchsorted(enough)), first + 1), end)
        yield children[first : last + 1], backoffs[first:last]
        release(ngrams.counts)
        release(ngrams.suffixes)
        first = last


@kernel
def _interpolate(
    edges: np.ndarray,
    counts: np.ndarray,
    discounts: np.ndarray,
    probabilities: np.ndarray,
    backoffs: np.ndarray,
) -> None:
    """`probabilities` comes in with each n-gram's suffix's, and leaves with its own."""
    for context in range(len(edges) - 1):
        total = saved = 0.0
        for i in range(edges[context], edges[context + 1]):
            total += counts[i]
            saved += discounts[min(counts[i], 3)]
        backoffs[context] = saved / total if total else 1
        for i in range(edges[context], edges[context + 1]):
            probabilities[i] = (counts[i] - discounts[min(counts[i], 3)] + saved * probabilities[i]) / total
