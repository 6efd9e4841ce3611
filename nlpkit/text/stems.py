"""Snowball stems."""

from collections.abc import Callable

import Stemmer

from nlpkit.runtime.errors import UsageError


def stemmer_for(language: str) -> Callable[[list[str]], list[str]]:
    """A function from lower-case words to their stems. One thread may use it at a time."""
    try:
        # Callers pass each word once, so the stemmer's own cache would only cost time.
        return Stemmer.Stemmer("no" if language in ("nb", "nn") else language, 0).stemWords
    except KeyError:
        raise UsageError(
            f"There is no stemmer for --lang {language}. Snowball covers: {', '.join(Stemmer.algorithms())}."
        ) from None
