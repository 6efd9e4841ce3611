"""The whole job of `embed`: documents in, a matrix out that knows how it was made."""

import os
from collections.abc import Collection
from pathlib import Path

from nlpkit.corpus.corpus import read_corpus
from nlpkit.embeddings.documents import Embedder, stored_vectors_path, text_options_for
from nlpkit.embeddings.formats import opened
from nlpkit.embeddings.options import EmbedOptions
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.features.coverage import Coverage
from nlpkit.features.matrix import DocumentMatrix, load_matrix
from nlpkit.io.output import PathLike, is_stream
from nlpkit.io.source import Source
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import refuse_changes
from nlpkit.text.options import TextOptions
from nlpkit.text.stored import text_for_matrix


def embed_source(
    source: Source,
    vectors: WordVectors | PathLike | None,
    text: TextOptions,
    options: EmbedOptions,
    resources: Resources,
    like: DocumentMatrix | PathLike | None = None,
    output: PathLike | None = None,
    named: Collection[str] = (),
) -> DocumentMatrix:
    """Fit on the documents, or treat them as `like` treated its own.

    The result names its vector file relative to `output`, if that is given.
    """
    coverage = Coverage()
    if like is not None:
        fitted, like_path = (like, None) if isinstance(like, DocumentMatrix) else (load_matrix(like), like)
        vectors = vectors if vectors is not None else stored_vectors_path(fitted, like_path)
        embedder = Embedder.from_matrix(fitted, like_path, vectors)
        refuse_changes(options, EmbedOptions(), embedder.options, named=named)
        # Keeping case is this command's default, and so no request to change anything.
        text = text_for_matrix(embedder.text, text.replace(lowercase=True))
        corpus = read_corpus(source, text, resources, may_be_blank=True)
        rows = embedder.transform(corpus, resources, coverage)
    elif vectors is None:
        raise UsageError("Name word vectors with --vectors, or a neural model with --model.")
    else:
        loaded = opened(vectors, threads=resources.threads)
        text = text_options_for(loaded, text)
        corpus = read_corpus(source, text, resources)
        embedder, rows = Embedder.fit_transform(corpus, loaded, text, options, resources, coverage)
        if not coverage.known:
            raise NlpkitError(f"The vectors have none of the words in {source.name}.")
    coverage.report("The vectors cover", "documents'")
    settings = {**embedder.settings(), "vectors": reference_to(vectors, output)}
    return DocumentMatrix(rows, settings=settings, arrays=embedder.arrays())


def reference_to(vectors: WordVectors | PathLike | None, output: PathLike | None) -> str | None:
    if vectors is None or isinstance(vectors, WordVectors) or is_stream(vectors):
        return None
    if output is None or is_stream(output):
        return str(Path(vectors).resolve())
    return os.path.relpath(Path(vectors).resolve(), Path(output).resolve().parent)
