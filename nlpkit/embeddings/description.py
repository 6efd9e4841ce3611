"""What `info` says about a vector file."""

from typing import Any

from nlpkit.embeddings.formats import read_vectors
from nlpkit.io.output import PathLike

_SHOWN_WORDS = 10


def describe_vectors(path: PathLike) -> dict[str, Any]:
    format, vectors = read_vectors(path)
    facts: dict[str, Any] = {
        "format": format,
        "words": len(vectors),
        "dim": vectors.dim,
        "first_words": vectors.words[:_SHOWN_WORDS],
    }
    if vectors.counts is not None:
        facts["tokens"] = int(vectors.counts.sum())
    if (subwords := vectors.subwords) is not None:
        facts["subwords"] = {
            "min_n": subwords.min_n,
            "max_n": subwords.max_n,
            "buckets": subwords.buckets,
            "used": len(subwords.used if subwords.trained is None else subwords.used[subwords.trained]),
        }
    if vectors.text is not None:
        facts["text"] = vectors.text.to_json()
    if vectors.training:
        facts["training"] = vectors.training
    return facts
