from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import OUTPUT_PATH, command, settings_options, source_options
from nlpkit.models.language.options import NgramOptions
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@click.option(
    "-o",
    "--output",
    type=OUTPUT_PATH,
    required=True,
    multiple=True,
    help="The model to write: .npz, or .arpa. Repeats.",
)
@settings_options(NgramOptions, "options")
@settings_options(TextOptions, "text")
@settings_options(Resources, "resources", only=["threads", "memory"])
def train_lm(
    source: "Source", output: tuple[str, ...], options: NgramOptions, text: TextOptions, resources: Resources
) -> None:
    """Train an n-gram language model. Each document is one sequence, from <s> to </s>.

    \b
    Example:
      nlpkit train-lm sample_corpora/news --split-sentences -o build/news.npz -o build/news.arpa
    """
    from nlpkit.models.language.training import fit_language_model

    model = fit_language_model(source, options, text, resources)
    for path in output:
        model.save(path)
