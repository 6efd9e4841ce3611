"""The kinds of terms that a classifier may be built on, and their rows."""

from dataclasses import replace

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.features.matrix import SparseRows, row_blocks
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


def fit_terms(
    corpus: Corpus, text: TextOptions, terms: VectorizeOptions, resources: Resources
) -> tuple[Vectorizer, SparseRows]:
    """Beside single words, n-grams get half their IDF: being rare, they would drown the words."""
    vectorizer, rows = Vectorizer.fit_transform(corpus, text, terms, resources)
    if terms.method != "tfidf" or terms.analyzer != "word" or terms.lengths[0] > 1 or terms.lengths[-1] == 1:
        return vectorizer, rows
    assert vectorizer.terms is not None
    is_phrase = np.logical_or.reduceat(vectorizer.terms.data == _SPACE, vectorizer.terms.offsets[:-1])
    factors = np.where(is_phrase, np.float32(_PHRASE_WEIGHT), np.float32(1))
    for block in row_blocks(rows):
        values, sizes = block.data * factors[block.indices], np.diff(block.indptr)
        lengths = np.sqrt(np.add.reduceat(np.square(values), block.indptr[:-1][sizes > 0]))
        np.divide(values, np.repeat(lengths, sizes[sizes > 0]), out=block.data)
    return replace(vectorizer, idf=vectorizer.idf * factors), rows
