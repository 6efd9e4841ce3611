"""Repeatable and distributed training: workers train private copies, which are merged after each round.

A copy holds only the rows that its batch touches, so a round's cost does not grow with the vocabulary.

Summing the copies' changes is right for a row that is seldom used. A busy row, though, reaches the same
resting place in every copy, and the sum would overshoot it. So each row takes at once only the share of
the sum that it can bear, and the rest over the next rounds, when later changes can still cancel it.
This is Nesterov momentum with a coefficient for each row. Nothing is dropped, so slow drifts keep pace.
"""

from dataclasses import dataclass, replace

import numpy as np

from nlpkit.embeddings.training.batches import Batch
from nlpkit.embeddings.training.network import Network
from nlpkit.embeddings.training.objectives import RowLists
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.lanes import LANES, aligned_zeros, load, splat, store
from nlpkit.runtime.workers import Workers

_MERGE_ROWS = 8192
# At rate r, one use takes a row about r * _STIFFNESS of the way to rest, in its fastest direction.
_STIFFNESS = 15


@dataclass(frozen=True)
class Job:
    network: Network
    batch: Batch
    first_rate: float
    last_rate: float

    def train(self) -> tuple[float, int]:
        return self.network.train(self.batch, self.first_rate, self.last_rate)


def train_job(job: Job) -> tuple[np.ndarray, np.ndarray, tuple[float, int]]:
    """A worker's task. It returns the weights, because in a cluster they are not the sender's."""
    inputs, outputs = (
        np.require(each, requirements=["C", "W"]) for each in (job.network.inputs, job.network.outputs)
    )
    return inputs, outputs, replace(job, network=replace(job.network, inputs=inputs, outputs=outputs)).train()


class Copies:
    """Each replica's copy of some rows of one matrix."""

    def __init__(
        self, matrix: np.ndarray, uses: np.ndarray, replicas: int, room: np.ndarray | None = None
    ) -> None:
        """`uses` says how often one replica uses each row in a round. `room` is where the copies go."""
        self.matrix, self.uses = matrix, uses.astype(np.float32)
        # Pages take memory only once written, so unused room is free.
        self.rows = aligned_zeros(replicas * len(matrix), matrix.shape[1]) if room is None else room
        self.stretches = range(0, len(matrix), _MERGE_ROWS)
        # In units of the rate, so that it fades with the rate: late rounds could not cancel it.
        self.pending = aligned_zeros(*matrix.shape)
        self.places = np.full((replicas, len(matrix)), -1, np.int64)  # where in `rows`, or -1

    def take(self, replica: int, rows: np.ndarray) -> np.ndarray:
        first = replica * len(self.matrix)
        self.places[replica, rows] = np.arange(first, first + len(rows))
        return self.matrix.take(rows, axis=0, out=self.rows[first : first + len(rows)], mode="clip")

    def merge(self, start: int, rate: float) -> None:
        """Merge one stretch of rows. Stretches can be merged in any order, or at once."""
        replicas, way = len(self.places), self.uses[start : start + _MERGE_ROWS] * (rate * _STIFFNESS) + 1e-6
        # The way that the replicas would cover one after another, over the sum of their own ways.
        shares = np.expm1(-replicas * way) / (replicas * np.expm1(-way))
        found = np.empty(replicas, np.int64)
        _merge(self.matrix, self.pending, self.rows, self.places, start, shares, rate, found)


class Replicas:
    def __init__(
        self,
        network: Network,
        uses: tuple[np.ndarray, np.ndarray],
        count: int,
        threads: Workers,
        workers: Workers,
    ) -> None:
        self.count, self.threads, self.workers = count, threads, workers
        self.inputs, self.outputs = (
            Copies(network.inputs, uses[0], count),
            Copies(network.outputs, uses[1], count),
        )

    def detach(self, replica: int, job: Job) -> Job:
        """The same job on a private copy of the rows that it needs, with its words renumbered."""
        network, batch = job.network, job.batch
        vocabulary = len(network.outputs)
        words, numbers = _number_distinct(vocabulary, batch.words)
        input_rows, parts = (
            (words, None) if network.parts is None else _select(network.parts, words, network.inputs)
        )
        if network.paths is not None:
            output_rows, paths = _select(network.paths, words, network.outputs)
        else:
            # The other outputs come after the words, whose numbers serve both matrices.
            others = (
                np.arange(vocabulary) if network.is_softmax else _number_distinct(vocabulary, batch.noise)[0]
            )
            others = others[numbers[others] < 0]
            numbers[others] = np.arange(len(words), len(words) + len(others))
            output_rows, paths = np.concatenate([words, others]), None
        inputs, outputs = self.inputs.take(replica, input_rows), self.outputs.take(replica, output_rows)
        return replace(
            job,
            network=replace(network, inputs=inputs, outputs=outputs, parts=parts, paths=paths),
            batch=batch.renumbered(numbers),
        )

    def train(self, jobs: list[Job]) -> list[tuple[float, int]]:
        """Run one detached job for each replica, and merge them. Returns each one's loss."""
        losses = []
        for job, (inputs, outputs, loss) in zip(jobs, self.workers.map(train_job, jobs), strict=True):
            if inputs is not job.network.inputs:
                job.network.inputs[:], job.network.outputs[:] = inputs, outputs
            losses.append(loss)
        merges = [
            self.threads.executor.submit(copies.merge, start, jobs[0].first_rate)
            for copies in (self.inputs, self.outputs)
            for start in copies.stretches
        ]
        for merge in merges:
            merge.result()
        return losses


def _number_distinct(size: int, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct indices in order, and each index's place among them, or -1."""
    used = np.zeros(size, np.bool_)
    used[indices] = True
    distinct, numbers = np.flatnonzero(used), np.full(size, -1, np.int32)
    numbers[distinct] = np.arange(len(distinct))
    return distinct, numbers


def _select(lists: RowLists, words: np.ndarray, matrix: np.ndarray) -> tuple[np.ndarray, RowLists]:
    """The rows that the words use, and their lists, renumbered to match."""
    lengths = lists.offsets[words + 1] - lists.offsets[words]
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    entries = np.repeat(lists.offsets[words] - offsets[:-1], lengths) + np.arange(offsets[-1])
    rows, numbers = _number_distinct(len(matrix), lists.rows[entries])
    return rows, RowLists(offsets, numbers[lists.rows[entries]], lists.weights[entries])


@kernel
def _merge(
    matrix: np.ndarray,
    pending: np.ndarray,
    copies: np.ndarray,
    places: np.ndarray,
    start: int,
    shares: np.ndarray,
    rate: float,
    found: np.ndarray,
) -> None:
    width = matrix.shape[1]
    for row in range(start, start + len(shares)):
        count = 0
        for replica in range(len(places)):
            found[count] = places[replica, row] * width
            count += places[replica, row] >= 0
            places[replica, row] = -1
        share = shares[row - start]
        rest = 1 - share
        for at in range(0, width if count else 0, LANES):
            old, change = load(matrix, row * width + at), splat(0.0)
            for i in range(count):
                change += load(copies, found[i] + at) - old
            waiting = load(pending, row * width + at) * splat(rate) + change * splat(rest)
            store(matrix, row * width + at, old + (change + waiting) * splat(share))
            store(pending, row * width + at, waiting * splat(rest / rate))
