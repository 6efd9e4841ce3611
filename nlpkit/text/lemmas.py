"""Dictionary forms, from simplemma."""

from collections.abc import Callable

import simplemma


def lemmatizer_for(language: str) -> Callable[[list[str]], list[str]]:
    lemmatize = simplemma.Lemmatizer(cache_max_size=0).lemmatize
    return lambda words: [lemmatize(word, language) for word in words]
