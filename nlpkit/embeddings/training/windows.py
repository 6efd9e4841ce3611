"""The kernel of Word2Vec and fastText: slide over a batch and train each window or span.

A word made of several rows is composed once as it enters the window, trained in a ring buffer,
and its change is given to its rows once as it leaves.
"""

import numpy as np

from nlpkit.embeddings.training.batches import Batch
from nlpkit.embeddings.training.objectives import (
    GROUP,
    RowLists,
    Scratch,
    full_softmax,
    hierarchical_softmax,
    negative_sampling,
)
from nlpkit.runtime.bits import prefetch
from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.lanes import LANES, LINE, Lanes, load, prefetch_row, splat, splat_item, store, total

_AHEAD = 5  # words between asking for a row and needing it
_LOSS_RUN = 64  # windows summed in float32 before the sum moves to float64


@helper
def _two_rows(parts: RowLists, part: int, end: int, width: int) -> tuple[int, int]:
    """Where this part's row and the next one's start. From `end` on, the last part stands in."""
    this, following = np.uint64(min(part, end - 1)), np.uint64(min(part + 1, end - 1))
    return parts.rows[this] * width, parts.rows[following] * width


@helper
def _compose(
    inputs: np.ndarray, parts: RowLists, word: int, coming: int, ring: np.ndarray, slot: int
) -> None:
    """Put the mean of the word's rows in ring row `2 * slot`, and a copy to compare with after it.

    Meanwhile the rows of the `coming` word are fetched, a line at a time so as not to stall.
    """
    width = inputs.shape[1]
    live, first, end = 2 * slot * width, parts.offsets[word], parts.offsets[word + 1]
    ahead, ahead_end = parts.offsets[coming], parts.offsets[coming + 1]
    for at in range(0, width, LANES):
        store(ring, live + at, splat(0.0))
    for part in range(0, end - first, 2):  # two at a time, or stores would be the limit
        row, next_row = _two_rows(parts, first + part, end, width)
        coming_row, next_coming_row = _two_rows(parts, ahead + part, ahead_end, width)
        has_next = splat(first + part + 1 < end)
        for line in range(0, width, LINE):
            prefetch(inputs, coming_row + line)
            prefetch(inputs, next_coming_row + line)
            for lane in range(0, LINE, LANES):
                at = line + lane
                both = load(inputs, row + at) + has_next * load(inputs, next_row + at)
                store(ring, live + at, load(ring, live + at) + both)
    for part in range(ahead + end - first, ahead_end):
        prefetch_row(inputs, parts.rows[part])
    for at in range(0, width, LANES):
        mean = load(ring, live + at) * splat(1 / (end - first))
        store(ring, live + at, mean)
        store(ring, live + width + at, mean)


@helper
def _decompose(inputs: np.ndarray, parts: RowLists, word: int, ring: np.ndarray, slot: int) -> None:
    """Give the word's change to each of its rows, by the row's weight: 0 holds a row still."""
    width = inputs.shape[1]
    live = 2 * slot * width
    for at in range(0, width, LANES):
        store(ring, live + at, load(ring, live + at) - load(ring, live + width + at))
    for part in range(parts.offsets[word], parts.offsets[word + 1]):
        row, weight = parts.rows[np.uint64(part)] * width, splat_item(parts.weights, part)
        for at in range(0, width, LANES):
            store(inputs, row + at, load(inputs, row + at) + load(ring, live + at) * weight)


@helper
def _average(rows: np.ndarray, starts: np.ndarray, count: int, dim: int, hidden: np.ndarray) -> None:
    """Put the mean of the context rows in both rows of `hidden`."""
    share = splat(1 / count)
    for at in range(0, dim, LANES):
        mean = splat(0.0)
        for i in range(count):
            mean += load(rows, starts[i] + at)
        store(hidden, at, mean * share)
        store(hidden, rows.shape[1] + at, mean * share)


@helper
def _spread(rows: np.ndarray, starts: np.ndarray, count: int, dim: int, hidden: np.ndarray) -> None:
    """Give the mean's change, whole, to each context row, as word2vec does."""
    for at in range(0, dim, LANES):
        store(hidden, at, load(hidden, at) - load(hidden, rows.shape[1] + at))
    # Row by row: in the other order, a word that occurs twice makes the processor undo its work.
    for i in range(count):
        start = starts[i]
        for at in range(0, dim, LANES):
            store(rows, start + at, load(rows, start + at) + load(hidden, at))


