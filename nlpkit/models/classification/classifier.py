"""A trained classifier: its predictions, the terms behind them, and its file."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.features.matrix import Rows, SparseRows
from nlpkit.features.vectorizer import Coverage, Vectorizer
from nlpkit.io import container
from nlpkit.io.output import PathLike
from nlpkit.models.classification.selection import softmax
from nlpkit.models.classification.solvers import linear_scores
from nlpkit.models.classification.targets import Encoding
from nlpkit.models.stored import stored_settings
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import Strings
from nlpkit.text.options import TextOptions
from nlpkit.text.scan import Scan

if TYPE_CHECKING:
    from nlpkit.embeddings.documents import Embedder

KIND = "classifier"


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """Class probabilities are the softmax of rows times weights. A regression gives that product."""

    encoding: Encoding
    weights: np.ndarray  # float32, a row for each feature and a last one for the bias
    features: "Vectorizer | Embedder | None"  # None if it was trained on a matrix that cannot take text
    training: dict[str, Any] = field(default_factory=dict)  # JSON: what was chosen, and how it scored
    columns: dict[str, Any] = field(default_factory=dict)  # JSON: the training table's text and label fields

    @property
    def classes(self) -> list[str]:
        return self.encoding.classes

    def rows_of(
        self, documents: Corpus | Rows, resources: Resources, coverage: Coverage | None = None
    ) -> Rows:
        if isinstance(documents, Corpus):
            assert self.features is not None
            return self.features.transform(documents, resources, coverage)
        if documents.shape[1] != len(self.weights) - 1:
            raise NlpkitError(
                f"The matrix has {documents.shape[1]:,} columns; the model takes {len(self.weights) - 1:,}."
            )
        return documents

    def outputs(self, rows: Rows) -> np.ndarray:
        """Each document's class probabilities, or its one value."""
        scores = linear_scores(rows, self.weights)
        return softmax(scores) if self.classes else scores.astype(np.float64)

    def class_terms(self, top: int = 10) -> list[tuple[str, str, float]]:
        """Label, term and weight of the terms that speak most for each class, or for high or low values."""
        names, contrasts = self.classes, self._contrasts
        if not names:
            names, contrasts = ["higher", "lower"], np.hstack([contrasts, -contrasts])
        return [
            (name, self.terms[term], float(column[term]))
            for name, column in zip(names, contrasts.T, strict=True)
            for term in np.argsort(-column, kind="stable")[:top].tolist()
            if column[term] > 0
        ]

    def reasons(self, rows: SparseRows, predicted: np.ndarray, top: int) -> Iterator[list[tuple[str, float]]]:
        """For each document, the terms that added most to its class's score, or moved its value most."""
        return (self._strongest(effects, top) for effects in self._effects(rows, predicted))

    def word_reasons(
        self, rows: SparseRows, predicted: np.ndarray, top: int, tokens: Scan
    ) -> Iterator[list[tuple[str, float]]]:
        """`reasons` for a model of characters: each n-gram's effect goes to the word at its middle."""
        assert isinstance(self.features, Vectorizer)
        lines = tokens.join().decode().split("\n")[:-1]
        for line, terms in zip(lines, self._effects(rows, predicted), strict=True):
            owners = [word for word in line.split(" ") for _ in range(len(word) + 1)]
            spans = [
                (line[start : start + length], owners[start + length // 2])
                for length in self.features.options.lengths
                for start in range(len(line) - length + 1)
            ]
            effects, uses, totals = (
                dict(terms),
                Counter(term for term, _ in spans),
                defaultdict[str, float](float),
            )
            for term, word in spans:
                totals[word] += effects.get(term, 0) / uses[term]
            yield self._strongest(totals.items(), top)

    def _strongest(self, effects: Iterable[tuple[str, float]], top: int) -> list[tuple[str, float]]:
        strength = (lambda pair: pair[1]) if self.classes else (lambda pair: abs(pair[1]))
        return [pair for pair in heapq.nlargest(top, effects, key=strength) if strength(pair) > 0]

    def _effects(self, rows: SparseRows, predicted: np.ndarray) -> Iterator[list[tuple[str, float]]]:
        effects = rows.data * self._contrasts[rows.indices, predicted[rows.cell_rows()]]
        pairs = list(zip(self.terms.take(rows.indices).tolist(), effects.tolist(), strict=True))
        return (pairs[start:end] for start, end in pairwise(rows.indptr.tolist()))

    @cached_property
    def terms(self) -> Strings:
        vectorizer = self.features
        if (
            not isinstance(vectorizer, Vectorizer)
            or vectorizer.terms is None
            or vectorizer.components is not None
        ):
            raise NlpkitError("This model's features are not terms, so it has none to show.")
        return vectorizer.terms

    @cached_property
    def _contrasts(self) -> np.ndarray:
        """Each term's weight for a class, less its mean weight for the others."""
        weights, size = self.weights[: len(self.terms)], len(self.classes)
        return (weights - weights.mean(1, keepdims=True)) * (size / (size - 1)) if size else weights

    def save(self, path: PathLike) -> None:
        settings: dict[str, Any] = {}
        arrays: dict[str, np.ndarray] = {}
        if isinstance(self.features, Vectorizer):
            settings, arrays = {"vectorizer": self.features.settings()}, self.features.arrays()
        elif self.features is not None:
            from nlpkit.embeddings.formats.npz import pack_vectors

            settings, arrays = pack_vectors(self.features.vectors)
            settings["embedder"] = self.features.settings()
        settings |= {"classifier": self.training, "columns": self.columns}
        arrays |= {
            "classes": container.pack_words(self.classes),
            "cuts": np.array(self.encoding.cuts, np.float64),
            "weights": self.weights,
        }
        container.save(path, KIND, settings, arrays)


def load_classifier(path: PathLike) -> Classifier:
    """Open a model that `train-classifier` wrote."""
    artifact = container.Artifact(path, KIND)
    settings = artifact.settings
    parts = [settings.get(name, {}) for name in ("classifier", "columns", "vectorizer", "embedder")]
    if not all(isinstance(part, dict) for part in parts):
        raise artifact.damaged("its settings are not a classifier's")
    training, columns, vectorizer, embedder = parts
    features: Vectorizer | Embedder | None = None
    height = None
    if vectorizer or embedder:
        stored_settings(artifact, "text", TextOptions, vectorizer or embedder)
    if vectorizer:
        features = Vectorizer.from_artifact(artifact, vectorizer)
        if features.options.method in ("index", "onehot"):
            raise artifact.damaged("its rows are not documents")
        height = 1 + (features.width if features.components is None else features.components.shape[1])
    elif embedder:
        from nlpkit.embeddings import documents
        from nlpkit.embeddings.formats.npz import unpack_vectors

        features = documents.Embedder.restore(unpack_vectors(artifact), embedder, {}, artifact.name)
        height = 1 + features.vectors.dim
    encoding = Encoding(artifact.words("classes"), artifact.array("cuts", np.float64).tolist())
    # The copy is writable, like the weights of training, so the kernel is compiled once for both.
    weights = artifact.array("weights", np.float32, (height, encoding.width)).copy()
    if len(encoding.classes) == 1 or len(encoding.cuts) not in (0, len(encoding.classes) - 1):
        raise artifact.damaged("its classes do not fit together")
    if not (len(weights) and np.isfinite(weights).all()):
        raise artifact.damaged("some of its weights are not finite")
    return Classifier(encoding, weights, features, training, columns)


def describe_classifier(path: PathLike) -> dict[str, Any]:
    model = load_classifier(path)
    text = {} if model.features is None else {"text": model.features.text.to_json()}
    return {
        "classes": model.classes,
        "features": len(model.weights) - 1,
        **model.training,
        **model.columns,
        **text,
    }
