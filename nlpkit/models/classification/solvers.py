"""Fit linear models: Naive Bayes by counting, the others by stochastic dual coordinate ascent.

Weights have a row for each feature, a last row for the bias, and a column for each class, so one pass over
the documents serves every class. Logistic regression, the SVM and ridge regression minimise
|weights|^2 / 2 + cost * (the sum of the losses), as in LIBLINEAR (Shalev-Shwartz and Zhang, 2013).
"""

import math

import numpy as np

from nlpkit.features.matrix import Rows, SparseRows, row_blocks
from nlpkit.runtime.bits import prefetch
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.resources import Resources

_LOGISTIC, _SVM, _RIDGE = range(3)
_LOSSES = {"logistic": _LOGISTIC, "svm": _SVM, "regression": _RIDGE}
_BLOCK_CELLS = 1 << 20
_MAX_EPOCHS = 200
_TINY = 1e-30
_CACHED_WEIGHTS = 1 << 18  # fewer are at hand without a prefetch
_WIDE = 8  # classes that fill a vector register


def fit_linear(
    method: str,
    rows: Rows,
    targets: np.ndarray,
    width: int,
    cost: float,
    seed: int = 0,
    tolerance: float = 0.02,
) -> np.ndarray:
    """Weights of `width` columns for the rows, which should be in no order of class.

    Targets are class numbers, or values to regress. For Naive Bayes, the smoothing is 1 / cost.
    """
    if method == "naive-bayes":
        if isinstance(rows, SparseRows):
            return _multinomial_bayes(rows, targets, width, 1 / cost).astype(np.float32, order="C")
        return _gaussian_bayes(rows, targets, width, 1 / cost).astype(np.float32, order="C")
    if method == "svm" and width == 2:  # the second class's problem mirrors the first's
        weights = fit_linear(method, rows, targets, 1, cost, seed, tolerance)
        return np.hstack([weights, -weights])
    # The penalty would pull an uncentred bias towards 0, and float32 would blur very large or small targets.
    shift, unit = (targets.mean(), targets.std() or 1.0) if method == "regression" else (0.0, 1.0)
    centre, scale = _standardization(rows)
    weights = np.zeros((rows.shape[1] + 1, width), np.float32)
    duals = np.zeros((len(rows), width), np.float32)
    goals, random = (targets - shift) / unit, np.random.default_rng(seed)
    for _ in range(_MAX_EPOCHS):
        totals, first = np.zeros(2), 0
        for block in row_blocks(rows, _BLOCK_CELLS):
            run = slice(first, first := first + len(block))
            order = random.permutation(len(block))
            cells = _cells(block if centre is None else block - centre)
            problem = (_LOSSES[method], cost * scale**2, np.float32(scale**-2))
            _ascend(order, *cells, goals[run], *problem, duals[run], weights, totals)
        if totals[0] <= tolerance * totals[1]:
            break
    weights *= unit
    weights[-1] += shift - (0 if centre is None else centre @ weights[:-1])
    return weights


def require_room(rows: Rows, width: int, fits: int, resources: Resources) -> None:
    """Refuse weights that cannot fit in memory, this many times at once."""
    what = f"A model of {rows.shape[1]:,} features and {width:,} classes"
    resources.require(4 * width * fits * (3 * rows.shape[1] + len(rows)), what, "use --max-features")


def linear_scores(rows: Rows, weights: np.ndarray) -> np.ndarray:
    """A row of scores for each document."""
    scores, first = np.empty((len(rows), weights.shape[1]), np.float32), 0
    for block in row_blocks(rows):
        _score_rows(*_cells(block), weights, scores[first : (first := first + len(block))])
    return scores


def softmax(scores: np.ndarray) -> np.ndarray:
    shares = np.exp(scores.astype(np.float64) - scores.max(1, keepdims=True))
    return shares / shares.sum(1, keepdims=True)


