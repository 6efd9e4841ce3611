from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import OUTPUT_PATH, command, settings_options, source_options
from nlpkit.embeddings.training.options import TrainFiles, TrainOptions
from nlpkit.runtime.progress import log
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import WORD_DEFAULTS, TextOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@click.option(
    "-o",
    "--output",
    type=OUTPUT_PATH,
    multiple=True,
    required=True,
    help="Write the vectors here: .npz, .txt, .vec or .bin. Repeat it for several formats.",
)
@settings_options(TrainOptions, "options")
@settings_options(TrainFiles, "files")
@settings_options(TextOptions, "text", **WORD_DEFAULTS)
@settings_options(Resources, "resources")
def train_embeddings(
    source: "Source",
    output: tuple[str, ...],
    options: TrainOptions,
    files: TrainFiles,
    text: TextOptions,
    resources: Resources,
) -> None:
    """Train word vectors on raw text.

    Settings that you leave out are chosen from the corpus's size, and printed. An .npz output also keeps
    the text options, the losses and fastText's n-grams, and opens fastest.

    \b
    Example:
      nlpkit train-embeddings sample_corpora/synthetic.txt -o vectors.npz --epochs 5
    """
    from nlpkit.embeddings.formats import check_vector_output, save_vectors
    from nlpkit.embeddings.training.train import train_vectors

    formats = set(map(check_vector_output, output))
    if options.method == "fasttext" and "npz" not in formats:
        log.info(
            "Only an .npz keeps the n-grams that give vectors for unseen words. Add -o FILE.npz for them."
        )
    vectors = train_vectors(source, text, options, files, resources)
    for path in output:
        save_vectors(vectors, path, threads=resources.threads)
