"""nlpkit's own vector file. It keeps everything, and its matrices are memory-mapped."""

import numpy as np

from nlpkit.embeddings.subwords import LONGEST_NGRAM, Subwords
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.io import container
from nlpkit.io.output import PathLike
from nlpkit.text.options import TextOptions

KIND = "vectors"


def write_npz(vectors: WordVectors, path: PathLike) -> None:
    container.save(path, KIND, *pack_vectors(vectors))


def pack_vectors(vectors: WordVectors) -> tuple[dict[str, object], dict[str, np.ndarray]]:
    """The settings and arrays of an artifact."""
    settings: dict[str, object] = {
        "text": vectors.text and vectors.text.to_json(),
        "training": vectors.training,
    }
    arrays = {"words": container.pack_words(vectors.words), "vectors": np.asarray(vectors.matrix, np.float32)}
    if vectors.counts is not None:
        arrays["counts"] = np.asarray(vectors.counts, np.int64)
    if (subwords := vectors.subwords) is not None:
        settings["subwords"] = {name: int(getattr(subwords, name)) for name in ("min_n", "max_n", "buckets")}
        arrays["subword_buckets"] = np.asarray(subwords.used, np.int32)
        arrays["subword_vectors"] = np.asarray(subwords.matrix, np.float32)
        if subwords.trained is not None:
            arrays["subword_trained"] = subwords.trained
    return settings, arrays


def unpack_vectors(artifact: container.Artifact, limit: int | None = None, lazy: bool = False) -> WordVectors:
    words = artifact.words("words")
    matrix = artifact.array("vectors", np.float32, (len(words), None), lazy)
    if not matrix.size:
        raise artifact.damaged("it holds no vectors")
    counts = artifact.array("counts", np.int64, (len(words),))[:limit] if "counts" in artifact else None
    if counts is not None and counts.min() < 0:
        raise artifact.damaged("a word's count is negative")
    settings = artifact.settings
    with artifact.reading():
        text = None if settings["text"] is None else artifact.options("text", TextOptions)
        subwords = _unpack_subwords(artifact, matrix.shape[1], lazy) if "subwords" in settings else None
        return WordVectors(words[:limit], matrix[:limit], counts, text, subwords, dict(settings["training"]))


def _unpack_subwords(artifact: container.Artifact, dim: int, lazy: bool) -> Subwords:
    min_n, max_n, buckets = (
        int(np.int32(artifact.settings["subwords"][name])) for name in ("min_n", "max_n", "buckets")
    )
    if buckets < 1 or max_n > LONGEST_NGRAM:
        raise ValueError(f"{buckets:,} buckets for n-grams of up to {max_n:,} characters")
    used = artifact.array("subword_buckets", np.int32)
    if len(used) and (used[0] < 0 or used[-1] >= buckets or (used[1:] <= used[:-1]).any()):
        raise artifact.damaged("its n-gram buckets are out of order")
    matrix = artifact.array("subword_vectors", np.float32, (len(used), dim), lazy)
    has_mask = "subword_trained" in artifact
    trained = artifact.array("subword_trained", np.bool_, (len(used),)) if has_mask else None
    return Subwords(min_n, max_n, buckets, used, matrix, trained)
