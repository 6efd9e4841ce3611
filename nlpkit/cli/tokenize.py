from typing import TYPE_CHECKING

from nlpkit.cli.options import command, output_option, settings_options, source_options
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@output_option
@settings_options(TextOptions, "text")
@settings_options(Resources, "resources", only=["threads", "scheduler"])
def tokenize(source: "Source", output: str | None, text: TextOptions, resources: Resources) -> None:
    """Split text into tokens, and write them joined by spaces, a line for each document.

    \b
    Example:
      nlpkit tokenize sample_corpora/web --lowercase --drop-punct
    """
    from functools import partial

    from nlpkit.io.output import write_blocks
    from nlpkit.text.tokenizer import tokenize_lines

    write_blocks(output, source.map(partial(tokenize_lines, text), resources))
