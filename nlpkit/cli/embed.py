from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import INPUT_PATH, OUTPUT_PATH, command, settings_options, source_options
from nlpkit.embeddings.options import EMBED_TEXT_DEFAULTS, EmbedOptions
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
@settings_options(TextOptions, "text", **EMBED_TEXT_DEFAULTS)
@settings_options(Resources, "resources")
def embed(
    source: "Source",
    output: str,
    vectors: str | None,
    like: str | None,
    options: EmbedOptions,
    text: TextOptions,
    resources: Resources,
) -> None:
    """Write a matrix with a vector for each document, made from the vectors of its words.

    Text is tokenized with the options stored in the vectors, if any. An .npz also holds what it takes to
    embed a query alike; .npy is the bare array.

    \b
    Example:
      nlpkit embed sample_corpora/web --vectors vectors.npz --method sif -o documents.npz
    """
    from nlpkit.embeddings.embed import embed_source
    from nlpkit.features.writing import writer_for

    write_matrix = writer_for(output)
    matrix = embed_source(source, vectors, text, options, resources, like, output)
    write_matrix(matrix, output)
    log.info(f"Wrote {count(matrix.shape[0], 'row')} of {count(matrix.shape[1], 'dimension')} to {output}.")
