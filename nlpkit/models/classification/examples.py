"""Training documents, as tokens or as ready-made rows, and subsets of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.features.matrix import Rows, SparseRows, stack_rows
from nlpkit.runtime.spool import Spool, release

_PART_DOCUMENTS = 1 << 11  # each may bring in a few pages of its own


@dataclass(frozen=True)
class Examples:
    documents: Corpus | Rows
    targets: np.ndarray

    def __len__(self) -> int:
        return len(self.targets)

    def sizes(self) -> np.ndarray:
        """Each document's number of tokens or cells."""
        if isinstance(self.documents, np.ndarray):
            return np.full(len(self), self.documents.shape[1])
        return np.diff(
            self.documents.offsets if isinstance(self.documents, Corpus) else self.documents.indptr
        )

    def take(self, numbers: np.ndarray) -> "Examples":
        """These documents, in this order."""
        parts = np.array_split(numbers, len(numbers) // _PART_DOCUMENTS + 1)
        if isinstance(self.documents, Corpus):
            return Examples(_take_tokens(self.documents, parts), self.targets[numbers])
        return Examples(stack_rows(_take_rows(self.documents, parts)), self.targets[numbers])


def _places(offsets: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where these documents' items lie, and the documents' offsets once they are side by side."""
    starts = offsets[numbers]
    sizes = offsets[numbers + 1] - starts
    packed = np.concatenate([[0], np.cumsum(sizes)])
    return np.repeat(starts - packed[:-1], sizes) + np.arange(packed[-1]), packed


def _take_tokens(corpus: Corpus, parts: list[np.ndarray]) -> Corpus:
    ids, offsets, counts = Spool(np.int32), Spool(np.int64), np.zeros(len(corpus.words), np.int64)
    offsets.append(np.zeros(1))
    for numbers in parts:
        places, packed = _places(corpus.offsets, numbers)
        offsets.append(packed[1:] + len(ids))
        ids.append(part := corpus.ids[places])
        np.add.at(counts, part, 1)
        release(corpus.ids)
    return Corpus(ids.array(), offsets.array(), corpus.words, counts)


def _take_rows(rows: Rows, parts: list[np.ndarray]) -> Iterator[Rows]:
    for numbers in parts:
        if isinstance(rows, SparseRows):
            places, packed = _places(rows.indptr, numbers)
            yield SparseRows(rows.data[places], rows.indices[places], packed, rows.columns)
        else:
            yield rows[numbers]


def fold_numbers(targets: np.ndarray, folds: int) -> np.ndarray:
    """A fold for each of some shuffled documents, such that every fold has its share of each target."""
    numbers = np.empty(len(targets), np.int64)
    numbers[np.argsort(targets, kind="stable")] = np.arange(len(targets)) % folds
    return numbers
