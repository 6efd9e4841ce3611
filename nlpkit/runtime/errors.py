"""The errors that users see. Library code raises them, and `cli.app` prints them."""

import importlib
import sys
from collections.abc import Iterable
from types import ModuleType


class NlpkitError(Exception):
    """Bad data or a failed job. The message gives the problem, the place and the remedy."""

    exit_status = 1


class UsageError(NlpkitError):
    """Options that are wrong whatever the data."""

    exit_status = 2


class MissingExtraError(NlpkitError):
    """An optional library is not installed. No option skips this."""


# These are no fault in nlpkit, so they get a message and no traceback.
USER_ERRORS = (NlpkitError, OSError, MemoryError)


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"Out of memory. {error}".strip() if isinstance(error, MemoryError) else str(error)


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """A sentence to append to a message, naming close spellings; empty if there are none."""
    import difflib

    close = difflib.get_close_matches(word, list(candidates), n=3, cutoff=0.7)
    return f" Did you mean {' or '.join(map(repr, close))}?" if close else ""


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional library, or say how to install the extra that holds it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra ({error.name} is not installed). "
            f"Install it with: {_install_command(extra)}"
        ) from error


def _install_command(extra: str) -> str:
    """It names the extra's libraries, since an index may hold another project called nlpkit.

    It also names this Python, since the `pip` on the path is another's after pipx or `uv tool`.
    """
    import shlex
    from importlib import metadata
    from pathlib import Path

    pip = [sys.executable, "-m", "pip", "install"]
    try:
        installed = metadata.distribution("nlpkit")
    except metadata.PackageNotFoundError:  # run from a checkout
        return shlex.join([*pip, f"{Path(__file__).parents[2]}[{extra}]"])
    if (installed.read_text("INSTALLER") or "").strip() == "uv":  # its environments have no pip
        pip = ["uv", "pip", "install", "--python", sys.executable]
    requirements = (line.partition(";") for line in installed.requires or ())
    return shlex.join([*pip, *(name for name, _, marker in requirements if f"extra == '{extra}'" in marker)])
