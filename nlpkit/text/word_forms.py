"""What happens to whole tokens after the rules: stop words go, and words become stems or lemmas."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from nlpkit.text.languages import lower_case
from nlpkit.text.options import TextOptions
from nlpkit.text.rules import WordRules
from nlpkit.text.stopwords import stopwords_of

# Takes tokens and the same in lower case, and gives a form for each.
Reducer = Callable[[list[str], list[str]], list[str]]

_VOWEL_MARKS = re.compile("[\u05b0-\u05bc\u05c1\u05c2\u064b-\u0652]")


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
        self._stopwords = stopwords | {word.replace("'", mark) for word in stopwords for mark in "’‘"}
        self._stopwords |= {unicodedata.normalize("NFD", word) for word in self._stopwords}
        self._reduce: Reducer = lambda tokens, lowered: tokens
        if options.stem:
            from nlpkit.text.stems import stemmer_for

            self._reduce = stemmer_for(options.language)
        elif options.lemmatize:
            from nlpkit.text.lemmas import lemmatizer_for

            self._reduce = lemmatizer_for(options.language)

    def __call__(self, tokens: list[str]) -> list[str]:
        lowered = tokens if self._options.lowercase else self._lower(tokens)
        forms = self._reduce(tokens, lowered)
        if self._options.lemmatize and self._options.lowercase:
            forms = self._lower(forms)
        stopwords = self._stopwords
        if self._options.lang in ("ar", "he"):  # the lists are written without vowel marks
            lowered = [word if word in stopwords else _VOWEL_MARKS.sub("", word) for word in lowered]
        if stopwords.isdisjoint(lowered):
            return forms
        return ["" if word in stopwords else form for word, form in zip(lowered, forms, strict=True)]

    def _lower(self, words: list[str]) -> list[str]:
        return lower_case(" ".join(words), self._options.lang).split(" ") if words else []
