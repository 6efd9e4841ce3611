"""Train word vectors from Python."""

from dataclasses import replace
from typing import Any

from nlpkit.api.arguments import Input, source_and_settings
from nlpkit.embeddings.training.options import TrainFiles, TrainOptions
from nlpkit.embeddings.training.train import train_vectors
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.io.output import check_outputs
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import WORD_DEFAULTS, TextOptions


def train_embeddings(input: Input, **options: Any) -> WordVectors:
    """Train word vectors. The keywords are the options of `nlpkit train-embeddings`."""
    groups = TextOptions, TrainOptions, TrainFiles, Resources
    source, text, training, files, resources = source_and_settings(input, WORD_DEFAULTS | options, *groups)
    outputs = tuple(filter(None, [files.checkpoint, files.counts_output]))
    check_outputs(outputs, filter(None, [*source.paths, files.init]))
    return train_vectors(replace(source, exclude=outputs), text, training, files, resources)
