from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import OUTPUT_PATH, command, settings_options, source_options, threads_option
from nlpkit.neural import require_extra
from nlpkit.neural.options import Seq2SeqOptions, TargetOptions
from nlpkit.runtime.resources import Resources

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command(writes_folder=True)
@source_options
@click.option("-o", "--output", type=OUTPUT_PATH, required=True, help="The model's folder.")
@settings_options(TargetOptions, "targets")
@settings_options(Seq2SeqOptions, "options")
@threads_option
def train_seq2seq(
    source: "Source", output: str, targets: TargetOptions, options: Seq2SeqOptions, resources: Resources
) -> None:
    """Train an encoder-decoder to turn each text into its target. Needs the neural extra.

    The pairs are the lines of INPUT and of --target, or the first two columns of a table.

    \b
    With the neural extra:
      nlpkit train-seq2seq sample_corpora/numbers.tsv --header -o build/numbers
    """
    require_extra()
    from nlpkit.neural.seq2seq import train_translator

    train_translator(source, output, targets, options, resources)
