"""Precision, recall, F1 and confusion matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nlpkit.io.output import PathLike, format_suffix, write_blocks
from nlpkit.io.spreadsheets import as_text, csv_lines

Table = list[dict[str, Any]]


def score_table(
    names: Sequence[str], correct: np.ndarray, predicted: np.ndarray, gold: np.ndarray, overall: str
) -> Table:
    """A row for each label in use, one named `overall` for their summed counts, and their mean."""

    def row(name: str, hits: int, guesses: int, support: int) -> dict[str, Any]:
        shares = (hits / max(guesses, 1), hits / max(support, 1), 2 * hits / max(guesses + support, 1))
        return {
            "label": name,
            **dict(zip(("precision", "recall", "f1"), shares, strict=True)),
            "support": support,
        }

    counts = np.stack([correct, predicted, gold], 1)
    rows = [row(name, *each) for name, each in zip(names, counts.tolist(), strict=True) if any(each)]
    total = row(overall, *counts.sum(0).tolist())
    means = {
        key: sum(each[key] for each in rows) / max(len(rows), 1) for key in ("precision", "recall", "f1")
    }
    return [*rows, total, {**total, **means, "label": "macro average"}]


def label_report(
    names: Sequence[str], gold: np.ndarray, predicted: np.ndarray, confusion: PathLike | None
) -> Table:
    """Score label numbers, and write their confusion matrix if a path is given."""
    size = len(names)
    if confusion is not None:
        matrix = np.bincount(gold.astype(np.int64) * size + predicted, minlength=size * size)
        _write_confusion(matrix.reshape(size, size), names, confusion)
    hits, guesses, support = (
        np.bincount(each, minlength=size) for each in (gold[gold == predicted], predicted, gold)
    )
    return score_table(names, hits, guesses, support, "accuracy")


def regression_report(gold: np.ndarray, predicted: np.ndarray) -> Table:
    errors = predicted - gold
    squared, variance = float(np.square(errors).mean()), float(gold.var())
    explained = 1 - squared / variance if variance else None
    return [
        {"rmse": squared**0.5, "mae": float(np.abs(errors).mean()), "r2": explained, "support": len(gold)}
    ]


def _write_confusion(matrix: np.ndarray, names: Sequence[str], path: PathLike) -> None:
    if format_suffix(path) in (".png", ".svg", ".pdf"):
        from nlpkit.analysis.plots.grids import plot_confusion

        plot_confusion(names, matrix, path)
        return
    rows = [["gold \\ predicted", *names]]
    rows += [[name, *row] for name, row in zip(names, matrix.tolist(), strict=True)]
    tabbed = ("\t".join(as_text(str(cell)) for cell in row) + "\n" for row in rows)
    write_blocks(path, [(csv_lines(rows) if format_suffix(path) == ".csv" else "".join(tabbed)).encode()])
