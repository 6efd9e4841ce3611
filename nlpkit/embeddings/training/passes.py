"""The arithmetic of Word2Vec and fastText: some input rows against six output rows, in registers.

Rows are padded with zeros to whole values, and named by where they start in the flattened matrix.
Scores and errors take `SLOTS` places for each input, of which the first `BLOCK` are used.
The batching follows Ji et al., arXiv:1604.04661.
"""

from typing import NamedTuple

import numpy as np

from nlpkit.runtime.bits import prefetch
from nlpkit.runtime.jit import helper
from nlpkit.runtime.lanes import (
    LANES,
    LINE,
    Lanes,
    exp_of_negative,
    fold_lanes,
    fold_quads,
    load,
    log_of_one_plus,
    splat,
    splat_item,
    store,
    where_equal,
    where_less,
)

BLOCK = 6
SLOTS = 8
INPUTS_PER_VALUE = LANES // SLOTS  # 1 or 2
_INPUT_NUMBERS = np.arange(LANES, dtype=np.float32) // SLOTS


class Rows(NamedTuple):
    """Which rows the passes work on."""

    starts: np.ndarray  # int64: where the input rows start
    block: np.ndarray  # int64 [BLOCK]: where the output rows start
    coming: np.ndarray  # int64 [BLOCK]: output rows to fetch meanwhile
    dim: int


@helper
def _add_products(y: Lanes, x: Lanes, z: Lanes, x_sum: Lanes, z_sum: Lanes) -> tuple[Lanes, Lanes]:
    return x_sum + x * y, z_sum + z * y


@helper
def _gather(s0: Lanes, s1: Lanes, s2: Lanes, s3: Lanes, s4: Lanes, s5: Lanes) -> Lanes:
    """The six values' totals, each spread over `INPUTS_PER_VALUE` lanes."""
    first_four = fold_lanes(fold_lanes(s0, s1), fold_lanes(s2, s3))
    return fold_quads(first_four, fold_lanes(fold_lanes(s4, s5), splat(0.0)))


@helper
def _dot_products(
    inputs: np.ndarray, x_start: int, z_start: int, outputs: np.ndarray, rows: Rows
) -> tuple[Lanes, Lanes]:
    """Two input rows' products with the block's rows. One at a time, loads would be the limit."""
    block = rows.block
    x0 = x1 = x2 = x3 = x4 = x5 = z0 = z1 = z2 = z3 = z4 = z5 = splat(0.0)
    for at in range(0, rows.dim, LANES):
        x, z = load(inputs, x_start + at), load(inputs, z_start + at)
        x0, z0 = _add_products(load(outputs, block[0] + at), x, z, x0, z0)
        x1, z1 = _add_products(load(outputs, block[1] + at), x, z, x1, z1)
        x2, z2 = _add_products(load(outputs, block[2] + at), x, z, x2, z2)
        x3, z3 = _add_products(load(outputs, block[3] + at), x, z, x3, z3)
        x4, z4 = _add_products(load(outputs, block[4] + at), x, z, x4, z4)
        x5, z5 = _add_products(load(outputs, block[5] + at), x, z, x5, z5)
    return _gather(x0, x1, x2, x3, x4, x5), _gather(z0, z1, z2, z3, z4, z5)


@helper
def _store_scores(scores: np.ndarray, i: int, first: Lanes, second: Lanes) -> None:
    if INPUTS_PER_VALUE == 2:
        store(scores, i * SLOTS, fold_quads(first, second))
    else:
        store(scores, i * SLOTS, first)
        store(scores, (i + 1) * SLOTS, second)


@helper
def score(inputs: np.ndarray, count: int, outputs: np.ndarray, rows: Rows, scores: np.ndarray) -> None:
    """Pass one: the dot product of each of `count` input rows with each row of the block."""
    for i in range(0, count - 1, 2):
        first, second = _dot_products(inputs, rows.starts[i], rows.starts[i + 1], outputs, rows)
        _store_scores(scores, i, first, second)
    if count % 2:
        last, _ = _dot_products(inputs, rows.starts[count - 1], rows.starts[count - 1], outputs, rows)
        _store_scores(scores, count - 1, last, last)


