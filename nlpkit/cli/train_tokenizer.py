from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import OUTPUT_PATH, command, settings_options, source_options
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import SubwordOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@click.option("-o", "--output", type=OUTPUT_PATH, required=True, help="The tokenizer.json file to write.")
@settings_options(SubwordOptions, "options")
@click.option("--seed", type=int, expose_value=False, help="Has no effect: every run gives the same file.")
@settings_options(Resources, "resources", only=["threads", "memory"])
def train_tokenizer(source: "Source", output: str, options: SubwordOptions, resources: Resources) -> None:
    """Learn a subword tokenizer, for `tokenize --model` and for Hugging Face's libraries.

    \b
    Example:
      nlpkit train-tokenizer sample_corpora/news --vocab-size 2000 -o tokenizer.json
    """
    from nlpkit.io.output import write_blocks
    from nlpkit.text.subword_training import train_subwords

    write_blocks(output, [train_subwords(source, options, resources).encode()])
