"""What happens to whole tokens after the rules: stop words go, and words become stems or lemmas."""

import threading
from collections.abc import Callable, Iterable, Iterator

import regex

from nlpkit.text.languages import lower_case
from nlpkit.text.options import TextOptions
from nlpkit.text.rules import WordRules
from nlpkit.text.stopwords import stopwords_of

# Numbers, addresses, masks and the like have no other form.
_INFLECTED = regex.compile(
    r"[\p{L}\p{M}\u200c\u200d]++(?:[-'’][\p{L}\p{M}\u200c\u200d]++)*+['’]?|['’][a-zA-Z]+"
)


def _contraction_parts(words: Iterable[str], rules: WordRules) -> Iterator[str]:
    """Lists made for other tools hold "don't", which is two tokens here."""
    for word in words:
        if "'" in word and len(parts := rules.split(word)) == 2:
            yield from parts


class WordForms:
    """Maps tokens to their final forms; a stop word's is empty. Threads may share it."""

    def __init__(self, options: TextOptions, rules: WordRules) -> None:
        self._options = options
        stopwords = stopwords_of(options)
        if options.stopwords:
            stopwords |= set(_contraction_parts(stopwords, rules))
        self._stopwords = stopwords | {word.replace("'", "’") for word in stopwords}
        self._reduce: Callable[[list[str]], list[str]] | None = None
        self._lock = threading.Lock()
        if options.stem:
            from nlpkit.text.stems import stemmer_for

            self._reduce = stemmer_for(options.language)
        elif options.lemmatize:
            from nlpkit.text.lemmas import lemmatizer_for

            self._reduce = lemmatizer_for(options.language)

    def __call__(self, tokens: list[str]) -> list[str]:
        lowered = tokens if self._options.lowercase else self._lower(tokens)
        forms = tokens.copy()
        if self._reduce is not None:
            places = [i for i, token in enumerate(tokens) if token.isalpha() or _INFLECTED.fullmatch(token)]
            words = lowered if self._options.stem else tokens
            with self._lock:
                reduced = self._reduce([words[i] for i in places])
            if self._options.lemmatize and self._options.lowercase:
                reduced = self._lower(reduced)
            for i, form in zip(places, reduced, strict=True):
                forms[i] = form or words[i]
        if self._stopwords.isdisjoint(lowered):
            return forms
        return ["" if word in self._stopwords else form for word, form in zip(lowered, forms, strict=True)]

    def _lower(self, words: list[str]) -> list[str]:
        return lower_case(" ".join(words), self._options.lang).split(" ") if words else []
