"""A hidden Markov model, with a suffix model for unknown words after Brants's TnT."""

import numpy as np

from nlpkit.models.tagging.attributes import compile_templates, feature_keys, word_attributes
from nlpkit.models.tagging.options import TaggerOptions
from nlpkit.models.tagging.sentences import TaggedSentences
from nlpkit.models.tagging.tagger import Tagger
from nlpkit.runtime.key_table import KeyTable
from nlpkit.text.options import TextOptions

# From the most general evidence to the most particular. Each estimate is smoothed with the one before.
_SUFFIX_MODEL = ("", "initial[0]", *(f"initial[0] suffix{length}[0]" for length in range(1, 5)))
_KNOWN_WORDS = ("lower[0]", "word[0]")
_SUFFIX_PRIOR, _WORD_PRIOR = 4.0, 0.5  # the weight of the estimate before, in observations
_TRANSITION_PRIOR = 0.1


def train_hmm(data: TaggedSentences, options: TaggerOptions, text: TextOptions) -> Tagger:
    """Emissions are stored as log P(tag | word) - log P(tag), which ranks paths as P(word | tag) does."""
    size, words = len(data.tag_names), len(data.text.words)
    counts = np.bincount(data.text.ids.astype(np.int64) * size + data.tags, minlength=words * size)
    counts = counts.reshape(words, size)
    templates = (*_SUFFIX_MODEL, *_KNOWN_WORDS)
    keys = feature_keys(word_attributes(data.text.words), np.arange(words + 1), compile_templates(templates))

    table, estimates = KeyTable(), []
    by_word = np.full((words, size), 1 / size)
    for level, template in enumerate(templates):
        first = len(table)
        rows = table.number(keys[:, level].copy(), add=True) - first
        known = template in _KNOWN_WORDS
        prior = np.empty((len(table) - first, size))
        prior[rows] = by_word
        prior *= _WORD_PRIOR if known else _SUFFIX_PRIOR
        # Unknown words resemble the words of the vocabulary, not those of running text.
        np.add.at(prior, rows, counts if known else counts / counts.sum(1, keepdims=True))
        estimates.append(prior / prior.sum(1, keepdims=True))
        by_word = estimates[-1][rows]
    weights = np.log(np.concatenate(estimates) / (counts.sum(0) / counts.sum())).astype(np.float32)

    path = np.insert(data.tags, data.text.offsets, size)
    steps = np.full((size + 1, size + 1), _TRANSITION_PRIOR)
    np.add.at(steps, (path[:-1], path[1:]), 1)
    transitions = np.log(steps / steps.sum(1, keepdims=True)).astype(np.float32)
    return Tagger(options, text, data.tag_names, templates[::-1], table.keys(), weights, transitions)
