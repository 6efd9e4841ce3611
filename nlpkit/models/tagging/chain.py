"""Kernels for a chain of tags: scores from features, Viterbi decoding, and the CRF's gradient steps.

`transitions[a, b]` scores tag b after tag a; its last row and column stand for a sentence's edges.
A token's features are rows of `weights`, or -1. The last rows of `weights` belong to the numbers of
the word vectors of the token before, the token itself and the token after.
"""

import math

import numpy as np

from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.random import random_bits

VECTOR_WINDOW = 3
_NEGLIGIBLE = 1e-3  # a token whose tag is this close to certain teaches nothing
_ADAGRAD_FLOOR = 0.1
_MIN_EXPONENT = -60.0


@helper
def _add_row(weights: np.ndarray, row: int, factor: np.float32, scores: np.ndarray, token: int) -> None:
    for tag in range(weights.shape[1]):
        scores[token, tag] += factor * weights[row, tag]


@helper
def _vector_row(weights: np.ndarray, vectors: np.ndarray, side: int) -> int:
    return len(weights) - (VECTOR_WINDOW - side) * vectors.shape[1]


@kernel(fastmath=True)
def score_tokens(
    features: np.ndarray, vectors: np.ndarray, offsets: np.ndarray, weights: np.ndarray, scores: np.ndarray
) -> None:
    """Add each token's score for each tag to `scores`. `vectors` has a row for each token."""
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for token in range(start, end):
            for i in range(features.shape[1]):
                if features[token, i] >= 0:
                    _add_row(weights, features[token, i], np.float32(1), scores, token)
            for side in range(VECTOR_WINDOW):
                if start <= token + side - 1 < end:
                    first = _vector_row(weights, vectors, side)
                    for i in range(vectors.shape[1]):
                        _add_row(weights, first + i, vectors[token + side - 1, i], scores, token)


@kernel
def viterbi(scores: np.ndarray, offsets: np.ndarray, transitions: np.ndarray, best: np.ndarray) -> None:
    """Write the best tags of each sentence to `best`. `scores` becomes the scores of the best paths."""
    tags = scores.shape[1]
    reach = np.empty(tags, np.float32)
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for token in range(start, end):
            for tag in range(tags):
                reach[tag] = transitions[tags, tag] if token == start else -np.inf
            for previous in range(tags if token > start else 0):
                before = scores[token - 1, previous]
                for tag in range(tags):
                    path = before + transitions[previous, tag]
                    reach[tag] = path if path > reach[tag] else reach[tag]
            # Only differences count, and small numbers stay exact along a sentence of any length.
            for tag in range(tags):
                scores[token, tag] += reach[tag] - reach[0]
        following = tags
        for token in range(end - 1, start - 1, -1):
            winner, highest = 0, -np.inf
            for tag in range(tags):
                path = scores[token, tag] + transitions[tag, following]
                if path > highest:
                    winner, highest = tag, path
            best[token] = following = winner


@kernel(fastmath=True)
def expect(scores: np.ndarray, transitions: np.ndarray, pairs: np.ndarray) -> None:
    """Forward-backward on one sentence: turn `scores` into each tag's probability at each token.

    `pairs` gets the expected number of times that each transition is taken.
    """
    length, tags = scores.shape
    steps = np.empty((tags + 1, tags + 1), np.float32)
    for a in range(tags + 1):
        for b in range(tags + 1):
            steps[a, b], pairs[a, b] = math.exp(transitions[a, b]), 0
    forward, totals = np.zeros((length, tags), np.float32), np.zeros(length, np.float32)
    for token in range(length):
        highest = scores[token, 0]
        for tag in range(tags):
            highest = max(highest, scores[token, tag])
        for tag in range(0 if token else tags):
            forward[0, tag] = steps[tags, tag]
        for previous in range(tags if token else 0):
            for tag in range(tags):
                forward[token, tag] += forward[token - 1, previous] * steps[previous, tag]
        for tag in range(tags):
            scores[token, tag] = math.exp(max(scores[token, tag] - highest, np.float32(_MIN_EXPONENT)))
            forward[token, tag] *= scores[token, tag]
            totals[token] += forward[token, tag]
        for tag in range(tags):
            forward[token, tag] /= totals[token]

    backward, onward = np.empty(tags, np.float32), np.empty(tags, np.float32)
    total = np.float32(0)
    for tag in range(tags):
        total += forward[length - 1, tag] * steps[tag, tags]
    for tag in range(tags):
        backward[tag] = steps[tag, tags] / total
        pairs[tag, tags] = forward[length - 1, tag] * backward[tag]
    for token in range(length - 1, -1, -1):
        for tag in range(tags):
            onward[tag] = backward[tag] * scores[token, tag] / totals[token]
            scores[token, tag] = forward[token, tag] * backward[tag]
        for previous in range(tags if token else 0):
            total = np.float32(0)
            for tag in range(tags):
                flow = steps[previous, tag] * onward[tag]
                pairs[previous, tag] += forward[token - 1, previous] * flow
                total += flow
            backward[previous] = total
    for tag in range(tags):
        pairs[tags, tag] = scores[0, tag]


