"""Choose a corpus's terms, put them in code-point order, and spell them.

With words numbered in code-point order, a depth-first walk from each n-gram to those that extend it
meets the terms in that order too. So only words are ever sorted as strings.
"""

from dataclasses import dataclass, replace

import numpy as np

from nlpkit.corpus.corpus import Corpus, gap_id
from nlpkit.corpus.ngrams import Ngrams, count_ngrams, renumbered
from nlpkit.features.options import TermOptions
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.ordering import code_point_order
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.spool import Spool
from nlpkit.runtime.strings import NEWLINE, Strings, as_bytes, copy_bytes

_SPACE = 32
_STEP = 1 << 18  # n-grams that one call of the walk visits
_BUFFER_BYTES = 8 << 20


@dataclass(frozen=True)
class Vocabulary:
    """The chosen terms, and where they occur in the corpus that they came from."""

    terms: Strings
    documents: np.ndarray  # int64, how many documents hold each term
    columns: np.ndarray  # int32, each n-gram's term, or -1
    at: list[np.ndarray]  # `Ngrams.at` for the terms' lengths


def count_in_order(
    corpus: Corpus, longest: int, resources: Resources, min_documents: int = 1, locate: bool = True
) -> tuple[Ngrams, Strings, np.ndarray]:
    """The corpus's n-grams, on words that are numbered in code-point order; those words; each id's rank."""
    order = code_point_order(corpus.words)
    order = order[order != gap_id(corpus.words)]
    ranks = np.full(len(corpus.words), -1, np.int32)
    ranks[order] = np.arange(len(order))
    if longest > 1:
        ngrams = count_ngrams(
            corpus, longest, resources, min_documents=min_documents, ranks=ranks, locate=locate
        )
    else:  # putting the counts in order is cheaper than renumbering every token
        by_id = count_ngrams(corpus, 1, resources)
        counts, documents = by_id.counts[order], by_id.documents[order]
        ngrams = replace(by_id, starts=[0, len(order)], counts=counts, documents=documents, at=[])
    return ngrams, corpus.words.take(order), ranks


def choose_terms(
    corpus: Corpus, documents: int, options: TermOptions, spaced: bool, resources: Resources
) -> Vocabulary:
    """`documents` is how many have tokens, and `spaced` says whether spaces join a term's units."""
    least, most = options.document_range(documents)
    lengths = options.lengths
    ngrams, words, ranks = count_in_order(corpus, lengths[-1], resources, least)
    if (least, most) != (1, documents):
        log.info(
            f"Keeping terms that are in {least:,} to {min(most, documents):,} of {documents:,} documents."
        )
    size, lowest_count, ties = _cut_off(ngrams, lengths, least, most, options.max_features)
    if not size:
        cause = f"none is in {least:,} to {most:,} documents. Lower --min-df or raise --max-df"
        if (least, most) == (1, documents):
            cause = f"no document has {count(lengths[0], 'token')} in a row. Use shorter --ngrams"
        raise NlpkitError(f"No terms are left: {cause}.")
    # Rows look both of these up at random: a column for each n-gram, and an IDF for each term.
    what = f"Keeping {size:,} of {len(ngrams.counts):,} n-grams"
    resources.require(1.25 * (4 * len(ngrams.counts) + 8 * size), what, "use --min-df or --hash-buckets")

    columns = np.full(len(ngrams.counts), -1, np.int32)
    terms, frequencies = _spell(ngrams, words, lengths, spaced, (least, most, lowest_count), ties, columns)
    if spaced and lengths[-1] > 1 and ((words.data < _SPACE) & (words.data != NEWLINE)).any():
        # A control character sorts before the space that joins words, which the walk takes for lowest.
        order = code_point_order(terms)
        terms, frequencies = terms.take(order), frequencies[order]
        columns = renumbered(columns, np.argsort(order).astype(np.int32))
    if lengths[-1] == 1:
        return Vocabulary(terms, frequencies, renumbered(ranks, columns), [corpus.ids])
    return Vocabulary(terms, frequencies, columns, ngrams.at[lengths[0] - 1 :])


