"""Classifiers, taggers and language models from Python.

A model is an object, the path of its file, or a neural model's folder or name on the Hugging Face Hub.
"""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from nlpkit.api import artifacts, dispatch
from nlpkit.api.arguments import Input, source_and_settings
from nlpkit.features.matrix import DocumentMatrix
from nlpkit.io.conll import Sentence
from nlpkit.io.output import PathLike
from nlpkit.models.classification.classifier import Classifier
from nlpkit.models.classification.options import (
    TEXT_DEFAULTS,
    ClassifierOptions,
    LabelOptions,
    PredictionOptions,
)
from nlpkit.models.classification.training import Training
from nlpkit.models.language import training as language
from nlpkit.models.language.model import LanguageModel
from nlpkit.models.language.options import NgramOptions, SamplingOptions
from nlpkit.models.metrics import Table
from nlpkit.models.model_options import GoldOptions, NewTextOptions
from nlpkit.models.tagging import annotation
from nlpkit.models.tagging.entities import ENTITY_COLUMNS, pattern_entities
from nlpkit.models.tagging.options import TaggerOptions
from nlpkit.models.tagging.sentences import TaggedSentences, checked_sentences
from nlpkit.models.tagging.tagger import Tagger
from nlpkit.models.tagging.training import fit_tagger, read_tagged
from nlpkit.neural.hub import is_neural
from nlpkit.neural.options import DeviceOptions, PairOptions, PretrainingOptions
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import Settings, split_options
from nlpkit.text.options import TextOptions

Labels = PathLike | Iterable[object] | None


def _documents(
    input: Input | DocumentMatrix, options: dict[str, Any], *groups: type[Settings]
) -> tuple[Any, ...]:
    if isinstance(input, DocumentMatrix):
        return input, *split_options(options, *groups)
    return source_and_settings(input, options, *groups)


def _training(input: Input | DocumentMatrix, labels: Labels, options: dict[str, Any]) -> Training:
    given = None
    if isinstance(labels, str | os.PathLike):
        options["labels"] = labels
    elif labels is not None:
        given = list(labels)
    groups = (LabelOptions, TextOptions, ClassifierOptions, Resources)
    documents, labelling, text, choices, resources = _documents(input, TEXT_DEFAULTS | options, *groups)
    return Training.read(documents, labelling, text, choices, resources, given)


def train_classifier(input: Input | DocumentMatrix, labels: Labels = None, **options: Any) -> Classifier:
    """`labels` is a label for each document, or a file of them; without it, the input must hold them."""
    return _training(input, labels, options).fit()


def cross_validate(
    input: Input | DocumentMatrix,
    labels: Labels = None,
    folds: int = 5,
    confusion: PathLike | None = None,
    **options: Any,
) -> Table:
    """The scores of `train_classifier` on documents that it did not see."""
    return _training(input, labels, options).cross_validate(folds, confusion)


def classify(
    model: Classifier | PathLike, input: Input | DocumentMatrix, **options: Any
) -> Iterator[dict[str, Any]]:
    """Yield a dict for each document, with the keys of `classify --json`."""
    read: Any = (
        dispatch.source_of_pairs if is_neural(model) and not isinstance(input, DocumentMatrix) else _documents
    )
    groups = (PredictionOptions, NewTextOptions, PairOptions, DeviceOptions, Resources)
    documents, wanted, *settings = read(input, options, *groups)
    columns, batches = dispatch.classifications(model, documents, wanted, *settings)
    rows = chain.from_iterable(batches)
    if wanted.explain:
        rows = chain((*row[:-1], dict(row[-1])) for row in rows)
    return (dict(zip(columns, row, strict=True)) for row in rows)


def train_tagger(input: Input | Iterable[Sentence], **options: Any) -> Tagger:
    """Train on CoNLL files, or on a pair (words, tags) for each sentence."""
    items: Any = input if isinstance(input, str | os.PathLike) else list(input)
    are_pairs = isinstance(items, list) and bool(items) and isinstance(items[0], list | tuple)
    source, settings, text, resources = source_and_settings(
        [] if are_pairs else items, options, TaggerOptions, TextOptions, Resources
    )
    if text != TextOptions(lang=text.lang, abbreviations=text.abbreviations):
        raise UsageError(
            "A tagger keeps case and punctuation. Its only text options are lang and abbreviations."
        )
    if are_pairs:
        return fit_tagger(TaggedSentences.collect(checked_sentences(items)), settings, text, resources)
    return fit_tagger(read_tagged(source, settings.tag_column), settings, text, resources)


def tag(model: Tagger | PathLike, input: Input, **options: Any) -> Iterator[dict[str, Any]]:
    """Yield a dict for each document of raw text, with the keys of `tag --json`."""
    source, text, device, resources = source_and_settings(
        input, options, NewTextOptions, DeviceOptions, Resources
    )
    tagger = dispatch.tagger_for(model, device, resources)
    return chain.from_iterable(annotation.tagged_documents(tagger, source, text.tokenized, resources))


def find_entities(
    input: Input, model: Tagger | PathLike | None = None, **options: Any
) -> Iterator[dict[str, Any]]:
    """Yield a model's entities; or, with none, dates, times, quantities, money and percentages."""
    source, text, device, resources = source_and_settings(
        input, options, NewTextOptions, DeviceOptions, Resources
    )
    if model is None:
        batches = pattern_entities(source, resources)
    else:
        tagger = dispatch.tagger_for(model, device, resources)
        batches = annotation.tagged_entities(tagger, source, text.tokenized, resources)
    return (dict(zip(ENTITY_COLUMNS, row, strict=True)) for row in chain.from_iterable(batches))


def train_lm(input: Input, output: PathLike | None = None, **options: Any) -> Any:
    """Returns an n-gram model. A neural `method` writes the folder `output`, and returns its record."""
    source, *settings = source_and_settings(
        input, options, NgramOptions, PretrainingOptions, TextOptions, Resources
    )
    return dispatch.train_language_model(source, [output] if output else [], *settings)


def generate(model: LanguageModel | PathLike, prompt: str = "", **options: Any) -> list[str]:
    """The prompt with sampled words after it, `samples` times."""
    sampling, *settings = split_options(options, SamplingOptions, NewTextOptions, DeviceOptions, Resources)
    return list(dispatch.writer_for(model, *settings).continuations([prompt], sampling))


def next_words(
    model: LanguageModel | PathLike, prompt: str = "", top: int = 10, **options: Any
) -> list[tuple[str, float]]:
    """The likeliest words after the prompt, with their probabilities."""
    if top < 1:
        raise UsageError(f"top must be at least 1, not {top}.")
    settings = split_options(options, NewTextOptions, DeviceOptions, Resources)
    return dispatch.writer_for(model, *settings).suggestions(prompt, top)


def perplexity(model: LanguageModel | PathLike, input: Input, **options: Any) -> dict[str, Any]:
    """The row that `evaluate` gives for a language model."""
    if is_neural(model):
        return artifacts.evaluate(model, input, **options)[0]
    source, text, resources = source_and_settings(input, options, NewTextOptions, Resources)
    gold = GoldOptions(tokenized=text.tokenized)
    return language.evaluate_language_model(model, source, gold, resources)[0]
