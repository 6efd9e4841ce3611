"""The options for using word vectors: queries, evaluation and document vectors."""

from dataclasses import dataclass
from typing import Any, Literal

from nlpkit.runtime.settings import Settings, setting

# Vectors that store no text options may be cased, so words are looked up as typed first.
EMBED_TEXT_DEFAULTS: dict[str, Any] = {"drop_punct": True}

_METHOD_HELP = "add: nearest to B - A + C (3CosAdd). mul: multiply and divide the similarities (3CosMul)."


@dataclass(frozen=True)
class RankOptions(Settings):
    top: int = setting(10, "Answers for each query.", short="-n", minimum=1)
    min_score: float | None = setting(None, "Leave out answers that score below this.")
    within: str | None = setting(
        None, "Answer only with the words in this file, one a line.", path="input", metavar="FILE"
    )
    restrict: int | None = setting(
        None, "Answer only with the N most frequent words.", minimum=1, metavar="N"
    )


@dataclass(frozen=True)
class SimilarOptions(RankOptions):
    plus: tuple[str, ...] = setting((), "Add this word to each query. Repeatable.", metavar="WORD")
    minus: tuple[str, ...] = setting((), "Subtract this word from each query. Repeatable.", metavar="WORD")


@dataclass(frozen=True)
class AnalogyOptions(RankOptions):
    method: Literal["add", "mul"] = setting("add", _METHOD_HELP)


@dataclass(frozen=True)
class ScoringOptions(Settings):
    restrict: int = setting(300_000, "Vectors: use only the N most frequent words.", minimum=1, metavar="N")
    method: Literal["add", "mul"] = setting("add", "Vectors: answer analogies by 3CosAdd or 3CosMul.")
    top: int = setting(1, "Vectors: an analogy is right if among this many answers.", short="-n", minimum=1)
    case_sensitive: bool = setting(False, "Vectors: match words exactly, instead of ignoring case.")


@dataclass(frozen=True)
class ConvertOptions(Settings):
    output_format: Literal["text", "glove", "binary", "npz", "fasttext", "projector"] | None = setting(
        None, "Vectors: the format to write. [default: by the suffix]"
    )
    limit: int | None = setting(None, "Vectors: keep only the first N words.", minimum=1, metavar="N")


@dataclass(frozen=True)
class EmbedOptions(Settings):
    method: Literal["mean", "tfidf", "sif"] = setting(
        "mean",
        "mean: the average of the words' vectors. tfidf: weighted by IDF. "
        "sif: weighted against frequent words, less the direction that all documents share.",
    )
    sif_smoothing: float = setting(
        1e-3, "SIF weights a word by a / (a + its frequency).", above=0, metavar="A"
    )
    normalize: bool = setting(False, "Scale each document's vector to length 1.")
