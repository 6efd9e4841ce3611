from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import (
    command,
    json_option,
    model_argument,
    output_option,
    settings_options,
    source_options,
    threads_option,
)
from nlpkit.models.classification.options import PredictionOptions
from nlpkit.models.model_options import NewTextOptions
from nlpkit.neural.hub import is_neural
from nlpkit.neural.options import DeviceOptions, PairOptions
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.resources import Resources

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@model_argument
@source_options
@settings_options(PredictionOptions, "options")
@click.option(
    "--class-terms",
    type=click.IntRange(min=1),
    metavar="N",
    help="Read no input; list each class's N strongest terms.",
)
@settings_options(NewTextOptions, "text")
@settings_options(PairOptions, "pairs")
@settings_options(DeviceOptions, "device")
@output_option
@json_option
@threads_option
def classify(
    model: str,
    source: "Source",
    options: PredictionOptions,
    class_terms: int | None,
    text: NewTextOptions,
    pairs: PairOptions,
    device: DeviceOptions,
    output: str | None,
    as_json: bool,
    resources: Resources,
) -> None:
    """Label each document with MODEL. The columns are label and probability; for a regression, value.

    MODEL is an .npz file, or a neural classifier's folder or name on the Hugging Face Hub.

    \b
    Example:
      nlpkit classify build/spam.npz sample_corpora/messages.tsv --explain 3

    \b
    With the neural extra:
      echo "A fine film." | nlpkit classify distilbert/distilbert-base-uncased-finetuned-sst-2-english
    """
    from nlpkit.api.dispatch import classifications
    from nlpkit.cli.tables import write_table
    from nlpkit.models.classification.classifier import load_classifier

    if class_terms is not None and (source.paths != ("-",) or options != PredictionOptions()):
        raise UsageError("--class-terms describes the model alone. For documents' terms, use --explain.")
    if class_terms is not None:
        if is_neural(model):
            raise UsageError("--class-terms does not apply to a neural classifier.")
        classifier = load_classifier(model)
        write_table(("label", "term", "weight"), [classifier.class_terms(class_terms)], output, as_json)
        return
    columns, batches = classifications(model, source, options, text, pairs, device, resources)
    if options.explain:
        shown = (
            dict if as_json else lambda terms: ", ".join(f"{term} ({effect:+.2f})" for term, effect in terms)
        )
        batches = ([(*row[:-1], shown(row[-1])) for row in batch] for batch in batches)
    write_table(columns, batches, output, as_json)
