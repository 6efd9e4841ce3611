"""Write vectors in the format that the suffix names."""

from pathlib import Path

from nlpkit.embeddings.formats.npz import write_npz
from nlpkit.embeddings.formats.rows import first_non_finite, unspaced
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.io.output import PathLike, format_suffix, is_stream, open_output, write_blocks
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.progress import log

_BY_SUFFIX = {
    "": "text",
    ".txt": "text",
    ".vec": "text",
    ".bin": "binary",
    ".npz": "npz",
    ".tsv": "projector",
}


def check_vector_output(path: PathLike, format: str | None = None) -> str:
    """The format to write: the one given, or else the suffix's. Call it before the work, to fail early."""
    format = format or _BY_SUFFIX.get(format_suffix(path), "text" if is_stream(path) else None)
    if format is None:
        raise UsageError(
            f"Cannot tell which vector format {path} should have. End its name with .txt or .vec "
            "(word2vec text), .bin (word2vec binary), .npz (nlpkit) or .tsv (TensorBoard projector)."
        )
    if format == "projector" and is_stream(path):
        raise UsageError("The projector takes two files, so name one to write, such as vectors.tsv.")
    return format


def save_vectors(
    vectors: WordVectors, path: PathLike, format: str | None = None, threads: int | None = None
) -> None:
    """`format` is text, glove, binary, npz, fasttext or projector."""
    format = check_vector_output(path, format)
    _check_content(vectors, path)
    if format == "npz":
        write_npz(vectors, path)
    elif format in ("text", "glove"):
        from nlpkit.embeddings.formats.text import write_text

        write_text(vectors, path, format == "text", threads)
    elif format == "binary":
        from nlpkit.embeddings.formats.binary import write_binary

        write_binary(vectors, path)
    elif format == "fasttext":
        from nlpkit.embeddings.formats.fasttext import write_fasttext

        write_fasttext(vectors, path)
    elif format == "projector":
        _write_projector(vectors, path, threads)
    else:
        raise UsageError(f"{format!r} is not one of text, glove, binary, npz, fasttext, projector.")


def _check_content(vectors: WordVectors, path: PathLike) -> None:
    if vectors.matrix.ndim != 2 or len(vectors.matrix) != len(vectors) or not vectors.matrix.size:
        shape = vectors.matrix.shape
        raise NlpkitError(f"Cannot write {path}: {len(vectors):,} words have a matrix of shape {shape}.")
    if not all(vectors.words) or "\n" in "".join(vectors.words):
        raise NlpkitError(f"Cannot write {path}: a word is empty or holds a line break.")
    if len(set(vectors.words)) < len(vectors):
        raise NlpkitError(f"Cannot write {path}: some words are listed twice.")
    if (row := first_non_finite(vectors.matrix)) is not None:
        raise NlpkitError(f"Cannot write {path}: the vector of {vectors.words[row]!r} is not finite.")
    if vectors.subwords is not None and first_non_finite(vectors.subwords.matrix) is not None:
        raise NlpkitError(f"Cannot write {path}: an n-gram vector is not finite.")


def projector_labels_path(path: PathLike) -> Path:
    """The file beside "x.tsv" or "x.tsv.gz" that names its rows: "x.metadata.tsv"."""
    return Path(path).with_name(Path(path).stem.removesuffix(".tsv") + ".metadata.tsv")


def _write_projector(vectors: WordVectors, path: PathLike, threads: int | None) -> None:
    from nlpkit.embeddings.formats.text import format_lines

    labels = projector_labels_path(path)
    with open_output(labels) as file:
        # With a single column, the projector wants no header.
        file.write("\n".join([*unspaced(vectors.words), ""]).encode())
        write_blocks(path, format_lines(vectors.matrix, None, "\t", threads))
    log.info(f"The words are in {labels}.")
