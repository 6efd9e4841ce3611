"""Word vectors by counting: a truncated SVD of positive pointwise mutual information.

Smoothing the context counts and taking the square root of the singular values both follow
Levy, Goldberg and Dagan (2015).
"""

import numpy as np
from scipy.sparse import coo_array

from nlpkit.corpus.cooccurrence import Cooccurrence
from nlpkit.features.lsa import truncated_svd
from nlpkit.features.matrix import SparseRows
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.spool import Spool

_SMOOTHING = 0.75


def train_svd(matrix: Cooccurrence, dim: int, seed: int, resources: Resources) -> np.ndarray:
    ppmi = positive_pmi(matrix, resources)
    if not len(ppmi.data):
        raise NlpkitError("No two words occur together more often than chance, so SVD has nothing to find.")
    components, values = truncated_svd(ppmi, dim, seed, resources)
    components *= np.sqrt(values, dtype=np.float32)
    return np.pad(components, ((0, 0), (0, dim - len(values))))


def positive_pmi(matrix: Cooccurrence, resources: Resources) -> SparseRows:
    """A row for each context and a column for each word."""
    size = len(matrix.words)
    totals = np.zeros(size)
    for rows, _, counts in matrix.both_halves():
        totals += np.bincount(rows, counts, size)
    smoothed = totals**_SMOOTHING
    context_shares = smoothed / smoothed.sum()

    spools = Spool(np.float32), Spool(np.int32), Spool(np.int32)
    for contexts, words, counts in matrix.both_halves():
        ratios = counts / (totals[words] * context_shares[contexts])
        positive = ratios > 1
        for spool, values in zip(spools, (np.log(ratios), contexts, words), strict=True):
            spool.append(values[positive])
    resources.require(
        20 * len(spools[0]), "The PPMI matrix", "use a smaller --window or a higher --min-count"
    )
    values, contexts, words = (spool.array() for spool in spools)
    return SparseRows.from_scipy(coo_array((values, (contexts, words)), (size, size)))
