"""The weights of a Word2Vec or fastText model, and how a batch trains them."""

import math
from dataclasses import dataclass

import numpy as np

from nlpkit.embeddings.training.batches import Batch
from nlpkit.embeddings.training.objectives import GROUP, RowLists, Scratch
from nlpkit.embeddings.training.passes import BLOCK, SLOTS, Rows
from nlpkit.embeddings.training.windows import train_windows
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.lanes import LANES, aligned_zeros


@dataclass(frozen=True)
class Network:
    """With neither `negative` nor `paths`, the objective is the full softmax."""

    inputs: np.ndarray  # float32 [rows, padded width]
    outputs: np.ndarray
    dim: int
    window: int
    cbow: bool
    negative: int | None = None
    paths: RowLists | None = None  # each word's turns in the Huffman tree
    parts: RowLists | None = None  # each word's input rows; None if word w is simply row w

    @property
    def is_softmax(self) -> bool:
        return self.negative is None and self.paths is None

    @property
    def chance_loss(self) -> float:
        """About the loss of a model that knows nothing."""
        if self.negative is not None:
            return (self.negative + 1) * math.log(2)
        return math.log(len(self.outputs) + 1)

    @property
    def work_per_word(self) -> float:
        """A word's cost, where plain skip-gram with the usual settings is about 1."""
        outputs = len(self.outputs) if self.is_softmax else (self.negative or 11) + 1
        rows = 1 if self.parts is None else len(self.parts.rows) / (len(self.parts.offsets) - 1)
        return self.inputs.shape[1] * (outputs * (2 if self.cbow else self.window + 1) + 4 * rows) / 4500

    def row_uses(self, word_counts: np.ndarray, noise_shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How hard text with these counts works each input and output row, in usual skip-gram windows."""
        uses = word_counts * (self.window + 1) / 6
        if self.paths is not None:
            inputs, outputs = 4 * uses, _sum_by_row(self.paths, uses, len(self.outputs))
        else:
            noise = uses if self.is_softmax else noise_shares * uses.sum()
            inputs, outputs = uses, (uses + 3 * noise) / 4
        return inputs if self.parts is None else _sum_by_row(self.parts, inputs, len(self.inputs)), outputs

    def train(self, batch: Batch, first_rate: float, last_rate: float) -> tuple[float, int]:
        """Train in place. Returns the summed loss and the number of predictions."""
        width = self.inputs.shape[1]
        blocks = -(-len(self.outputs) // BLOCK) if self.is_softmax else 1
        rows = Rows(np.zeros(GROUP, np.int64), np.zeros(BLOCK, np.int64), np.zeros(BLOCK, np.int64), self.dim)
        scratch = Scratch(rows, np.zeros(LANES, np.float32), aligned_zeros(blocks, GROUP * SLOTS))
        return train_windows(
            self.inputs,
            self.outputs,
            batch,
            self.window,
            first_rate,
            last_rate,
            self.negative,
            self.paths,
            self.is_softmax or None,
            self.parts,
            aligned_zeros(0 if self.parts is None else 2 << (2 * self.window).bit_length(), width),
            aligned_zeros(2, width) if self.cbow else None,
            np.zeros(2 * self.window, np.int64),
            scratch,
        )


def _sum_by_row(lists: RowLists, by_word: np.ndarray, rows: int) -> np.ndarray:
    return np.bincount(lists.rows, np.repeat(by_word, np.diff(lists.offsets)), rows)


def huffman_paths(counts: np.ndarray) -> RowLists:
    """For words in falling order of count, the inner nodes above each, and the turn taken at each."""
    size = len(counts)
    parents, is_second = np.zeros(2 * size - 1, np.int64), np.zeros(2 * size - 1, np.bool_)
    _join_rarest(np.concatenate([counts, np.zeros(size - 1, np.int64)]), parents, is_second)
    root = 2 * size - 2
    words = nodes = np.arange(size)
    steps = []
    while len(nodes):
        steps.append((words, parents[nodes] - size, 1 - 2 * is_second[nodes].astype(np.float32)))
        below_root = parents[nodes] != root
        words, nodes = words[below_root], parents[nodes][below_root]
    owners, rows, signs = map(np.concatenate, zip(*steps, strict=True))
    order = np.argsort(owners, kind="stable")
    return RowLists(
        np.searchsorted(owners[order], np.arange(size + 1)), rows[order].astype(np.int32), signs[order]
    )


@kernel
def _join_rarest(counts: np.ndarray, parents: np.ndarray, is_second: np.ndarray) -> None:
    """Leaves are sorted and inner nodes come out sorted, so the rarest node heads one of two queues."""
    size = (len(counts) + 1) // 2
    leaf, inner = size - 1, size
    for parent in range(size, len(counts)):
        for turn in range(2):
            if leaf >= 0 and (inner == parent or counts[leaf] <= counts[inner]):
                child, leaf = leaf, leaf - 1
            else:
                child, inner = inner, inner + 1
            counts[parent] += counts[child]
            parents[child], is_second[child] = parent, turn == 1
