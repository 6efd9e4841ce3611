"""A trained tagger, of either method: features, their weights and the scores of transitions."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from nlpkit.io import container
from nlpkit.io.output import PathLike
from nlpkit.models.tagging.attributes import (
    LOWER,
    TAGS,
    compile_templates,
    feature_keys,
    word_attributes,
)
from nlpkit.models.tagging.chain import VECTOR_WINDOW, score_tokens, viterbi
from nlpkit.models.tagging.options import TaggerOptions
from nlpkit.models.tagging.sentences import number_words, runs
from nlpkit.runtime.key_table import KeyTable
from nlpkit.text.options import TextOptions
from nlpkit.text.scan import Scan

KIND = "tagger"
_MAX_TEMPLATES = 1000


@dataclass(frozen=True)
class Lookup:
    """Values by the hash of a word. The last value is that of unknown words."""

    keys: np.ndarray  # uint64, ascending
    values: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, values: np.ndarray) -> "Lookup":
        """The first value of each key; zero for unknown words."""
        distinct, firsts = np.unique(keys, return_index=True)
        return cls(distinct, np.concatenate([values[firsts], np.zeros((1, *values.shape[1:]), values.dtype)]))

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        places = np.searchsorted(self.keys, keys)
        found = np.searchsorted(self.keys, keys, "right") > places
        return self.values[np.where(found, places, -1)]


NO_LEXICON = Lookup.of(np.empty(0, np.uint64), np.empty(0, np.uint64))
NO_VECTORS = Lookup.of(np.empty(0, np.uint64), np.empty((0, 0), np.float16))


@dataclass(frozen=True, eq=False, repr=False)
class Tagger:
    """The CRF adds up a token's features. The HMM takes the first of them that it knows."""

    kind: ClassVar[str] = KIND

    options: TaggerOptions
    text: TextOptions
    tag_names: list[str]
    templates: Sequence[str]
    keys: np.ndarray  # uint64, for each feature
    weights: np.ndarray  # float32; see `chain`
    transitions: np.ndarray  # float32
    lexicon: Lookup = NO_LEXICON  # the hash of the tags that a lower-cased word has had
    vectors: Lookup = NO_VECTORS  # float16 rows

    @cached_property
    def _features(self) -> KeyTable:
        table = KeyTable(len(self.keys) + 128)
        table.number(self.keys, add=True)
        return table

    def _find(self, attributes: np.ndarray, offsets: np.ndarray, templates: np.ndarray) -> np.ndarray:
        return self._features.number(feature_keys(attributes, offsets, templates), add=False)

    def tag_ids(self, text: Scan) -> np.ndarray:
        """The number of each token's tag, where each line is a sentence."""
        attributes, templates = word_attributes(text.words), compile_templates(self.templates)
        attributes[:, TAGS] = self.lexicon[attributes[:, LOWER]]
        vectors = self.vectors[attributes[:, LOWER]].astype(np.float32)
        # Features that look at no neighbour are found once for each distinct word.
        is_own = ~templates[:, 3::2].any(1)
        own = self._find(attributes, np.arange(len(attributes) + 1), templates[is_own])
        best = np.empty(len(text.ids), np.int32)
        for tokens, offsets in runs(text.offsets):
            ids = text.ids[tokens]
            features = np.hstack([own[ids], self._find(attributes[ids], offsets, templates[~is_own])])
            if self.options.method == "hmm":
                features = np.take_along_axis(features, np.argmax(features >= 0, 1, keepdims=True), 1)
            scores = np.zeros((len(ids), len(self.tag_names)), np.float32)
            score_tokens(features, vectors[ids], offsets, self.weights, scores)
            viterbi(scores, offsets, self.transitions, best[tokens])
        return best

    def tag(self, sentences: list[list[str]]) -> list[list[str]]:
        """The tags of sentences that are already tokens."""
        text = number_words(sentences)
        names = np.array(self.tag_names, object)[self.tag_ids(text)].tolist()
        return [names[start:end] for start, end in zip(text.offsets[:-1], text.offsets[1:], strict=True)]

    def save(self, path: PathLike) -> None:
        settings = {
            "tagger": self.options.to_json(),
            "text": self.text.to_json(),
            "templates": list(self.templates),
        }
        arrays = {
            "tags": container.pack_words(self.tag_names),
            "keys": self.keys,
            "weights": self.weights,
            "transitions": self.transitions,
            "lexicon_keys": self.lexicon.keys,
            "lexicon": self.lexicon.values,
            "vector_keys": self.vectors.keys,
            "vectors": self.vectors.values,
        }
        container.save(path, KIND, settings, arrays)


def load_tagger(path: PathLike | Tagger) -> Tagger:
    """Open a model that `train-tagger` wrote, unless it is open already."""
    if not isinstance(path, str | os.PathLike):
        return path
    artifact = container.Artifact(path, KIND)
    options = artifact.options("tagger", TaggerOptions)
    text = artifact.options("text", TextOptions)
    try:
        templates = list(artifact.settings["templates"])
        compile_templates(templates)
    except (KeyError, TypeError, ValueError) as error:
        raise artifact.damaged(f"its feature templates are unknown ({error})") from error
    names, keys = artifact.words("tags"), artifact.array("keys", np.uint64)
    lexicon_keys, vector_keys = (artifact.array(name, np.uint64) for name in ("lexicon_keys", "vector_keys"))
    lexicon = Lookup(lexicon_keys, artifact.array("lexicon", np.uint64, (len(lexicon_keys) + 1,)))
    vectors = Lookup(vector_keys, artifact.array("vectors", np.float16, (len(vector_keys) + 1, None)))
    rows = len(keys) + VECTOR_WINDOW * vectors.values.shape[1]
    # Copies are writable, like the arrays of training, so the kernels are compiled once for both.
    weights = artifact.array("weights", np.float32, (rows, len(names))).copy()
    transitions = artifact.array("transitions", np.float32, (len(names) + 1,) * 2).copy()
    if not (names and all(names) and 0 < len(templates) <= _MAX_TEMPLATES):
        raise artifact.damaged("its tags or its feature templates are missing")
    if not all(np.isfinite(array).all() for array in (weights, transitions, vectors.values)):
        raise artifact.damaged("some of its weights are not finite")
    return Tagger(options, text, names, templates, keys, weights, transitions, lexicon, vectors)


def describe_tagger(path: PathLike) -> dict[str, Any]:
    tagger = load_tagger(path)
    sizes = {"features": len(tagger.keys), "word_vectors": len(tagger.vectors.keys)}
    return {"tags": tagger.tag_names, **sizes, **tagger.options.to_json(), "text": tagger.text.to_json()}
