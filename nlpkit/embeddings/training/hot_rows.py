"""Threads that share the weights, but each have their own copy of the busiest rows.

Cores would otherwise take those rows from each other's caches all the time, which can double the cost of
a window. The copies lie after the model's rows, in the same matrices, and are merged as replicas are.
"""

import queue
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nlpkit.embeddings.training.network import Network
from nlpkit.embeddings.training.replicas import Copies, Job

HOT_WORDS = 8192
HOT_PARTS = 32768  # fastText's n-grams are used more evenly than words


def hot_row_count(rows: int, has_subwords: bool) -> int:
    return min(rows, HOT_PARTS if has_subwords else HOT_WORDS)


class HotRows:
    def __init__(self, network: Network, uses: tuple[np.ndarray, np.ndarray], threads: int) -> None:
        rows, has_subwords = len(uses[0]), network.parts is not None
        self._threads = threads
        self._hot = hot = np.sort(np.argsort(-uses[0])[: hot_row_count(rows, has_subwords)])
        # A word's number serves both matrices. With subwords, nearly all the traffic is in the inputs.
        self._matrices = [network.inputs] if has_subwords else [network.inputs, network.outputs]
        self._copies = [
            Copies(matrix[hot], row_uses[hot], threads, room=matrix[rows:])
            for matrix, row_uses in zip(self._matrices, uses, strict=False)
        ]
        # For each copy that no thread is using, what points a job at it.
        self._free: queue.SimpleQueue[Callable[[Job], Job]] = queue.SimpleQueue()
        for thread in range(threads):
            numbers = np.arange(rows, dtype=np.int32)
            numbers[hot] = rows + thread * len(hot) + np.arange(len(hot))
            self._free.put(_redirection(network, numbers))

    def hand_out(self) -> None:
        for matrix, copies in zip(self._matrices, self._copies, strict=True):
            matrix.take(self._hot, axis=0, out=copies.matrix, mode="clip")
            for thread in range(self._threads):
                copies.take(thread, np.arange(len(self._hot)))

    def train(self, job: Job) -> tuple[float, int]:
        redirect = self._free.get()
        try:
            return redirect(job).train()
        finally:
            self._free.put(redirect)

    def merge(self, rate: float) -> None:
        for matrix, copies in zip(self._matrices, self._copies, strict=True):
            for start in copies.stretches:
                copies.merge(start, rate)
            matrix[self._hot] = copies.matrix


def _redirection(network: Network, numbers: np.ndarray) -> Callable[[Job], Job]:
    if network.parts is None:
        return lambda job: replace(job, batch=job.batch.renumbered(numbers))
    own = replace(network, parts=network.parts._replace(rows=numbers[network.parts.rows]))
    return lambda job: replace(job, network=own)
