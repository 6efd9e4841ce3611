"""A table that numbers 64-bit keys."""

import numpy as np

from nlpkit.runtime.strings import StringTable

_KEY_BYTES = 8


class KeyTable:
    """Numbers keys in order of first appearance. Threads may share it to find."""

    def __init__(self, expected: int = 0) -> None:
        self._table = StringTable(expected)

    def __len__(self) -> int:
        return len(self._table)

    def number(self, keys: np.ndarray, add: bool) -> np.ndarray:
        """The keys' numbers, in their shape; -1 for those that are absent and not added."""
        edges = np.arange(0, keys.nbytes + 1, _KEY_BYTES)
        text = keys.reshape(-1).view(np.uint8)
        return self._table.number_spans(text, edges[:-1], edges[1:], add).reshape(keys.shape)

    def keys(self) -> np.ndarray:
        """As uint64, by number."""
        lines = self._table.strings().data.reshape(-1, _KEY_BYTES + 1)
        return lines[:, :_KEY_BYTES].copy().view(np.uint64).reshape(-1)
