import click

from nlpkit.cli.options import (
    INPUT_PATH,
    command,
    json_option,
    model_argument,
    output_option,
    settings_options,
    threads_option,
)
from nlpkit.models.language.options import SamplingOptions
from nlpkit.models.model_options import NewTextOptions
from nlpkit.neural.options import DeviceOptions
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.resources import Resources


@command()
@model_argument
@click.argument("prompts", nargs=-1, metavar="[PROMPT]...")
@click.option("--prompt-file", type=INPUT_PATH, metavar="FILE", help="Read prompts, one a line; - is stdin.")
@click.option(
    "--suggest", type=click.IntRange(min=1), metavar="N", help="List the N likeliest next words instead."
)
@settings_options(SamplingOptions, "options")
@settings_options(NewTextOptions, "text")
@settings_options(DeviceOptions, "device")
@output_option
@json_option
@threads_option
def generate(
    model: str,
    prompts: tuple[str, ...],
    prompt_file: str | None,
    suggest: int | None,
    options: SamplingOptions,
    text: NewTextOptions,
    device: DeviceOptions,
    output: str | None,
    as_json: bool,
    resources: Resources,
) -> None:
    """Continue each PROMPT with words drawn from MODEL. With none, start afresh.

    MODEL is an .npz or ARPA file, or a neural model's folder or name. A masked model fills each [MASK].
    With --suggest, the columns are prompt, word and probability.

    \b
    Examples:
      nlpkit generate build/news.npz "The team" --samples 3 --seed 1
      nlpkit generate build/news.npz "in the" --suggest 5

    \b
    With the neural extra:
      nlpkit generate distilbert/distilgpt2 "The team" --max-words 10
      nlpkit generate albert/albert-base-v2 "The capital of France is [MASK]." --suggest 3
    """
    if prompts and prompt_file:
        raise UsageError("Give either prompts or --prompt-file, not both.")
    if suggest is not None and options != SamplingOptions():
        raise UsageError("--suggest lists the model's own probabilities, so it takes no sampling options.")
    from nlpkit.api.dispatch import writer_for
    from nlpkit.cli.tables import write_table
    from nlpkit.io.streams import read_lines

    writer = writer_for(model, text, device, resources)
    given = read_lines(prompt_file) if prompt_file else prompts or [""]
    if suggest is None:
        texts = writer.continuations(given, options)
        write_table(["text"], ([[each]] for each in texts), output, as_json)
    else:
        rows = ([(prompt, *each) for each in writer.suggestions(prompt, suggest)] for prompt in given)
        write_table(["prompt", "word", "probability"], rows, output, as_json)
