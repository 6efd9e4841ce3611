"""The arithmetic of Word2Vec and fastText: some input rows against six output rows, in registers.

Rows are padded with zeros to whole values, and named by where they start in the flattened matrix.
Scores and errors take `SLOTS` places for each input, of which the first `BLOCK` are used.
The batching follows Ji et al., arXiv:1604.04661.
"""

from typing import NamedTuple

import numpy as np

from nlpkit.runtime.jit import helper
from nlpkit.runtime.lanes import (
    LANES,
    Lanes,
    exp_of_negative,
    fold,
    load,
    log_of_one_plus,
    splat,
    splat_item,
    store,
    where_less,
)

BLOCK = 6
SLOTS = 8
INPUTS_PER_VALUE = LANES // SLOTS  # 1 or 2


class Rows(NamedTuple):
    """Which rows the passes work on."""

    starts: np.ndarray  # int64: where the input rows start
    block: np.ndarray  # int64 [BLOCK]: where the output rows start
    dim: int


@helper
def _dot_products(inputs: np.ndarray, start: int, outputs: np.ndarray, rows: Rows) -> Lanes:
    """One input row's products with the block's rows, each spread over `INPUTS_PER_VALUE` lanes."""
    block = rows.block
    zero = s0 = s1 = s2 = s3 = s4 = s5 = splat(0.0)
    for at in range(0, rows.dim, LANES):
        x = load(inputs, start + at)
        s0 += x * load(outputs, block[0] + at)
        s1 += x * load(outputs, block[1] + at)
        s2 += x * load(outputs, block[2] + at)
        s3 += x * load(outputs, block[3] + at)
        s4 += x * load(outputs, block[4] + at)
        s5 += x * load(outputs, block[5] + at)
    return fold(fold(fold(s0, s1), fold(s2, s3)), fold(fold(s4, s5), zero))


@helper
def score(inputs: np.ndarray, count: int, outputs: np.ndarray, rows: Rows, scores: np.ndarray) -> None:
    """Pass one: the dot product of each of `count` input rows with each row of the block."""
    for i in range(0, count, INPUTS_PER_VALUE):
        products = _dot_products(inputs, rows.starts[i], outputs, rows)
        if INPUTS_PER_VALUE == 2:
            second = _dot_products(inputs, rows.starts[i + 1], outputs, rows) if i + 1 < count else products
            products = fold(products, second)
        store(scores, i * SLOTS, products)


@helper
def logistic_errors(scores: np.ndarray, count: int, signs: Lanes, first_input: Lanes, rate: float) -> Lanes:
    """Turn scores into steps along the gradient, in place. Returns the loss, spread over the lanes.

    `signs` is 1 where the score should be high, -1 where it should be low and 0 for an unused output.
    """
    zero, one = splat(0.0), splat(1.0)
    loss = zero
    for i in range(0, count, INPUTS_PER_VALUE):
        sign = signs if i + 1 < count else signs * first_input
        margin = load(scores, i * SLOTS) * sign
        tail = exp_of_negative(where_less(margin, zero, margin, zero - margin))
        wrong = where_less(margin, zero, one, tail) / (one + tail)
        store(scores, i * SLOTS, wrong * (sign * splat(rate)))
        loss += sign * sign * (log_of_one_plus(tail) - where_less(margin, zero, margin, zero))
    return loss


@helper
def _exchange(error: Lanes, x: Lanes, y: Lanes, y_change: Lanes, moved_x: Lanes) -> tuple[Lanes, Lanes]:
    return y_change + error * x, moved_x + error * y


@helper
def update(inputs: np.ndarray, count: int, outputs: np.ndarray, rows: Rows, errors: np.ndarray) -> None:
    """Pass two: move the input rows and the block's rows, each by its errors times the others."""
    block = rows.block
    b0, b1, b2, b3, b4, b5 = block[0], block[1], block[2], block[3], block[4], block[5]
    for at in range(0, rows.dim, LANES):
        y0, y1, y2 = load(outputs, b0 + at), load(outputs, b1 + at), load(outputs, b2 + at)
        y3, y4, y5 = load(outputs, b3 + at), load(outputs, b4 + at), load(outputs, b5 + at)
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
