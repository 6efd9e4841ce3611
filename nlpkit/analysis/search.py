"""Answer batches of queries from an index."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from nlpkit.analysis.metrics import Metric, Ranking
from nlpkit.analysis.options import VECTOR_METRICS, SearchOptions
from nlpkit.analysis.passages import passage
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import log
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import Strings
from nlpkit.runtime.workers import local_workers
from nlpkit.text.options import TextOptions

_BATCH_QUERIES = 32
_BATCH_SCORES = 1 << 24
_ENCODED_QUERIES = 4096
_MISSES_NAMED = 5


class Hit(NamedTuple):
    query: str | int  # its text, or a document's number
    document: int  # from 1
    score: float
    text: str | None = None
    file: str | None = None


@dataclass(frozen=True)
class SearchIndex:
    """Documents, ready for any number of queries."""

    metric: Metric
    documents: int
    options: SearchOptions
    text: TextOptions
    texts: Strings | None  # the documents, if passages are wanted
    files: list[str] | None  # of each document, if they are wanted
    resources: Resources

    def search(self, queries: str | Iterable[str]) -> list[Hit]:
        """Each query's best documents, best first. A query with no usable word has none."""
        return [
            hit for hits in self.batches([queries] if isinstance(queries, str) else queries) for hit in hits
        ]

    def batches(self, queries: Iterable[str]) -> Iterator[list[Hit]]:
        """`search`, a part at a time."""
        queries, misses = iter(queries), 0
        while texts := list(islice(queries, _ENCODED_QUERIES)):
            lines = "".join(text.replace("\n", " ") + "\n" for text in texts).encode(errors="replace")
            rankings = self._rank(self.metric.from_text(lines), self.options.top)
            hits = []
            for text, (rows, scores) in zip(texts, rankings, strict=True):
                if not len(rows) and text.strip() and (misses := misses + 1) <= _MISSES_NAMED:
                    log.warning(f"No document matches {text[:200]!r}.")
                hits += self._hits(text, rows.tolist(), scores.tolist())
            yield hits
        if misses > _MISSES_NAMED:
            log.warning(f"In all, no document matches {misses:,} queries.")

    def similar_to(self, documents: int | Iterable[int]) -> list[Hit]:
        """The other documents most like each of these, which count from 1."""
        numbers = list(documents) if isinstance(documents, Iterable) else [documents]
        for number in numbers:
            if not 1 <= number <= self.documents:
                raise NlpkitError(f"There is no document {number}; they run from 1 to {self.documents:,}.")
        rankings = self._rank([self.metric.from_row(number - 1) for number in numbers], self.options.top + 1)
        hits = []
        for number, (rows, scores) in zip(numbers, rankings, strict=True):
            others = rows != number - 1
            if not others.any():
                log.warning(f"No other document matches document {number}.")
            hits += self._hits(int(number), rows[others].tolist(), scores[others].tolist())[
                : self.options.top
            ]
        return hits

    def _rank(self, queries: Sequence[Any], top: int) -> list[Ranking]:
        size = max(1, min(_BATCH_QUERIES, _BATCH_SCORES // self.documents))
        size = 1 if self.options.metric in VECTOR_METRICS else size
        batches = [queries[first : first + size] for first in range(0, len(queries), size)]
        with threadpool_limits(1, "blas"), local_workers(self.resources.cores) as workers:
            return [
                each for batch in workers.map(lambda b: self.metric.rank(b, top), batches) for each in batch
            ]

    def _hits(self, query: str | int, rows: list[int], scores: list[float]) -> list[Hit]:
        words = query if isinstance(query, str) else ""
        return [
            Hit(query, row + 1, score, self._passage(row, words), self.files[row] if self.files else None)
            for row, score in zip(rows, scores, strict=True)
        ]

    def _passage(self, row: int, words: str) -> str | None:
        if self.texts is None:
            return None
        return passage(self.texts[row], words, self.text, self.options.passage_words)
