"""Dictionary forms, from simplemma."""

from collections.abc import Callable

from simplemma import Lemmatizer
from simplemma.strategies.dictionaries.dictionary_factory import (
    DEFAULT_DICTIONARY_FACTORY,
    SUPPORTED_LANGUAGES,
)

from nlpkit.runtime.errors import UsageError

_DICTIONARY_NAMES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}


def lemmatizer_for(language: str) -> Callable[[list[str]], list[str]]:
    """A function from words to their lemmas. It sees no context, so a word has one lemma."""
    name = _DICTIONARY_NAMES.get(language, language)
    if name not in SUPPORTED_LANGUAGES:
        choices = " ".join(sorted(SUPPORTED_LANGUAGES | _DICTIONARY_NAMES.keys()))
        raise UsageError(f"There is no lemmatizer for --lang {language}. Choose from: {choices}.")
    if name == "en":
        from nlpkit.text.english_lemmas import EnglishLemmas

        return EnglishLemmas(DEFAULT_DICTIONARY_FACTORY.get_dictionary("en"))
    lemmatize = Lemmatizer(cache_max_size=0).lemmatize

    def one_token(word: str) -> str:
        lemma = lemmatize(word, name)
        return lemma if lemma.split() == [lemma] else word

    return lambda words: list(map(one_token, words))