@helper
def logistic_errors(scores: np.ndarray, count: int, weights: Lanes, excluded: Lanes, rate: float) -> Lanes:
    """Turn scores into steps along the gradient, in place. Returns the loss, spread over the lanes.

    An output's weight is positive if its scores should be high, negative if low, and 0 if it is unused.
    `excluded` holds, for each output, the number of an input that skips it, or a negative number.
    """
    zero, one = splat(0.0), splat(1.0)
    signs = where_less(weights, zero, zero - one, one)
    loss, inputs = zero, load(_INPUT_NUMBERS, 0)
    for i in range(0, count, INPUTS_PER_VALUE):
        weight = where_equal(inputs, excluded, zero, weights)
        if INPUTS_PER_VALUE == 2:
            weight = where_less(inputs, splat(count), weight, zero)
        margin = load(scores, i * SLOTS) * signs
        shortfall = where_less(margin, zero, margin, zero)
        tail = exp_of_negative(shortfall + shortfall - margin)
        wrong = where_less(margin, zero, one, tail) / (one + tail)
        store(scores, i * SLOTS, wrong * (weight * splat(rate)))
        loss += weight * signs * (log_of_one_plus(tail) - shortfall)
        inputs += splat(INPUTS_PER_VALUE)
    return loss


@helper
def _exchange(error: Lanes, x: Lanes, y: Lanes, y_change: Lanes, moved_x: Lanes) -> tuple[Lanes, Lanes]:
    return y_change + error * x, moved_x + error * y


@helper
def _fetch_coming(outputs: np.ndarray, rows: Rows, at: int) -> None:
    """A slice at a time, between sums: whole rows at once would stall the processor."""
    if at % LINE == 0:
        for slot in range(BLOCK):
            prefetch(outputs, rows.coming[slot] + at)


@helper
def _update_one(inputs: np.ndarray, outputs: np.ndarray, rows: Rows, errors: np.ndarray) -> None:
    """Holds the errors in registers."""
    start, block = rows.starts[0], rows.block
    places = block[0], block[1], block[2], block[3], block[4], block[5]
    low = splat_item(errors, 0), splat_item(errors, 1), splat_item(errors, 2)
    steps = (*low, splat_item(errors, 3), splat_item(errors, 4), splat_item(errors, 5))
    for at in range(0, rows.dim, LANES):
        _fetch_coming(outputs, rows, at)
        x = moved = load(inputs, start + at)
        for slot in range(BLOCK):
            moved += steps[slot] * load(outputs, places[slot] + at)
        store(inputs, start + at, moved)
        for slot in range(BLOCK):
            store(outputs, places[slot] + at, load(outputs, places[slot] + at) + steps[slot] * x)


@helper
def _update_many(inputs: np.ndarray, count: int, outputs: np.ndarray, rows: Rows, errors: np.ndarray) -> None:
    """Holds a slice of each of the block's rows in registers."""
    block = rows.block
    b0, b1, b2, b3, b4, b5 = block[0], block[1], block[2], block[3], block[4], block[5]
    for at in range(0, rows.dim, LANES):
        y0, y1, y2 = load(outputs, b0 + at), load(outputs, b1 + at), load(outputs, b2 + at)
        y3, y4, y5 = load(outputs, b3 + at), load(outputs, b4 + at), load(outputs, b5 + at)
        _fetch_coming(outputs, rows, at)
        d0 = d1 = d2 = d3 = d4 = d5 = splat(0.0)
        for i in range(count):
            place, slot = rows.starts[i] + at, i * SLOTS
            x = moved = load(inputs, place)
            d0, moved = _exchange(splat_item(errors, slot), x, y0, d0, moved)
            d1, moved = _exchange(splat_item(errors, slot + 1), x, y1, d1, moved)
            d2, moved = _exchange(splat_item(errors, slot + 2), x, y2, d2, moved)
            d3, moved = _exchange(splat_item(errors, slot + 3), x, y3, d3, moved)
            d4, moved = _exchange(splat_item(errors, slot + 4), x, y4, d4, moved)
            d5, moved = _exchange(splat_item(errors, slot + 5), x, y5, d5, moved)
            store(inputs, place, moved)
        # Added to memory one by one, because a row may be in the block twice.
        store(outputs, b0 + at, load(outputs, b0 + at) + d0)
        store(outputs, b1 + at, load(outputs, b1 + at) + d1)
        store(outputs, b2 + at, load(outputs, b2 + at) + d2)
        store(outputs, b3 + at, load(outputs, b3 + at) + d3)
        store(outputs, b4 + at, load(outputs, b4 + at) + d4)
        store(outputs, b5 + at, load(outputs, b5 + at) + d5)


@helper
def update(inputs: np.ndarray, count: int, outputs: np.ndarray, rows: Rows, errors: np.ndarray) -> None:
    """Pass two: move the input rows and the block's rows, each by its errors times the others."""
    if count == 1:
        _update_one(inputs, outputs, rows, errors)
    else:
        _update_many(inputs, count, outputs, rows, errors)
