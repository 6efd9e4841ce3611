"""The terms behind a class, or behind one prediction. A model of characters is explained in words."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from nlpkit.features.matrix import Rows, SparseRows
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.models.classification.classifier import Classifier
from nlpkit.models.classification.solvers import linear_scores
from nlpkit.runtime.errors import NlpkitError
from nlpkit.text.scan import Scan, scan

Effects = list[tuple[str, float]]


class Explainer:
    def __init__(self, model: Classifier) -> None:
        features = model.features
        if not isinstance(features, Vectorizer) or features.terms is None or features.components is not None:
            raise NlpkitError("This model's features are not terms, so it has none to show.")
        self._model, self._vectorizer, self._terms = model, features, features.terms
        # Each term's weight for a class, less its mean weight for the others.
        weights, size = model.weights, len(model.classes)
        self._contrasts = (
            (weights - weights.mean(1, keepdims=True)) * (size / (size - 1)) if size else weights.copy()
        )
        self._contrasts[-1] = 0  # the bias

    def class_terms(self, top: int) -> list[tuple[str, str, float]]:
        names, terms, contrasts = self._model.classes, self._terms, self._contrasts[:-1]
        if len(self._model.words):
            terms = self._model.words
            contrasts = linear_scores(self._vectorizer.transform(scan(terms.data)), self._contrasts)
        if not names:
            names, contrasts = ["higher", "lower"], np.hstack([contrasts, -contrasts])
        return [
            (name, terms[term], float(column[term]))
            for name, column in zip(names, contrasts.T, strict=True)
            for term in np.argsort(-column, kind="stable")[:top].tolist()
            if column[term] > 0
        ]

    def reasons(self, rows: Rows, predicted: np.ndarray, top: int, tokens: Scan | None) -> list[Effects]:
        """For each document, the terms that added most to its class's score, or moved its value most."""
        if not isinstance(rows, SparseRows):
            raise NlpkitError("The matrix is dense, so its columns are not terms. Give the text.")
        effects = rows.data * self._contrasts[rows.indices, predicted[rows.cell_rows()]]
        pairs = list(zip(self._terms.take(rows.indices).tolist(), effects.tolist(), strict=True))
        documents: Iterable[Effects] = (pairs[start:end] for start, end in pairwise(rows.indptr.tolist()))
        if tokens is not None and self._vectorizer.options.analyzer == "char":
            documents = map(self._by_word, tokens.join().decode().split("\n"), documents)
        strength = (lambda pair: pair[1]) if self._model.classes else (lambda pair: abs(pair[1]))
        return [
            [pair for pair in heapq.nlargest(top, each, strength) if strength(pair) > 0] for each in documents
        ]

    def _by_word(self, line: str, ngrams: Effects) -> Effects:
        """Each character n-gram's effect goes to the word at its middle."""
        owners = [word for word in line.split(" ") for _ in range(len(word) + 1)]
        places = [
            (line[start : start + length], owners[start + length // 2])
            for length in self._vectorizer.options.lengths
            for start in range(len(line) - length + 1)
        ]
        effects, uses = dict(ngrams), Counter(ngram for ngram, _ in places)
        totals = defaultdict[str, float](float)
        for ngram, word in places:
            totals[word] += effects.get(ngram, 0) / uses[ngram]
        return list(totals.items())
