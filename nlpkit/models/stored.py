"""The settings that a model stores, checked on loading and applied to new text."""

from typing import Any, TypeVar

from nlpkit.io.container import Artifact
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.settings import Settings
from nlpkit.text.options import TextOptions

Group = TypeVar("Group", bound=Settings)


def checked_settings(stored: Any, group: type[Group]) -> Group:
    """Raises `ValueError` for JSON that is not the group's."""
    if not isinstance(stored, dict):
        raise ValueError("settings are missing")
    # As text, a list of words would be taken for the name of a file to read.
    if any(isinstance(stored.get(name), str) for name in ("stopwords", "abbreviations")):
        raise ValueError("a word list is not a list")
    try:
        return group.from_json(stored)
    except NlpkitError as error:
        raise ValueError(str(error).rstrip(".")) from error


def stored_settings(artifact: Artifact, name: str, group: type[Group], within: Any = None) -> Group:
    try:
        return checked_settings((within or artifact.settings).get(name), group)
    except ValueError as error:
        raise artifact.damaged(error) from error


def text_for_model(stored: TextOptions | None, tokenized: bool) -> TextOptions:
    """How to tokenize new text."""
    if tokenized:
        return TextOptions(tokenized=True)
    if stored is not None and stored.tokenized:
        raise UsageError(
            "The model was made with --tokenized. Tokenize the new text alike, and add --tokenized."
        )
    return stored or TextOptions()
