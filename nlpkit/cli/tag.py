from typing import TYPE_CHECKING

import click

from nlpkit.cli.options import (
    INPUT_PATH,
    command,
    json_option,
    output_option,
    settings_options,
    source_options,
    threads_option,
)
from nlpkit.models.model_options import NewTextOptions
from nlpkit.neural.options import MODEL_METAVAR, DeviceOptions
from nlpkit.runtime.resources import Resources

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@source_options
@click.option(
    "--model",
    type=INPUT_PATH,
    metavar=MODEL_METAVAR,
    help="A tagger's file, folder or name. An .npz file before INPUT is taken for one too.",
)
@click.option("--entities", is_flag=True, help="Write a row for each entity, as without a model.")
@settings_options(NewTextOptions, "text")
@settings_options(DeviceOptions, "device")
@output_option
@json_option
@threads_option
def tag(
    source: "Source",
    model: str | None,
    entities: bool,
    text: NewTextOptions,
    device: DeviceOptions,
    output: str | None,
    as_json: bool,
    resources: Resources,
) -> None:
    """Tag raw text with a model; or, with none, find dates, times, quantities, money and percentages.

    With a model, each line holds a token and its tag, and --json adds offsets; -o FILE.conllu writes
    CoNLL-U. Entities have the columns document, start, end, type and text.

    \b
    Examples:
      nlpkit tag sample_corpora/news/business
      nlpkit tag --model build/pos.npz sample_corpora/news/sport

    \b
    With the neural extra:
      echo "Ada Lovelace lived in London." | nlpkit tag --model dslim/bert-base-NER --entities
    """
    import json
    from dataclasses import replace

    from nlpkit.cli.tables import write_table
    from nlpkit.io.output import format_suffix, write_blocks
    from nlpkit.models.tagging.entities import ENTITY_COLUMNS, pattern_entities

    if model is None and format_suffix(source.paths[0]) == ".npz":
        model, source = source.paths[0], replace(source, paths=source.paths[1:] or ("-",))
    if model is None:
        write_table(ENTITY_COLUMNS, pattern_entities(source, resources), output, as_json)
        return
    from nlpkit.api.dispatch import tagger_for
    from nlpkit.models.tagging import annotation

    job = (tagger_for(model, device, resources), source, text.tokenized, resources)
    if entities:
        write_table(ENTITY_COLUMNS, annotation.tagged_entities(*job), output, as_json)
    elif as_json:
        batches = annotation.tagged_documents(*job)
        texts = ("".join(json.dumps(each, ensure_ascii=False) + "\n" for each in batch) for batch in batches)
        write_blocks(output, map(str.encode, texts))
    else:
        write_blocks(output, annotation.tagged_columns(*job, conllu=format_suffix(output or "") == ".conllu"))
