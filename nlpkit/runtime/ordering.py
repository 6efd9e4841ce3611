"""Sort packed strings without a Python object for each."""

import numpy as np

from nlpkit.runtime.jit import kernel
from nlpkit.runtime.strings import Strings, as_bytes

_STEP = 4  # bytes compared in each round
_DEPTH = 64  # strings still tied after this many bytes are few, and Python sorts them


def code_point_order(strings: Strings) -> np.ndarray:
    """The indices that sort distinct strings as Python's `sorted` does. UTF-8 bytes sort the same way."""
    order = np.arange(len(strings))
    tied = np.arange(len(strings))  # places in `order` that are not settled
    keys = np.zeros(len(strings), np.uint64)  # the group of ties, then the next bytes
    for depth in range(0, _DEPTH, _STEP):
        if not len(tied):
            return order
        members = order[tied]
        _append_bytes(as_bytes(strings.data), strings.offsets, members, depth, keys)
        by_key = np.argsort(keys)
        order[tied], keys = members[by_key], keys[by_key]
        differs = np.concatenate([[True], keys[1:] != keys[:-1], [True]])
        unsettled = ~(differs[:-1] & differs[1:])
        tied, keys = tied[unsettled], np.cumsum(differs[:-1][unsettled], dtype=np.uint64)
    order[tied] = sorted(order[tied].tolist(), key=strings.__getitem__)
    return order


@kernel
def _append_bytes(
    data: np.ndarray, offsets: np.ndarray, members: np.ndarray, depth: int, keys: np.ndarray
) -> None:
    for i in range(len(members)):
        start, end = offsets[members[i]] + depth, offsets[members[i] + 1] - 1
        for at in range(start, start + _STEP):
            keys[i] = keys[i] << np.uint64(8) | np.uint64(data[at] if at < end else 0)
