import click

from nlpkit.cli.options import INPUT_PATH, command, json_option, output_option, settings_options
from nlpkit.models.language.options import SamplingOptions
from nlpkit.models.model_options import NewTextOptions
from nlpkit.runtime.errors import UsageError


@command()
@click.argument("model", type=INPUT_PATH)
@click.argument("prompts", nargs=-1, metavar="[PROMPT]...")
@click.option("--prompt-file", type=INPUT_PATH, metavar="FILE", help="Read prompts, one a line; - is stdin.")
@click.option(
    "--suggest", type=click.IntRange(min=1), metavar="N", help="List the N likeliest next words instead."
)
@settings_options(SamplingOptions, "options")
@settings_options(NewTextOptions, "text")
@output_option
@json_option
def generate(
    model: str,
    prompts: tuple[str, ...],
    prompt_file: str | None,
    suggest: int | None,
    options: SamplingOptions,
    text: NewTextOptions,
    output: str | None,
    as_json: bool,
) -> None:
    """Continue each PROMPT with words drawn from MODEL, an .npz or ARPA file. With none, start afresh.

    With --suggest, the columns are prompt, word and probability.

    \b
    Examples:
      nlpkit generate build/news.npz "The team" --samples 3 --seed 1
      nlpkit generate build/news.npz "in the" --suggest 5
    """
    if prompts and prompt_file:
        raise UsageError("Give either prompts or --prompt-file, not both.")
    if suggest is not None and options != SamplingOptions():
        raise UsageError("--suggest lists the model's own probabilities, so it takes no sampling options.")
    from nlpkit.cli.tables import write_table
    from nlpkit.io.streams import read_lines
    from nlpkit.models.language.generation import continuations, suggestions
    from nlpkit.models.language.model import load_language_model

    loaded = load_language_model(model)
    given = read_lines(prompt_file) if prompt_file else prompts or [""]
    if suggest is None:
        texts = continuations(loaded, given, text.tokenized, options)
        write_table(["text"], ([[each]] for each in texts), output, as_json)
    else:
        rows = (
            [(prompt, *each) for each in suggestions(loaded, prompt, text.tokenized, suggest)]
            for prompt in given
        )
        write_table(["prompt", "word", "probability"], rows, output, as_json)
