import click

from nlpkit.cli.options import INPUT_PATH, OUTPUT_PATH, command, settings_options
from nlpkit.io.options import ReadOptions
from nlpkit.models.tagging.options import TaggerOptions
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions


@command()
@click.argument("input", nargs=-1, type=INPUT_PATH)
@click.option("-o", "--output", type=OUTPUT_PATH, required=True, help="The model to write, an .npz file.")
@settings_options(TaggerOptions, "options")
@settings_options(ReadOptions, "reading", only=["encoding", "encoding_errors"])
@settings_options(TextOptions, "text", only=["lang", "abbreviations"])
@settings_options(Resources, "resources", only=["threads", "memory"])
def train_tagger(
    input: tuple[str, ...],
    output: str,
    options: TaggerOptions,
    reading: ReadOptions,
    text: TextOptions,
    resources: Resources,
) -> None:
    """Train a tagger for parts of speech or named entities.

    INPUT is CoNLL-U, or columns with a token first, its tag last, and a blank line after each sentence.

    \b
    Example:
      nlpkit train-tagger sample_corpora/tagged.conll --tag-column 2 -o build/pos.npz
    """
    from nlpkit.io.source import Source
    from nlpkit.models.tagging.training import fit_tagger, read_tagged

    data = read_tagged(Source(input or ("-",), reading, (output,)), options.tag_column)
    fit_tagger(data, options, text, resources).save(output)
