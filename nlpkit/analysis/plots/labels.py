"""Put a label beside each point, where it covers no other label and as few points as it can."""

from collections.abc import Sequence
from typing import Any

import numpy as np

_FONT_POINTS = 9
_PADDING_PIXELS = 1.5
_GAPS_PIXELS = np.array([6, 13, 24, 38, 56])
_DIRECTIONS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_POINT_PIXELS = 4
_POINT_COST, _LINE_COST = 30, 5  # in pixels of distance that it is worth going to avoid one
_MAX_TRIED = 600


def place_labels(
    axes: Any, points: np.ndarray, texts: Sequence[str], colours: Sequence[str], lines: np.ndarray
) -> int:
    """Label 2-D data `points`, earlier ones first, and keep off `lines` of two points each.

    Returns how many found room. The axes' limits and size must be final.
    """
    pixels = axes.transData.transform(points)
    steps = np.linspace(0, 1, 150)[:, None, None]
    on_lines = ((1 - steps) * pixels[lines[:, 0]] + steps * pixels[lines[:, 1]]).reshape(-1, 2)
    frame = axes.get_window_extent()
    gaps = np.repeat(_GAPS_PIXELS, len(_DIRECTIONS))
    directions = np.tile(_DIRECTIONS, (len(_GAPS_PIXELS), 1))
    to_edge = directions / np.linalg.norm(directions, axis=1, keepdims=True) * gaps[:, None]
    centres, halves = np.empty((0, 2)), np.empty((0, 2))

    for point, pixel, text, colour in zip(points[:_MAX_TRIED], pixels, texts, colours, strict=False):
        drawn = axes.annotate(
            text,
            point,
            (0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            size=_FONT_POINTS,
            color=colour,
        )
        half = drawn.get_window_extent().size / 2 + _PADDING_PIXELS
        spots = pixel + to_edge + directions * half
        inside = ((spots - half >= frame.min) & (spots + half <= frame.max)).all(axis=1)
        free = inside & (_overlaps(spots, centres, half + halves) == 0)
        if not free.any():
            drawn.remove()
            continue
        costs = gaps + _POINT_COST * _overlaps(spots, pixels, half + _POINT_PIXELS)
        costs += _LINE_COST * _overlaps(spots, on_lines, half + _PADDING_PIXELS)
        best = np.flatnonzero(free)[costs[free].argmin()]
        drawn.set_position((spots[best] - pixel) * 72 / axes.figure.dpi)
        if gaps[best] > _GAPS_PIXELS[0]:
            end = axes.transData.inverted().transform(pixel + to_edge[best])
            leader = {"arrowstyle": "-", "color": "#AAAAAA", "linewidth": 0.6, "shrinkA": 0, "shrinkB": 2}
            axes.annotate("", point, end, arrowprops=leader)
            on_lines = np.vstack([on_lines, pixel + steps[::10, 0] * to_edge[best]])
        centres, halves = np.vstack([centres, spots[best]]), np.vstack([halves, half])
    return len(centres)


def _overlaps(spots: np.ndarray, others: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """For each spot, how many others are within `reach` on both axes."""
    return (abs(spots[:, None] - others) < reach).all(axis=2).sum(axis=1)
