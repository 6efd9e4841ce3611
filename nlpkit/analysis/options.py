"""The options of `stats`, `keywords` and `search`."""

from dataclasses import dataclass, fields
from typing import Literal

from nlpkit.features.options import TermOptions, VectorizeOptions, parse_ngrams
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import Settings, setting

_COUNT_METRICS = ("js", "wmd")
VECTOR_METRICS = ("soft-cosine", "wmd")


@dataclass(frozen=True)
class StatsOptions(Settings):
    top: int = setting(10, "Terms in each list.", short="-n", minimum=0)
    ngrams: str = setting("1-2", "Lengths of the terms to list.", parse=parse_ngrams, metavar="N-M")
    adjacent: bool = setting(False, "Form no n-gram across a dropped stop word or punctuation mark.")


@dataclass(frozen=True)
class KeywordOptions(TermOptions):
    top: int = setting(10, "Keywords for each document, or for the corpus.", short="-n", minimum=1)


@dataclass(frozen=True)
class SearchOptions(Settings):
    metric: Literal["bm25", "cosine", "dot", "soft-cosine", "wmd", "js"] | None = setting(
        None, "How to compare. wmd and js are distances. [default: bm25 for text and counts, else cosine]"
    )
    top: int = setting(10, "Documents for each query.", short="-n", minimum=1)
    show_file: bool | None = setting(
        None, "Add each document's file. [default: on a terminal, for a folder]", off="no-show-file"
    )
    passage_words: int = setting(20, "Words of the matching text to show.", minimum=1)


@dataclass(frozen=True)
class IndexOptions(VectorizeOptions):
    """How `search` vectorizes text. Unless a method is given, the metric picks one."""

    method: Literal["tfidf", "count", "binary", "tf", "bm25", "lsa"] | None = setting(  # type: ignore[assignment]
        None, "Weights of the terms. [default: bm25 for bm25, count for js and wmd, else tfidf]"
    )

    def check(self) -> None:
        """Which options go together is known only with the metric."""

    def for_metric(self, metric: str) -> VectorizeOptions:
        method = self.method or (
            "bm25" if metric == "bm25" else "count" if metric in _COUNT_METRICS else "tfidf"
        )
        if metric == "bm25" and method != "bm25":
            raise UsageError(f"--metric bm25 has weights of its own, so it cannot go with --method {method}.")
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        values["method"] = method
        return VectorizeOptions(**values)
