"""What the commands that query word vectors share: their options, and the loop over queries."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from nlpkit.cli.options import INPUT_PATH, json_option, output_option, threads_option
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.progress import count
from nlpkit.runtime.resources import Resources

if TYPE_CHECKING:
    from nlpkit.embeddings.queries import Query, Questions
    from nlpkit.embeddings.vectors import WordVectors

_MAX_SUGGESTIONS = 10
_ROWS_PER_WRITE = 10_000

Words = Sequence[str]

limit_option = click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help="Read only the first N words of the vectors."
)


def split_words(line: str) -> list[str]:
    """Tabs separate words if there are any, so that a word may be a phrase."""
    return [word.strip() for word in line.split("\t" if "\t" in line else " ") if word.strip()]


@dataclass
class QueryRun:
    vectors: str
    words: tuple[str, ...]
    queries: str | None
    limit: int | None
    output: str | None
    as_json: bool
    resources: Resources
    asked: int = 0
    failed: int = 0

    def answer(
        self,
        questions_to: Callable[["WordVectors"], "Questions"],
        columns: Sequence[str],
        given: Sequence[Words],
        split: Callable[[str], Words] = split_words,
        label: Callable[[Words], Words] = lambda words: words,
    ) -> None:
        """Answer the `given` queries, or else those that arrive, with rows of label, word and score."""
        from nlpkit.cli.tables import write_table
        from nlpkit.embeddings.formats import load_vectors
        from nlpkit.embeddings.neighbours import limit_threads

        batches = [given] if self.words else self._arriving(split)
        questions = questions_to(load_vectors(self.vectors, self.limit, True, self.resources.threads))
        marks_unseen = self.as_json and questions.vectors.subwords is not None

        def rows() -> Iterator[list[tuple[object, ...]]]:
            for batch in batches:
                queries, waiting = list(self._prepared(questions, batch)), []
                for query, answer in zip(queries, questions.answer(queries), strict=True):
                    start, end = label(query.words), [query.unseen] * marks_unseen
                    waiting += [(*start, word, score, *end) for word, score in answer]
                    if len(waiting) >= _ROWS_PER_WRITE:
                        yield waiting
                        waiting = []
                yield waiting
            if self.failed == self.asked > 0:
                raise self._failure()  # from here, an existing output stays as it was

        with limit_threads(self.resources):
            write_table([*columns, *["out_of_vocabulary"] * marks_unseen], rows(), self.output, self.as_json)
        if self.failed:
            raise self._failure()

    def _arriving(self, split: Callable[[str], Words]) -> Iterable[Sequence[Words]]:
        """Batches of the lines that have come, so that a slow pipe is answered line by line."""
        from nlpkit.io.streams import STDIN, line_batches

        path = self.queries or STDIN
        if path == STDIN and (self.vectors == STDIN or (self.queries is None and sys.stdin.isatty())):
            raise UsageError("No query. Give words, pipe queries in, or type them after --queries -.")
        return ([split(line.strip()) for line in lines if line.strip()] for lines in line_batches(path))

    def _prepared(self, questions: "Questions", batch: Sequence[Words]) -> Iterator["Query"]:
        from nlpkit.embeddings.lookup import UnknownWordError

        for words in batch:
            self.asked += 1
            try:
                yield questions.prepare(words)
            except NlpkitError as error:
                if self.words and len(batch) == 1:
                    raise
                self.failed += 1
                many = self.failed > _MAX_SUGGESTIONS
                problem = error.brief if many and isinstance(error, UnknownWordError) else error
                click.echo(f"Error: {problem}", err=True)

    def _failure(self) -> NlpkitError:
        return NlpkitError(f"{self.failed:,} of {count(self.asked, 'query', 'queries')} had no answer.")


def query_options(metavar: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """VECTORS, the words and the common options, passed to the command as `run`."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @click.argument("vectors", type=INPUT_PATH)
        @click.argument("words", nargs=-1, metavar=metavar)
        @click.option(
            "--queries", type=INPUT_PATH, metavar="FILE", help="Read queries here instead of stdin."
        )
        @limit_option
        @output_option
        @json_option
        @threads_option
        @wraps(function)
        def collect(**values: Any) -> Any:
            names = ("vectors", "words", "queries", "limit", "output", "as_json", "resources")
            run = QueryRun(*map(values.pop, names))
            if run.words and run.queries:
                raise UsageError("Give either words or --queries, not both.")
            return function(run=run, **values)

        return collect

    return decorate