def _cells(block: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Values, columns and row offsets, of the one type that the kernels are compiled for."""
    if isinstance(block, SparseRows):
        values, columns, offsets = block.data, block.indices, block.indptr
    else:
        height, width = block.shape
        values, offsets = block.ravel(), np.arange(height + 1) * width
        columns = np.tile(np.arange(width, dtype=np.int32), height)
    values, columns = np.require(values, np.float32, ["C", "W"]), np.require(columns, np.int32, ["C", "W"])
    return values, columns, offsets.astype(np.int64)


def _standardization(rows: Rows) -> tuple[np.ndarray | None, float]:
    """The mean of dense rows, and the factor that gives rows a mean squared length of 1."""
    sums, squares, filled = np.zeros(0 if isinstance(rows, SparseRows) else rows.shape[1]), 0.0, 0
    for block in row_blocks(rows):
        values = block.data if isinstance(block, SparseRows) else block
        squares += float(np.square(values, dtype=np.float64).sum())
        if isinstance(block, SparseRows):
            filled += int(np.count_nonzero(np.diff(block.indptr)))
        else:
            sums, filled = sums + block.sum(0, np.float64), filled + len(block)
    centre = sums / len(rows)
    spread = squares / max(filled, 1) - float(np.square(centre).sum())
    return (centre.astype(np.float32) if len(centre) else None), (spread**-0.5 if spread > 1e-12 else 1.0)


def _class_shares(targets: np.ndarray, width: int) -> np.ndarray:
    # A fold may lack a rare class.
    return np.maximum(np.bincount(targets, minlength=width), 0.5) / len(targets)


def _multinomial_bayes(rows: SparseRows, targets: np.ndarray, width: int, smoothing: float) -> np.ndarray:
    # With each class's counts together, NumPy's loops are long ones.
    counts, first = np.zeros((rows.columns + 1, width), order="F"), 0
    for block in row_blocks(rows):
        if block.data.min(initial=0) < 0:
            raise NlpkitError("Naive Bayes needs counts or weights, but the matrix has negative cells.")
        run = slice(first, first := first + len(block))
        _add_by_class(*_cells(block), targets[run].astype(np.int64), counts.T)
    seen = counts.any(1, keepdims=True)
    totals = counts.sum(0) + smoothing * max(1, int(np.count_nonzero(seen)))
    weights = np.log((counts / smoothing + 1).astype(np.float32))
    # Only differences between classes count. Small numbers keep them exact in a long document's sum.
    weights -= np.log(totals / totals.mean()).astype(np.float32)
    weights -= weights.mean(1, keepdims=True)
    weights *= seen
    weights[-1] = np.log(_class_shares(targets, width))
    return weights


def _gaussian_bayes(rows: np.ndarray, targets: np.ndarray, width: int, smoothing: float) -> np.ndarray:
    """Each dimension has one variance for all classes, which keeps the model linear."""
    sums, squares, first = np.zeros((rows.shape[1], width), order="F"), np.zeros(rows.shape[1]), 0
    for block in row_blocks(rows):
        run = slice(first, first := first + len(block))
        _add_by_class(*_cells(block), targets[run].astype(np.int64), sums.T)
        squares += np.square(block, dtype=np.float64).sum(0)
    shares, size = _class_shares(targets, width), len(targets)
    means = sums / (shares * size)
    variances = np.maximum(squares / size - (np.square(means) * shares).sum(1), 0)
    slopes = means / (variances + 1e-3 * smoothing * variances.mean() + 1e-12)[:, None]
    return np.vstack([slopes, np.log(shares) - (slopes * means).sum(0) / 2])


@kernel
def _add_by_class(
    values: np.ndarray, columns: np.ndarray, offsets: np.ndarray, classes: np.ndarray, sums: np.ndarray
) -> None:
    for row in range(len(classes)):
        own = sums[classes[row]]
        for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            own[np.uint32(columns[i])] += values[i]


@helper
def _score_row(
    values: np.ndarray, columns: np.ndarray, start: int, end: int, weights: np.ndarray, scores: np.ndarray
) -> None:
    """Many classes are summed side by side, and a few one by one. Unsigned indices spare a check."""
    width = weights.shape[1]
    for k in range(width):
        total = weights[len(weights) - 1, k]
        if width < _WIDE:
            for i in range(start, end):
                total += values[np.uint64(i)] * weights[np.uint32(columns[np.uint64(i)]), k]
        scores[k] = total
    if width >= _WIDE:
        for i in range(start, end):
            value, column = values[i], np.uint32(columns[i])
            for k in range(width):
                scores[k] += value * weights[column, k]


@helper
def _add_row(
    values: np.ndarray, columns: np.ndarray, start: int, end: int, factors: np.ndarray, weights: np.ndarray
) -> None:
    """Add the row, times each class's factor, to that class's weights. The SVM's factors are mostly 0."""
    changed = 0
    for k in range(len(factors)):
        changed += factors[k] != 0
    if changed >= _WIDE:
        for i in range(start, end):
            value, column = values[i], np.uint32(columns[i])
            for k in range(len(factors)):
                weights[column, k] += factors[k] * value
        return
    for k in range(len(factors)):
        factor = factors[k]
        if factor != 0:
            for i in range(start, end):
                weights[np.uint32(columns[np.uint64(i)]), k] += factor * values[np.uint64(i)]


@kernel(fastmath=True)
def _score_rows(
    values: np.ndarray, columns: np.ndarray, offsets: np.ndarray, weights: np.ndarray, scores: np.ndarray
) -> None:
    for row in range(len(scores)):
        _score_row(values, columns, offsets[row], offsets[row + 1], weights, scores[row])


@helper
def _squared_step(score: float, goal: float, dual: float, length: float, cost: float, hinged: bool) -> tuple:
    """The best change of one dual variable, its duality gap, and its loss."""
    residual = goal - score
    change = (residual - dual / (2 * cost)) / (length + 1 / (2 * cost))
    if hinged and (dual + change) * goal < 0:
        change = -dual
    loss = 0.0 if hinged and residual * goal < 0 else cost * residual * residual
    return change, loss - dual * residual + dual * dual / (4 * cost), loss


@helper
def _softmax_step(
    scores: np.ndarray, label: int, duals: np.ndarray, row: int, length: float, cost: float
) -> tuple:
    """Turn `scores` into a safe change of the row's dual variables. Returns their duality gap and loss.

    The duals are cost * (the label's indicator - a distribution), and move it towards the model's own.
    """
    highest, total = scores[0], 0.0
    for k in range(len(scores)):
        highest = max(highest, scores[k])
    for k in range(len(scores)):
        total += math.exp(scores[k] - highest)
    log_total = highest + math.log(total)
    loss, divergence, distance = log_total - scores[label], 0.0, _TINY
    for k in range(len(scores)):
        held = (k == label) - duals[row, k] / cost
        if held > _TINY:
            divergence += held * (math.log(held) - scores[k] + log_total)
        scores[k] = held - math.exp(scores[k] - log_total)
        distance += scores[k] * scores[k]
    step = min(1.0, (max(divergence, 0.0) + distance) / (distance * (2 + cost * length)))
    for k in range(len(scores)):
        scores[k] *= step * cost
    return cost * divergence, cost * loss


@kernel(fastmath=True)
def _ascend(
    order: np.ndarray,
    values: np.ndarray,
    columns: np.ndarray,
    offsets: np.ndarray,
    goals: np.ndarray,
    kind: int,
    cost: float,
    bias_square: np.float32,
    duals: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Improve each row's dual variables once. Adds the duality gap and the objective to `totals`."""
    width = weights.shape[1]
    changes, flat = np.empty(width, np.float32), weights.reshape(-1)
    for row in order:
        start, end = offsets[row], offsets[row + 1]
        length = bias_square
        for i in range(np.uint64(start), np.uint64(end)):
            length += values[i] * values[i]
        for i in range(np.uint64(start), np.uint64(end if len(flat) > _CACHED_WEIGHTS else start)):
            prefetch(flat, columns[i] * width)
        _score_row(values, columns, start, end, weights, changes)
        for k in range(width):
            totals[1] += duals[row, k] * changes[k] / 2
        if kind == _LOGISTIC:
            gap, loss = _softmax_step(changes, int(goals[row]), duals, row, length, cost)
            totals[0] += gap
            totals[1] += loss
        for k in range(0 if kind == _LOGISTIC else width):
            goal = goals[row] if kind == _RIDGE else (1.0 if k == goals[row] else -1.0)
            changes[k], gap, loss = _squared_step(changes[k], goal, duals[row, k], length, cost, kind == _SVM)
            totals[0] += gap
            totals[1] += loss
        for k in range(width):
            duals[row, k] += changes[k]
            weights[len(weights) - 1, k] += changes[k] * bias_square
        _add_row(values, columns, start, end, changes, weights)
