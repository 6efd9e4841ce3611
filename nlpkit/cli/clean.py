from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import command, output_option, settings_options, source_options
from nlpkit.cli.tables import check_text_output, write_table
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import refuse_given
from nlpkit.text.clean_options import CleanOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@output_option
@settings_options(CleanOptions, "cleaning")
@click.option("--list-files", is_flag=True, help="Write the file of each document, not its text.")
@settings_options(Resources, "resources", only=["threads", "scheduler"])
def clean(
    source: "Source", output: str | None, cleaning: CleanOptions, list_files: bool, resources: Resources
) -> None:
    """Write each document as one line of clean text.

    By default this removes tags, URLs and control characters, decodes entities, repairs mojibake, applies
    NFC and collapses white space. Case, punctuation, digits, accents and emoji stay.

    \b
    Example:
      nlpkit clean sample_corpora/web --urls mask --emails mask
    """
    if list_files:
        refuse_given("--list-files", cleaning)
        write_table(["file"], [list(zip(source.list_document_files(resources)))], output, as_json=False)
        return
    check_text_output(output)
    from nlpkit.io.output import write_blocks
    from nlpkit.text.cleaning import clean_source

    write_blocks(output, clean_source(source, cleaning, resources))
