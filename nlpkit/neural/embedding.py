"""The whole job of `embed --model`, and what `search` needs to embed a query alike."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from nlpkit.embeddings.embed import reference_to
from nlpkit.embeddings.formats import opened
from nlpkit.embeddings.lookup import UnknownWordError, find_word
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.features.matrix import DocumentMatrix, stack_rows
from nlpkit.io.hub import is_hub_name
from nlpkit.io.output import PathLike, open_output
from nlpkit.io.source import Source
from nlpkit.neural.batches import document_chunks
from nlpkit.neural.encoder import Encoder
from nlpkit.neural.options import ContextOptions, DeviceOptions
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import Span, TextOptions
from nlpkit.text.tokenizer import tokenizer_for

_TOKEN_DOCUMENTS = 256  # at a time, since each holds a row for every token


class ContextualEmbedder:
    """A model's vectors, with static word vectors joined on if there are any."""

    def __init__(
        self,
        options: ContextOptions,
        vectors: WordVectors | PathLike | None,
        normalize: bool,
        text: TextOptions,
        device: DeviceOptions,
        resources: Resources,
    ) -> None:
        self.options, self.vectors, self.normalize, self.text = options, vectors, normalize, text
        self.static = None if vectors is None else opened(vectors)
        self.encoder = Encoder(options, text.tokenized, device, resources)
        self._tokenizer = tokenizer_for(self.encoder.cutter.words or text)

    @classmethod
    def from_matrix(
        cls, matrix: DocumentMatrix, path: PathLike | None, device: DeviceOptions, resources: Resources
    ) -> "ContextualEmbedder":
        name, folder = path or "The matrix", Path(path or ".").resolve().parent
        try:
            stored = matrix.settings["contextual"]
            options, text = ContextOptions.from_json(stored["options"]), TextOptions.from_json(stored["text"])
            if not stored["is_hub_name"]:
                options = options.replace(model=os.path.normpath(folder / stored["options"]["model"]))
            vectors, fingerprint = stored["vectors"] and folder / stored["vectors"], stored["fingerprint"]
            embedder = cls(options, vectors, bool(stored["normalize"]), text, device, resources)
        except (KeyError, TypeError) as error:
            raise NlpkitError(f"{name} is damaged or incomplete: {error}.") from error
        if embedder.encoder.fingerprint() != fingerprint:
            raise NlpkitError(
                f"{options.model} has changed since {name} was made. Embed the documents again."
            )
        if embedder.documents([""]).shape[1] != matrix.shape[1]:
            raise NlpkitError(
                f"{name} was made with other word vectors than it names. Embed the documents again."
            )
        return embedder

    def matrix(self, source: Source, output: PathLike | None = None) -> DocumentMatrix:
        """A row for each document. It names the model and the vectors relative to `output`, if any."""
        rows = _stacked(map(self.documents, document_chunks(source)), source)
        model = self.options.model or ""
        settings = {
            "options": {
                **self.options.to_json(),
                "model": model if is_hub_name(model) else reference_to(model, output),
            },
            "is_hub_name": is_hub_name(model),
            "fingerprint": self.encoder.fingerprint(),
            "vectors": reference_to(self.vectors, output),
            "normalize": self.normalize,
            "text": self.text.to_json(),
        }
        return DocumentMatrix(rows, settings={"contextual": settings})

    def token_matrix(self, source: Source, listing: PathLike) -> DocumentMatrix:
        """A row for each token. `listing` gets a line for each row: its document, start, end and token."""

        def rows(file: BinaryIO) -> Iterator[np.ndarray]:
            for number, (words, vectors) in enumerate(self.tokens(source), 1):
                file.write(
                    "".join(f"{number}\t{start}\t{end}\t{word}\n" for word, start, end in words).encode()
                )
                yield vectors

        with open_output(listing) as file:
            return DocumentMatrix(_stacked(rows(file), source))

    def documents(self, texts: Sequence[str]) -> np.ndarray:
        rows = self.encoder.documents(texts)
        if self.static is not None:
            words = map(self._static_rows, map(self._tokenizer.spans, texts))
            rows = np.hstack([rows, [each.sum(0) / max(1, np.count_nonzero(each.any(1))) for each in words]])
        return self._finished(rows)

    def tokens(self, source: Source) -> Iterator[tuple[list[Span], np.ndarray]]:
        """Each document's tokens, and their vectors."""
        for texts in document_chunks(source, _TOKEN_DOCUMENTS):
            words = list(map(self._tokenizer.spans, texts))
            for own, rows in zip(words, self.encoder.tokens(texts, words), strict=True):
                yield (
                    own,
                    self._finished(
                        rows if self.static is None else np.hstack([rows, self._static_rows(own)])
                    ),
                )

    def _static_rows(self, words: list[Span]) -> np.ndarray:
        """Zeros for an unknown word."""
        assert self.static is not None
        rows = np.zeros((len(words), self.static.dim), np.float32)
        for row, (word, _, _) in zip(rows, words, strict=True):
            with suppress(UnknownWordError):
                row[:] = find_word(self.static, word).vector
        return rows

    def _finished(self, rows: np.ndarray) -> np.ndarray:
        lengths = np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12) if self.normalize else 1
        return (rows / lengths).astype(np.float32)


def _stacked(blocks: Iterator[np.ndarray], source: Source) -> Any:
    if (first := next(blocks, None)) is None:
        raise NlpkitError(f"There are no documents in {source.name}.")
    return stack_rows(chain([first], blocks))
