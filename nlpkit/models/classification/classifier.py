"""A trained classifier: its predictions, the terms behind them, and its file."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.features.coverage import Coverage
from nlpkit.features.matrix import Rows
from nlpkit.features.options import PER_TOKEN_METHODS
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.io import container
from nlpkit.io.output import PathLike
from nlpkit.models.classification.solvers import linear_scores, softmax
from nlpkit.models.classification.targets import Encoding
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import Strings

if TYPE_CHECKING:
    from nlpkit.embeddings.documents import Embedder

KIND = "classifier"
NO_WORDS = Strings.from_list([])


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """Class probabilities are the softmax of rows times weights. A regression gives that product."""

    kind: ClassVar[str] = KIND

    encoding: Encoding
    weights: np.ndarray  # float32, a row for each feature and a last one for the bias
    features: "Vectorizer | Embedder | None"  # None if it was trained on a matrix that cannot take text
    training: dict[str, Any] = field(default_factory=dict)  # JSON: what was chosen, and how it scored
    columns: dict[str, Any] = field(default_factory=dict)  # JSON: the training table's text and label fields
    words: Strings = NO_WORDS  # for a model of characters: frequent words, to describe it by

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
        from nlpkit.models.classification.explanation import Explainer

        return Explainer(self).class_terms(top)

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
            "frequent_words": self.words.data,
            "cuts": np.array(self.encoding.cuts, np.float64),
            "weights": self.weights,
        }
        container.save(path, KIND, settings, arrays)


def load_classifier(path: PathLike | Classifier) -> Classifier:
    """Open a model that `train-classifier` wrote, unless it is open already."""
    if isinstance(path, Classifier):
        return path
    artifact = container.Artifact(path, KIND)
    settings = artifact.settings
    parts = [settings.get(name, {}) for name in ("classifier", "columns", "vectorizer", "embedder")]
    if not all(isinstance(part, dict) for part in parts):
        raise artifact.damaged("its settings are not a classifier's")
    training, columns, vectorizer, embedder = parts
    features: Vectorizer | Embedder | None = None
    height = None
    if vectorizer:
        features = Vectorizer.from_artifact(artifact, vectorizer)
        if features.options.method in PER_TOKEN_METHODS:
            raise artifact.damaged("its rows are not documents")
        height = 1 + features.columns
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
    return Classifier(
        encoding, weights, features, training, columns, Strings.from_list(artifact.words("frequent_words"))
    )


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
