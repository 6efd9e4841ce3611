"""GloVe (Pennington et al., 2014): fit dot products to log co-occurrence counts, by AdaGrad.

Step s of an epoch pairs each class a of words with class `a ^ s`. Those pairs share no rows, so workers
need no locks, and the result is the same for any number of threads or Dask workers.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nlpkit.corpus.cooccurrence import Cooccurrence
from nlpkit.embeddings.training.epochs import Advance, Run, run_epochs
from nlpkit.runtime.bits import prefetch
from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.lanes import LANES, aligned_zeros, load, padded_width, prefetch_row, splat, store, total
from nlpkit.runtime.random import random_below, random_bits
from nlpkit.runtime.spool import release
from nlpkit.runtime.workers import Workers, open_workers

_BIAS, _SQUARES, _BIAS_SQUARES, _MOVES = range(4)  # the columns of `extras`
_POWER = np.float32(0.75)
_AHEAD = 6
# A little weight decay, and a rate that falls to zero over the second half, both raise every score.
_WEIGHT_DECAY = np.float32(0.015)


class Weights(NamedTuple):
    """Of one class, or of several along a first axis. A word's row is followed by its context's."""

    vectors: np.ndarray  # float32 [2 * words, padded width]
    extras: np.ndarray  # float32 [2 * words, 4]; a row has one AdaGrad sum, not one for each number


@dataclass(frozen=True)
class Job:
    weights: dict[int, Weights]  # by class
    blocks: list[tuple[int, int, np.ndarray]]  # the rows' class, the columns' class, the cells
    sweep: int
    classes: int
    dim: int
    x_max: float
    rate: float


def train_job(job: Job) -> tuple[dict[int, Weights], list[float]]:
    """A worker's task. It returns the weights, because in a cluster they are not the sender's."""
    weights = {
        number: Weights(*(np.require(array, requirements=["C", "W"]) for array in arrays))
        for number, arrays in job.weights.items()
    }
    numbers = np.array([job.dim, math.log(job.x_max), job.rate], np.float32)
    settings = job.sweep, job.classes.bit_length() - 1, *numbers
    return weights, [
        _train_block(np.require(cells, requirements=["C", "W"]), weights[a], weights[b], *settings)
        for a, b, cells in job.blocks
    ]


def train_glove(matrix: Cooccurrence, run: Run) -> tuple[np.ndarray, list[float]]:
    """The vectors and each epoch's loss. Each block of the matrix is shuffled in place."""
    run.require_rows(4 * len(matrix.words))
    with open_workers(run.resources) as workers:
        trainer = GloveTrainer(matrix, run, workers)
        losses = run_epochs(trainer, run)
    return trainer.result(), losses


