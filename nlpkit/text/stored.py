"""How to tokenize new text for a model or a matrix that stores its text options."""

from collections.abc import Collection

from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import refuse_changes
from nlpkit.text.options import WORD_DEFAULTS, TextOptions


def text_for_model(stored: TextOptions | None, tokenized: bool, noun: str = "model") -> TextOptions:
    if tokenized:
        return TextOptions(tokenized=True)
    if stored is not None and stored.tokenized:
        raise UsageError(
            f"The {noun} was made with --tokenized. Tokenize the new text alike, and add --tokenized."
        )
    return stored or TextOptions()


def text_for_matrix(stored: TextOptions, given: TextOptions, named: Collection[str] = ()) -> TextOptions:
    """Commands that make matrices also take text options, which must then agree with the stored ones."""
    text = text_for_model(stored, given.tokenized, "matrix")
    if not given.tokenized:
        refuse_changes(given, TextOptions(**WORD_DEFAULTS), stored, named=named)
    return text
