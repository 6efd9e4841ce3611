from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import (
    INPUT_PATH,
    OUTPUT_PATH,
    command,
    named_options,
    settings_options,
    source_options,
)
from nlpkit.embeddings.options import EMBED_TEXT_DEFAULTS, EmbedOptions
from nlpkit.neural.options import ContextOptions, DeviceOptions
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@click.option("-o", "--output", type=OUTPUT_PATH, required=True, help="The matrix: .npz, .npy or .csv.")
@click.option("--vectors", type=INPUT_PATH, help="The word vectors, in any format.")
@click.option("--like", type=INPUT_PATH, help="Use the vectors, weights and options of this earlier .npz.")
@settings_options(EmbedOptions, "options")
@settings_options(ContextOptions, "context")
@settings_options(DeviceOptions, "device")
@settings_options(TextOptions, "text", **EMBED_TEXT_DEFAULTS)
@settings_options(Resources, "resources")
def embed(
    source: "Source",
    output: str,
    vectors: str | None,
    like: str | None,
    options: EmbedOptions,
    context: ContextOptions,
    device: DeviceOptions,
    text: TextOptions,
    resources: Resources,
) -> None:
    """Write a matrix with a vector for each document, from word vectors or from a neural --model.

    Text is tokenized with the options stored in the vectors, if any. An .npz also holds what it takes to
    embed a query alike; .npy is the bare array. With both --model and --vectors, the two are joined.

    \b
    Example:
      nlpkit embed sample_corpora/web --vectors vectors.npz --method sif -o documents.npz

    \b
    With the neural extra:
      nlpkit embed sample_corpora/news --model sentence-transformers/all-MiniLM-L6-v2 -o build/minilm.npz
    """
    from nlpkit.api.dispatch import embed_matrix
    from nlpkit.features.writing import writer_for

    write_matrix = writer_for(output)
    matrix = embed_matrix(
        source, vectors, like, output, text, options, context, device, resources, named_options()
    )
    write_matrix(matrix, output)
    log.info(f"Wrote {count(matrix.shape[0], 'row')} of {count(matrix.shape[1], 'dimension')} to {output}.")