def _cut_off(
    ngrams: Ngrams, lengths: range, least: int, most: int, limit: int | None
) -> tuple[int, int, int]:
    """How many terms stay, the lowest count among them, and how many with just that count stay."""
    size, values, totals = 0, [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for chunk in ngrams.chunks(lengths[0], lengths[-1]):
        allowed = (ngrams.documents[chunk] >= least) & (ngrams.documents[chunk] <= most)
        size += int(np.count_nonzero(allowed))
        if limit is not None:
            distinct, repeats = np.unique(ngrams.counts[chunk][allowed], return_counts=True)
            values.append(distinct)
            totals.append(repeats)
    if limit is None or size <= limit:
        return size, 0, 0
    counts, terms = np.concatenate(values), np.concatenate(totals)
    falling = np.argsort(-counts)
    lowest = int(counts[falling][np.searchsorted(np.cumsum(terms[falling]), limit)])
    return limit, lowest, limit - int(terms[counts > lowest].sum())


def _spell(
    ngrams: Ngrams,
    words: Strings,
    lengths: range,
    spaced: bool,
    limits: tuple[int, int, int],
    ties: int,
    columns: np.ndarray,
) -> tuple[Strings, np.ndarray]:
    """Walk the n-grams, filling in `columns`. Returns the terms and their numbers of documents."""
    data, offsets, frequencies = Spool(np.uint8), Spool(np.int64), Spool(np.int64)
    offsets.append(np.zeros(1))
    starts = np.array(ngrams.starts)
    cursors, term_ends = starts[:-1].copy(), np.zeros(len(starts), np.int64)
    term = np.empty(lengths[-1] * int(np.diff(words.offsets).max()) + 16, np.uint8)
    text = np.empty(_BUFFER_BYTES + len(term), np.uint8)
    ends, documents = np.empty((2, _STEP), np.int64)
    tree = (starts, ngrams.prefixes, ngrams.last_words, ngrams.counts, ngrams.documents)
    spelling = (as_bytes(words.data), words.offsets, int(spaced), term, term_ends)
    depth = 0
    while depth >= 0:
        state = (cursors, depth, ties, len(frequencies))
        depth, ties, found = _walk(
            tree, spelling, lengths[0], limits, state, (columns, text, ends, documents)
        )
        if found:
            offsets.append(ends[:found] + len(data))
            data.append(text[: ends[found - 1]])
            frequencies.append(documents[:found])
        ngrams.release()
    return Strings(as_bytes(data.array()), offsets.array()), frequencies.array()


@kernel
def _walk(
    tree: tuple, spelling: tuple, shortest: int, limits: tuple, state: tuple, results: tuple
) -> tuple[int, int, int]:
    """Go on with the walk until a buffer is full. Returns the depth (-1 at the end), ties left, terms found.

    `cursors[d]` is the next n-gram of length d + 1, and `term[:term_ends[d]]` spells the prefix it needs.
    """
    starts, prefixes, last_words, counts, documents = tree
    word_data, word_offsets, space, term, term_ends = spelling
    least, most, lowest_count = limits
    cursors, depth, ties, first_column = state
    columns, text, ends, frequencies = results
    found = at = visited = 0
    while depth >= 0 and visited < _STEP and at < _BUFFER_BYTES:
        ngram = cursors[depth]
        if ngram == starts[depth + 1] or (depth > 0 and prefixes[ngram] != cursors[depth - 1] - 1):
            depth -= 1
            continue
        cursors[depth] += 1
        visited += 1
        start = word_offsets[last_words[ngram]]
        length = word_offsets[last_words[ngram] + 1] - start - 1
        copy_bytes(word_data, start, length, term, term_ends[depth])
        end = term_ends[depth] + length
        term[end] = _SPACE
        term_ends[depth + 1] = end + space
        allowed = depth + 1 >= shortest and least <= documents[ngram] <= most
        if allowed and (counts[ngram] > lowest_count or (counts[ngram] == lowest_count and ties > 0)):
            ties -= counts[ngram] == lowest_count
            copy_bytes(term, 0, end, text, at)
            text[at + end] = NEWLINE
            at += end + 1
            columns[ngram], ends[found], frequencies[found] = first_column + found, at, documents[ngram]
            found += 1
        depth += depth + 1 < len(cursors)
    return depth, ties, found
