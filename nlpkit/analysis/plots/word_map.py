"""Words as points in two or three dimensions, with arrows between related ones."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nlpkit.analysis.plots.canvas import COLOURS, canvas, label
from nlpkit.analysis.plots.labels import place_labels
from nlpkit.analysis.plots.options import MAX_WORDS, PlotOptions, split_words
from nlpkit.embeddings.lookup import find_word, listed_rows
from nlpkit.embeddings.options import AnalogyOptions, SimilarOptions
from nlpkit.embeddings.queries import Analogy, Similar
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.io.output import PathLike
from nlpkit.runtime.errors import NlpkitError, import_extra
from nlpkit.runtime.progress import count, log

_DEFAULT_WORDS = 100
_BACKGROUND = "#777777"
_PERPLEXITY = 30


@dataclass
class Scene:
    """The words to draw, most important first."""

    vectors: WordVectors
    numbers: dict[str, int] = field(default_factory=dict)
    directions: list[np.ndarray] = field(default_factory=list)
    colours: list[str] = field(default_factory=list)
    arrows: list[tuple[int, int, bool]] = field(default_factory=list)  # from, to, whether the model chose it

    def add(self, word: str, colour: str) -> int:
        term = find_word(self.vectors, word)
        if term.read_as not in self.numbers:
            if len(self.numbers) == MAX_WORDS:
                raise NlpkitError(f"A word map shows at most {MAX_WORDS:,} words.")
            if term.unseen:
                log.warning(f"{word!r} is out of vocabulary; its vector is made from character n-grams.")
            self.directions.append(term.direction if term.vector.any() else term.vector)
            self.colours.append(colour)
        return self.numbers.setdefault(term.read_as, len(self.numbers))

    def connect(self, start: str, end: str, answered: bool = False) -> None:
        arrow = (self.add(start, COLOURS[0]), self.add(end, COLOURS[1]), answered)
        if arrow not in self.arrows:
            self.arrows.append(arrow)


def choose_words(vectors: WordVectors, options: PlotOptions) -> Scene:
    scene = Scene(vectors)
    for a, b in map(split_words, options.pair):
        scene.connect(a, b)
    for a, b, c in map(split_words, options.analogy):
        scene.connect(a, b)
        analogy = Analogy(vectors, AnalogyOptions(top=1))
        for answer, _ in next(analogy.answer([analogy.prepare((a, b, c))])):
            scene.connect(c, answer, answered=True)

    groups = [split_words(words) for words in options.words]
    if options.words_file:
        rows = listed_rows(vectors, options.words_file, "--words-file")
        groups.append([vectors.words[row] for row in rows])
    if options.neighbours:
        groups = [[word] for group in groups for word in group]
    colours = [COLOURS[(i + 2 * bool(scene.arrows)) % len(COLOURS)] for i in range(len(groups))]
    for group, colour in zip(groups, colours, strict=True):
        for word in group:
            scene.add(word, colour)
    if options.neighbours:
        similar = Similar(vectors, SimilarOptions(top=options.neighbours))
        for nearest, colour in zip(similar.answer(list(map(similar.prepare, groups))), colours, strict=True):
            for word, _ in nearest:
                scene.add(word, colour)

    colour = _BACKGROUND if scene.numbers else COLOURS[0]
    for word in vectors.words[: options.top or (0 if scene.numbers else _DEFAULT_WORDS)]:
        scene.add(word, colour)
    return scene


def project(directions: np.ndarray, options: PlotOptions) -> tuple[np.ndarray, list[str]]:
    """The points, and a name for each axis."""
    dims = options.dim
    centred = directions.astype(np.float64) - directions.mean(axis=0, dtype=np.float64)
    left, values, _ = np.linalg.svd(centred, full_matrices=False)
    left *= np.sign(left[abs(left).argmax(axis=0), np.arange(len(values))])  # the signs are arbitrary
    points = np.pad(left * values, ((0, 0), (0, dims)))[:, :dims]
    if options.projection == "pca":
        shares = np.pad(values**2 / max((values**2).sum(), 1e-30), (0, dims))
        return points, [f"Component {i + 1} ({shares[i]:.0%} of variance)" for i in range(dims)]
    if len(points) < 4 or values[0] < 1e-9:
        raise NlpkitError("t-SNE needs four words or more that differ. Name more, or use --projection pca.")
    tsne = import_extra("sklearn.manifold", "plot", "t-SNE").TSNE(
        dims,
        perplexity=min(_PERPLEXITY, (len(points) - 1) / 3),
        init=points / points[:, 0].std() * 1e-4,
        random_state=options.seed,
    )
    return tsne.fit_transform(centred), [""] * dims


def plot_words(vectors: WordVectors, path: PathLike, options: PlotOptions) -> None:
    scene = choose_words(vectors, options)
    if len(scene.numbers) < 2:
        raise NlpkitError("A word map needs two words or more. Name more, or add --neighbours 10.")
    points, axis_names = project(np.array(scene.directions), options)
    texts = list(map(label, scene.numbers))
    method = {"pca": "PCA", "tsne": "t-SNE"}[options.projection]
    title = options.title or f"{count(len(texts), 'word')}, by {method} of {vectors.dim} dimensions"
    with canvas(path, options.size, title, texts, projection="3d" if options.dim == 3 else None) as axes:
        points = _draw_points(axes, points, scene.colours, axis_names)
        for start, end, answered in scene.arrows:
            style = {"arrowstyle": "-|>", "color": "#999999", "linestyle": "--" if answered else "-"}
            axes.annotate("", points[end], points[start], arrowprops={**style, "shrinkA": 4, "shrinkB": 4})
        lines = np.array([arrow[:2] for arrow in scene.arrows], int).reshape(-1, 2)
        if unlabelled := len(texts) - place_labels(axes, points, texts, scene.colours, lines):
            log.info(f"{count(unlabelled, 'word')} had no room for a label. A larger --size fits more.")


def _draw_points(axes: Any, points: np.ndarray, colours: list[str], axis_names: list[str]) -> np.ndarray:
    """Draw them and settle the layout. Returns where they lie in the picture's plane."""
    is_solid = points.shape[1] == 3
    size, opacity = (22, 1) if len(points) <= _DEFAULT_WORDS else (8, 0.5)
    axes.scatter(*points.T, c=colours, s=size, alpha=opacity, linewidths=0, zorder=2)
    for letter, name in zip("xyz", axis_names, strict=False):
        # Positions mean something only relative to one another.
        axes.set(**{f"{letter}label": name, f"{letter}ticklabels" if is_solid else f"{letter}ticks": []})
    if is_solid:  # before Matplotlib 3.11.2, the automatic layout may fail on these axes
        axes.figure.set_layout_engine("none")
        axes.set_position((0.02, 0.04, 0.96, 0.88))
    else:
        axes.margins(0.08)
    axes.figure.draw_without_rendering()
    axes.figure.set_layout_engine("none")
    if not is_solid:
        return points
    from mpl_toolkits.mplot3d.proj3d import proj_transform

    return np.column_stack(proj_transform(*points.T, axes.get_proj())[:2])
