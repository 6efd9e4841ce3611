from typing import TYPE_CHECKING

from nlpkit.cli.options import (
    command,
    model_argument,
    output_option,
    settings_options,
    source_options,
    threads_option,
)
from nlpkit.neural import require_extra
from nlpkit.neural.options import DecodingOptions, DeviceOptions
from nlpkit.runtime.resources import Resources

if TYPE_CHECKING:
    from nlpkit.io.source import Source


@command()
@model_argument
@source_options
@settings_options(DecodingOptions, "options")
@settings_options(DeviceOptions, "device")
@output_option
@threads_option
def translate(
    model: str,
    source: "Source",
    options: DecodingOptions,
    device: DeviceOptions,
    output: str | None,
    resources: Resources,
) -> None:
    """Write a line for each document: its translation, summary or answer. Needs the neural extra.

    MODEL is an encoder-decoder: a folder, or a name on the Hugging Face Hub.

    \b
    With the neural extra:
      nlpkit translate build/numbers sample_corpora/numbers.tsv --field english
      echo "Good morning." | nlpkit translate google-t5/t5-small --prefix "translate English to German:"
    """
    require_extra()
    from nlpkit.cli.tables import check_text_output, printable
    from nlpkit.io.output import write_blocks
    from nlpkit.neural.translation import translations

    check_text_output(output)
    batches = translations(model, source, options, device, resources)
    write_blocks(output, ("".join(printable(text) + "\n" for text in batch).encode() for batch in batches))
