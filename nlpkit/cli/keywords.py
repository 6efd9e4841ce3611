from dataclasses import replace
from typing import TYPE_CHECKING

import click

from nlpkit.analysis.options import KeywordOptions
from nlpkit.cli.options import (
    INPUT_PATH,
    command,
    json_option,
    output_option,
    settings_options,
    source_options,
)
from nlpkit.cli.tables import write_table
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import WORD_DEFAULTS, TextOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@click.option("--against", type=INPUT_PATH, multiple=True, help="Compare all the input with this corpus.")
@output_option
@json_option
@settings_options(KeywordOptions, "options")
@settings_options(TextOptions, "text", **WORD_DEFAULTS)
@settings_options(Resources, "resources")
def keywords(
    source: "Source",
    against: tuple[str, ...],
    output: str | None,
    as_json: bool,
    options: KeywordOptions,
    text: TextOptions,
    resources: Resources,
) -> None:
    """List the terms that mark each document, by TF-IDF: rows of document number, term and score.

    With --against, list those that mark the whole input, by log-likelihood: rows of term, score,
    and its count in each corpus.

    \b
    Example:
      nlpkit keywords sample_corpora/news --document file -n 3
      nlpkit keywords sample_corpora/news/food --against sample_corpora/news/sport
    """
    from nlpkit.analysis.keywords import Keyness, Keyword, corpus_keywords, document_keywords

    if against:
        rows = corpus_keywords(source, replace(source, paths=against), text, options, resources)
        write_table(Keyness._fields, [rows], output, as_json)
    else:
        write_table(
            Keyword._fields, map(list, document_keywords(source, text, options, resources)), output, as_json
        )
