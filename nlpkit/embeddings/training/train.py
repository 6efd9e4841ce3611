"""From a source of text to trained word vectors, by any method."""

import os
import zlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from nlpkit.corpus import cooccurrence
from nlpkit.corpus.corpus import Corpus, read_corpus
from nlpkit.embeddings.formats import load_vectors
from nlpkit.embeddings.training.checkpoint import Checkpoint
from nlpkit.embeddings.training.defaults import Chosen, choose
from nlpkit.embeddings.training.epochs import Run
from nlpkit.embeddings.training.options import TrainFiles, TrainOptions
from nlpkit.embeddings.training.transfer import Transfer, inherit
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.io.output import format_suffix
from nlpkit.io.source import Source
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions


def train_vectors(
    source: Source, text: TextOptions, options: TrainOptions, files: TrainFiles, resources: Resources
) -> WordVectors:
    files.check_method(options)
    checkpoint = None if files.checkpoint is None else Checkpoint(files.checkpoint)
    init = None if files.init is None else load_vectors(files.init)
    data: Corpus | cooccurrence.Cooccurrence | None = None
    if len(source.paths) == 1 and format_suffix(source.paths[0]) == ".npz":
        data, options = _saved_counts(source.paths[0], options)
        text = data.text
    if init is not None:
        options = inherit(options, text, init)
    if data is None:
        data = _frequent_words(read_corpus(source, text, resources), options)

    tokens, words = int(data.counts.sum()), data.words.tolist()
    chosen = choose(options, tokens)
    log.info(f"Training {count(len(words), 'word')} on {count(tokens, 'token')} with {chosen.flags()}")
    transfer = None if init is None else Transfer.create(init, words, files.freeze, chosen.epochs)
    seed = int.from_bytes(os.urandom(6)) if options.seed is None else options.seed
    run = Run(chosen, seed, resources, transfer, checkpoint)
    if checkpoint is not None:
        run = replace(run, seed=checkpoint.match(_identity(data, chosen, transfer), seed))

    subwords = None
    if isinstance(data, Corpus) and options.predicts:
        from nlpkit.embeddings.training.word2vec import train_word2vec

        matrix, subwords, losses = train_word2vec(data, run)
    else:
        if isinstance(data, Corpus):
            data = cooccurrence.count_cooccurrence(data, chosen.window, options.min_count, text, resources)
        if files.counts_output is not None:
            cooccurrence.save_cooccurrence(data, files.counts_output)
        matrix, losses = _fit_counts(data, run)
    trained = WordVectors(
        words, matrix, np.array(data.counts), text, subwords, {**chosen.to_json(), "losses": losses}
    )
    return trained if transfer is None else transfer.join(trained)


def _fit_counts(counts: cooccurrence.Cooccurrence, run: Run) -> tuple[np.ndarray, list[float]]:
    if run.chosen.options.method == "svd":
        from nlpkit.embeddings.training.svd import train_svd

        return train_svd(counts, run.chosen.dim, run.seed, run.resources), []
    from nlpkit.embeddings.training.glove import train_glove

    return train_glove(counts, run)


def _frequent_words(corpus: Corpus, options: TrainOptions) -> Corpus:
    size = int(np.count_nonzero(corpus.counts >= options.min_count))
    if len(corpus.words) < 2:
        raise NlpkitError(f"The only word of the corpus is {corpus.words[0]!r}; training needs at least two.")
    if size < 2:
        raise NlpkitError(
            f"The corpus has {count(len(corpus.words), 'distinct word')}, and "
            f"{'only one' if size else 'none'} of them occurs {options.min_count} times "
            f"(the highest count is {corpus.counts[0]:,}). Lower --min-count, or give more text."
        )
    corpus = corpus.most_frequent(min(size, options.vocab_size or size))
    if not any((np.diff(offsets) > 1).any() for _, offsets in corpus.parts()):
        raise NlpkitError(
            "No document holds two words of the vocabulary, so there are no pairs to learn from. "
            "If each line is one word, use --document paragraph or file."
        )
    return corpus


def _saved_counts(path: str, options: TrainOptions) -> tuple[cooccurrence.Cooccurrence, TrainOptions]:
    if options.predicts:
        raise UsageError(f"Only --method glove and svd train from saved counts; {options.method} needs text.")
    counts = cooccurrence.load_cooccurrence(path)
    fixed = {"window": counts.window, "min_count": counts.min_count, "vocab_size": None}
    for name, value in fixed.items():
        if getattr(options, name) not in (value, getattr(TrainOptions, name)):
            raise UsageError(f"--{name.replace('_', '-')} was settled when {path} was counted; leave it out.")
    return counts, options.replace(**fixed)


def _identity(
    data: Corpus | cooccurrence.Cooccurrence, chosen: Chosen, transfer: Transfer | None
) -> dict[str, Any]:
    """Everything that shapes the result, for a checkpoint to compare."""
    parts = data.parts()
    content = (array for part in parts for array in part) if isinstance(data, Corpus) else parts
    return {
        **chosen.to_json(),
        "corpus": [_checksum([data.words.data]), _checksum(content)],
        "init": transfer and _checksum([transfer.words, transfer.vectors]),
        "freeze": transfer is not None and transfer.freeze,
    }


def _checksum(arrays: Iterable[Any]) -> int:
    checksum = 0
    for array in arrays:
        checksum = zlib.crc32(np.ascontiguousarray(array).view(np.uint8).data, checksum)
    return checksum
