"""The jobs that either a classic model or a neural one can do. Only the one in use is imported."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from nlpkit.api.arguments import Input, source_and_settings
from nlpkit.embeddings.options import EmbedOptions
from nlpkit.io.output import PathLike, check_outputs
from nlpkit.io.source import Source
from nlpkit.models.classification.options import PredictionOptions
from nlpkit.models.language.options import NgramOptions, SamplingOptions
from nlpkit.models.model_options import NewTextOptions
from nlpkit.neural import require_extra
from nlpkit.neural.hub import is_neural
from nlpkit.neural.options import ContextOptions, DeviceOptions, PairOptions, PretrainingOptions
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import Settings, refuse_given
from nlpkit.text.options import TextOptions

if TYPE_CHECKING:
    from nlpkit.embeddings.vectors import WordVectors
    from nlpkit.features.matrix import DocumentMatrix
    from nlpkit.neural.embedding import ContextualEmbedder

EMBED_GROUPS = (TextOptions, EmbedOptions, ContextOptions, DeviceOptions, Resources)
_CLASSIC = "a model that is not neural"


class Writer(NamedTuple):
    continuations: Callable[[Iterable[str], SamplingOptions], Iterator[str]]
    suggestions: Callable[[str, int], list[tuple[str, float]]]


def source_of_pairs(input: Input, options: Mapping[str, Any], *groups: type[Settings]) -> tuple[Any, ...]:
    """`source_and_settings`, where a document may be a pair of strings."""
    if not isinstance(input, Iterator | list | tuple):
        return source_and_settings(input, options, *groups)
    items: list[Any] = list(input)
    if not items or isinstance(items[0], str | os.PathLike):
        return source_and_settings(items, options, *groups)
    source, *settings = source_and_settings([], options, *groups)
    return replace(source, texts=items), *settings


def classifications(
    model: Any,
    input: "Source | DocumentMatrix",
    options: PredictionOptions,
    text: NewTextOptions,
    pairs: PairOptions,
    device: DeviceOptions,
    resources: Resources,
) -> tuple[list[str], Iterator[list[tuple[Any, ...]]]]:
    """The columns of `classify`, and batches of its rows."""
    from nlpkit.models.classification.classifier import load_classifier
    from nlpkit.models.classification.prediction import prediction_columns, predictions

    if not is_neural(model):
        refuse_given(_CLASSIC, pairs, device)
        loaded = load_classifier(model)
        return prediction_columns(loaded, options), predictions(
            loaded, input, options, text.tokenized, resources
        )
    if not isinstance(input, Source):
        raise UsageError("A neural classifier reads text, not a matrix.")
    refuse_given("a neural classifier", options, allowed=("probabilities",))
    require_extra(model)
    from nlpkit.neural.classification import NeuralClassifier

    neural: Any = NeuralClassifier(model, pairs, device, resources)
    return prediction_columns(neural, options), neural.predictions(input, options)


def tagger_for(model: Any, device: DeviceOptions, resources: Resources) -> Any:
    if not is_neural(model):
        from nlpkit.models.tagging.tagger import load_tagger

        refuse_given(_CLASSIC, device)
        return load_tagger(model)
    require_extra(model)
    from nlpkit.neural.tagging import NeuralTagger

    return NeuralTagger(model, device, resources)


def writer_for(model: Any, text: NewTextOptions, device: DeviceOptions, resources: Resources) -> Writer:
    if is_neural(model):
        require_extra(model)
        from nlpkit.neural.generation import neural_writer

        neural = neural_writer(model, text.tokenized, device, resources)
        return Writer(neural.continuations, neural.suggestions)
    from nlpkit.models.language.generation import continuations, suggestions
    from nlpkit.models.language.model import load_language_model

    refuse_given(_CLASSIC, device)
    loaded = load_language_model(model)
    return Writer(
        lambda prompts, options: continuations(loaded, prompts, text.tokenized, options),
        lambda prompt, top: suggestions(loaded, prompt, text.tokenized, top),
    )


def train_language_model(
    source: Source,
    outputs: Sequence[PathLike],
    counting: NgramOptions,
    network: PretrainingOptions,
    text: TextOptions,
    resources: Resources,
) -> Any:
    """Returns an n-gram model, or the record of a neural one's training."""
    check_outputs(outputs, folders=network.method != "ngram")
    if network.method == "ngram":
        from nlpkit.models.language.training import fit_language_model

        refuse_given("an n-gram model; choose a neural --method", network)
        model = fit_language_model(source, counting, text, resources)
        for path in outputs:
            model.save(path)
        return model
    if len(outputs) != 1:
        raise UsageError("Name one folder as the output of a neural model.")
    require_extra()
    from nlpkit.neural.pretraining import train_neural_model

    return train_neural_model(source, outputs[0], network, counting, text, resources)


def embed_matrix(
    source: Source,
    vectors: "WordVectors | PathLike | None",
    like: "DocumentMatrix | PathLike | None",
    output: PathLike | None,
    text: TextOptions,
    options: EmbedOptions,
    context: ContextOptions,
    device: DeviceOptions,
    resources: Resources,
    named: Collection[str] = (),
) -> "DocumentMatrix":
    """The job of `embed`, by word vectors or by a neural model."""
    from nlpkit.features.matrix import DocumentMatrix, load_matrix

    if like is not None:
        fitted, path = (like, None) if isinstance(like, DocumentMatrix) else (load_matrix(like), like)
        if "contextual" in fitted.settings:
            refuse_given(
                "--like, which brings its own", text, options, context, allowed=("tokenized", "drop_punct")
            )
            if vectors is not None:
                raise UsageError("--vectors does not apply to --like, which brings its own.")
            return stored_embedder(fitted, path, resources, device).matrix(source, output)
    if context.model is None or like is not None:
        from nlpkit.embeddings.embed import embed_source

        refuse_given("vectors that are not from --model", context, device)
        return embed_source(source, vectors, text, options, resources, like, output, named)
    embedder = contextual_embedder(vectors, text, options, context, device, resources)
    return (
        embedder.token_matrix(source, context.per_token)
        if context.per_token
        else embedder.matrix(source, output)
    )


def stored_embedder(
    matrix: "DocumentMatrix", path: PathLike | None, resources: Resources, device: DeviceOptions | None = None
) -> "ContextualEmbedder":
    """What made a matrix of contextual vectors. `search` is handed this, to embed its queries."""
    require_extra()
    from nlpkit.neural.embedding import ContextualEmbedder

    return ContextualEmbedder.from_matrix(matrix, path, device or DeviceOptions(), resources)


def contextual_embedder(
    vectors: "WordVectors | PathLike | None",
    text: TextOptions,
    options: EmbedOptions,
    context: ContextOptions,
    device: DeviceOptions,
    resources: Resources,
) -> "ContextualEmbedder":
    allowed = ("normalize", "tokenized", "lang", "drop_punct")
    refuse_given("--model, which reads the text as it is", text, options, allowed=allowed)
    require_extra()
    from nlpkit.neural.embedding import ContextualEmbedder

    return ContextualEmbedder(context, vectors, options.normalize, text, device, resources)
