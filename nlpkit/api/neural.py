"""The jobs that only neural models do. A model is a folder, or a name on the Hugging Face Hub."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from nlpkit.api.arguments import Input, source_and_settings
from nlpkit.api.dispatch import EMBED_GROUPS, contextual_embedder, source_of_pairs
from nlpkit.embeddings.options import EMBED_TEXT_DEFAULTS
from nlpkit.io.output import PathLike, check_outputs
from nlpkit.models.classification.options import ClassifierOptions, LabelOptions
from nlpkit.neural import require_extra
from nlpkit.neural.options import DecodingOptions, DeviceOptions, Seq2SeqOptions, TargetOptions, TuningOptions
from nlpkit.runtime.resources import Resources

if TYPE_CHECKING:
    from nlpkit.embeddings.vectors import WordVectors


def train_seq2seq(input: Input, output: PathLike, **options: Any) -> dict[str, Any]:
    """Train on files, or on pairs of strings, and write the folder `output`. Returns the run's record."""
    source, *settings = source_of_pairs(input, options, TargetOptions, Seq2SeqOptions, Resources)
    check_outputs([output], folders=True)
    require_extra()
    from nlpkit.neural.seq2seq import train_translator

    return train_translator(source, output, *settings)


def fine_tune(
    model: PathLike,
    input: Input,
    output: PathLike,
    labels: PathLike | Iterable[object] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """`train-classifier --init`, on texts or pairs. Writes the folder `output`, and returns its record."""
    is_file = labels is None or isinstance(labels, str | os.PathLike)
    options |= {"init": model, "labels": labels if is_file else None}
    source, *settings = source_of_pairs(
        input, options, LabelOptions, ClassifierOptions, TuningOptions, Resources
    )
    check_outputs([output], folders=True)
    require_extra()
    from nlpkit.neural import classification

    given: Any = labels
    labelling, choices, tuning, resources = settings
    return classification.fine_tune(
        source, output, labelling, choices, tuning, resources, None if is_file else list(given)
    )


def translate(model: PathLike, input: Input, **options: Any) -> Iterator[str]:
    """Yield an encoder-decoder's output for each document."""
    settings = source_and_settings(input, options, DecodingOptions, DeviceOptions, Resources)
    require_extra()
    from nlpkit.neural.translation import translations

    return chain.from_iterable(translations(model, *settings))


def embed_tokens(
    input: Input, model: PathLike, vectors: "WordVectors | PathLike | None" = None, **options: Any
) -> Iterator[dict[str, Any]]:
    """Yield a dict for each document: its `tokens`, their `offsets`, and their contextual `vectors`."""
    source, *settings = source_and_settings(
        input, EMBED_TEXT_DEFAULTS | options | {"model": model}, *EMBED_GROUPS
    )
    return (
        {"tokens": [word[0] for word in words], "offsets": [word[1:] for word in words], "vectors": rows}
        for words, rows in contextual_embedder(vectors, *settings).tokens(source)
    )
