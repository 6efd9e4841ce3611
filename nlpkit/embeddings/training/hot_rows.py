"""Threads that share the weights, but each have their own copy of the busiest rows.

Cores would otherwise take those rows from each other's caches all the time, which can double the cost of
a window. The copies lie after the model's rows, in the same matrices, and are merged as replicas are.
"""

import queue
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nlpkit.embeddings.training.network import Network
from nlpkit.embeddings.training.replicas import Copies, Job
from nlpkit.runtime.workers import Workers

HOT_WORDS = 8192
HOT_PARTS = 32768  # fastText's n-grams are used more evenly than words


def hot_row_count(rows: int, has_subwords: bool) -> int:
    return min(rows, HOT_PARTS if has_subwords else HOT_WORDS)


@dataclass(frozen=True)
class _Piece:
    """Some hot rows of one matrix. Pieces are handed out and merged side by side."""

    matrix: np.ndarray
    rows: np.ndarray
    copies: Copies

    def hand_out(self) -> None:
        self.matrix.take(self.rows, axis=0, out=self.copies.matrix, mode="clip")
        for thread in range(len(self.copies.places)):
            self.copies.take(thread, np.arange(len(self.rows)))

    def merge(self, rate: float) -> None:
        for start in self.copies.stretches:
            self.copies.merge(start, rate)
        self.matrix[self.rows] = self.copies.matrix


class HotRows:
    def __init__(self, network: Network, uses: tuple[np.ndarray, np.ndarray], threads: Workers) -> None:
        size, has_subwords = len(uses[0]), network.parts is not None
        hot = np.sort(np.argsort(-uses[0])[: hot_row_count(size, has_subwords)])
        # A word's number serves both matrices. With subwords, nearly all the traffic is in the inputs.
        matrices = [network.inputs] if has_subwords else [network.inputs, network.outputs]
        numbers = np.tile(np.arange(size, dtype=np.int32), (threads.count, 1))
        self._executor, self._pieces, room = threads.executor, [], size
        for rows in np.array_split(hot, threads.count):
            self._pieces += [
                _Piece(matrix, rows, Copies(matrix[rows], row_uses[rows], threads.count, matrix[room:]))
                for matrix, row_uses in zip(matrices, uses, strict=False)
            ]
            numbers[:, rows] = room + np.arange(threads.count * len(rows)).reshape(threads.count, -1)
            room += threads.count * len(rows)
        # For each copy that no thread is using, what points a job at it.
        self._free: queue.SimpleQueue[Callable[[Job], Job]] = queue.SimpleQueue()
        for own_numbers in numbers:
            self._free.put(_redirection(network, own_numbers))

    def hand_out(self) -> None:
        list(self._executor.map(_Piece.hand_out, self._pieces))

    def train(self, job: Job) -> tuple[float, int]:
        redirect = self._free.get()
        try:
            return redirect(job).train()
        finally:
            self._free.put(redirect)

    def merge(self, rate: float) -> None:
        list(self._executor.map(lambda piece: piece.merge(rate), self._pieces))


def _redirection(network: Network, numbers: np.ndarray) -> Callable[[Job], Job]:
    if network.parts is None:
        return lambda job: replace(job, batch=job.batch.renumbered(numbers))
    own = replace(network, parts=network.parts._replace(rows=numbers[network.parts.rows]))
    return lambda job: replace(job, network=own)
