import os
import sys
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

import click

from nlpkit.analysis.options import IndexOptions, SearchOptions
from nlpkit.cli.options import INPUT_PATH, command, json_option, output_option, settings_options
from nlpkit.cli.tables import write_table
from nlpkit.io.options import ReadOptions
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import WORD_DEFAULTS, TextOptions


@command()
@click.argument("corpus", type=INPUT_PATH)
@click.argument("query", nargs=-1)
@click.option("--queries", type=INPUT_PATH, help="A file of queries, one a line.")
@click.option(
    "--similar-to", type=int, multiple=True, metavar="N", help="Use document N as a query. Repeats."
)
@click.option(
    "--vectors", type=INPUT_PATH, help="Word vectors, for soft-cosine, wmd, or cosine of embeddings."
)
@click.option(
    "--show-text/--no-show-text", default=None, help="Add the matching text. [default: on a terminal]"
)
@click.option("--text", "originals", type=INPUT_PATH, help="The text that a matrix was made from, to show.")
@output_option
@json_option
@settings_options(SearchOptions, "options")
@settings_options(IndexOptions, "indexing")
@settings_options(TextOptions, "text", **WORD_DEFAULTS)
@settings_options(ReadOptions, "reading")
@settings_options(Resources, "resources", only=["threads", "memory"])
def search(
    corpus: str,
    query: tuple[str, ...],
    queries: str | None,
    similar_to: tuple[int, ...],
    vectors: str | None,
    show_text: bool | None,
    originals: str | None,
    output: str | None,
    as_json: bool,
    options: SearchOptions,
    indexing: IndexOptions,
    text: TextOptions,
    reading: ReadOptions,
    resources: Resources,
) -> None:
    """Rank the documents of CORPUS for each QUERY: rows of query, document number (from 1) and score.

    CORPUS is text, or a matrix from vectorize or embed. With no QUERY, each line of stdin is one.

    \b
    Example:
      nlpkit search sample_corpora/news "bread and butter" -n 3 --show-text
      nlpkit search sample_corpora/news --document file --similar-to 1 --metric cosine
    """
    from nlpkit.analysis.indexing import build_index
    from nlpkit.analysis.search import Hit
    from nlpkit.api.dispatch import stored_embedder
    from nlpkit.io.source import Source, list_files
    from nlpkit.io.streams import line_batches

    # The transport solver would import each of these that is installed, which takes seconds.
    os.environ.update(
        {f"POT_BACKEND_DISABLE_{name}": "1" for name in ("PYTORCH", "JAX", "CUPY", "TENSORFLOW")}
    )
    if query and Path(query[0]).suffix == Path(corpus).suffix != "" and os.path.isfile(query[0]):  # noqa: PTH113
        raise UsageError(f"CORPUS is one file or folder, so {query[0]} would be a query. Name their folder.")
    if not (query or similar_to or queries):
        queries = "-"
    if queries == "-" and (corpus == "-" or sys.stdin is None or sys.stdin.isatty()):
        raise UsageError("No query. Give one after CORPUS, or use --queries FILE or --similar-to N.")
    if queries:
        list_files(queries)  # a missing file shows before the long work
    on_terminal = not output and sys.stdout.isatty()
    if show_text is None and not on_terminal:
        show_text = False
    if options.show_file is None:
        options = options.replace(show_file=on_terminal and Path(originals or corpus).is_dir())
    source = Source((corpus,), reading, tuple(filter(None, [output, queries])))
    shown = None if originals is None else Source((originals,), reading, source.exclude)
    index = build_index(
        source, options, indexing, text, resources, vectors, show_text, shown, stored_embedder
    )

    def batches() -> Iterator[list[Hit]]:
        yield from index.batches(query)
        yield index.similar_to(similar_to)
        for lines in line_batches(queries) if queries else ():
            yield from index.batches(lines)

    columns = ["query", "document", "score"]
    columns += ["file"] * (index.files is not None) + ["text"] * (index.texts is not None)
    write_table(columns, (list(map(attrgetter(*columns), hits)) for hits in batches()), output, as_json)
