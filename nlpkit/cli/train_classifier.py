from dataclasses import fields
from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import OUTPUT_PATH, command, json_option, settings_options, source_options
from nlpkit.io.output import check_outputs
from nlpkit.models.classification.options import TEXT_DEFAULTS, ClassifierOptions, LabelOptions
from nlpkit.models.model_options import ReportOptions
from nlpkit.neural import require_extra
from nlpkit.neural.options import TuningOptions
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.progress import log
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import refuse_given
from nlpkit.text.options import TextOptions

if TYPE_CHECKING:
    from nlpkit.io.source import Source

_TUNING = [field.name for field in fields(TuningOptions) if field.name != "seed"]  # --seed serves both kinds


@command(writes_folder=True)
@source_options
@click.option(
    "-o", "--output", type=OUTPUT_PATH, help="The model to write, an .npz file; with --init, a folder."
)
@settings_options(LabelOptions, "labelling")
@settings_options(ClassifierOptions, "options")
@click.option(
    "--folds", type=click.IntRange(min=2), metavar="N", help="Cross-validate, and print the scores."
)
@settings_options(ReportOptions, "report")
@json_option
@settings_options(TuningOptions, "tuning", only=_TUNING)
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
    tuning: TuningOptions,
    text: TextOptions,
    resources: Resources,
) -> None:
    """Train a classifier, or a regression, on labelled documents or on a matrix.

    Labels come from a table's column (--label-field), a file (--labels), a folder for each class, or
    fastText's __label__ lines. Whatever is not given is chosen by validation inside the training data.

    \b
    Example:
      nlpkit train-classifier sample_corpora/messages.tsv --field text --label-field label -o build/spam.npz

    \b
    With the neural extra:
      nlpkit train-classifier sample_corpora/reviews.csv --field text --label-field sentiment \\
        --init sentence-transformers/all-MiniLM-L6-v2 -o build/sentiment
    """
    if output is None and folds is None:
        raise UsageError("Name the model to write with -o, or cross-validate with --folds.")
    if folds is None and (report.confusion or as_json):
        raise UsageError("--confusion and --json are for the scores of --folds, or of `nlpkit evaluate`.")
    if folds is not None and output == "-":
        raise UsageError("The scores of --folds go to stdout, so write the model to a file.")
    if tuning.init is not None:
        if output is None or folds is not None or text != TextOptions(**TEXT_DEFAULTS):
            raise UsageError(
                "--init takes neither --folds nor text options: the model reads the text as it is."
            )
        require_extra()
        from nlpkit.neural.classification import fine_tune

        fine_tune(source, output, labelling, options, tuning, resources)
        return
    refuse_given("a linear model; name an encoder with --init", tuning)
    check_outputs(filter(None, [output, report.confusion]))
    from nlpkit.cli.tables import write_records
    from nlpkit.models.classification.training import Training, summary

    training = Training.read(source, labelling, text, options, resources)
    table = training.cross_validate(folds, report.confusion) if folds else None
    if output is not None:
        (model := training.fit()).save(output)
        log.info(summary(model))
    if table is not None:
        write_records(table, None, as_json)
