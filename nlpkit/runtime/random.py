"""Random numbers for kernels, as a function of a counter, so that they do not depend on threads."""

import numpy as np

from nlpkit.runtime.jit import helper


@helper
def random_bits(key: np.uint64, counter: int) -> np.uint64:
    """Number `counter` of the SplitMix64 stream that starts at `key`."""
    bits = key + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def random_below(bits: np.uint64, bound: int) -> int:
    """A number in [0, bound), from the high half of `bits`; `bound` is below 2^32."""
    return np.int64((bits >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32))  # type: ignore[return-value]
