from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import (
    INPUT_PATH,
    OUTPUT_PATH,
    command,
    json_option,
    output_option,
    settings_options,
    source_options,
)
from nlpkit.corpus.phrases_options import PhraseOptions
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import WORD_DEFAULTS, TextOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@output_option
@click.option("--list", "as_list", is_flag=True, help="Write the phrases and their scores, not the text.")
@click.option("--list-output", type=OUTPUT_PATH, help="Also write the phrases and their scores here.")
@json_option
@click.option("--apply", type=INPUT_PATH, help="Join the phrases in this file, one a line, and learn none.")
@settings_options(PhraseOptions, "options")
@settings_options(TextOptions, "text", **WORD_DEFAULTS)
@settings_options(Resources, "resources")
def phrases(
    source: "Source",
    output: str | None,
    as_list: bool,
    list_output: str | None,
    as_json: bool,
    apply: str | None,
    options: PhraseOptions,
    text: TextOptions,
    resources: Resources,
) -> None:
    """Learn which words go together, and write the tokens with those joined: new_york.

    No phrase spans punctuation, a dropped stop word or two documents. The list's columns are phrase,
    count and score, best first.

    \b
    Example:
      nlpkit phrases sample_corpora/news --min-count 3 --list
    """
    from nlpkit.cli.tables import check_text_output, write_table
    from nlpkit.corpus.phrases import LearnedPhrases, Phrase, join_listed, read_phrase_list
    from nlpkit.io.output import write_blocks

    if as_json and not (as_list or list_output):
        raise UsageError("--json is a form of the list; add --list or --list-output.")
    if not as_list:
        check_text_output(output)
    if apply is not None:
        if as_list or list_output:
            raise UsageError("--apply learns nothing, so there are no scores to list.")
        write_blocks(output, join_listed(source, read_phrase_list(apply), text, options, resources))
        return
    learned = LearnedPhrases(source, text, options, resources)
    if list_output is not None:
        write_table(Phrase._fields, [learned.phrases], list_output, as_json)
    if as_list:
        write_table(Phrase._fields, [learned.phrases], output, as_json)
    else:
        write_blocks(output, learned.joined_text())
