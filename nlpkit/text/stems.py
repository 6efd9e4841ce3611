"""Snowball stems."""

import threading
from collections.abc import Callable

import Stemmer

from nlpkit.runtime.errors import UsageError
from nlpkit.text.rules import can_inflect


def stemmer_for(language: str) -> Callable[[list[str], list[str]], list[str]]:
    """A function from tokens, and the same in lower case, to their stems. Threads may share it."""
    try:
        # Callers pass each word once, so the stemmer's own cache would only cost time.
        stemmer = Stemmer.Stemmer("no" if language in ("nb", "nn") else language, 0)
    except KeyError:
        raise UsageError(
            f"There is no stemmer for --lang {language}. Snowball covers: {', '.join(Stemmer.algorithms())}."
        ) from None
    lock = threading.Lock()

    def stem(tokens: list[str], lowered: list[str]) -> list[str]:
        with lock:
            stems = stemmer.stemWords(lowered)
        return [
            stem if stem and (token.isalpha() or stem == token or can_inflect(token)) else token
            for token, stem in zip(tokens, stems, strict=True)
        ]

    return stem
