"""The Word2Vec and fastText kernel against a slow, obvious NumPy version."""

import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy.special import expit, log_expit, softmax

from nlpkit.corpus.corpus import Corpus
from nlpkit.embeddings.training.batches import Batch, Sampler, keep_shares
from nlpkit.embeddings.training.network import Network, huffman_paths
from nlpkit.embeddings.training.objectives import GROUP, MAX_NOISE_WEIGHT, RowLists
from nlpkit.embeddings.training.passes import BLOCK
from nlpkit.runtime.lanes import LANES, aligned_zeros, padded_width

WORDS, ROWS, LENGTH = 23, 40, 60


def listed(lists, word):
    span = slice(lists.offsets[word], lists.offsets[word + 1])
    return lists.rows[span], lists.weights[span]


def exchange(table, group, outputs, block, errors):
    y = outputs[block]
    for row, error in zip(group, errors, strict=True):
        np.add.at(outputs, block, np.outer(error, table[row]))
        table[row] += error @ y


def against_noise(network, batch, t, targets):
    """The output rows and their weights, for the `targets` words from t on."""
    due = network.negative * max(targets - 1, 1)
    draws = network.negative
    while due / draws > MAX_NOISE_WEIGHT or (targets + draws) % BLOCK:
        draws += 1
    places = -(-np.arange(targets) * (targets + draws) // targets)
    is_target = np.isin(np.arange(targets + draws), places)
    rows = np.empty(targets + draws, int)
    rows[is_target], rows[~is_target] = batch.words[t : t + targets], batch.noise[t :: batch.stride][:draws]
    return rows, np.where(is_target, 1, -due / draws), places


def slow_step(network, table, group, outputs, batch, t, rate, in_span=None):
    """Train the rows `group` of `table` to predict word t, or the rest of its span. Returns the loss."""
    word, loss = batch.words[t], 0.0
    if network.is_softmax:
        chances = softmax(table[group] @ outputs.T, axis=1)
        errors = rate * ((np.arange(WORDS) == word) - chances)
        for block in np.split(np.arange(WORDS), range(BLOCK, WORDS, BLOCK)):
            exchange(table, group, outputs, block, errors[:, block])
        return -np.log(chances[:, word]).sum()
    if network.paths is None:
        rows, weights, places = against_noise(network, batch, t, 1 if in_span is None else batch.right[t] + 1)
    else:
        rows, weights = listed(network.paths, word)
    weights = np.tile(weights, (len(group), 1))
    if in_span is not None:
        weights[np.arange(len(group)), places[in_span]] = 0
    for first in range(0, len(rows), BLOCK):
        block, weight = rows[first : first + BLOCK], weights[:, first : first + BLOCK]
        margins = table[group] @ outputs[block].T * np.sign(weight)
        loss -= (log_expit(margins) * abs(weight)).sum()
        exchange(table, group, outputs, block, rate * weight * expit(-margins))
    return loss


def slow_train(network, batch, first_rate, last_rate):
    inputs, outputs = network.inputs.astype(float), network.outputs.astype(float)
    words, window, loss, predictions = batch.words, network.window, 0.0, 0
    composed, at_entry = np.zeros((2, len(words), inputs.shape[1]))
    for t in range(-window, len(words) + window + 1):
        if network.parts is not None and (leaving := t - window - 1) >= 0:
            rows, weights = listed(network.parts, words[leaving])
            np.add.at(inputs, rows, weights[:, None] * (composed[leaving] - at_entry[leaving]))
        if network.parts is not None and (entering := t + window) < len(words):
            composed[entering] = at_entry[entering] = inputs[listed(network.parts, words[entering])[0]].mean(
                0
            )
        if not 0 <= t < len(words):
            continue
        context = np.r_[t - batch.left[t] : t, t + 1 : t + 1 + batch.right[t]]
        if batch.spans:
            context = np.r_[t : t + batch.right[t] + 1] if batch.right[t] else context[:0]
        table, rows = (inputs, words[context]) if network.parts is None else (composed, context)
        size = 2 * window if network.cbow else GROUP
        for first in range(0, len(context), size):
            group, rate = rows[first : first + size], first_rate + (last_rate - first_rate) * t / len(words)
            if network.cbow:
                hidden = (mean := table[group].mean(0, keepdims=True)).copy()
                loss += slow_step(network, hidden, [0], outputs, batch, t, rate)
                np.add.at(table, group, hidden - mean)
                predictions += 1
            else:
                in_span = context[first : first + size] - t if batch.spans else None
                loss += slow_step(network, table, group, outputs, batch, t, rate, in_span)
                predictions += len(group) * (int(batch.right[t]) if batch.spans else 1)
    return inputs, outputs, loss, predictions


def check_against_slow(loss, cbow, subwords, dim, window, negative, seed):
    random = np.random.default_rng(seed)
    inputs, outputs = aligned_zeros(ROWS, padded_width(dim)), aligned_zeros(WORDS, padded_width(dim))
    for matrix in (inputs, outputs):
        matrix[:, :dim] = random.normal(0, dim**-0.25, (len(matrix), dim))
    offsets = np.append(0, random.integers(1, 5, WORDS).cumsum())
    rows, weights = random.integers(0, [[ROWS], [2]], (2, offsets[-1]))
    network = Network(
        inputs,
        outputs,
        dim,
        window,
        cbow,
        negative if loss == "negative" else None,
        huffman_paths(2 ** np.arange(WORDS, 0, -1) // 1000 + 1) if loss == "hierarchical" else None,
        RowLists(offsets, rows.astype(np.int32), weights.astype(np.float32)) if subwords else None,
    )
    reach, places = random.integers(0, window + 1, LENGTH), np.arange(LENGTH)
    left, right = np.minimum(reach, places), np.minimum(reach, places[::-1])
    if spans := loss == "negative" and not cbow and not subwords:
        left, right = 0 * left, right * (places % window == 0)
    batch = Batch(
        random.integers(WORDS, size=LENGTH, dtype=np.int32),
        left.astype(np.int16),
        right.astype(np.int16),
        random.integers(WORDS, size=LENGTH + 3 * (negative * window + BLOCK) + window, dtype=np.int32),
        3,
        spans,
    )
    slow_inputs, slow_outputs, slow_loss, predictions = slow_train(network, batch, 0.02, 0.01)
    assert network.train(batch, 0.02, 0.01) == (pytest.approx(slow_loss, rel=1e-4), predictions)
    np.testing.assert_allclose(inputs, slow_inputs, atol=1e-4)
    np.testing.assert_allclose(outputs, slow_outputs, atol=1e-4)


@pytest.mark.parametrize(
    ("loss", "cbow", "subwords"),
    [
        ("negative", False, False),
        ("negative", True, False),
        ("negative", False, True),
        ("hierarchical", True, True),
        ("softmax", False, False),
    ],
)
@settings(max_examples=12, phases=[Phase.generate])
@given(
    dim=st.integers(1, 70), window=st.integers(1, 20), negative=st.integers(1, 20), seed=st.integers(0, 99)
)
def test_equals_the_slow_version(loss, cbow, subwords, dim, window, negative, seed):
    check_against_slow(loss, cbow, subwords, dim, window, negative, seed)


def test_the_other_register_width_gives_the_same(tmp_path):
    script = f"""
from unittest.mock import patch
import nlpkit.runtime.bits
with patch("llvmlite.binding") as binding:
    binding.get_host_cpu_features.return_value = {{"avx512f": {LANES == 8}}}
    from nlpkit.runtime.lanes import LANES
assert LANES != {LANES}
import runpy
for loss in ("negative", "softmax"):
    runpy.run_path({__file__!r})["check_against_slow"](loss, False, False, 37, 9, 8, 0)
"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"NUMBA_CACHE_DIR": tmp_path}, check=True)


def corpus_of(ids, lengths):
    ids = np.asarray(ids, np.int32)
    return Corpus(ids, np.cumsum([0, *lengths]), None, np.bincount(ids))


@settings(max_examples=25)
@given(st.lists(st.integers(0, 700), min_size=1, max_size=6).filter(sum), st.integers(1, 9))
def test_every_token_is_a_centre_once_and_sees_only_its_own_document(lengths, window):
    corpus = corpus_of(np.arange(sum(lengths)), lengths)  # a word names its position
    sampler, centres = Sampler(corpus, window, 0, 2, 0.5, spans=False), Counter()
    for starts in np.array_split(sampler.chunk_starts[::-1].copy(), min(2, len(sampler.chunk_starts))):
        words, left, right, *_ = sampler.batch(starts, np.uint64(5))
        for t in np.flatnonzero(left + right):
            word, reach = words[t], max(left[t], right[t])
            start, end = corpus.offsets[np.searchsorted(corpus.offsets, word, "right") - 1 :][:2]
            expected = np.arange(max(start, word - reach), min(end, word + reach + 1))
            assert reach <= window
            assert words[t - left[t] : t + right[t] + 1].tolist() == expected.tolist()
            centres[word] += 1
    assert centres == Counter(np.flatnonzero(np.repeat(lengths, lengths) > 1))


@pytest.mark.parametrize("window", [1, 2, 5, 12])
def test_spans_pair_words_as_often_as_shrinking_windows_do(window):
    lengths, epochs = [2, 1, 250, 9, 0, 3, 300], 1000  # documents begin and end near the chunks' edges
    size = sum(lengths)
    sampler, met = (
        Sampler(corpus_of(np.arange(size), lengths), window, 0, 2, 0.5, spans=True),
        np.zeros((size, size)),
    )
    for key in np.random.default_rng(0).integers(2**64, size=epochs, dtype=np.uint64):
        words, left, right, *_ = sampler.batch(sampler.chunk_starts, key)
        assert not left.any()
        for t in np.flatnonzero(right):
            span = slice(words[t], words[t + right[t]] + 1)
            met[span, span] += 1
    distances, documents = abs(np.arange(size)[:, None] - np.arange(size)), np.repeat(np.arange(7), lengths)
    expected = (documents[:, None] == documents) * np.maximum(window + 1 - distances, 0) / window
    assert not met[expected == 0].any()
    np.testing.assert_allclose(met[distances > 0] / epochs, expected[distances > 0], atol=0.07)


def test_words_are_kept_and_noise_is_drawn_at_the_stated_rates():
    counts = np.array([120_000, 50_000, 20_000, 8000, 2000])
    ids = np.random.default_rng(0).permutation(np.repeat(np.arange(5), counts))
    sampler = Sampler(corpus_of(ids, [len(ids)]), 3, 0.02, 5, 0.75, spans=False)
    batch = sampler.batch(sampler.chunk_starts, np.uint64(1))
    shares = keep_shares(counts, 0.02)
    assert shares[0] == pytest.approx((0.02 / 0.6) ** 0.5 + 0.02 / 0.6)
    np.testing.assert_allclose(np.bincount(batch.words[batch.left > 0]), counts * shares, rtol=0.03)
    noise = np.bincount(batch.noise) / len(batch.noise)
    np.testing.assert_allclose(noise, counts**0.75 / (counts**0.75).sum(), atol=0.005)


def test_huffman_paths_are_a_shortest_prefix_code():
    counts = np.array([45, 16, 13, 12, 9, 5])
    paths = huffman_paths(counts)
    assert np.diff(paths.offsets).tolist() == [1, 3, 3, 3, 4, 4]
    scores = np.random.default_rng(0).normal(size=len(counts))
    chances = [expit(scores[rows] * signs).prod() for rows, signs in (listed(paths, w) for w in range(6))]
    assert sum(chances) == pytest.approx(1)
