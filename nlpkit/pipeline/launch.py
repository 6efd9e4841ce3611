"""Run one step's command: in this process, or beside others in a process of its own."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import click

from nlpkit.io.output import discard, write_blocks
from nlpkit.pipeline.steps import Step
from nlpkit.runtime.errors import USER_ERRORS, describe
from nlpkit.runtime.progress import log


def _with_quiet(arguments: list[str]) -> list[str]:
    return arguments if log.isEnabledFor(logging.INFO) else ["--quiet", *arguments]


def run_here(step: Step, arguments: list[str]) -> str | None:
    """Run the step, and return what went wrong, if anything."""
    try:
        with step.command.make_context(step.command.name, _with_quiet(arguments)) as context:
            step.command.invoke(context)
    except BrokenPipeError:
        discard(sys.stdout)  # the reader has seen enough, but the other steps' files are still wanted
    except click.exceptions.Exit as exit:
        return f"it ended with status {exit.exit_code}." if exit.exit_code else None
    except click.ClickException as error:
        return error.format_message()
    except USER_ERRORS as error:
        return describe(error)
    return None


class Job:
    """A step's process. Its notes show as they come, under its name; its stdout shows whole, at the end."""

    def __init__(self, step: Step, arguments: list[str], on_end: Callable[["Job"], None]) -> None:
        import tempfile

        self.step = step
        self._problem: str | None = None
        self._stdout = tempfile.TemporaryFile(prefix="nlpkit-")  # noqa: SIM115
        # -P keeps files in the current folder from being imported as modules.
        program = [sys.executable, "-P", "-m", "nlpkit", str(step.command.name), *_with_quiet(arguments)]
        environment = {**os.environ, "_NLPKIT_RUNNER": str(os.getpid())}  # the step then ends with it
        self._process = subprocess.Popen(
            program, stdout=self._stdout, stderr=subprocess.PIPE, env=environment
        )
        threading.Thread(target=self._follow, args=[on_end], daemon=True).start()

    def _follow(self, on_end: Callable[["Job"], None]) -> None:
        try:
            with self._process as process:
                for raw in process.stderr or ():
                    line = raw.decode(errors="replace").rstrip()
                    if line.startswith("Error: "):
                        self._problem = line.removeprefix("Error: ")
                    else:
                        level = logging.WARNING if line.startswith("Warning: ") else logging.INFO
                        log.log(level, f"{self.step.name}: {line.removeprefix('Warning: ')}")
        finally:
            on_end(self)

    def result(self) -> str | None:
        """Pass on the ended step's stdout, and return what went wrong, if anything."""
        with self._stdout as printed:
            printed.seek(0)
            try:
                write_blocks(None, iter(lambda: printed.read(1 << 20), b""))
            except BrokenPipeError:
                discard(sys.stdout)
        if (status := self._process.returncode) < 0:
            return f"its process was killed by signal {-status}; the machine may be out of memory."
        return (self._problem or f"it ended with status {status}.") if status else None

    def stop(self) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(10)
        self._process.kill()
        self._stdout.close()
