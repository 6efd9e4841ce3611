"""How often words occur near each other, each meeting weighted by one over its distance.

The matrix is symmetric, so only cells with column <= row are kept. Word w belongs to class
`w % classes`; cells are stored on disk in blocks, by the class of their row and then of their column.
Counting goes through an inverted index: one word's positions add into one dense row, with no hashing.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.io import container
from nlpkit.io.output import PathLike
from nlpkit.runtime.bits import prefetch
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.progress import progress
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.spool import Spool, release
from nlpkit.runtime.strings import Strings, grown
from nlpkit.runtime.workers import local_workers
from nlpkit.text.options import TextOptions

KIND = "cooccurrence"
CELL = np.dtype([("row", np.int32), ("column", np.int32), ("count", np.float32)])
# Sums are whole numbers of 2^-28, so they do not depend on how the corpus is cut.
_UNIT = 1 << 28
_GAP = -1  # between two documents
_AHEAD = 8
_SAVE_CELLS = 1 << 20


@dataclass(frozen=True)
class Cooccurrence:
    cells: np.ndarray  # CELL, memory-mapped
    starts: np.ndarray  # int64; block (a, b) begins at starts[a * classes + b]
    words: Strings
    counts: np.ndarray  # int64, of the words alone
    window: int
    min_count: int
    text: TextOptions

    @property
    def classes(self) -> int:
        return round((len(self.starts) - 1) ** 0.5)

    def parts(self) -> Iterator[np.ndarray]:
        for start in range(0, len(self.cells), _SAVE_CELLS):
            yield self.cells[start : start + _SAVE_CELLS]
            release(self.cells)

    def both_halves(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The whole matrix as rows, columns and counts: the kept cells, then their mirror images."""
        yield from ((part["row"], part["column"], part["count"]) for part in self.parts())
        for part in self.parts():
            apart = part["row"] != part["column"]
            yield part["column"][apart], part["row"][apart], part["count"][apart]


