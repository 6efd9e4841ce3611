"""Repeatable and distributed training: workers train private copies, which are merged after each round.

A copy holds only the rows that its batch touches, so a round's cost does not grow with the vocabulary.
"""

from dataclasses import dataclass, replace

import numpy as np

from nlpkit.embeddings.training.batches import Batch
from nlpkit.embeddings.training.network import Network
from nlpkit.embeddings.training.objectives import RowLists
from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.lanes import LANES, aligned_zeros, load, splat, store, total
from nlpkit.runtime.workers import Workers

_MERGE_ROWS = 4096
KNOBS = {"stiff": 1.0, "soft": 0.5, "m": 1, "kap": 1.0, "kst": 1e9}


@dataclass(frozen=True)
class Job:
    network: Network
    batch: Batch
    first_rate: float
    last_rate: float


def train_job(job: Job) -> tuple[np.ndarray, np.ndarray, tuple[float, int]]:
    """A worker's task. It returns the weights, because in a cluster they are not the sender's."""
    inputs, outputs = (
        np.require(each, requirements="CW") for each in (job.network.inputs, job.network.outputs)
    )
    network = replace(job.network, inputs=inputs, outputs=outputs)
    return inputs, outputs, network.train(job.batch, job.first_rate, job.last_rate)


class Copies:
    """Each replica's copy of some rows of one matrix."""

    def __init__(self, matrix: np.ndarray, replicas: int) -> None:
        self.matrix = matrix
        # Pages take memory only once written, so unused room is free.
        self.rows = aligned_zeros(replicas * len(matrix), matrix.shape[1])
        self.places = np.full((replicas, len(matrix)), -1, np.int64)  # where in `rows`, or -1

    def take(self, replica: int, rows: np.ndarray) -> np.ndarray:
        first = replica * len(self.matrix)
        self.places[replica, rows] = np.arange(first, first + len(rows))
        return self.matrix.take(rows, axis=0, out=self.rows[first : first + len(rows)], mode="clip")

    def merge(self, common: np.ndarray, uses, threads: Workers) -> None:
        R = len(self.places)

        def g(x):
            x = x + 1e-6
            return (np.expm1(-R * x) / (R * np.expm1(-x))).astype(np.float32)

        gs, gt = g(uses * KNOBS["kap"]), g(uses * KNOBS["kst"])

        def merge_part(start: int) -> None:
            end = min(start + _MERGE_ROWS, len(self.matrix))
            change = aligned_zeros(1, self.matrix.shape[1])
            _merge(
                self.matrix,
                self.rows,
                self.places,
                start,
                end,
                common,
                change,
                KNOBS["stiff"],
                KNOBS["soft"],
                gs,
                gt,
            )

        list(threads.executor.map(merge_part, range(0, len(self.matrix), _MERGE_ROWS)))


class Replicas:
    def __init__(self, network: Network, count: int, threads: Workers, workers: Workers) -> None:
        self.network, self.threads, self.workers = network, threads, workers
        self.inputs, self.outputs = Copies(network.inputs, count), Copies(network.outputs, count)

    def detach(self, replica: int, job: Job) -> Job:
        """The same job on a private copy of the rows that it needs, with its words renumbered."""
        network, batch = job.network, job.batch
        vocabulary = len(network.inputs) if network.parts is None else len(network.parts.offsets) - 1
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
            batch=batch._replace(words=numbers.take(batch.words), noise=numbers.take(batch.noise)),
        )

    def train(self, jobs: list[Job]) -> list[tuple[float, int]]:
        """Run one detached job for each replica, and merge them. Returns each one's loss."""
        common_input, common_output = self._common_directions(jobs[0])
        losses = []
        for job, (inputs, outputs, loss) in zip(jobs, self.workers.map(train_job, jobs), strict=True):
            if inputs is not job.network.inputs:
                job.network.inputs[:], job.network.outputs[:] = inputs, outputs
            losses.append(loss)
        self.inputs.merge(common_output, self.ui * jobs[0].first_rate, self.threads)
        self.outputs.merge(common_input, self.uo * jobs[0].first_rate, self.threads)
        return losses

    def _common_directions(self, job):
        res = []
        for m, idx in ((job.network.inputs, job.batch.words), (job.network.outputs, job.batch.words)):
            x = m[idx[:: max(1, len(idx) // 2000)]]
            w, v = np.linalg.eigh((x.T @ x).astype(np.float64))
            res.append(np.ascontiguousarray(v[:, ::-1].T[: KNOBS["m"]], np.float32))
        return res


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


@kernel(fastmath=True)
def _merge(matrix, copies, places, start, end, common, change, p_stiff, p_soft, gs, gt):
    width = matrix.shape[1]
    m = len(common)
    sums = np.zeros(m, np.float32)
    squares = np.zeros(m, np.float32)
    for row in range(start, end):
        apart = splat(0.0)
        touched = 0
        for k in range(m):
            sums[k] = squares[k] = 0
        for at in range(0, width, LANES):
            store(change, at, splat(0.0))
        for replica in range(len(places)):
            place = places[replica, row]
            if place < 0:
                continue
            places[replica, row] = -1
            touched += 1
            for at in range(0, width, LANES):
                d = load(copies, place * width + at) - load(matrix, row * width + at)
                store(change, at, load(change, at) + d)
                apart += d * d
            for k in range(m):
                a = splat(0.0)
                for at in range(0, width, LANES):
                    a += (load(copies, place * width + at) - load(matrix, row * width + at)) * load(
                        common, k * width + at
                    )
                t = total(a)
                sums[k] += t
                squares[k] += t * t
        if not touched:
            continue
        together = splat(0.0)
        for at in range(0, width, LANES):
            together += load(change, at) * load(change, at)
        a2, t2 = total(apart), total(together)
        for k in range(m):
            a2 -= squares[k]
            t2 -= sums[k] * sums[k]
        soft = (a2 / t2) ** p_soft if t2 > a2 > 0 else 1.0
        soft = max(soft, gs[row]) if p_soft > 0 else gs[row]
        for at in range(0, width, LANES):
            store(matrix, row * width + at, load(matrix, row * width + at) + load(change, at) * splat(soft))
        for k in range(m):
            stiff = (squares[k] / sums[k] ** 2) ** p_stiff if sums[k] ** 2 > squares[k] else 1.0
            stiff = max(stiff, gt[row]) if p_stiff > 0 else gt[row]
            for at in range(0, width, LANES):
                store(
                    matrix,
                    row * width + at,
                    load(matrix, row * width + at)
                    + load(common, k * width + at) * splat(sums[k] * (stiff - soft)),
                )
