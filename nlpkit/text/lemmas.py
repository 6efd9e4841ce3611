"""Dictionary forms, from simplemma."""

from collections.abc import Callable

from nlpkit.runtime.errors import UsageError
from nlpkit.text.rules import can_inflect

_DICTIONARY_NAMES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}


def lemmatizer_for(language: str) -> Callable[[list[str], list[str]], list[str]]:
    """A function from tokens, and the same in lower case, to their lemmas. It sees no context."""
    if language == "en":
        from nlpkit.text.english_lemmas import EnglishLemmas

        return EnglishLemmas()
    from simplemma import Lemmatizer
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    name = _DICTIONARY_NAMES.get(language, language)
    if name not in SUPPORTED_LANGUAGES:
        choices = " ".join(sorted(SUPPORTED_LANGUAGES | _DICTIONARY_NAMES.keys()))
        raise UsageError(f"There is no lemmatizer for --lang {language}. Choose from: {choices}.")
    lemmatize = Lemmatizer(cache_max_size=0).lemmatize

    def one_token(word: str) -> str:
        lemma = lemmatize(word, name) if can_inflect(word) else word
        return lemma if lemma.split() == [lemma] else word

    return lambda tokens, lowered: list(map(one_token, tokens))
