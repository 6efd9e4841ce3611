"""The whole job of `convert`, for word vectors and for matrices."""

from nlpkit.embeddings.formats import check_vector_output, load_vectors, save_vectors
from nlpkit.embeddings.formats.save import projector_labels_path
from nlpkit.embeddings.options import ConvertOptions
from nlpkit.io.output import PathLike, check_outputs
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.progress import count, log


def convert_vectors(path: PathLike, output: PathLike, options: ConvertOptions) -> None:
    format = check_vector_output(output, options.output_format)
    if format == "projector":
        check_outputs([projector_labels_path(output)], [path])
    vectors = load_vectors(path, options.limit)
    save_vectors(vectors, output, format)
    log.info(f"Wrote {count(len(vectors), 'word')} of {count(vectors.dim, 'dimension')} as {format}.")
    if vectors.subwords is not None and format not in ("npz", "fasttext"):
        log.info("This format has no n-grams for unseen words. Use .npz or --output-format fasttext.")


def convert_matrix(path: PathLike, output: PathLike, options: ConvertOptions) -> None:
    from nlpkit.features.matrix import load_matrix
    from nlpkit.features.writing import writer_for

    if options != ConvertOptions():
        raise UsageError(f"{path} is a matrix, and --output-format and --limit are for word vectors.")
    write = writer_for(output)
    matrix = load_matrix(path)
    write(matrix, output)
    log.info(f"Wrote {count(matrix.shape[0], 'row')} and {count(matrix.shape[1], 'column')} to {output}.")
