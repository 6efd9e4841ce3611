"""A corpus's word counts by rank, and a training run's loss by epoch."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle

import numpy as np

from nlpkit.analysis.plots.canvas import COLOURS, canvas, label
from nlpkit.analysis.plots.options import PlotOptions
from nlpkit.io.output import PathLike
from nlpkit.runtime.progress import count

_DRAWN_RANKS = 2000
_NAMED_RANKS = 9
_FITTED_FROM_COUNT = 5


def zipf_fit(counts: np.ndarray) -> tuple[float, float] | None:
    """Slope and intercept of log count against log rank, for counts in falling order.

    Ranks are sampled evenly on the log axis, or else the many rare words would decide alone.
    """
    ranks = _spread_ranks(int((counts >= _FITTED_FROM_COUNT).sum()), _DRAWN_RANKS)
    if len(set(ranks)) < 3:
        return None
    slope, intercept = np.polyfit(np.log(ranks), np.log(counts[ranks - 1]), 1)
    return float(slope), float(intercept)


def _spread_ranks(last: int, how_many: int) -> np.ndarray:
    return np.geomspace(1, max(last, 1), how_many).round().astype(np.int64)


def plot_zipf(
    word_at: Callable[[int], str], counts: np.ndarray, path: PathLike, options: PlotOptions
) -> None:
    """`counts` fall, and `word_at` gives the word at a position among them."""
    ranks = np.unique(_spread_ranks(len(counts), _DRAWN_RANKS))
    named = {rank: label(word_at(rank - 1)) for rank in _spread_ranks(len(counts), _NAMED_RANKS).tolist()}
    title = options.title or f"{count(int(counts.sum()), 'token')} of {count(len(counts), 'distinct word')}"
    scales = {"xscale": "log", "yscale": "log", "xlabel": "Rank", "ylabel": "Count"}
    with canvas(path, options.size, title, named.values(), **scales) as axes:
        axes.plot(ranks, counts[ranks - 1], ".-", color=COLOURS[0], markersize=3, linewidth=1)
        if fit := zipf_fit(counts):
            slope, intercept = fit
            ends = np.array([1, len(counts)])
            text = f"Zipf's law with exponent {-slope:.2f}"
            axes.plot(ends, np.exp(intercept) * ends**slope, "--", color=COLOURS[1], linewidth=1, label=text)
            axes.legend(loc="upper right")
        for rank, word in named.items():
            axes.plot(rank, counts[rank - 1], "o", color=COLOURS[0], markersize=5)
            axes.annotate(word, (rank, counts[rank - 1]), (6, 5), textcoords="offset points")
        # Log axes would write their ticks as formulas, which are switched off.
        for axis, largest in ((axes.xaxis, len(counts)), (axes.yaxis, counts[0])):
            axis.set_major_formatter(lambda value, _: f"{value:,.0f}" if value >= 1 else "")
            few = largest < 10
            axis.set_minor_formatter(
                lambda value, _, few=few: f"{value:.0f}" if few and value % 1 == 0 else ""
            )
        axes.grid()


def plot_losses(runs: Mapping[str, Sequence[float]], path: PathLike, options: PlotOptions) -> None:
    """A curve for each named run."""
    names = [label(name[::-1])[::-1] for name in runs]  # paths differ at their ends
    title = options.title or "Training loss"
    with canvas(path, options.size, title, names, xlabel="Epoch", ylabel="Mean loss") as axes:
        lines = [
            axes.plot(range(1, len(losses) + 1), losses, "o-", color=colour, markersize=4)[0]
            for losses, colour in zip(runs.values(), cycle(COLOURS))
        ]
        axes.legend(lines, names, loc="upper right")
        axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        axes.grid()
