"""Tables of numbers as colours: a document-term heat map, and a classifier's confusion matrix."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nlpkit.analysis.plots.canvas import DPI, canvas, label
from nlpkit.analysis.plots.options import PlotOptions
from nlpkit.io.output import PathLike
from nlpkit.runtime.errors import NlpkitError

if TYPE_CHECKING:
    from nlpkit.features.matrix import DocumentMatrix

_DEFAULT_TERMS = 30
_TICK_PIXELS = 15  # what a tick's label needs
_NUMBER_PIXELS = (46, 18)  # what a cell needs to show its value


def plot_heatmap(matrix: "DocumentMatrix", path: PathLike, options: PlotOptions) -> None:
    from nlpkit.features.matrix import SparseRows

    first = options.first_row - 1
    if first >= matrix.shape[0] or not matrix.shape[1]:
        raise NlpkitError(
            f"There is nothing to draw from row {first + 1:,} of a matrix of shape {matrix.shape}."
        )
    rows, top = matrix.rows[first : first + options.rows], options.top or _DEFAULT_TERMS
    if isinstance(rows, SparseRows) or matrix.has_term_columns:
        cells = rows.to_scipy() if isinstance(rows, SparseRows) else rows
        columns, values = _heaviest_columns(cells, top)
    else:
        values = np.asarray(rows[:, :top])
        columns = np.arange(values.shape[1])
    terms = matrix.terms if matrix.has_term_columns else None
    names = [str(column + 1) if terms is None else label(terms[column]) for column in columns.tolist()]
    numbers = [str(first + row + 1) for row in range(len(values))]
    unit = "Token" if matrix.method == "onehot" else "Document"
    title = options.title or (
        f"{len(values):,} of {matrix.shape[0]:,} {unit.lower()}s, "
        f"{len(names):,} of {matrix.shape[1]:,} {'columns' if terms is None else 'terms'}"
    )
    with canvas(path, options.size, title, names, ylabel=unit, xlabel="Column" * (terms is None)) as axes:
        _draw_grid(axes, values, values, numbers, names, matrix.method or "")


def _heaviest_columns(cells: Any, top: int) -> tuple[np.ndarray, np.ndarray]:
    """Every row's heaviest column, then every row's second, and so on; with their values.

    A cell weighs its value times its share of its column, which holds back terms that all rows have.
    The columns are ordered by the row where they peak, which shows what sets the rows apart.
    """
    from scipy.sparse import coo_array

    cells = coo_array(cells)
    if not cells.nnz:
        raise NlpkitError("These rows hold only zeros. Choose others with --first-row.")
    sizes, column_of = abs(cells.data.astype(np.float64)), np.unique(cells.col, return_inverse=True)[1]
    weights = sizes**2 / np.maximum(np.bincount(column_of, sizes)[column_of], 1e-300)
    order = np.lexsort((-weights, cells.row))
    ranks = np.arange(len(order)) - np.searchsorted(cells.row[order], cells.row[order])
    ranked = cells.col[order[np.lexsort((-weights[order], ranks))]]
    columns = np.sort(list(dict.fromkeys(ranked.tolist()))[:top])
    shown = np.isin(cells.col, columns)
    values = np.zeros((cells.shape[0], len(columns)), cells.dtype)
    values[cells.row[shown], np.searchsorted(columns, cells.col[shown])] = cells.data[shown]
    by_peak = np.lexsort((-abs(values).max(axis=0), abs(values).argmax(axis=0)))
    return columns[by_peak], values[:, by_peak]


def plot_confusion(
    labels: Sequence[str], counts: np.ndarray, path: PathLike, title: str | None = None
) -> None:
    """`counts[i, j]` documents of class `labels[i]` were given class `labels[j]`."""
    counts, names = np.asarray(counts), [label(str(each)) for each in labels]
    title = title or f"{np.trace(counts) / max(counts.sum(), 1):.1%} of {counts.sum():,} are right"
    side = min(max(700, 50 * len(names)), 3000)
    # Shares, so that a small class's errors show as clearly as a large one's.
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    with canvas(path, f"{side + 150}x{side}", title, names, xlabel="Predicted", ylabel="True") as axes:
        _draw_grid(axes, shares, counts, names, names, "Share of the true class")


def plot_attention(
    outputs: Sequence[str], inputs: Sequence[str], weights: np.ndarray, path: PathLike, options: PlotOptions
) -> None:
    """`weights[i, j]` is how much a translator looked at `inputs[j]` as it wrote `outputs[i]`."""
    rows, columns = list(map(label, outputs)), list(map(label, inputs))
    title = options.title or "Attention"
    with canvas(path, options.size, title, rows + columns, xlabel="Input", ylabel="Output") as axes:
        _draw_grid(axes, weights, weights.round(2), rows, columns, "Weight")


def _draw_grid(
    axes: Any, shades: np.ndarray, values: np.ndarray, rows: list[str], columns: list[str], legend: str
) -> None:
    peak, signed = float(abs(shades).max()) or 1, shades.min() < 0
    colours = {"cmap": "RdBu_r", "vmin": -peak} if signed else {"cmap": "Blues", "vmin": 0}
    image = axes.imshow(shades, aspect="auto", interpolation="nearest", vmax=peak, **colours)
    axes.figure.colorbar(image, label=legend, shrink=0.6).outline.set_visible(False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0, labelsize=9)
    cell = 0.8 * DPI * axes.figure.get_size_inches() / (len(columns), len(rows))
    across, down = np.ceil(_TICK_PIXELS / cell).astype(int)
    crowded = max(map(len, columns)) * 10 > cell[0] * across
    slant = {"rotation": 55, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axes.set_xticks(range(0, len(columns), across), columns[::across], **slant)
    axes.set_yticks(range(0, len(rows), down), rows[::down])
    if (cell >= _NUMBER_PIXELS).all():
        for row, column in zip(*np.nonzero(values), strict=True):
            text = f"{values[row, column]:,}" if values.dtype.kind in "iu" else f"{values[row, column]:.2f}"
            colour = "white" if abs(shades[row, column]) > 0.55 * peak else "black"
            axes.text(column, row, text, ha="center", va="center", size=9, color=colour)