class GloveTrainer:
    rounds = 2  # sweeps

    def __init__(self, matrix: Cooccurrence, run: Run, workers: Workers) -> None:
        self.matrix, self.run, self.workers = matrix, run, workers
        self.dim = dim = run.chosen.dim
        classes, rows = matrix.classes, 2 * math.ceil(len(matrix.words) / matrix.classes)
        random = np.random.default_rng(run.seed)
        self.vectors = aligned_zeros(classes * rows, padded_width(dim)).reshape(classes, rows, -1)
        for vectors in self.vectors:
            vectors[:, :dim] = (random.random((rows, dim), np.float32) - 0.5) / dim
        self.extras = np.ones((classes, rows, 4), np.float32)
        self.extras[..., _BIAS] = 0
        self.state = {"vectors": self.vectors, "extras": self.extras}
        if run.transfer is not None:
            for side in (0, 1):
                self.vectors[(*self._places(run.transfer.words, side), slice(dim))] = run.transfer.vectors / 2

        # A job takes two groups of classes. Threads balance better with many; a cluster sends less with few.
        jobs = workers.count * (1 if run.resources.scheduler else 4)
        self.groups = np.arange(classes).reshape(min(classes, 1 << (2 * jobs - 1).bit_length()), -1).tolist()
        self._streams = matrix.cells.nbytes > run.resources.budget // 4
        self._terms, self.chance_loss = 0, 1.0
        key = random.integers(2**64, dtype=np.uint64)
        for edges in np.lib.stride_tricks.sliding_window_view(matrix.starts, classes + 1)[::classes]:
            self._terms += _shuffle_blocks(matrix.cells, edges.copy(), key)
            largest = matrix.cells["count"][edges[0] : edges[-1]].max(initial=1)
            self.chance_loss = max(self.chance_loss, math.log(largest) ** 2 / 2)
            self._let_go()

    def result(self) -> np.ndarray:
        """Each word's vector plus its context's."""
        release(self.matrix.cells)
        sums = self.vectors[:, ::2, : self.dim] + self.vectors[:, 1::2, : self.dim]
        return sums.swapaxes(0, 1).reshape(-1, self.dim)[: len(self.matrix.words)]

    def train_round(self, epoch: int, number: int, advance: Advance) -> tuple[float, int]:
        if (transfer := self.run.transfer) is not None:
            for side in (0, 1):
                self.extras[(*self._places(transfer.words, side), _MOVES)] = not transfer.holds(epoch)
        losses = []
        remaining = 1 - (epoch + number / self.rounds) / self.run.chosen.epochs
        rate = self.run.chosen.learning_rate * min(1, 2 * remaining)
        for step in range(len(self.groups)):
            jobs = [
                self._job(group, step, number, rate)
                for group in range(len(self.groups))
                if group <= group ^ step
            ]
            for job, (weights, block_losses) in zip(jobs, self.workers.map(train_job, jobs), strict=True):
                for word_class, (vectors, extras) in weights.items():
                    if vectors is not job.weights[word_class].vectors:
                        self.vectors[word_class], self.extras[word_class] = vectors, extras
                losses += block_losses
            self._let_go()
            advance(0.5 / len(self.groups))
        return math.fsum(losses), self._terms // 2

    def _job(self, group: int, step: int, sweep: int, rate: float) -> Job:
        """The steps of the epoch that pair this group's classes with those of group `group ^ step`."""
        own, other, classes = self.groups[group], self.groups[group ^ step], self.matrix.classes
        blocks = []
        for a, b in ((a, a ^ s) for s in self.groups[step] for a in own if a <= a ^ s):
            for rows, columns in dict.fromkeys([(a, b), (b, a)]):
                start, end = self.matrix.starts[rows * classes + columns :][:2]
                blocks.append((rows, columns, self.matrix.cells[start:end]))
        weights = {number: Weights(self.vectors[number], self.extras[number]) for number in own + other}
        return Job(weights, blocks, sweep, classes, self.dim, self.run.chosen.x_max, rate)

    def _places(self, words: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
        return words % self.matrix.classes, 2 * (words // self.matrix.classes) + side

    def _let_go(self) -> None:
        if self._streams:
            release(self.matrix.cells)


@kernel
def _shuffle_blocks(cells: np.ndarray, edges: np.ndarray, key: np.uint64) -> int:
    """Returns how many cells of the whole symmetric matrix these stand for."""
    terms = 0
    for block in range(len(edges) - 1):
        for i in range(edges[block], edges[block + 1]):
            this = cells[i]
            that = cells[i + random_below(random_bits(key, i), edges[block + 1] - i)]
            this.row, that.row = that.row, this.row
            this.column, that.column = that.column, this.column
            this.count, that.count = that.count, this.count
            terms += 1 + (this.row != this.column)
    return terms


@helper
def _adapt(extras: np.ndarray, row: int, gradient: float, mean_square: float, rate: float) -> float:
    """Update a row's bias and its AdaGrad sums. Returns the rate for its vector."""
    own_rate = rate * extras[row, _MOVES] / math.sqrt(extras[row, _SQUARES])
    extras[row, _SQUARES] += gradient * rate * gradient * rate * mean_square
    extras[row, _BIAS] -= gradient / math.sqrt(extras[row, _BIAS_SQUARES])
    extras[row, _BIAS_SQUARES] += gradient * gradient
    return own_rate


@helper
def _fit(
    a: Weights, i: int, b: Weights, j: int, target: float, weight: float, dim: float, rate: float
) -> float:
    """Move row i of `a` and row j of `b` so that their product nears the target. Returns twice the loss."""
    width = a.vectors.shape[1]
    product = squares_a = squares_b = splat(0.0)
    for at in range(0, width, LANES):
        x, y = load(a.vectors, i * width + at), load(b.vectors, j * width + at)
        product, squares_a, squares_b = product + x * y, squares_a + x * x, squares_b + y * y
    error = total(product) + a.extras[i, _BIAS] + b.extras[j, _BIAS] - target
    gradient, decay = weight * error, weight * _WEIGHT_DECAY
    rate_a = _adapt(a.extras, i, gradient, total(squares_b) / dim, rate)
    rate_b = _adapt(b.extras, j, gradient, total(squares_a) / dim, rate)
    keep_a, step_a = splat(1 - rate_a * decay), splat(rate_a * gradient)
    keep_b, step_b = splat(1 - rate_b * decay), splat(rate_b * gradient)
    for at in range(0, width, LANES):
        x, y = load(a.vectors, i * width + at), load(b.vectors, j * width + at)
        store(a.vectors, i * width + at, x * keep_a - step_a * y)
        store(b.vectors, j * width + at, y * keep_b - step_b * x)
    return gradient * error


@helper
def _rows_of(cells: np.ndarray, at: int, sweep: int, shift: int) -> tuple[int, int]:
    """The rows that the cell trains in this sweep: a word's and a context's, one way round or the other."""
    side = (at + sweep) & 1
    return 2 * (cells[at].row >> shift) + side, 2 * (cells[at].column >> shift) + 1 - side


@kernel(fastmath=True)
def _train_block(
    cells: np.ndarray,
    rows: Weights,
    columns: Weights,
    sweep: int,
    shift: int,
    dim: float,
    log_x_max: float,
    rate: float,
) -> float:
    """Returns the summed loss. A word's place in its class is `word >> shift`."""
    loss = 0.0
    for at in range(len(cells)):
        if at + _AHEAD < len(cells):
            i, j = _rows_of(cells, at + _AHEAD, sweep, shift)
            prefetch_row(rows.vectors, i)
            prefetch_row(columns.vectors, j)
            prefetch(rows.extras, 4 * i)
            prefetch(columns.extras, 4 * j)
        if sweep and cells[at].row == cells[at].column:
            continue
        i, j = _rows_of(cells, at, sweep, shift)
        target = math.log(cells[at].count)
        weight = math.exp(_POWER * (min(target, log_x_max) - log_x_max))
        loss += _fit(rows, i, columns, j, target, weight, dim, rate)
    return loss / 2
