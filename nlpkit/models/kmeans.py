"""Spherical k-means: points and centres are unit vectors, and nearness is their cosine."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csc_array
from threadpoolctl import threadpool_limits

from nlpkit.runtime.progress import progress
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.workers import local_workers

_SAMPLE = 20_000  # points that the restarts see, if that gives each cluster `_SAMPLE_PER_CLUSTER`
_SAMPLE_PER_CLUSTER = 50
_MAX_ROUNDS = 100
_TOLERANCE = 1e-4  # stop when a round closes no more than this share of the mean distance
_TILE_SCORES = 1 << 18


def unit_rows(points: np.ndarray) -> np.ndarray:
    """Scale float32 rows to length 1, in place. Rows of zeros stay."""
    lengths = np.sqrt(np.einsum("ij,ij->i", points, points, dtype=np.float64))[:, None]
    return np.divide(points, lengths, out=points, where=lengths > 0, casting="same_kind")


def kmeans(
    points: np.ndarray, k: int, restarts: int, seed: int, resources: Resources
) -> tuple[np.ndarray, np.ndarray]:
    """Each unit vector's cluster, from 0, and its cosine with that cluster's centre.

    The best of the restarts on a sample is refined on all the points. Threads do not change the result.
    """
    size = max(_SAMPLE, _SAMPLE_PER_CLUSTER * k)
    sample = points
    if len(points) > size:
        sample = points[np.sort(np.random.default_rng(seed).choice(len(points), size, replace=False))]

    def restart(number: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        result = _refine(sample, _spread_centres(sample, k, np.random.default_rng([seed, number])))
        advance(1)
        return result

    with threadpool_limits(1, "blas"), local_workers(resources.cores) as workers:
        with progress("Clustering", restarts, " starts") as advance:
            results = workers.map(restart, range(restarts))
            centres, labels, cosines = max(results, key=lambda result: result[2].sum(dtype=np.float64))
        if sample is not points:
            _, labels, cosines = _refine(points, centres, workers.map)
    return labels, cosines


def _spread_centres(points: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Greedy k-means++: of a few points drawn by their distance from the centres so far, take the best."""
    chosen = [rng.integers(len(points))]
    gaps = np.maximum(1 - points @ points[chosen[0]], 0)
    for _ in range(1, k):
        running = np.cumsum(gaps, dtype=np.float64)
        drawn = np.searchsorted(running, rng.random(2 + int(np.log(k))) * running[-1])
        trials = np.minimum(gaps, np.maximum(1 - points[drawn] @ points.T, 0))
        best = trials.sum(axis=1).argmin()
        chosen.append(drawn[best])
        gaps = trials[best]
    return points[chosen]


def _assign(centres: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scores = points @ centres.T
    labels = scores.argmax(axis=1)
    return labels, scores[np.arange(len(points)), labels]


def cluster_sums(rows: Any, labels: np.ndarray, k: int) -> Any:
    """The sum of each cluster's rows, which are a NumPy or a SciPy array."""
    members = csc_array(
        (np.ones(len(labels), np.float32), labels, np.arange(len(labels) + 1)), (k, len(labels))
    )
    return members @ rows


def _refine(
    points: np.ndarray, centres: np.ndarray, run: Callable[..., Iterable[Any]] = map
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lloyd's rounds. Returns the centres, and each point's label and cosine."""
    step, fit = max(256, _TILE_SCORES // len(centres)), -np.inf
    tiles = [points[first : first + step] for first in range(0, len(points), step)]
    for _ in range(_MAX_ROUNDS):
        labels, cosines = map(np.concatenate, zip(*run(partial(_assign, centres), tiles), strict=True))
        previous, fit = fit, cosines.mean(dtype=np.float64)
        if fit - previous <= _TOLERANCE * (1 - fit):
            break
        centres = unit_rows(cluster_sums(points, labels, len(centres)))
        if len(empty := np.flatnonzero(~centres.any(axis=1))):
            centres[empty] = points[np.argsort(cosines, kind="stable")[: len(empty)]]
    return centres, labels, cosines
