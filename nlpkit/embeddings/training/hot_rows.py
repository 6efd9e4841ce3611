"""Threads that share the weights, but each have their own copy of the most frequent words' rows.

Cores would otherwise take those rows from each other's caches all the time, which can double the cost of
a window. The copies lie after the vocabulary's rows, in the same matrices, and are merged as replicas are.
"""

import queue
from dataclasses import replace

import numpy as np

from nlpkit.embeddings.training.network import Network
from nlpkit.embeddings.training.replicas import Copies, Job

HOT_WORDS = 8192


class HotRows:
    def __init__(self, network: Network, uses: tuple[np.ndarray, np.ndarray], threads: int) -> None:
        words = len(uses[0])
        self._threads, self._hot = threads, np.arange(min(words, HOT_WORDS))
        self._copies = [
            Copies(matrix[: len(self._hot)], row_uses[self._hot], threads, room=matrix[words:])
            for matrix, row_uses in zip((network.inputs, network.outputs), uses, strict=True)
        ]
        # For each copy that no thread is using, every word's row.
        self._free: queue.SimpleQueue[np.ndarray] = queue.SimpleQueue()
        for thread in range(threads):
            rows = np.arange(words, dtype=np.int32)
            rows[self._hot] += words + thread * len(self._hot)
            self._free.put(rows)

    def hand_out(self) -> None:
        for copies in self._copies:
            for thread in range(self._threads):
                copies.take(thread, self._hot)

    def train(self, job: Job) -> tuple[float, int]:
        rows = self._free.get()
        try:
            return replace(job, batch=job.batch.renumbered(rows)).train()
        finally:
            self._free.put(rows)

    def merge(self, rate: float) -> None:
        for copies in self._copies:
            for start in copies.stretches:
                copies.merge(start, rate)
