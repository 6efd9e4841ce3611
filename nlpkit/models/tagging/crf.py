"""A linear-chain conditional random field, trained by AdaGrad with feature dropout."""

import numpy as np

from nlpkit.models.tagging.attributes import (
    LOWER,
    TAGS,
    compile_templates,
    feature_keys,
    hashes,
    word_attributes,
)
from nlpkit.models.tagging.chain import VECTOR_WINDOW, learn
from nlpkit.models.tagging.options import TaggerOptions
from nlpkit.models.tagging.sentences import TaggedSentences, cut_sentences, runs
from nlpkit.models.tagging.spans import OUTSIDE, marks_entities
from nlpkit.models.tagging.tagger import Lookup, Tagger
from nlpkit.runtime.key_table import KeyTable
from nlpkit.runtime.progress import progress
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import Strings
from nlpkit.runtime.workers import local_workers
from nlpkit.text.options import TextOptions

TEMPLATES = (
    *("", "word[0]", "shape[0]", "outline[0]", "tags[0]"),
    *(f"prefix{length}[0]" for length in range(1, 5)),
    *(f"suffix{length}[0]" for length in range(1, 6)),
    *(f"lower[{offset}]" for offset in range(-2, 3)),
    *("outline[-1]", "outline[1]", "suffix3[-1]", "suffix3[1]", "tags[-1]", "tags[1]", "tags[2]"),
    *("lower[-1] lower[0]", "lower[0] lower[1]", "lower[-2] lower[-1]", "lower[1] lower[2]"),
    *("lower[-1] tags[0]", "tags[0] lower[1]", "tags[-1] lower[0]", "lower[0] tags[1]"),
    *("tags[-1] tags[0]", "tags[0] tags[1]", "tags[1] tags[2]", "tags[-2] tags[-1]"),
    *("initial[-1] initial[0] initial[1]", "outline[0] tags[0] initial[-1]", "initial[0] suffix2[0] tags[0]"),
)
_RATE = 0.13
_DROPOUT = 0.25
_MARGIN = 4.0
_MISSED_ENTITY_MARGIN = 14.0  # entities are rare, and those of new text are mostly new words
_EPOCHS, _MAX_EPOCHS, _ENOUGH_TOKENS = 12, 50, 1_000_000
_LEXICON_FOLDS = 10
_RARE_TAG_SHARE = 0.02
_MAX_STEP_TOKENS = 250  # a file with no sentence breaks still gives many steps
_SENTENCES_A_CALL = 500
_MIN_WEIGHT = 0.15


def train_crf(
    data: TaggedSentences, options: TaggerOptions, text: TextOptions, vectors: Lookup, resources: Resources
) -> Tagger:
    size, ids = len(data.tag_names), data.text.ids
    resources.require(
        len(ids) * 12 * len(TEMPLATES), f"Training on {len(ids):,} tokens", "use fewer sentences"
    )
    attributes = word_attributes(data.text.words)
    table, features = _number_features(data, attributes)
    rows = len(table) + VECTOR_WINDOW * vectors.values.shape[1]
    what = f"A CRF with {rows:,} features and {size:,} tags"
    resources.require(16 * rows * size + features.nbytes, what, "use --method hmm")

    weights, history = np.zeros((2, rows, size), np.float32)
    transitions, transition_history = np.zeros((2, size + 1, size + 1), np.float32)
    model = (weights, history, transitions, transition_history)
    offsets = cut_sentences(data.text.offsets, _MAX_STEP_TOKENS)
    word_vectors = vectors[attributes[:, LOWER]].astype(np.float32)
    examples = (offsets, features, ids, word_vectors, data.tags, _costs(data.tag_names))
    epochs = options.epochs or min(max(_EPOCHS, _ENOUGH_TOKENS // len(ids)), _MAX_EPOCHS)
    random = np.random.default_rng(options.seed or 0)
    # Threads update the weights without locks, so their timing changes the result a little.
    threads = resources.cores if options.seed is None else 1

    def train(batch: tuple[np.ndarray, np.uint64]) -> int:
        sentences, key = batch
        learn(sentences, *examples, _DROPOUT, _RATE, key, *model)
        return len(sentences)

    # The mean over the later epochs is steadier than the last weights.
    weight_sum, transition_sum = np.zeros_like(weights), np.zeros_like(transitions)
    total = epochs * (len(offsets) - 1)
    with local_workers(threads) as workers, progress("Training", total, " sentences") as advance:
        for epoch in range(epochs):
            order = random.permutation(len(offsets) - 1)
            batches = np.array_split(order, len(order) // _SENTENCES_A_CALL or 1)
            keys = random.integers(2**63, size=len(batches), dtype=np.uint64)
            for done in workers.map(train, zip(batches, keys, strict=True)):
                advance(done)
            if epoch >= epochs // 2:
                weight_sum += weights
                transition_sum += transitions

    # Dropped features were absent part of the time, and will now always be there.
    weight_sum[: len(table)] *= 1 - _DROPOUT
    weight_sum /= epochs - epochs // 2
    transition_sum /= epochs - epochs // 2
    useful = np.abs(weight_sum).max(1) >= _MIN_WEIGHT
    useful[len(table) :] = True
    kept = table.keys()[useful[: len(table)]]
    lexicon = _lexicon(attributes[ids, LOWER], data.tags, data.tag_names)
    return Tagger(
        options, text, data.tag_names, TEMPLATES, kept, weight_sum[useful], transition_sum, lexicon, vectors
    )


def _number_features(data: TaggedSentences, attributes: np.ndarray) -> tuple[KeyTable, np.ndarray]:
    """Each token's features. Its word's known tags come from the other folds, as they will on new text."""
    by_token = attributes[data.text.ids]
    lower = by_token[:, LOWER].copy()
    folds = np.arange(len(lower)) * _LEXICON_FOLDS // len(lower)
    for fold in range(_LEXICON_FOLDS):
        own = folds == fold
        by_token[own, TAGS] = _lexicon(lower[~own], data.tags[~own], data.tag_names)[lower[own]]
    table, templates = KeyTable(), compile_templates(TEMPLATES)
    features = np.empty((len(lower), len(templates)), np.int32)
    for tokens, offsets in runs(data.text.offsets):
        features[tokens] = table.number(feature_keys(by_token[tokens], offsets, templates), add=True)
    return table, features


def _lexicon(words: np.ndarray, tags: np.ndarray, tag_names: list[str]) -> Lookup:
    """For each word, a hash of the set of its tags."""
    distinct, numbers, totals = np.unique(words, return_inverse=True, return_counts=True)
    pairs, counts = np.unique(numbers * len(tag_names) + tags, return_counts=True)
    word, tag = np.divmod(pairs, len(tag_names))
    usual = counts >= _RARE_TAG_SHARE * totals[word]
    sets = np.zeros(len(distinct), np.uint64)
    np.add.at(sets, word[usual], hashes(Strings.from_list(tag_names))[tag[usual]])
    return Lookup.of(distinct, sets)


def _costs(tag_names: list[str]) -> np.ndarray:
    costs = np.full((len(tag_names),) * 2, _MARGIN, np.float32)
    if OUTSIDE in tag_names and marks_entities(tag_names):
        costs[:, tag_names.index(OUTSIDE)] = _MISSED_ENTITY_MARGIN
    np.fill_diagonal(costs, 0)
    return costs
