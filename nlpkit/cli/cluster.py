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
from nlpkit.cli.tables import printable, write_table
from nlpkit.features.options import TermOptions
from nlpkit.models.cluster_options import ClusterOptions
from nlpkit.runtime.progress import log
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import WORD_DEFAULTS, TextOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source

_BATCH_ROWS = 1 << 16


@command()
@source_options
@output_option
@click.option(
    "--terms-output", type=OUTPUT_PATH, help="Write each cluster's size and terms here, not to stderr."
)
@click.option("--vectors", type=INPUT_PATH, help="Place the documents by these word vectors.")
@json_option
@settings_options(ClusterOptions, "options")
@settings_options(TermOptions, "terms")
@settings_options(TextOptions, "text", **WORD_DEFAULTS)
@settings_options(Resources, "resources")
def cluster(
    source: "Source",
    output: str | None,
    terms_output: str | None,
    vectors: str | None,
    as_json: bool,
    options: ClusterOptions,
    terms: TermOptions,
    text: TextOptions,
    resources: Resources,
) -> None:
    """Group documents by k-means, and write each one's cluster number: from 1, largest cluster first.

    INPUT is text, or a matrix from vectorize or embed. A document with nothing to go by gets 0.
    If INPUT is a vector file, each row holds a word and its cluster.

    \b
    Example:
      nlpkit cluster sample_corpora/news --document file -k 4
    """
    from nlpkit.models.cluster_inputs import cluster_input

    clusters = cluster_input(source, options, terms, text, resources, vectors)
    summary = list(zip(range(1, options.k + 1), clusters.sizes, map(", ".join, clusters.terms), strict=False))
    if terms_output:
        write_table(("cluster", "size", "terms"), [summary], terms_output, as_json)
    labels = clusters.labels.tolist()
    columns = {"cluster": labels} if clusters.words is None else {"word": clusters.words, "cluster": labels}
    runs = (slice(first, first + _BATCH_ROWS) for first in range(0, len(labels), _BATCH_ROWS))
    batches = (list(zip(*(each[run] for each in columns.values()), strict=True)) for run in runs)
    write_table(list(columns), batches, output, as_json)
    for number, size, top_terms in [] if terms_output else summary:
        log.info(f"Cluster {number} ({size:,}): {printable(top_terms)}".removesuffix(": "))
