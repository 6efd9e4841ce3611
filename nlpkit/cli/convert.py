import click

from nlpkit.cli.options import INPUT_PATH, OUTPUT_PATH, command, settings_options
from nlpkit.embeddings.options import ConvertOptions


@command()
@click.argument("input", type=INPUT_PATH)
@click.option("-o", "--output", type=OUTPUT_PATH, required=True, help="The file to write.")
@settings_options(ConvertOptions, "options")
def convert(input: str, output: str, options: ConvertOptions) -> None:
    """Write word vectors or a matrix in another format. The content tells what INPUT is.

    \b
    Vectors:  .txt or .vec (word2vec text), .bin (word2vec binary), .npz, .tsv (TensorBoard projector)
    Matrices: .npz, .npy, .mtx (Matrix Market), .svm (svmlight), .csv

    \b
    Example:
      nlpkit convert vectors.npz -o vectors.txt.gz
      nlpkit convert vectors.npz -o model.bin --output-format fasttext
    """
    from nlpkit.api import artifacts

    artifacts.convert(input, output, **options.to_json())
