from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import OUTPUT_PATH, command, settings_options, source_options
from nlpkit.models.language.options import NgramOptions
from nlpkit.neural.options import PretrainingOptions
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command(writes_folder=True)
@source_options
@click.option(
    "-o",
    "--output",
    type=OUTPUT_PATH,
    required=True,
    multiple=True,
    help="The model to write: .npz or .arpa, which repeat; or a neural one's folder.",
)
@settings_options(NgramOptions, "options")
@settings_options(PretrainingOptions, "network")
@settings_options(TextOptions, "text")
@settings_options(Resources, "resources", only=["threads", "memory"])
def train_lm(
    source: "Source",
    output: tuple[str, ...],
    options: NgramOptions,
    network: PretrainingOptions,
    text: TextOptions,
    resources: Resources,
) -> None:
    """Train a language model. Each document is one sequence, from <s> to </s>.

    \b
    Example:
      nlpkit train-lm sample_corpora/news --split-sentences -o build/news.npz -o build/news.arpa

    \b
    With the neural extra:
      nlpkit train-lm sample_corpora/news --split-sentences --method lstm -o build/news-lstm
    """
    from nlpkit.api.dispatch import train_language_model

    train_language_model(source, output, options, network, text, resources)
