"""The best few of many scores, with ties in a fixed order."""

import numpy as np

_GROUPS = 1024


def highest(scores: np.ndarray, top: int, above: float = -np.inf) -> np.ndarray:
    """The indices of the `top` highest scores above a floor, highest first. Ties keep their order."""
    sample = scores
    if len(scores) >= 8 * _GROUPS >= 32 * top:
        # The best of each group: a cut-off from these is nearly as tight, and far quicker to find.
        sample = scores[: len(scores) // _GROUPS * _GROUPS].reshape(-1, _GROUPS).max(axis=0)
    cut_off = np.partition(sample, -top)[-top] if 0 < top <= len(sample) else above
    candidates = np.flatnonzero(scores >= cut_off if cut_off > above else scores > above)
    return candidates[np.argsort(-scores[candidates], kind="stable")[:top]]
