from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from nlpkit.analysis.options import StatsOptions
from nlpkit.cli.options import command, json_option, output_option, settings_options, source_options
from nlpkit.cli.tables import write_records, write_table
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import WORD_DEFAULTS, TextOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@output_option
@json_option
@settings_options(StatsOptions, "options")
@settings_options(TextOptions, "text", **WORD_DEFAULTS)
@settings_options(Resources, "resources")
def stats(
    source: "Source",
    output: str | None,
    as_json: bool,
    options: StatsOptions,
    text: TextOptions,
    resources: Resources,
) -> None:
    """Count documents, tokens and types, and list the most frequent and the rarest words and n-grams.

    A row gives a statistic and its value; in the lists, the term follows. --json writes one object.

    \b
    Example:
      nlpkit stats sample_corpora/news --remove-stopwords --ngrams 1-3 --adjacent
    """
    from nlpkit.analysis.stats import corpus_stats

    figures = asdict(corpus_stats(source, text, options, resources))
    if as_json:
        write_records([figures], output, as_json)
    else:
        write_table(("statistic", "value", "term"), [list(_rows(figures))], output, as_json)


def _rows(figures: dict[str, Any]) -> Iterator[tuple[str, object, str | None]]:
    yield from ((name, value, None) for name, value in figures.items() if name != "ngrams")
    for ngrams in figures["ngrams"]:
        prefix = f"{ngrams['length']}gram_" if ngrams["length"] > 1 else ""
        if prefix:
            yield from ((prefix + name, ngrams[name], None) for name in ("tokens", "types", "hapaxes"))
        for name in ("most_frequent", "rarest"):
            yield from ((prefix + name, count, term) for term, count in ngrams[name])
