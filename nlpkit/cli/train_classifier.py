from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import OUTPUT_PATH, command, json_option, settings_options, source_options
from nlpkit.models.classification.options import TEXT_DEFAULTS, ClassifierOptions, LabelOptions
from nlpkit.models.model_options import ReportOptions
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.progress import log
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@click.option("-o", "--output", type=OUTPUT_PATH, help="The model to write, an .npz file.")
@settings_options(LabelOptions, "labelling")
@settings_options(ClassifierOptions, "options")
@click.option(
    "--folds", type=click.IntRange(min=2), metavar="N", help="Cross-validate, and print the scores."
)
@settings_options(ReportOptions, "report")
@json_option
@settings_options(TextOptions, "text", **TEXT_DEFAULTS)
@settings_options(Resources, "resources", only=["threads", "memory"])
def train_classifier(
    source: "Source",
    output: str | None,
    labelling: LabelOptions,
    options: ClassifierOptions,
    folds: int | None,
    report: ReportOptions,
    as_json: bool,
    text: TextOptions,
    resources: Resources,
) -> None:
    """Train a classifier, or a regression, on labelled documents or on a matrix.

    Labels come from a table's column (--label-field), a file (--labels), a folder for each class, or
    fastText's __label__ lines. Whatever is not given is chosen by validation inside the training data.

    \b
    Example:
      nlpkit train-classifier sample_corpora/messages.tsv --field text --label-field label -o build/spam.npz
    """
    if output is None and folds is None:
        raise UsageError("Name the model to write with -o, or cross-validate with --folds.")
    if folds is None and (report.confusion or as_json):
        raise UsageError("--confusion and --json are for the scores of --folds, or of `nlpkit evaluate`.")
    if folds is not None and output == "-":
        raise UsageError("The scores of --folds go to stdout, so write the model to a file.")
    from nlpkit.cli.tables import write_table
    from nlpkit.models.classification.training import Training, summary

    training = Training.read(source, labelling, text, options, resources)
    table = training.cross_validate(folds, report.confusion) if folds else None
    if output is not None:
        (model := training.fit()).save(output)
        log.info(summary(model))
    if table is not None:
        write_table(list(table[0]), [[list(row.values()) for row in table]], None, as_json)