def class_count(tokens: int) -> int:
    """A power of two. More classes cost more passes over the corpus, but each holds fewer cells."""
    return min(max(8, 1 << (tokens // 1_000_000).bit_length()), 64)


def count_cooccurrence(
    corpus: Corpus, window: int, min_count: int, text: TextOptions, resources: Resources
) -> Cooccurrence:
    classes = class_count(len(corpus.ids))
    # The ids in use stay within a quarter of the budget, however many threads read them.
    segments = _with_gaps(corpus, resources.budget // 16 // resources.cores)
    count_class = partial(_count_class, segments, len(corpus.words), classes, window, resources)
    with local_workers(resources.cores) as threads:
        cells, starts = _spool_blocks(threads.map(count_class, range(classes)), classes)
    return Cooccurrence(cells, starts, corpus.words, corpus.counts, window, min_count, text)


def _with_gaps(corpus: Corpus, segment_tokens: int) -> list[np.ndarray]:
    """The ids in a few runs of whole documents, with a gap before and after every document."""
    ids, ends = Spool(np.int32), [0]
    for part, offsets in corpus.parts():
        ids.append(np.insert(part, offsets, _GAP))
        if len(ids) - ends[-1] > segment_tokens:
            ends.append(len(ids))
    return np.split(ids.array(), ends[1:])


def _count_class(
    segments: list[np.ndarray], vocabulary: int, classes: int, window: int, resources: Resources, number: int
) -> tuple[np.ndarray, np.ndarray]:
    """The cells of one class's rows, grouped by their column's class, and the size of each group."""
    weights = np.round(_UNIT / np.maximum(np.arange(window + 1), 1)).astype(np.int64)
    rows = len(range(number, vocabulary, classes))
    sums, touched = np.zeros(vocabulary, np.int64), np.empty(vocabulary + 1, np.int32)
    offsets, columns, values = np.zeros(rows + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.int64)
    for ids in segments:
        index = _index_class(ids, number, classes, rows)
        earlier = offsets, columns[: offsets[-1]], values[: offsets[-1]]
        offsets, done = np.zeros(rows + 1, np.int64), 0
        columns, values = np.empty(0, np.int32), np.empty(0, np.int64)
        while done < rows:
            room = 2 * len(columns) + len(earlier[1]) + 2 * len(index[1]) + vocabulary
            needed = 24 * (offsets[done] + len(earlier[1])) * resources.cores
            resources.require(
                needed, "Counting pairs of words", "use fewer --threads or a higher --min-count"
            )
            columns, values = grown(columns[: offsets[done]], room), grown(values[: offsets[done]], room)
            done = _add_rows(
                ids, *index, number, classes, weights, *earlier, done, offsets, columns, values, sums, touched
            )
        if len(segments) > 1:
            release(ids)
    cells, sizes = np.empty(offsets[-1], CELL), np.zeros(classes, np.int64)
    _group_cells(offsets, columns, values, number, cells, sizes)
    return cells, sizes


def _spool_blocks(
    classes: Iterable[tuple[np.ndarray, np.ndarray]], count: int
) -> tuple[np.ndarray, np.ndarray]:
    spool, block_sizes = Spool(CELL), [np.zeros(1, np.int64)]
    with progress("Pairs of words", count) as advance:
        for cells, sizes in classes:
            spool.append(cells)
            block_sizes.append(sizes)
            advance(1)
    return spool.array(), np.cumsum(np.concatenate(block_sizes))


def _index_class(ids: np.ndarray, number: int, classes: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """For each word of the class, where its positions begin; and the positions."""
    found = np.empty(len(ids) + 1, np.int64)
    found = found[: _find_class(ids, number, classes, found)]
    starts, positions = np.zeros(rows + 2, np.int64), np.empty(len(found), np.int64)
    _sort_by_word(ids, found, classes, starts, positions)
    return starts, positions


@kernel
def _find_class(ids: np.ndarray, number: int, classes: int, found: np.ndarray) -> int:
    size = np.uint64(0)
    mask = np.int32(classes - 1 - 2**31)  # the sign bit rules out gaps
    for position in range(len(ids)):
        found[size] = position
        size += np.uint64(ids[position] & mask == number)
    return np.int64(size)  # type: ignore[return-value]


@kernel
def _sort_by_word(
    ids: np.ndarray, found: np.ndarray, classes: int, starts: np.ndarray, positions: np.ndarray
) -> None:
    for position in found:
        starts[ids[position] // classes + 2] += 1
    for row in range(2, len(starts)):
        starts[row] += starts[row - 1]
    for position in found:
        next_row = ids[position] // classes + 1
        positions[starts[next_row]] = position
        starts[next_row] += 1


@kernel
def _add_rows(
    ids: np.ndarray,
    starts: np.ndarray,
    positions: np.ndarray,
    number: int,
    classes: int,
    weights: np.ndarray,
    earlier_offsets: np.ndarray,
    earlier_columns: np.ndarray,
    earlier_values: np.ndarray,
    first_row: int,
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    sums: np.ndarray,
    touched: np.ndarray,
) -> int:
    """Add the segment's pairs to the earlier rows, until room runs out. Returns the rows done."""
    for row in range(first_row, len(offsets) - 1):
        word, size, end = row * classes + number, 0, offsets[row]
        if end + word >= len(columns):
            return row
        for cell in range(earlier_offsets[row], earlier_offsets[row + 1]):
            sums[earlier_columns[cell]], touched[size] = earlier_values[cell], earlier_columns[cell]
            size += 1
        for i in range(starts[row], starts[row + 1]):
            ahead = positions[min(i + _AHEAD, len(positions) - 1)]
            prefetch(ids, ahead - 8)
            prefetch(ids, ahead + 8)
            for side in (-1, 1):
                for distance in range(1, len(weights)):
                    other = ids[np.uint64(positions[i] + side * distance)]
                    if other < 0:
                        break
                    touched[np.uint64(size)] = other
                    size += sums[other] == 0
                    sums[other] += weights[distance]
        for i in range(size):
            other = touched[i]
            columns[end], values[end] = other, sums[other]
            end += other <= word
            sums[other] = 0
        offsets[row + 1] = end
    return len(offsets) - 1


@kernel
def _group_cells(
    offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    number: int,
    cells: np.ndarray,
    sizes: np.ndarray,
) -> None:
    classes = len(sizes)
    for i in range(len(cells)):
        sizes[columns[i] & (classes - 1)] += 1
    places = np.empty(classes, np.int64)
    for group in range(classes):
        places[group] = places[group - 1] + sizes[group - 1] if group else 0
    for row in range(len(offsets) - 1):
        for i in range(offsets[row], offsets[row + 1]):
            group = columns[i] & (classes - 1)
            cell = cells[places[group]]
            cell.row, cell.column, cell.count = row * classes + number, columns[i], values[i] / _UNIT
            places[group] += 1


def save_cooccurrence(matrix: Cooccurrence, path: PathLike) -> None:
    """Write the whole symmetric matrix in SciPy's COO layout."""
    size = 2 * len(matrix.cells) - sum(int((part["row"] == part["column"]).sum()) for part in matrix.parts())

    def member(field: int) -> container.ChunkedArray:
        return container.ChunkedArray((size,), CELL[field], (part[field] for part in matrix.both_halves()))

    arrays: dict[str, np.ndarray | container.ChunkedArray] = {
        "format": np.array(b"coo"),
        "shape": np.array([len(matrix.words)] * 2),
        "_is_array": np.array(True),
        "row": member(0),
        "col": member(1),
        "data": member(2),
        "block_starts": matrix.starts,
        "vocabulary": matrix.words.data,
        "counts": matrix.counts,
    }
    settings = {"window": matrix.window, "min_count": matrix.min_count, "text": matrix.text.to_json()}
    container.save(path, KIND, settings, arrays)


def load_cooccurrence(path: PathLike) -> Cooccurrence:
    saved = container.Artifact(path, KIND)
    words = Strings.from_list(saved.words("vocabulary"))
    counts, starts = saved.array("counts", np.int64, (len(words),)), saved.array("block_starts", np.int64)
    rows = saved.array("row", np.int32)
    columns, values = saved.array("col", np.int32, rows.shape), saved.array("data", np.float32, rows.shape)
    classes = class_count(int(counts.sum()))
    if (
        len(starts) != classes**2 + 1
        or starts[0]
        or not 0 < starts[-1] <= len(rows)
        or (np.diff(starts) < 0).any()
    ):
        raise saved.damaged("its blocks do not match its cells")

    def checked_class(number: int) -> tuple[np.ndarray, np.ndarray]:
        edges = starts[number * classes : (number + 1) * classes + 1]
        span, cells = slice(edges[0], edges[-1]), np.empty(edges[-1] - edges[0], CELL)
        cells["row"], cells["column"], cells["count"] = row, column, value = (
            rows[span],
            columns[span],
            values[span],
        )
        in_place = (row % classes == number) & (
            column % classes == np.repeat(np.arange(classes), np.diff(edges))
        )
        if not (
            in_place & (column >= 0) & (column <= row) & (row < len(words)) & (value > 0) & np.isfinite(value)
        ).all():
            raise saved.damaged("a cell is out of place or not a count")
        release(rows)
        return cells, np.diff(edges)

    with saved.reading():
        window, min_count = int(saved.settings["window"]), int(saved.settings["min_count"])
        text = TextOptions.from_json(saved.settings["text"])
    return Cooccurrence(
        *_spool_blocks(map(checked_class, range(classes)), classes), words, counts, window, min_count, text
    )
