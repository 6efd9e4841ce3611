"""The terms that mark each document, or one corpus against another."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from nlpkit.analysis.options import KeywordOptions
from nlpkit.analysis.ranking import highest
from nlpkit.corpus.corpus import read_corpus
from nlpkit.features.matrix import SparseRows, column_sums, row_blocks
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.io.source import Source
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions


class Keyword(NamedTuple):
    document: int  # from 1
    term: str
    score: float


class Keyness(NamedTuple):
    term: str
    score: float
    frequency: int
    reference_frequency: int


def document_keywords(
    source: Source, text: TextOptions, options: KeywordOptions, resources: Resources
) -> Iterator[Iterable[tuple[int, str, float]]]:
    """Batches of each document's terms with the highest (1 + ln count) x ln(N/df), scaled to unit length."""
    corpus = read_corpus(source, text, resources, gaps=options.adjacent)
    # The usual smoothed IDF never falls below 1, which puts "the" at the top of any long document.
    vectorizer, blocks = Vectorizer.fit_blocks(
        corpus, text, options.vectorizing(tf="log", idf="plain"), resources
    )
    if not vectorizer.idf.any():
        raise NlpkitError(
            f"No term tells the documents of {source.name} apart; it has {vectorizer.documents} with words. "
            "Give several documents, or compare with another corpus through --against."
        )
    assert vectorizer.terms is not None
    first = 1
    for block in blocks:
        cells = top_cells(block, options.top)
        terms = vectorizer.terms.take(block.indices[cells]).tolist()
        documents = np.searchsorted(block.indptr, cells, "right") + (first - 1)
        yield zip(documents.tolist(), terms, block.data[cells].tolist(), strict=True)
        first += len(block)


def top_cells(rows: SparseRows, top: int) -> np.ndarray:
    """Each row's largest cells, row by row and largest first. Ties keep their order."""
    sizes = np.diff(rows.indptr)
    if min(top, sizes.max(initial=0)) <= 100:
        return _insert_top_cells(rows.data, rows.indptr, min(top, 100))
    order = np.lexsort((-rows.data, rows.cell_rows()))
    return order[np.arange(len(order)) - np.repeat(rows.indptr[:-1], sizes) < top]


@kernel
def _insert_top_cells(data: np.ndarray, indptr: np.ndarray, top: int) -> np.ndarray:
    cells = np.empty(len(data), np.int64)
    end = 0
    for row in range(len(indptr) - 1):
        start = end
        for cell in range(indptr[row], indptr[row + 1]):
            place = end
            while place > start and data[cells[place - 1]] < data[cell]:
                cells[place] = cells[place - 1]
                place -= 1
            cells[place] = cell
            end += end - start < top
    return cells[:end]


def corpus_keywords(
    source: Source, reference: Source, text: TextOptions, options: KeywordOptions, resources: Resources
) -> list[Keyness]:
    """The terms more frequent in `source` than in `reference`, by Dunning's log-likelihood ratio."""
    reference.files()  # a missing file shows before the long work
    corpus = read_corpus(source, text, resources, gaps=options.adjacent)
    vectorizer, blocks = Vectorizer.fit_blocks(corpus, text, options.vectorizing(method="count"), resources)
    here = column_sums(blocks, vectorizer.width)
    other = read_corpus(reference, text, resources, gaps=options.adjacent)
    there = column_sums(row_blocks(vectorizer.transform(other, resources)), vectorizer.width)
    scores = log_likelihood(here, corpus.tokens, there, other.tokens)
    best = highest(scores, options.top, above=0)
    assert vectorizer.terms is not None
    counts = (each[best].astype(np.int64).tolist() for each in (here, there))
    return list(map(Keyness, vectorizer.terms.take(best).tolist(), scores[best].tolist(), *counts))


def log_likelihood(here: np.ndarray, size: Any, there: np.ndarray, other_size: Any) -> np.ndarray:
    """G² of each term's counts in two corpora of these sizes; 0 unless it is more frequent in the first."""
    rate = (here + there) / (size + other_size)

    def part(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
        return observed * np.log(np.divide(observed, expected, out=np.ones(len(rate)), where=observed > 0))

    return 2 * (part(here, size * rate) + part(there, other_size * rate)) * (here * other_size > there * size)
