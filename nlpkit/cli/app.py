"""The `nlpkit` command: the list of subcommands, and the one error handler."""

import gc
import importlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from nlpkit import __version__
from nlpkit.runtime.errors import USER_ERRORS, describe, did_you_mean

# A command's module is imported only when it runs, so its summary lives here.
COMMANDS = {
    "Prepare text": {
        "clean": "Strip markup and noise, and repair broken text.",
        "tokenize": "Split text into words, sentences, characters or subwords.",
        "train-tokenizer": "Learn a subword tokenizer: BPE, WordPiece or Unigram.",
        "phrases": "Find collocations, and join them: new_york.",
    },
    "Features and analysis": {
        "vectorize": "Turn documents into a matrix: counts, TF-IDF, BM25, LSA and more.",
        "stats": "Count documents, tokens and types; list frequent and rare terms.",
        "keywords": "List the terms that mark each document, or one corpus against another.",
        "search": "Rank documents for a query, or by likeness to a document.",
        "cluster": "Group documents or words, with top terms for each group.",
        "plot": "Draw heat maps, word maps, and Zipf and loss curves.",
    },
    "Word vectors": {
        "train-embeddings": "Train word vectors: Word2Vec, fastText, GloVe or SVD.",
        "similar": "List the words nearest to a word.",
        "analogy": "Answer: A is to B as C is to what?",
        "similarity": "Give the cosine of two words.",
        "odd-one-out": "Name the word that fits the others least.",
        "embed": "Make a vector for each document, from word vectors or a neural model.",
    },
    "Models": {
        "train-classifier": "Train a classifier for spam, sentiment or topics, or a regression.",
        "classify": "Label documents, with probabilities and the terms behind them.",
        "train-tagger": "Train a tagger for parts of speech or named entities.",
        "tag": "Tag text with a model, or find dates, times and amounts.",
        "train-lm": "Train a language model: n-gram, recurrent or transformer.",
        "generate": "Continue text, or suggest next words, with a language model.",
        "train-seq2seq": "Train an encoder-decoder, such as a translator.",
        "translate": "Translate, summarize or answer with an encoder-decoder.",
    },
    "Files and pipelines": {
        "evaluate": "Score word vectors or a model on gold data.",
        "convert": "Write vectors or a matrix in another format.",
        "info": "Describe a vector file, a matrix or a model.",
        "run": "Run a YAML pipeline, skipping the steps that are up to date.",
    },
}
SUMMARIES = {name: summary for section in COMMANDS.values() for name, summary in section.items()}
INTERRUPTED = 130
_RETRY_SECONDS = 0.05
_EXIT_SECONDS = 0.5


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
            _abandon_stdout()
            ctx.exit(0)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="nlpkit")
def app() -> None:
    """From raw text to clean tokens, feature matrices, word vectors and models."""


def _abandon_stdout() -> None:
    """If stdout has failed, keep the flush at exit from failing on it again, aloud."""
    from nlpkit.io.output import discard

    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError:
        discard(sys.stdout)


def _later(seconds: float, action: Callable[..., object], *arguments: object) -> None:
    timer = threading.Timer(seconds, action, arguments)
    timer.daemon = True
    timer.start()


@contextmanager
def _ending_on_signals() -> Iterator[None]:
    """Unwind on Ctrl-C, SIGTERM or SIGHUP, which removes temporary files, and exit with 128 + the signal."""
    received: list[int] = []

    def unwind(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def retry(ignored: Any) -> None:
        # Python drops what is raised in a destructor, or in a callback from LLVM.
        if not received:
            sys.__unraisablehook__(ignored)
        elif ignored.exc_type is KeyboardInterrupt:
            _later(_RETRY_SECONDS, os.kill, os.getpid(), received[0])

    endings = [
        ending
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(ending) is not signal.SIG_IGN  # as under nohup
    ]
    for ending in endings:
        signal.signal(ending, unwind)
    sys.unraisablehook = retry
    # After a hurried exit, loky's tracker process removes the workers' semaphores, and would say so.
    sys.warnoptions.append("ignore:resource_tracker")
    try:
        yield
    finally:
        if received:  # whatever a library has turned the interruption into
            for ending in endings:
                signal.signal(ending, signal.SIG_IGN)
            _later(_EXIT_SECONDS, os._exit, 128 + received[0])  # a plain exit waits for busy threads
            sys.exit(128 + received[0])


def main() -> None:
    # Commands make many objects and few cycles; the default threshold slows imports by a fifth.
    gc.set_threshold(200_000)
    if sys.stderr is None:  # closed, as by 2>&-
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115, PTH123
    if runner := os.environ.pop("_NLPKIT_RUNNER", None):  # this is a step of `run --jobs`
        from nlpkit.runtime.workers import end_with

        end_with(int(runner))
    try:
        with _ending_on_signals():
            app(prog_name="nlpkit")
    except USER_ERRORS as error:
        _abandon_stdout()
        click.echo(f"Error: {describe(error)}", err=True)
        sys.exit(getattr(error, "exit_status", 1))
    finally:
        gc.freeze()  # spares the exit a collection of every imported object
