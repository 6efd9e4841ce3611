"""Pictures from Python, and the choice of picture for an input."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nlpkit.analysis.plots.canvas import check_picture_output
from nlpkit.analysis.plots.options import PlotOptions
from nlpkit.api.arguments import Input, source_and_settings
from nlpkit.api.artifacts import kind_of
from nlpkit.embeddings.formats import holds_vectors, opened
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.io.container import Artifact, is_zip
from nlpkit.io.output import PathLike, format_suffix
from nlpkit.io.source import Source
from nlpkit.io.streams import open_input
from nlpkit.neural import require_extra
from nlpkit.neural.folders import MANIFEST, stored_settings
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import split_options
from nlpkit.text.options import WORD_DEFAULTS, TextOptions

if TYPE_CHECKING:
    from nlpkit.features.matrix import DocumentMatrix

_USUAL_PICTURES = {"vectors": "words", "matrix": "heatmap", "text": "zipf"}


def plot(input: "Input | WordVectors | DocumentMatrix", output: PathLike, **options: Any) -> None:
    """Draw text, word vectors or a matrix, loaded or in files, as `nlpkit plot` does."""
    from nlpkit.features.matrix import DocumentMatrix

    if isinstance(input, WordVectors | DocumentMatrix):
        (drawing,) = split_options(options, PlotOptions)
        _plot_artifacts(
            {"": input}, "vectors" if isinstance(input, WordVectors) else "matrix", output, drawing
        )
    else:
        groups = (TextOptions, PlotOptions, Resources)
        source, text, drawing, resources = source_and_settings(input, WORD_DEFAULTS | options, *groups)
        plot_source(source, output, drawing, text, resources)


def plot_source(
    source: Source, output: PathLike, options: PlotOptions, text: TextOptions, resources: Resources
) -> None:
    check_picture_output(output)
    if options.kind == "attention" or (options.kind is None and options.translate is not None):
        _plot_attention(source, output, options, resources)
        return
    content = _content(source.paths[0], options.kind) if source.paths else "text"
    if content != "text":
        _plot_artifacts({path: path for path in source.paths}, content, output, options)
        return
    from nlpkit.analysis.plots.curves import plot_zipf
    from nlpkit.corpus.corpus import read_corpus

    if options.kind not in (None, "zipf"):
        raise UsageError(f"--kind {options.kind} is not drawn from text.")
    options.refuse_moot("zipf")
    corpus = read_corpus(source, text, resources)
    plot_zipf(corpus.words.__getitem__, corpus.counts, output, options)


def _plot_attention(source: Source, output: PathLike, options: PlotOptions, resources: Resources) -> None:
    options.refuse_moot("attention")
    if len(source.paths) != 1 or not (options.translate or "").strip():
        raise UsageError("Attention is drawn from one encoder-decoder as INPUT, and --translate TEXT.")
    require_extra()
    from nlpkit.analysis.plots.grids import plot_attention
    from nlpkit.neural.translation import attention

    plot_attention(*attention(source.paths[0], options.translate or "", resources), output, options)


def _content(path: str, picture: str | None) -> str:
    """The kind of artifact in a file, or "text"."""
    if picture in ("words", "heatmap"):
        return "vectors" if picture == "words" else "matrix"
    if picture == "loss" or Path(path, MANIFEST).is_file():
        return "model"
    if not Path(path).is_file() or format_suffix(path) in (".csv", ".docx", ".xlsx", ".ods", ".epub"):
        return "text"
    kind = kind_of(path)
    return "text" if kind == "vectors" and not holds_vectors(path) else kind


def _plot_artifacts(inputs: dict[str, Any], content: str, output: PathLike, options: PlotOptions) -> None:
    """Each input is a path or a loaded object."""
    picture = options.kind or _USUAL_PICTURES.get(content, "loss")
    options.refuse_moot(picture)
    if picture == "loss":
        from nlpkit.analysis.plots.curves import plot_losses

        runs = {name: _losses(each) for name, each in inputs.items()}
        held_out = {
            f"{name}, held out": stored_settings(name).get("held_out_losses") for name in inputs if name
        }
        plot_losses(runs | {name: each for name, each in held_out.items() if each}, output, options)
        return
    if len(inputs) > 1:
        raise UsageError(f"A plot of kind '{picture}' is drawn from one {content} file, not {len(inputs)}.")
    (input,) = inputs.values()
    if (content, picture) == ("matrix", "heatmap"):
        from nlpkit.analysis.plots.grids import plot_heatmap
        from nlpkit.features.matrix import load_matrix

        plot_heatmap(load_matrix(input) if isinstance(input, str) else input, output, options)
    elif (content, picture) == ("vectors", "words"):
        from nlpkit.analysis.plots.word_map import plot_words

        plot_words(opened(input), output, options)
    elif (content, picture) == ("vectors", "zipf") and (vectors := opened(input)).counts is not None:
        from nlpkit.analysis.plots.curves import plot_zipf

        order = (-vectors.counts).argsort(kind="stable")
        plot_zipf(lambda rank: vectors.words[order[rank]], vectors.counts[order].clip(1), output, options)
    else:
        raise UsageError(
            f"--kind {picture} cannot be drawn from this {content} file. See nlpkit plot --help."
        )


def _losses(model: Any) -> list[float]:
    """Any artifact may keep them, in its settings or in their "training" part."""
    stored = model.training if isinstance(model, WordVectors) else {}
    if isinstance(model, str) and Path(model).is_dir():
        stored = stored_settings(model)
    elif isinstance(model, str | os.PathLike):
        with open_input(model) as stream:
            if is_zip(stream):
                settings = Artifact(model, stream=stream).settings
                stored = settings.get("training") or settings
    losses = stored.get("losses") if isinstance(stored, dict) else None
    if not (isinstance(losses, list) and losses and all(isinstance(each, int | float) for each in losses)):
        name = model if isinstance(model, str) else "The model"
        raise NlpkitError(f"{name} holds no training losses. Only what a trainer with epochs wrote does.")
    return losses
