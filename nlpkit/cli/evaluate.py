from typing import TYPE_CHECKING

from nlpkit.cli.options import (
    command,
    json_option,
    model_argument,
    output_option,
    settings_options,
    source_options,
    threads_option,
)
from nlpkit.embeddings.options import ScoringOptions
from nlpkit.models.model_options import GoldOptions
from nlpkit.neural.options import DecodingOptions, DeviceOptions, PairOptions, TargetOptions
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import Settings, refuse_given

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@model_argument
@source_options
@settings_options(ScoringOptions, "for_vectors")
@settings_options(GoldOptions, "for_models")
@settings_options(TargetOptions, "targets")
@settings_options(DecodingOptions, "decoding")
@settings_options(PairOptions, "pairs")
@settings_options(DeviceOptions, "device")
@output_option
@json_option
@threads_option
def evaluate(
    model: str, source: "Source", output: str | None, as_json: bool, resources: Resources, **groups: Settings
) -> None:
    """Score MODEL on the gold data in INPUT. What is measured depends on the kind of model.

    Word vectors are scored on analogies (four words a line) and on word pairs (two words and a rating).
    The columns are data, section, measure, score, covered, total, correct and overall.

    Classifiers and taggers give label, precision, recall, f1 and support; a regression gives rmse, mae,
    r2 and support. Language models give perplexity, perplexity_known, tokens, unknown and log10_probability.

    Neural language models give objective, loss, perplexity, baseline_loss and predictions. Translators give
    bleu, chrf, pairs and sacrebleu's signature.

    \b
    Example:
      nlpkit evaluate vectors.npz questions-words.txt wordsim353.tsv --restrict 30000
    """
    from nlpkit.api.artifacts import evaluator_for, named_function
    from nlpkit.cli.tables import write_records

    evaluator = evaluator_for(model)
    given = {type(group): group for group in groups.values()}
    options = [given.pop(group) for group in evaluator.options]
    refuse_given(f"the kind of model in {model}", *given.values())
    table = named_function(evaluator.function)(model, source, *options, resources)
    write_records(table, output, as_json)
