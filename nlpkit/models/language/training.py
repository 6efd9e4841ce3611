"""The whole jobs of `train-lm`, and of `evaluate` for a language model."""

from functools import partial
from typing import Any

import numpy as np

from nlpkit.corpus.corpus import build_corpus
from nlpkit.io.output import PathLike
from nlpkit.io.source import Source
from nlpkit.models.language.estimate import estimate
from nlpkit.models.language.model import START, UNKNOWN, LanguageModel, load_language_model
from nlpkit.models.language.options import NgramOptions
from nlpkit.models.model_options import GoldOptions
from nlpkit.models.sequences import scan_sequences
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions
from nlpkit.text.stored import text_for_model


def fit_language_model(
    source: Source, options: NgramOptions, text: TextOptions, resources: Resources
) -> LanguageModel:
    if options.split_sentences and text.tokenized:
        raise UsageError(
            "With --tokenized, each line is a sequence. Split it with `tokenize --split-sentences`."
        )
    task = partial(scan_sequences, text, options.split_sentences)
    # Finding sentences is plain Python, which threads cannot share out.
    blocks = source.map(task, resources, processes=options.split_sentences)
    corpus = build_corpus((sequences for sequences, _ in blocks), resources)
    corpus.require_words(source.name)
    model = estimate(corpus, options, text, resources)
    sizes = ", ".join(count(int(size), f"{n}-gram") for n, size in enumerate(np.diff(model.starts), 1))
    log.info(f"Counted {count(len(corpus.ids), 'token')}: {sizes}.")
    return model


def evaluate_language_model(
    path: PathLike | LanguageModel, source: Source, options: GoldOptions, resources: Resources
) -> list[dict[str, Any]]:
    """One row, or one for each document. Tokens include each sequence's </s>.

    An unknown word is scored as <unk>. `perplexity_known` leaves such words out.
    """
    options.allow_only("a language model", "tokenized", "per_document")
    model = load_language_model(path)
    text = text_for_model(model.text, options.tokenized)

    def task(lines: bytes) -> np.ndarray:
        sequences, firsts = scan_sequences(text, model.options.split_sentences, lines)
        ids, offsets, scores = model.score_tokens(sequences, options.tokenized)
        unknown, sizes = ids == UNKNOWN, np.diff(offsets[firsts])
        by_token = (ids != START, unknown, scores, np.where(unknown, 0, scores))
        if not options.per_document:
            return np.array([[each.sum()] for each in by_token])
        documents = np.repeat(np.arange(len(sizes)), sizes)
        return np.array([np.bincount(documents, each, len(sizes)) for each in by_token])

    sums = np.hstack([np.zeros((4, 0)), *source.map(task, resources)])
    tokens, unknown, total, known_total = sums if options.per_document else sums.sum(1, keepdims=True)
    if not tokens.any():
        raise NlpkitError(f"There are no words to score in {source.name}.")
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        columns = {
            "perplexity": 10 ** (-total / tokens),
            "perplexity_known": 10 ** (-known_total / (tokens - unknown)),
            "tokens": tokens.astype(int),
            "unknown": unknown.astype(int),
            "log10_probability": total,
        }
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]
