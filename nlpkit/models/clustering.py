"""Cluster documents or words, and describe each cluster by its terms.

k-means does poorly on TF-IDF rows, whose few shared terms say little about topic. So documents are first
placed by regularized spectral clustering of the document-term graph (Dhillon 2001; Qin and Rohe 2013).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nlpkit.analysis.keywords import log_likelihood
from nlpkit.analysis.ranking import highest
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.features.counting import holds_counts, reweigh
from nlpkit.features.lsa import project, truncated_svd
from nlpkit.features.matrix import DocumentMatrix, SparseRows, column_sums, row_blocks, row_norms, stack_rows
from nlpkit.features.options import VectorizeOptions
from nlpkit.models.cluster_options import ClusterOptions
from nlpkit.models.kmeans import cluster_sums, kmeans, unit_rows
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources

_MAX_DEFAULT_DIM = 200


@dataclass(frozen=True)
class Clusters:
    """Clusters are numbered from 1, largest first. An item with nothing to go by has the label 0."""

    labels: np.ndarray
    terms: list[list[str]]  # for each cluster
    words: list[str] | None = None  # the items, if they are words

    @property
    def sizes(self) -> list[int]:
        return np.bincount(self.labels)[1:].tolist()


def cluster_words(vectors: WordVectors, options: ClusterOptions, resources: Resources) -> Clusters:
    """Each cluster is described by the words nearest to its centre."""
    labels, cosines = _label(vectors.matrix[: options.restrict], "word", options, resources)
    order = np.lexsort((-cosines, labels))
    members = np.split(order, np.cumsum(np.bincount(labels))[:-1])[1:]
    terms = [[vectors.words[row] for row in rows[: options.top]] for rows in members]
    return Clusters(labels, terms, vectors.words[: options.restrict])


def cluster_documents(
    matrix: DocumentMatrix, options: ClusterOptions, resources: Resources, points: np.ndarray | None = None
) -> Clusters:
    """Cluster the rows, or else `points`, which place the same documents in another space."""
    rows = matrix.rows
    if points is None:
        points = _spectral_points(rows, options, resources) if isinstance(rows, SparseRows) else rows
    labels, _ = _label(points, "document", options, resources)
    return Clusters(labels, _describe(matrix, labels, options.top))


def _label(
    points: np.ndarray, noun: str, options: ClusterOptions, resources: Resources
) -> tuple[np.ndarray, np.ndarray]:
    resources.require(
        4 * points.size + 64 * len(points), f"Clustering {count(len(points), noun)}", "lower --dim"
    )
    usable = np.concatenate([np.empty(0, bool), *(block.any(axis=1) for block in row_blocks(points))])
    if usable.sum() < options.k:
        raise NlpkitError(
            f"{count(int(usable.sum()), 'usable ' + noun)} cannot form {options.k:,} clusters. Lower -k."
        )
    units, first, filled = np.empty((usable.sum(), points.shape[1]), np.float32), 0, 0
    for block in row_blocks(points):
        kept = block[usable[first : first + len(block)]]
        units[filled : filled + len(kept)] = kept
        first, filled = first + len(block), filled + len(kept)
    found, nearness = kmeans(unit_rows(units), options.k, options.restarts, options.seed, resources)
    present, firsts, sizes = np.unique(found, return_index=True, return_counts=True)
    numbers = np.zeros(options.k, np.int32)
    numbers[present[np.lexsort((firsts, -sizes))]] = np.arange(1, len(present) + 1)
    labels, cosines = np.zeros(len(points), np.int32), np.zeros(len(points), np.float32)
    labels[usable], cosines[usable] = numbers[found], nearness
    if len(present) < options.k:
        log.warning(f"So many {noun}s are alike that they form only {count(len(present), 'cluster')}.")
    if not usable.all():
        log.info(f"Cluster 0 holds {count(int((~usable).sum()), noun)} with nothing to go by.")
    return labels, cosines


def _spectral_points(rows: SparseRows, options: ClusterOptions, resources: Resources) -> np.ndarray:
    """The leading singular directions of the unit rows, after dividing by the roots of the degrees.

    Adding the mean degree to each keeps a few near-duplicates or rare terms from taking a dimension.
    """
    if not rows.data.any():
        raise NlpkitError("The matrix holds only zeros, so there is nothing to cluster.")
    if holds_counts(rows):  # these would be clustered by their stop words
        rows = reweigh(rows, VectorizeOptions(tf="log"))
    norms = np.maximum(row_norms(rows, 2), 1e-300)
    row_degrees = row_norms(rows, 1) / norms
    unit_blocks = _scaled(rows, 1 / norms, np.ones(rows.columns))
    term_degrees = column_sums((replace(each, data=np.abs(each.data)) for each in unit_blocks), rows.columns)
    row_scales, term_scales = ((each + each[each > 0].mean()) ** -0.5 for each in (row_degrees, term_degrees))
    graph = stack_rows(_scaled(rows, row_scales / norms, term_scales))
    dim = options.dim or min(options.k + options.k // 2, _MAX_DEFAULT_DIM)
    components, _ = truncated_svd(graph, dim, options.seed, resources)
    return stack_rows(project(components, block) for block in row_blocks(graph))


def _scaled(rows: SparseRows, row_scales: np.ndarray, term_scales: np.ndarray) -> Iterator[SparseRows]:
    first = 0
    for block in row_blocks(rows):
        scales = np.repeat(row_scales[first : first + len(block)], np.diff(block.indptr))
        yield replace(block, data=(block.data * scales * term_scales[block.indices]).astype(np.float32))
        first += len(block)


def _describe(matrix: DocumentMatrix, labels: np.ndarray, top: int) -> list[list[str]]:
    """The terms that set each cluster apart from the others. A matrix with no terms gives none."""
    k, first, sums = int(labels.max()), 0, None
    is_lsa = "components" in matrix.arrays
    if matrix.terms is None or not (is_lsa or matrix.has_term_columns):
        return [[] for _ in range(k)]
    for block in row_blocks(matrix.rows):
        values = block.presence().to_scipy() if isinstance(block, SparseRows) else block
        part = cluster_sums(values, labels[first : first + len(block)], k + 1).astype(np.float64)
        sums, first = part if sums is None else sums + part, first + len(block)
    assert sums is not None
    if not matrix.is_sparse:
        sizes = np.bincount(labels)[1:, None]
        leads = (sums[1:] / sizes - sums[1:].sum(axis=0) / sizes.sum()).astype(np.float32)
        scores = (matrix.arrays["components"] @ lead if is_lsa else lead for lead in leads)
        return [matrix.terms.take(highest(each, top, above=0)).tolist() for each in scores]
    inside = SparseRows.from_scipy(sums)
    cells = inside.row_sums(inside.data)[inside.cell_rows()]
    outside = column_sums([inside], inside.columns)[inside.indices] - inside.data
    keyness = log_likelihood(inside.data, cells, outside, inside.data.sum() - cells).astype(np.float32)
    marked = replace(inside, data=keyness)
    rows = (marked[cluster : cluster + 1] for cluster in range(1, k + 1))
    return [matrix.terms.take(row.indices[highest(row.data, top, above=0)]).tolist() for row in rows]
