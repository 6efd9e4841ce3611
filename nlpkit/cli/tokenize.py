from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import command, output_option, settings_options, source_options
from nlpkit.cli.tables import check_text_output
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions, UnitOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@output_option
@settings_options(UnitOptions, "units")
@click.option("--json", "as_json", is_flag=True, help="Write JSON objects of tokens and their offsets.")
@settings_options(TextOptions, "text")
@click.option("--list-stopwords", is_flag=True, help="Write the stop words, one a line, and read no input.")
@settings_options(Resources, "resources", only=["threads", "scheduler"])
def tokenize(
    source: "Source",
    output: str | None,
    units: UnitOptions,
    as_json: bool,
    text: TextOptions,
    list_stopwords: bool,
    resources: Resources,
) -> None:
    """Split text into tokens, and write them joined by spaces, a line for each document.

    \b
    Example:
      nlpkit tokenize sample_corpora/web --lowercase --drop-punct
    """
    from nlpkit.io.output import write_blocks
    from nlpkit.text.units import Tokenization

    if list_stopwords:
        from nlpkit.text.stopwords import listed_stopwords

        write_blocks(output, ["\n".join([*listed_stopwords(text), ""]).encode()])
        return
    if not as_json:
        check_text_output(output)
    job = Tokenization.of(units, text, resources)
    write_blocks(output, (job.json_lines if as_json else job.text)(source))