@helper
def _step(
    weights: np.ndarray,
    history: np.ndarray,
    row: int,
    factor: float,
    gradient: np.ndarray,
    at: int,
    rate: float,
) -> None:
    """An AdaGrad step on one row, against `factor * gradient[at]`."""
    for tag in range(weights.shape[1]):
        slope = np.float32(factor) * gradient[at, tag]
        history[row, tag] += slope * slope
        weights[row, tag] -= (
            np.float32(rate) * slope / math.sqrt(history[row, tag] + np.float32(_ADAGRAD_FLOOR))
        )


@kernel(fastmath=True)
def learn(
    sentences: np.ndarray,
    offsets: np.ndarray,
    features: np.ndarray,
    vector_ids: np.ndarray,
    vector_table: np.ndarray,
    gold: np.ndarray,
    costs: np.ndarray,
    dropout: float,
    rate: float,
    key: np.uint64,
    weights: np.ndarray,
    history: np.ndarray,
    transitions: np.ndarray,
    transition_history: np.ndarray,
) -> None:
    """One step on each of the sentences, on the softmax-margin loss (Gimpel and Smith, 2010).

    `costs[a, b]` is the margin by which a right tag a should beat b. Each feature is left out with
    probability `dropout`, so that the tagger learns to do without the words it knows.
    """
    tags, width = weights.shape[1], vector_table.shape[1]
    pairs = np.empty((tags + 1, tags + 1), np.float32)
    edges = np.zeros(2, np.int64)
    threshold = np.uint64(dropout * 2.0**32)
    for sentence in sentences:
        start = offsets[sentence]
        edges[1] = length = offsets[sentence + 1] - start
        kept = np.empty((length, features.shape[1]), np.int32)
        vectors, scores = np.empty((length, width), np.float32), np.empty((length, tags), np.float32)
        for token in range(length):
            for i in range(features.shape[1]):
                draw = random_bits(key, (start + token) * features.shape[1] + i) >> np.uint64(32)
                kept[token, i] = features[start + token, i] if draw >= threshold else -1
            for i in range(width):
                vectors[token, i] = vector_table[vector_ids[start + token], i]
            for tag in range(tags):
                scores[token, tag] = costs[gold[start + token], tag]
        score_tokens(kept, vectors, edges, weights, scores)
        expect(scores, transitions, pairs)

        previous = tags
        for token in range(length):
            tag = gold[start + token]
            pairs[previous, tag] -= 1
            scores[token, tag] -= 1
            previous = tag
            if scores[token, tag] > -_NEGLIGIBLE:
                continue
            for i in range(features.shape[1]):
                if kept[token, i] >= 0:
                    _step(weights, history, kept[token, i], 1.0, scores, token, rate)
            for side in range(VECTOR_WINDOW):
                if 0 <= token + side - 1 < length:
                    first = _vector_row(weights, vectors, side)
                    for i in range(width):
                        _step(weights, history, first + i, vectors[token + side - 1, i], scores, token, rate)
        pairs[previous, tags] -= 1
        for tag in range(tags + 1):
            _step(transitions, transition_history, tag, 1.0, pairs, tag, rate)
