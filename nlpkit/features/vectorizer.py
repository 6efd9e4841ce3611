"""A fitted vectorizer: the vocabulary, weights and options that turn any text into rows of one matrix."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from nlpkit.corpus.corpus import Corpus, gap_id, scan_lines
from nlpkit.corpus.ngrams import aligned_parts, renumbered
from nlpkit.features.counting import count_rows, inverse_frequencies, weigh
from nlpkit.features.coverage import Coverage
from nlpkit.features.lookup import SpanColumns, TermFinder, hash_spans
from nlpkit.features.matrix import DocumentMatrix, Rows, SparseRows, row_blocks, stack_rows
from nlpkit.features.options import PER_TOKEN_METHODS, VectorizeOptions
from nlpkit.features.units import character_corpus, characters, document_lengths
from nlpkit.features.vocabulary import choose_terms
from nlpkit.io.container import Artifact
from nlpkit.io.output import PathLike
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count, log, progress
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.spool import release
from nlpkit.runtime.strings import Strings, StringTable
from nlpkit.runtime.workers import local_workers
from nlpkit.text.options import TextOptions
from nlpkit.text.scan import Scan

_PART_TERMS = 1 << 18
_CHUNK = 1 << 20
_TABLE_BYTES_PER_TERM = 64


@dataclass(frozen=True)
class Vectorizer:
    """Threads may share it. A `Scan` or `Corpus` given to it holds words, even if terms are characters."""

    text: TextOptions
    options: VectorizeOptions
    terms: Strings | None  # None if hashing
    idf: np.ndarray  # float64
    documents: int  # with tokens, in the corpus it was fitted on
    mean_length: float
    components: np.ndarray | None = None  # LSA: float32, terms x dimensions
    singular_values: np.ndarray | None = None

    @classmethod
    def fit_transform(
        cls, corpus: Corpus, text: TextOptions, options: VectorizeOptions, resources: Resources
    ) -> tuple["Vectorizer", Any]:
        """The vectorizer and the corpus's rows: `SparseRows`, or an array for LSA."""
        vectorizer, blocks = cls.fit_blocks(corpus, text, options, resources)
        return vectorizer, stack_rows(blocks)

    @classmethod
    def fit_blocks(
        cls, corpus: Corpus, text: TextOptions, options: VectorizeOptions, resources: Resources
    ) -> tuple["Vectorizer", Iterator[Any]]:
        """The vectorizer, and the corpus's rows in blocks that are made as they are asked for."""
        units = character_corpus(corpus, resources) if options.analyzer == "char" else corpus
        gap = gap_id(units.words)
        documents = tokens = 0
        for ids, offsets in units.parts():
            lengths = document_lengths(ids, offsets, gap)
            documents, tokens = documents + int(np.count_nonzero(lengths)), tokens + int(lengths.sum())
        fitted = cls(text, options, None, np.empty(0), documents, tokens / max(1, documents))
        if options.hash_buckets:
            resources.require(24 * options.hash_buckets, "This number of hash buckets", "use fewer")
            frequencies = np.zeros(options.hash_buckets, np.int64)
            for block in fitted.counter()._unit_blocks(units, resources):
                np.add.at(frequencies, block.indices, 1)
            fitted = replace(fitted, idf=inverse_frequencies(frequencies, documents, options))
            blocks = fitted._unit_blocks(units, resources)
        else:
            vocabulary = choose_terms(units, documents, options, options.analyzer == "word", resources)
            idf = np.empty(len(vocabulary.terms))
            for run in (slice(start, start + _CHUNK) for start in range(0, len(idf), _CHUNK)):
                idf[run] = inverse_frequencies(vocabulary.documents[run], documents, options)
                release(vocabulary.documents)
            weigher = fitted = replace(fitted, terms=vocabulary.terms, idf=idf)

            def rows_of(arrays: list[np.ndarray], offsets: np.ndarray) -> SparseRows:
                columns = [renumbered(ngrams, vocabulary.columns) for ngrams in arrays[1:]]
                return weigher._rows(columns, offsets, document_lengths(arrays[0], offsets, gap))

            blocks = fitted._map_parts(rows_of, units, vocabulary.at, resources)
        if options.method != "lsa":
            return fitted, blocks
        from nlpkit.features.lsa import project, truncated_svd

        weights = stack_rows(blocks)
        components, values = truncated_svd(weights, options.dim, options.seed, resources)
        if len(values) < options.dim:
            log.info(f"The matrix has only {count(len(values), 'dimension')}, so LSA gives that many.")
        projected = _in_threads(partial(project, components), row_blocks(weights), resources)
        return replace(fitted, components=components, singular_values=values), projected

    @property
    def width(self) -> int:
        """The number of terms or hash buckets."""
        return self.options.hash_buckets or len(self.idf)

    @property
    def columns(self) -> int:
        """The width of its rows."""
        return self.width if self.components is None else self.components.shape[1]

    def counter(self) -> "Vectorizer":
        """A vectorizer that gives the plain counts of the same terms."""
        terms = {
            name: getattr(self.options, name) for name in ("ngrams", "adjacent", "analyzer", "hash_buckets")
        }
        return replace(self, options=VectorizeOptions(method="count", **terms), components=None)

    def scan(self, lines: bytes) -> Scan:
        return scan_lines(self.text, lines, self.options.adjacent)

    def transform(
        self,
        documents: bytes | Scan | Corpus,
        resources: Resources | None = None,
        coverage: Coverage | None = None,
    ) -> Any:
        """The rows of a shard's lines, or of tokens: `SparseRows`, or an array for LSA."""
        if isinstance(documents, Corpus):
            resources = resources or Resources()
            if self.terms is not None:
                size = len(self.terms.data) + _TABLE_BYTES_PER_TERM * len(self.terms)
                resources.require(size, f"Looking up {len(self.terms):,} terms", "fit on fewer terms")
            units = character_corpus(documents, resources) if self.options.analyzer == "char" else documents
            return stack_rows(self._unit_blocks(units, resources, coverage))
        words = self.scan(documents) if isinstance(documents, bytes) else documents
        scan = characters(words) if self.options.analyzer == "char" else words
        rows, known, total = self._find_rows(self._finder(scan.words), [scan.ids], scan.offsets)
        if coverage is not None:
            coverage.add(known, total)
        return rows

    def settings(self) -> dict[str, Any]:
        """What to store as JSON. `arrays` has the rest."""
        fitted = {"documents": self.documents, "mean_length": self.mean_length}
        forms = {"tf_form": self.options.tf_form, "norm_form": self.options.norm_form}
        return {"text": self.text.to_json(), "vectorize": self.options.to_json(), **fitted, **forms}

    def arrays(self) -> dict[str, np.ndarray]:
        members = {
            "terms": None if self.terms is None else self.terms.data,
            "idf": self.idf,
            "components": self.components,
            "singular_values": self.singular_values,
        }
        return {name: array for name, array in members.items() if array is not None}

    def matrix(self, rows: Rows) -> DocumentMatrix:
        """Rows that this vectorizer made, with all that it takes to rebuild it."""
        extras = {name: array for name, array in self.arrays().items() if name not in ("terms", "idf")}
        return DocumentMatrix(rows, self.terms, self.idf, self.settings(), extras)

    @classmethod
    def from_artifact(cls, artifact: Artifact, settings: Mapping[str, Any] | None = None) -> "Vectorizer":
        """Rebuild it from a container that holds its `arrays`, and its `settings` unless they are given."""
        from nlpkit.features.reading import read_terms

        terms = read_terms(artifact) if "terms" in artifact else None
        names = [name for name in ("idf", "components", "singular_values") if name in artifact]
        arrays = {name: artifact.array(name, np.floating, None) for name in names}
        return cls._checked(artifact.name, settings or artifact.settings, terms, arrays)

    @classmethod
    def load(cls, path: PathLike) -> "Vectorizer":
        """The vectorizer of a saved matrix, whose rows are not read."""
        return cls.from_artifact(Artifact(path))

    @classmethod
    def from_matrix(cls, matrix: DocumentMatrix, name: str = "The matrix") -> "Vectorizer":
        return cls._checked(name, matrix.settings, matrix.terms, {**matrix.arrays, "idf": matrix.idf})

    @classmethod
    def _checked(
        cls, name: str, settings: Mapping[str, Any], terms: Strings | None, arrays: Mapping[str, Any]
    ) -> "Vectorizer":
        if "vectorize" not in settings:
            raise NlpkitError(f"{name} holds no vocabulary and options. Use an .npz that vectorize wrote.")
        try:
            text, options = (
                TextOptions.from_json(settings["text"]),
                VectorizeOptions.from_json(settings["vectorize"]),
            )
            sizes = int(settings["documents"]), float(settings["mean_length"])
            lsa: tuple[Any, Any] = (
                (arrays["components"], arrays["singular_values"]) if options.method == "lsa" else (None, None)
            )
            width = options.hash_buckets or len(terms or ())
            needed: list[tuple[np.ndarray, type, tuple[int, ...]]] = [(arrays["idf"], np.float64, (width,))]
            if lsa[0] is not None:
                needed.append((lsa[0], np.float32, (width, len(lsa[1]))))
            for array, dtype, shape in needed:
                if (array.dtype, array.shape) != (dtype, shape) or not (width and np.isfinite(array).all()):
                    raise ValueError("its weights do not fit its vocabulary")
            if not 0 < sizes[1] < np.inf:
                raise ValueError("its mean length is not a positive number")
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError, NlpkitError) as error:
            raise NlpkitError(f"{name} is damaged or incomplete: {error}.") from error
        return cls(text, options, None if options.hash_buckets else terms, arrays["idf"], *sizes, *lsa)

    @cached_property
    def _columns_of(self) -> SpanColumns:
        if self.terms is None:
            return partial(hash_spans, self.width)
        table = StringTable(len(self.terms) + 128)
        table.add(self.terms)
        if len(table) != len(self.terms):
            raise NlpkitError("The stored vocabulary is damaged: it repeats a term.")
        return partial(table.number_spans, add=False)

    def _finder(self, words: Strings) -> TermFinder:
        return TermFinder(words, self._columns_of, self.options.lengths, self.options.analyzer == "word")

    def _find_rows(
        self, finder: TermFinder, arrays: list[np.ndarray], offsets: np.ndarray
    ) -> tuple[Any, int, int]:
        """The rows, and how many of the shortest terms were known, of how many."""
        columns, lengths = finder(arrays[0], offsets), document_lengths(arrays[0], offsets, finder.gap)
        total = int(np.maximum(lengths - self.options.lengths[0] + 1, 0).sum())
        return self._rows(columns, offsets, lengths), int(np.count_nonzero(columns[0] >= 0)), total

    def _unit_blocks(
        self, units: Corpus, resources: Resources, coverage: Coverage | None = None
    ) -> Iterator[Any]:
        find_rows = partial(self._find_rows, self._finder(units.words))
        for rows, known, total in self._map_parts(find_rows, units, [], resources):
            if coverage is not None:
                coverage.add(known, total)
            yield rows

    def _map_parts(
        self, task: Callable[..., Any], units: Corpus, arrays: list[np.ndarray], resources: Resources
    ) -> Iterator[Any]:
        """Run `task` on each part's tokens and `arrays`, and its offsets."""

        def parts() -> Iterator[tuple[list[np.ndarray], np.ndarray]]:
            for part in aligned_parts(units, [units.ids, *arrays], _PART_TERMS // len(self.options.lengths)):
                yield part
                advance(part[1][-1])

        with progress("Vectorizing", len(units.ids), " tokens") as advance:
            yield from _in_threads(lambda part: task(*part), parts(), resources)

    def _rows(self, columns: list[np.ndarray], offsets: np.ndarray, lengths: np.ndarray) -> Any:
        if self.options.method in PER_TOKEN_METHODS:
            return _token_rows(columns[0], offsets, self.width, self.options.method)
        rows = weigh(
            count_rows(columns, offsets, self.width), lengths, self.idf, self.mean_length, self.options
        )
        if self.components is None:
            return rows
        from nlpkit.features.lsa import project

        return project(self.components, rows)


def _in_threads(task: Callable[[Any], Any], items: Iterable[Any], resources: Resources) -> Iterator[Any]:
    with local_workers(resources.cores) as workers:
        yield from workers.map(task, items)


def _token_rows(columns: np.ndarray, offsets: np.ndarray, width: int, method: str) -> SparseRows:
    known = columns >= 0
    if method == "onehot":
        indptr = np.concatenate([[0], np.cumsum(known)])
        return SparseRows(np.ones(indptr[-1], np.int32), columns[known], indptr, width)
    # Numbers start at 1, so that the zeros after a short document are padding.
    lengths = np.diff(offsets)
    places = (np.arange(len(columns)) - np.repeat(offsets[:-1], lengths)).astype(np.int32)
    return SparseRows(np.where(known, columns, width) + 1, places, offsets, int(lengths.max(initial=0)))