@helper
def _locate(
    words: np.ndarray,
    start: int,
    gap: int,
    first: int,
    count: int,
    parts: RowLists | None,
    wrap: int,
    width: int,
    starts: np.ndarray,
) -> None:
    """Find the rows of `count` context words, from number `first`: in the inputs, or in the ring.

    The context runs from position `start`, and leaves out the word after the first `gap`.
    """
    for i in range(count):
        position = start + first + i + (first + i >= gap)
        starts[i] = (words[np.uint64(position)] if parts is None else 2 * (position & wrap)) * width


@kernel
def train_windows(
    inputs: np.ndarray,
    outputs: np.ndarray,
    batch: Batch,
    window: int,
    first_rate: float,
    last_rate: float,
    negative: int | None,
    paths: RowLists | None,
    softmax: bool | None,
    parts: RowLists | None,
    ring: np.ndarray,
    hidden: np.ndarray | None,
    context: np.ndarray,
    scratch: Scratch,
) -> tuple[float, int]:
    """Returns the summed loss and the number of predictions.

    One of `negative`, `paths` and `softmax` picks the objective. `hidden`, two rows, selects CBOW.
    A batch of spans needs `negative`, and no `hidden`.
    `ring` has two rows for each place in a window, rounded up to a power of two.
    Numba drops the branches of arguments that are None, so each model compiles only its own.
    """
    words, width = batch.words, inputs.shape[1]
    rows = inputs if parts is None else ring
    wrap = len(ring) // 2 - 1
    rate_step = (last_rate - first_rate) / max(len(words), 1)
    recent_loss: Lanes = splat(0.0)
    loss, predictions = 0.0, 0
    spans = batch.spans and hidden is None  # so that CBOW is compiled for one target

    for t in range(-window, len(words) + window + 1):
        entering, leaving = t + window, t - window - 1
        if parts is None:
            if entering + _AHEAD < len(words):
                prefetch_row(inputs, words[entering + _AHEAD])
        else:
            if leaving >= 0:
                _decompose(inputs, parts, words[leaving], ring, leaving & wrap)
            if entering < len(words):
                coming = words[min(entering + 1, len(words) - 1)]
                _compose(inputs, parts, words[entering], coming, ring, entering & wrap)
            if entering + _AHEAD + 1 < len(words):
                prefetch(parts.offsets, words[entering + _AHEAD + 1])
                listed = parts.offsets[words[entering + _AHEAD]]
                for at in range(listed, listed + 3 * LINE, LINE):
                    prefetch(parts.rows, at)
                    prefetch(parts.weights, at)
        if t % _LOSS_RUN == 0:
            loss, recent_loss = loss + total(recent_loss), splat(0.0)
        if not 0 <= t < len(words):
            continue

        left, right = batch.left[t], batch.right[t]
        rate = first_rate + rate_step * t
        targets = right + 1 if spans else 1
        size, gap = (targets * (right > 0), targets) if spans else (left + right, left)
        for first in range(0, size, GROUP if hidden is None else 2 * window):
            if hidden is None:
                predictors, count = rows, min(size - first, GROUP)
                _locate(words, t - left, gap, first, count, parts, wrap, width, scratch.rows.starts)
            else:
                predictors, count = hidden, 1
                _locate(words, t - left, gap, 0, size, parts, wrap, width, context)
                _average(rows, context, size, scratch.rows.dim, hidden)
            if negative is not None:
                own = first if spans else targets
                recent_loss += negative_sampling(
                    predictors, count, outputs, batch, t, targets, own, negative, rate, scratch
                )
            if paths is not None:
                recent_loss += hierarchical_softmax(
                    predictors, count, outputs, words[t], paths, rate, scratch
                )
            if softmax is not None:
                recent_loss += full_softmax(predictors, count, outputs, words[t], rate, scratch)
            if hidden is not None:
                _spread(rows, context, size, scratch.rows.dim, hidden)
            predictions += count * (targets - spans)
    return loss + total(recent_loss), predictions
