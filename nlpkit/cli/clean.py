from typing import TYPE_CHECKING

from nlpkit.cli.options import command, output_option, settings_options, source_options
from nlpkit.runtime.resources import Resources
from nlpkit.text.clean_options import CleanOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@output_option
@settings_options(CleanOptions, "cleaning")
@settings_options(Resources, "resources", only=["threads", "scheduler"])
def clean(source: "Source", output: str | None, cleaning: CleanOptions, resources: Resources) -> None:
    """Write each document as one line of clean text.

    By default this removes tags, URLs and control characters, decodes entities, repairs mojibake, applies
    NFC and collapses white space. Case, punctuation, digits, accents and emoji stay.

    \b
    Example:
      nlpkit clean sample_corpora/web --urls mask --emails mask
    """
    from nlpkit.io.output import write_blocks
    from nlpkit.text.cleaning import clean_source

    write_blocks(output, clean_source(source, cleaning, resources))
