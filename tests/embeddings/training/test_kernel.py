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
from nlpkit.embeddings.training.objectives import GROUP, RowLists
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


def slow_step(network, table, group, outputs, batch, t, rate):
    """Train the rows `group` of `table` to predict word t. Returns the loss."""
    word, loss = batch.words[t], 0.0
    if network.is_softmax:
        chances = softmax(table[group] @ outputs.T, axis=1)
        errors = rate * ((np.arange(WORDS) == word) - chances)
        for block in np.split(np.arange(WORDS), range(BLOCK, WORDS, BLOCK)):
            exchange(table, group, outputs, block, errors[:, block])
        return -np.log(chances[:, word]).sum()
    if network.paths is None:
        noise = batch.noise[t :: batch.stride][: network.negative]
        rows, signs = np.append(word, noise), np.append(1, -1.0 * (noise != word))
    else:
        rows, signs = listed(network.paths, word)
    for first in range(0, len(rows), BLOCK):
        block, sign = rows[first : first + BLOCK], signs[first : first + BLOCK]
        margins = table[group] @ outputs[block].T * sign
        loss -= (log_expit(margins) * abs(sign)).sum()
        exchange(table, group, outputs, block, rate * sign * expit(-margins))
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
        table, context = (inputs, words[context]) if network.parts is None else (composed, context)
        size = 2 * window if network.cbow else GROUP
        for group in (context[first : first + size] for first in range(0, len(context), size)):
            rate = first_rate + (last_rate - first_rate) * t / len(words)
            if network.cbow:
                hidden = (mean := table[group].mean(0, keepdims=True)).copy()
                loss += slow_step(network, hidden, [0], outputs, batch, t, rate)
                np.add.at(table, group, hidden - mean)
            else:
                loss += slow_step(network, table, group, outputs, batch, t, rate)
            predictions += 1 if network.cbow else len(group)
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
    batch = Batch(
        random.integers(WORDS, size=LENGTH, dtype=np.int32),
        np.minimum(reach, places).astype(np.int16),
        np.minimum(reach, places[::-1]).astype(np.int16),
        random.integers(WORDS, size=LENGTH + 3 * negative, dtype=np.int32),
        3,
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
    dim=st.integers(1, 70), window=st.integers(1, 12), negative=st.integers(1, 20), seed=st.integers(0, 99)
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
    sampler, centres = Sampler(corpus, window, 0, 2, 0.5), Counter()
    for starts in np.array_split(sampler.chunk_starts[::-1].copy(), min(2, len(sampler.chunk_starts))):
        words, left, right, _, _ = sampler.batch(starts, np.uint64(5))
        for t in np.flatnonzero(left + right):
            word, reach = words[t], max(left[t], right[t])
            start, end = corpus.offsets[np.searchsorted(corpus.offsets, word, "right") - 1 :][:2]
            expected = np.arange(max(start, word - reach), min(end, word + reach + 1))
            assert reach <= window
            assert words[t - left[t] : t + right[t] + 1].tolist() == expected.tolist()
            centres[word] += 1
    assert centres == Counter(np.flatnonzero(np.repeat(lengths, lengths) > 1))


def test_words_are_kept_and_noise_is_drawn_at_the_stated_rates():
    counts = np.array([120_000, 50_000, 20_000, 8000, 2000])
    ids = np.random.default_rng(0).permutation(np.repeat(np.arange(5), counts))
    sampler = Sampler(corpus_of(ids, [len(ids)]), 3, 0.02, 5, 0.75)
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
