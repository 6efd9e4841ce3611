"""How `search` and `cluster` place documents by word vectors."""

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.embeddings.documents import Embedder, text_options_for
from nlpkit.embeddings.options import EmbedOptions
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.features.coverage import Coverage
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions


def text_with_vectors(vectors: WordVectors, given: TextOptions) -> TextOptions:
    """Lower-casing is on here by default, so it must not overrule vectors that were trained with case."""
    return text_options_for(vectors, given if vectors.text is None else given.replace(lowercase=False))


def embed_corpus(
    corpus: Corpus, vectors: WordVectors, text: TextOptions, resources: Resources
) -> tuple[Embedder, np.ndarray]:
    """By SIF, because a plain mean is mostly stop words."""
    coverage = Coverage()
    fitted = Embedder.fit_transform(corpus, vectors, text, EmbedOptions(method="sif"), resources, coverage)
    coverage.report("The vectors cover", "documents'")
    return fitted
