"""Word vectors from Python. Each function takes loaded vectors, or the path of a vector file."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from nlpkit.embeddings.formats import opened
from nlpkit.embeddings.options import EMBED_TEXT_DEFAULTS, AnalogyOptions, SimilarOptions
from nlpkit.embeddings.queries import Analogy, Answer, OddOneOut, Questions, Similar, Similarity
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.io.output import PathLike
from nlpkit.runtime.settings import split_options

if TYPE_CHECKING:
    from nlpkit.api.arguments import Input
    from nlpkit.features.matrix import DocumentMatrix

Vectors = WordVectors | PathLike


def _ranking(group: Any, options: dict[str, Any]) -> tuple[Any, list[str] | None]:
    """The settings, and `within` if it is a collection of words instead of a file."""
    is_file = isinstance(options.get("within"), str | os.PathLike | None)
    within = None if is_file else list(options.pop("within"))
    return split_options(options, group)[0], within


def _ask(questions: Questions, groups: Iterable[Sequence[str]]) -> list[Answer]:
    return list(questions.answer([questions.prepare(words) for words in groups]))


@overload
def similar(vectors: Vectors, query: str | np.ndarray, **options: Any) -> Answer: ...
@overload
def similar(vectors: Vectors, query: list[Any] | tuple[Any, ...], **options: Any) -> list[Answer]: ...
def similar(vectors: Vectors, query: Any, **options: Any) -> Answer | list[Answer]:
    """The (word, cosine) pairs nearest to a word, a phrase or a vector; for a list of queries, one each."""
    questions = Similar(opened(vectors), *_ranking(SimilarOptions, options))
    single = isinstance(query, str) or (isinstance(query, np.ndarray) and query.ndim == 1)
    prepared = [
        questions.prepare([each]) if isinstance(each, str) else questions.prepare_vector(np.asarray(each))
        for each in ([query] if single else query)
    ]
    answers = list(questions.answer(prepared))
    return answers[0] if single else answers


def analogy(vectors: Vectors, a: str, b: str, c: str, **options: Any) -> Answer:
    """`a` is to `b` as `c` is to what? Returns (word, score) pairs, best first."""
    return analogies(vectors, [(a, b, c)], **options)[0]


def analogies(vectors: Vectors, triples: Iterable[Sequence[str]], **options: Any) -> list[Answer]:
    """`analogy` for many triples at once."""
    return _ask(Analogy(opened(vectors), *_ranking(AnalogyOptions, options)), triples)


def similarity(vectors: Vectors, a: str, b: str) -> float:
    """The cosine of two words."""
    [[(_, cosine)]] = _ask(Similarity(opened(vectors)), [(a, b)])
    return cosine


def odd_one_out(vectors: Vectors, words: Iterable[str]) -> str:
    """The word that fits the others least."""
    [[(word, _)]] = _ask(
        OddOneOut(opened(vectors)), [words.split() if isinstance(words, str) else list(words)]
    )
    return word


def embed(
    input: "Input",
    vectors: Vectors | None = None,
    like: "DocumentMatrix | PathLike | None" = None,
    **options: Any,
) -> "DocumentMatrix":
    """A row for each document. `like` is an earlier result, or its file, whose weights and options to use."""
    from nlpkit.api.arguments import source_and_settings
    from nlpkit.api.dispatch import EMBED_GROUPS, embed_matrix

    source, text, embedding, context, device, resources = source_and_settings(
        input, EMBED_TEXT_DEFAULTS | options, *EMBED_GROUPS
    )
    return embed_matrix(source, vectors, like, None, text, embedding, context, device, resources, options)
