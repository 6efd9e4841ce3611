"""The `nlpkit` command: the list of subcommands, and the one error handler."""

import gc
import importlib
import signal
import sys
from typing import Any

import click

from nlpkit import __version__
from nlpkit.runtime.errors import NlpkitError, describe, did_you_mean

# A command's module is imported only when it runs, so its summary lives here.
COMMANDS = {
    "Prepare text": {
        "clean": "Strip markup and noise, and repair broken text.",
        "tokenize": "Split text into words, sentences, characters or subwords.",
    },
    "Features and analysis": {
        "vectorize": "Turn documents into a matrix: counts, TF-IDF, BM25, LSA and more.",
    },
    "Word vectors": {
        "train-embeddings": "Train word vectors: Word2Vec, fastText, GloVe or SVD.",
        "similar": "List the words nearest to a word.",
        "analogy": "Answer: A is to B as C is to what?",
        "similarity": "Give the cosine of two words.",
        "odd-one-out": "Name the word that fits the others least.",
    },
    "Files and pipelines": {
        "evaluate": "Score word vectors or a model on gold data.",
        "info": "Describe a vector file, a matrix or a model.",
        "run": "Run a YAML pipeline, skipping the steps that are up to date.",
    },
}
SUMMARIES = {name: summary for section in COMMANDS.values() for name, summary in section.items()}
INTERRUPTED = 130


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUMMARIES:
            if ctx.resilient_parsing:
                return None
            ctx.fail(f"No such command {cmd_name!r}.{did_you_mean(cmd_name, SUMMARIES)}")
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(importlib.import_module(f"nlpkit.cli.{name}"), name)
        command.name, command.short_help = cmd_name, SUMMARIES[cmd_name]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, SUMMARIES))
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        # Click would end both of these with status 1.
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            from nlpkit.io.output import discard_stdout

            discard_stdout()
            ctx.exit(0)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="nlpkit")
def app() -> None:
    """From raw text to clean tokens, feature matrices, word vectors and models."""


def main() -> None:
    # Commands make many objects and few cycles; the default threshold slows imports by a fifth.
    gc.set_threshold(200_000)
    # Leaving by an exception removes temporary files.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, lambda number, frame: sys.exit(128 + number))
    try:
        app(prog_name="nlpkit")
    except (NlpkitError, OSError, MemoryError) as error:
        click.echo(f"Error: {describe(error)}", err=True)
        sys.exit(getattr(error, "exit_status", 1))
    finally:
        gc.freeze()  # spares the exit a collection of every imported object
