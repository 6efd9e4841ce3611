from typing import TYPE_CHECKING

import click

from nlpkit.analysis.plots.options import PlotOptions
from nlpkit.cli.options import OUTPUT_PATH, command, settings_options, source_options
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import WORD_DEFAULTS, TextOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@click.option("-o", "--output", type=OUTPUT_PATH, required=True, help="The picture: .png, .svg or .pdf.")
@settings_options(PlotOptions, "options")
@settings_options(TextOptions, "text", **WORD_DEFAULTS)
@settings_options(Resources, "resources")
def plot(
    source: "Source", output: str, options: PlotOptions, text: TextOptions, resources: Resources
) -> None:
    """Draw a matrix as a heat map, word vectors as a map, text as a Zipf curve, or a model's training loss.

    With --translate, INPUT is an encoder-decoder, and the picture is a heat map of its attention.
    --kind loss takes several models, to compare runs. The reading and text options serve Zipf curves.

    \b
    Example:
      nlpkit plot sample_corpora/web -o zipf.png
      nlpkit plot vectors.npz --analogy man,king,woman --pair boy,prince -o map.png

    \b
    With the neural extra:
      nlpkit plot build/numbers --translate "two hundred and forty-one" -o attention.png
    """
    from nlpkit.api.plots import plot_source

    plot_source(source, output, options, text, resources)
