"""The whole jobs of `train-lm`, and of `evaluate` for a language model."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from nlpkit.corpus.corpus import build_corpus, scan_lines
from nlpkit.io.output import PathLike
from nlpkit.io.source import Source
from nlpkit.models.language.estimate import estimate
from nlpkit.models.language.model import START, UNKNOWN, LanguageModel, load_language_model
from nlpkit.models.language.options import NgramOptions
from nlpkit.models.model_options import GoldOptions
from nlpkit.models.stored import text_for_model
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.workers import run_shards
from nlpkit.text.options import TextOptions, UnitOptions
from nlpkit.text.scan import Scan, scan
from nlpkit.text.units import Tokenization


def _sequences(
    source: Source, text: TextOptions, split_sentences: bool, resources: Resources
) -> Iterator[Scan]:
    if split_sentences:
        sentences = Tokenization.of(UnitOptions(split_sentences=True), text, resources).text(source)
        return run_shards(scan, sentences, resources)
    return source.map(partial(scan_lines, text), resources)


def fit_language_model(
    source: Source, options: NgramOptions, text: TextOptions, resources: Resources
) -> LanguageModel:
    corpus = build_corpus(_sequences(source, text, options.split_sentences, resources), resources)
    if not len(corpus.ids):
        raise NlpkitError(f"There are no words in {source.name}, or the text options leave none.")
    model = estimate(corpus, options, text, resources)
    sizes = ", ".join(count(int(size), f"{n}-gram") for n, size in enumerate(np.diff(model.starts), 1))
    log.info(f"Counted {count(len(corpus.ids), 'token')}: {sizes}.")
    return model


def evaluate_language_model(
    path: PathLike, source: Source, options: GoldOptions, resources: Resources
) -> list[dict[str, Any]]:
    options.allow_only("a language model", "tokenized")
    return [perplexity(load_language_model(path), source, options.tokenized, resources)]


def perplexity(model: LanguageModel, source: Source, tokenized: bool, resources: Resources) -> dict[str, Any]:
    """Tokens include each sequence's </s>. An unknown word is scored as <unk>, or else left out."""
    text = text_for_model(model.text, tokenized)

    def task(sequences: Scan) -> np.ndarray:
        ids, _, scores = model.score_tokens(sequences)
        unknown = ids == UNKNOWN
        return np.array([np.count_nonzero(ids != START), unknown.sum(), scores.sum(), scores[~unknown].sum()])

    scans = _sequences(source, text, model.options.split_sentences, resources)
    tokens, unknown, total, known_total = sum(run_shards(task, scans, resources), np.zeros(4))
    if not tokens:
        raise NlpkitError(f"There are no words to score in {source.name}.")
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        return {
            "perplexity": float(10 ** (-total / tokens)),
            "perplexity_known": float(10 ** (-known_total / (tokens - unknown))),
            "tokens": int(tokens),
            "unknown": int(unknown),
            "log10_probability": float(total),
        }
