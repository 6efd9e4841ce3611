"""The kinds of terms that a classifier may be built on, and their rows."""

from dataclasses import replace

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.features.counting import inverse_frequencies, weigh
from nlpkit.features.matrix import SparseRows, row_blocks, stack_rows
from nlpkit.features.options import VectorizeOptions
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.models.classification.options import ClassifierOptions
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions

_NGRAMS = {"word": ("1-2", "1-1"), "char": ("2-5",)}
_MAX_WORK_FOR_CHARACTERS = 1_500_000  # tokens times classes
# From this many documents on, n-grams that only one of them holds cost more than they teach.
_PRUNING_DOCUMENTS = {"word": 20_000, "char": 500}
_PHRASE_WEIGHT = 0.5
_SPACE = 32


def candidate_terms(corpus: Corpus, width: int, options: ClassifierOptions) -> list[VectorizeOptions]:
    """What the options leave open, the likeliest first."""
    tries_characters = options.ngrams is None and len(corpus.ids) * max(width, 3) <= _MAX_WORK_FOR_CHARACTERS
    candidates = []
    for analyzer in [options.analyzer] if options.analyzer else ["word", *["char"] * tries_characters]:
        for ngrams in [options.ngrams] if options.ngrams else _NGRAMS[analyzer]:
            prunes = ngrams != "1-1" and len(corpus) >= _PRUNING_DOCUMENTS[analyzer]
            terms = VectorizeOptions().replace(
                analyzer=analyzer,
                ngrams=ngrams,
                min_df=options.min_df or 1 + prunes,
                max_features=options.max_features,
            )
            candidates.append(weighted(terms, options.weighting or "tfidf", options))
    return candidates


def weighted(terms: VectorizeOptions, weighting: str, options: ClassifierOptions) -> VectorizeOptions:
    # Textbook Naive Bayes takes plain counts. The other solvers need rows of one length.
    plain = options.method == "naive-bayes" and weighting != "tfidf"
    tf = "log" if weighting == "tfidf" else None
    return terms.replace(method=weighting, tf=tf, norm="none" if plain else "l2")


def counting(terms: VectorizeOptions) -> VectorizeOptions:
    """The options that give the plain counts of the same terms."""
    return terms.replace(method="count", tf=None, norm=None)


def _phrase_factors(vectorizer: Vectorizer) -> np.ndarray | None:
    """Beside single words, n-grams get half their IDF: being rare, they would drown the words."""
    terms, lengths = vectorizer.terms, vectorizer.options.lengths
    if terms is None or vectorizer.options.analyzer != "word" or lengths[0] > 1 or lengths[-1] == 1:
        return None
    is_phrase = np.logical_or.reduceat(terms.data == _SPACE, terms.offsets[:-1])
    return np.where(is_phrase, np.float32(_PHRASE_WEIGHT), np.float32(1))


def weigh_fold(
    counter: Vectorizer, terms: VectorizeOptions, training: SparseRows, held_out: SparseRows
) -> list[SparseRows]:
    """Turn both parts' counts into the rows that a fit to the training part gives. The counts are used up."""
    frequencies = np.zeros(training.columns, np.int64)
    for block in row_blocks(training):
        frequencies += np.bincount(block.indices, minlength=len(frequencies))
    documents = int(np.count_nonzero(np.diff(training.indptr)))
    # Every weighting is a factor for each term, which is 0 for a term that the fit would not keep.
    factors = (frequencies >= terms.document_range(documents)[0]).astype(np.float64)
    if terms.method == "tfidf":
        factors *= inverse_frequencies(frequencies, documents, terms)
        if (halves := _phrase_factors(counter)) is not None:
            factors *= halves
    with_factors = terms.replace(method="tfidf")

    def weighed(counts: SparseRows) -> SparseRows:
        if terms.method == "binary":
            counts.data[:] = 1
        return weigh(counts, np.diff(counts.indptr), factors, counter.mean_length, with_factors)

    return [stack_rows(map(weighed, row_blocks(part))) for part in (training, held_out)]


def fit_terms(
    corpus: Corpus, text: TextOptions, terms: VectorizeOptions, resources: Resources
) -> tuple[Vectorizer, SparseRows]:
    vectorizer, rows = Vectorizer.fit_transform(corpus, text, terms, resources)
    if terms.method != "tfidf" or (factors := _phrase_factors(vectorizer)) is None:
        return vectorizer, rows
    for block in row_blocks(rows):
        values, sizes = block.data * factors[block.indices], np.diff(block.indptr)
        lengths = np.sqrt(np.add.reduceat(np.square(values), block.indptr[:-1][sizes > 0]))
        np.divide(values, np.repeat(lengths, sizes[sizes > 0]), out=block.data)
    return replace(vectorizer, idf=vectorizer.idf * factors), rows
