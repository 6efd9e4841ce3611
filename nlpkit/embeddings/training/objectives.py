"""Train some input rows to predict words: by negative sampling, or a hierarchical or full softmax.

Each function takes a step and returns the loss, summed over the inputs and spread over the lanes.
"""

import math
from typing import NamedTuple

import numpy as np

from nlpkit.embeddings.training.batches import Batch
from nlpkit.embeddings.training.passes import (
    BLOCK,
    INPUTS_PER_VALUE,
    SLOTS,
    Rows,
    logistic_errors,
    score,
    update,
)
from nlpkit.runtime.jit import helper
from nlpkit.runtime.lanes import LANES, Lanes, exp_of_negative, load, splat, store, where_equal, where_less

GROUP = 16  # input rows in one step; many more at once would overshoot
# How many noise words one draw may stand for. At 4, the analogy score falls by a tenth.
MAX_NOISE_WEIGHT = 2.5
_SLOT_NUMBERS = np.arange(LANES, dtype=np.float32) % SLOTS
_NEVER = -1e30


class RowLists(NamedTuple):
    """For word w, the matrix rows `rows[offsets[w]:offsets[w + 1]]`, each with a weight."""

    offsets: np.ndarray  # int64
    rows: np.ndarray  # int32
    weights: np.ndarray  # float32


class Scratch(NamedTuple):
    """A thread's working space."""

    rows: Rows
    lanes: np.ndarray  # float32 [LANES]
    scores: np.ndarray  # float32 [blocks, GROUP * SLOTS]


@helper
def _logistic_step(
    inputs: np.ndarray,
    count: int,
    outputs: np.ndarray,
    weights: Lanes,
    excluded: Lanes,
    rate: float,
    scratch: Scratch,
) -> Lanes:
    score(inputs, count, outputs, scratch.rows, scratch.scores)
    loss = logistic_errors(scratch.scores, count, weights, excluded, rate)
    update(inputs, count, outputs, scratch.rows, scratch.scores)
    return loss


@helper
def _with_slot(values: Lanes, slot: int, value: float) -> Lanes:
    return where_equal(load(_SLOT_NUMBERS, 0), splat(slot), splat(value), values)


@helper
def negative_sampling(
    inputs: np.ndarray,
    count: int,
    outputs: np.ndarray,
    batch: Batch,
    start: int,
    targets: int,
    own: int,
    negative: int,
    rate: float,
    scratch: Scratch,
) -> Lanes:
    """The `targets` words from `start` on, against noise words that all the inputs share.

    Input i skips target `own + i`, which is its own word. For each target that it predicts, it is due
    `negative` noise words. Fewer are drawn, enough to fill whole blocks, and they weigh the same in all.
    """
    predicted = max(targets - 1, 1)
    least_draws = max(negative, math.ceil(negative * predicted / MAX_NOISE_WEIGHT))
    size = -(-(targets + least_draws) // BLOCK) * BLOCK
    noise_weight = splat(-negative * predicted / (size - targets))
    all_noise = where_less(load(_SLOT_NUMBERS, 0), splat(BLOCK), noise_weight, splat(0.0))
    rows, width, last_word = scratch.rows, outputs.shape[1], len(batch.words) - 1
    loss, target, draw = splat(0.0), 0, start
    for first in range(0, size, BLOCK):
        weights, excluded = all_noise, splat(-1.0)
        for slot in range(BLOCK):
            # Targets are spread evenly among the noise, so that each step both pulls and pushes.
            if target * size <= (first + slot) * targets:
                row = batch.words[np.uint64(start + target)]
                coming = batch.words[np.uint64(min(start + target + predicted, last_word))]
                weights, excluded = _with_slot(weights, slot, 1), _with_slot(excluded, slot, target - own)
                target += 1
            else:
                row, coming = batch.noise[np.uint64(draw)], batch.noise[np.uint64(draw + predicted)]
                draw += batch.stride
            rows.block[slot], rows.coming[slot] = row * width, coming * width
        loss += _logistic_step(inputs, count, outputs, weights, excluded, rate, scratch)
    return loss


@helper
def hierarchical_softmax(
    inputs: np.ndarray,
    count: int,
    outputs: np.ndarray,
    word: int,
    paths: RowLists,
    rate: float,
    scratch: Scratch,
) -> Lanes:
    """The turns on the word's path through a Huffman tree; their weights are 1 and -1."""
    loss = splat(0.0)
    end = paths.offsets[word + 1]
    for first in range(paths.offsets[word], end, BLOCK):
        signs = splat(0.0)
        for slot in range(BLOCK):
            turn = min(first + slot, end - 1)
            scratch.rows.block[slot] = paths.rows[turn] * outputs.shape[1]
            signs = _with_slot(signs, slot, paths.weights[turn] * (first + slot < end))
        loss += _logistic_step(inputs, count, outputs, signs, splat(-1.0), rate, scratch)
    return loss


@helper
def _select_block(outputs: np.ndarray, number: int, block: np.ndarray) -> None:
    for slot in range(BLOCK):
        block[slot] = min(number * BLOCK + slot, len(outputs) - 1) * outputs.shape[1]


@helper
def _combine_slots(values: Lanes, largest: bool, buffer: np.ndarray) -> Lanes:
    """Each input's maximum or sum, in all of that input's lanes."""
    store(buffer, 0, values)
    for first in range(0, LANES, SLOTS):
        result = buffer[first]
        for lane in range(first + 1, first + SLOTS):
            result = max(result, buffer[lane]) if largest else result + buffer[lane]
        for lane in range(first, first + SLOTS):
            buffer[lane] = result
    return load(buffer, 0)


@helper
def _to_probabilities(scores: np.ndarray, first: int, words: int, buffer: np.ndarray) -> None:
    """Softmax over all blocks, in place, for the inputs that share a value with input `first`."""
    places = range(first * SLOTS, scores.size, scores.shape[1])
    top, mass = splat(_NEVER), splat(0.0)
    for at in places:
        used = splat(min(words - at // scores.shape[1] * BLOCK, BLOCK))
        values = where_less(load(_SLOT_NUMBERS, 0), used, load(scores, at), splat(_NEVER))
        store(scores, at, values)
        top = where_less(top, values, values, top)
    top = _combine_slots(top, True, buffer)
    for at in places:
        values = exp_of_negative(load(scores, at) - top)
        store(scores, at, values)
        mass += values
    share = splat(1.0) / _combine_slots(mass, False, buffer)
    for at in places:
        store(scores, at, load(scores, at) * share)


@helper
def full_softmax(
    inputs: np.ndarray, count: int, outputs: np.ndarray, word: int, rate: float, scratch: Scratch
) -> Lanes:
    """The word against every other."""
    scores, loss = scratch.scores, 0.0
    for number in range(len(scores)):
        _select_block(outputs, number, scratch.rows.block)
        score(inputs, count, outputs, scratch.rows, scores[number])
    for first in range(0, count, INPUTS_PER_VALUE):
        _to_probabilities(scores, first, len(outputs), scratch.lanes)
    for i in range(count):
        loss -= math.log(scores[word // BLOCK, i * SLOTS + word % BLOCK])
        scores[word // BLOCK, i * SLOTS + word % BLOCK] -= 1
    for number in range(len(scores)):
        errors = scores[number]
        for at in range(0, count * SLOTS, LANES):
            store(errors, at, load(errors, at) * splat(-rate))
        _select_block(outputs, number, scratch.rows.block)
        update(inputs, count, outputs, scratch.rows, errors)
    return splat(loss / LANES)
