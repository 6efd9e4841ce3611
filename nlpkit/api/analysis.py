"""Statistics, keywords, search and clusters from Python."""

import os
from collections.abc import Iterable, Mapping
from itertools import chain, starmap
from typing import TYPE_CHECKING, Any

from nlpkit.analysis.indexing import build_index
from nlpkit.analysis.keywords import Keyness, Keyword, corpus_keywords, document_keywords
from nlpkit.analysis.options import IndexOptions, KeywordOptions, SearchOptions, StatsOptions
from nlpkit.analysis.search import Hit, SearchIndex
from nlpkit.analysis.stats import CorpusStats, corpus_stats
from nlpkit.api.arguments import Input, source_and_settings
from nlpkit.api.dispatch import stored_embedder
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.features.matrix import DocumentMatrix
from nlpkit.features.options import TermOptions
from nlpkit.models.cluster_options import ClusterOptions
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import Settings
from nlpkit.text.options import WORD_DEFAULTS, TextOptions

if TYPE_CHECKING:
    from nlpkit.models.clustering import Clusters

Vectors = WordVectors | str | os.PathLike[str]


def _arguments(input: Any, options: Mapping[str, Any], *groups: type[Settings]) -> tuple[Any, ...]:
    """The source (or the matrix or vectors given instead), the groups, the text options and the resources."""
    is_made = isinstance(input, DocumentMatrix | WordVectors)
    source, *settings = source_and_settings(
        [] if is_made else input, {**WORD_DEFAULTS, **options}, *groups, TextOptions, Resources
    )
    return input if is_made else source, *settings


def stats(input: Input, **options: Any) -> CorpusStats:
    """Sizes, document lengths, and the most frequent and rarest terms."""
    source, counting, text, resources = _arguments(input, options, StatsOptions)
    return corpus_stats(source, text, counting, resources)


def keywords(input: Input, against: Input | None = None, **options: Any) -> list[Keyword] | list[Keyness]:
    """Each document's keywords; or the terms that mark all the input `against` another corpus."""
    source, choosing, text, resources = _arguments(input, options, KeywordOptions)
    if against is None:
        return list(
            starmap(Keyword, chain.from_iterable(document_keywords(source, text, choosing, resources)))
        )
    return corpus_keywords(source, _arguments(against, options, KeywordOptions)[0], text, choosing, resources)


def search_index(
    corpus: Input | DocumentMatrix,
    vectors: Vectors | None = None,
    show_text: bool = False,
    text: Input | None = None,
    **options: Any,
) -> SearchIndex:
    """Index text or a matrix once, for many calls of `search` and `similar_to`."""
    source, *settings = _arguments(corpus, options, SearchOptions, IndexOptions)
    searching, indexing, tokens, resources = settings
    originals = None if text is None else _arguments(text, options, SearchOptions, IndexOptions)[0]
    return build_index(
        source, searching, indexing, tokens, resources, vectors, show_text, originals, stored_embedder
    )


def search(
    corpus: Input | DocumentMatrix,
    queries: str | Iterable[str] = (),
    similar_to: int | Iterable[int] = (),
    **options: Any,
) -> list[Hit]:
    """The best documents for each query, and then for each document number. Both count from 1."""
    index = search_index(corpus, **options)
    return index.search(queries) + index.similar_to(similar_to)


def cluster(
    input: Input | DocumentMatrix | WordVectors, vectors: Vectors | None = None, **options: Any
) -> "Clusters":
    """Group documents, or the words of word vectors, into `k` clusters."""
    from nlpkit.models.cluster_inputs import cluster_input

    source, clustering, terms, text, resources = _arguments(input, options, ClusterOptions, TermOptions)
    return cluster_input(source, clustering, terms, text, resources, vectors)
