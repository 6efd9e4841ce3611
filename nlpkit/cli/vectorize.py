from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import (
    INPUT_PATH,
    OUTPUT_PATH,
    command,
    named_options,
    settings_options,
    source_options,
)
from nlpkit.cli.tables import printable, write_table
from nlpkit.features.options import VectorizeOptions
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import WORD_DEFAULTS, TextOptions

if TYPE_CHECKING:
    from nlpkit.features.matrix import DocumentMatrix
    from nlpkit.io.source import Source

_TOP_TERMS = 10
_DIMENSIONS_NOTED = 5


@command()
@source_options
@click.option(
    "-o", "--output", type=OUTPUT_PATH, required=True, help="The matrix: .npz, .npy, .mtx, .svm or .csv."
)
@click.option("--vocab-output", type=OUTPUT_PATH, help="Also write the terms here, one a line.")
@click.option("--topics-output", type=OUTPUT_PATH, help="LSA: also write each dimension's top terms here.")
@click.option("--like", type=INPUT_PATH, help="Use the terms, weights and options of this earlier .npz.")
@settings_options(VectorizeOptions, "options")
@settings_options(TextOptions, "text", **WORD_DEFAULTS)
@settings_options(Resources, "resources")
def vectorize(
    source: "Source",
    output: str,
    vocab_output: str | None,
    topics_output: str | None,
    like: str | None,
    options: VectorizeOptions,
    text: TextOptions,
    resources: Resources,
) -> None:
    """Write a matrix with a row for each document and a column for each term, in code-point order.

    An .npz opens with scipy.sparse.load_npz, and also holds the terms, their IDF and the options.
    The default weights are those of scikit-learn's TfidfVectorizer.

    \b
    Example:
      nlpkit vectorize sample_corpora/web --ngrams 1-2 --min-df 2 -o tfidf.npz
    """
    from nlpkit.features.vectorize import vectorize_source
    from nlpkit.features.vectorizer import Vectorizer
    from nlpkit.features.writing import chunked, writer_for
    from nlpkit.io.output import write_blocks

    write_matrix = writer_for(output)
    fitted = None if like is None else Vectorizer.load(like)
    effective = options if fitted is None else fitted.options
    if effective.hash_buckets and (vocab_output or topics_output):
        raise UsageError("--hash-buckets keeps no vocabulary, so there are no terms to write.")
    if topics_output and effective.method != "lsa":
        raise UsageError("--topics-output needs --method lsa.")

    matrix = vectorize_source(source, text, options, resources, fitted, named_options())
    write_matrix(matrix, output)
    if vocab_output and matrix.terms is not None:
        write_blocks(vocab_output, (chunk.tobytes() for chunk in chunked(matrix.terms.data).chunks))
    log.info(f"Wrote {count(matrix.shape[0], 'row')} and {count(matrix.shape[1], 'column')} to {output}.")
    if effective.method == "lsa" and (fitted is None or topics_output):
        _report_topics(matrix, topics_output)


def _report_topics(matrix: "DocumentMatrix", output: str | None) -> None:
    topics = matrix.topics(_TOP_TERMS)
    rows = [(number, value, ", ".join(terms)) for number, (value, terms) in enumerate(topics, 1)]
    if output:
        write_table(("dimension", "singular value", "terms"), [rows], output, as_json=False)
        return
    for number, value, terms in rows[:_DIMENSIONS_NOTED]:
        log.info(f"Dimension {number} ({value:.4g}): {printable(terms)}")
    if len(rows) > _DIMENSIONS_NOTED:
        log.info(f"--topics-output FILE lists all {len(rows)}.")
