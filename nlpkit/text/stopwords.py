"""Stop word lists, without the negations that carry a sentence's meaning."""

from functools import cache

from nlpkit.runtime.errors import UsageError
from nlpkit.text.languages import lower_case
from nlpkit.text.lexicon import word_set
from nlpkit.text.options import TextOptions
from nlpkit.text.stopword_lists import FUNCTION_WORDS, NEGATIONS


def stopwords_of(options: TextOptions) -> frozenset[str]:
    """The words that the options drop, in lower case and with straight apostrophes."""
    words = frozenset(lower_case(word, options.lang).replace("’", "'") for word in options.stopwords or ())
    return words | builtin_stopwords(options.language) if options.remove_stopwords else words


def listed_stopwords(options: TextOptions) -> list[str]:
    """The words that the options drop, sorted; the built-in ones if they drop none."""
    return sorted(stopwords_of(options) or builtin_stopwords(options.language))


@cache
def builtin_stopwords(language: str) -> frozenset[str]:
    """The language's stop words, in lower case."""
    if language in FUNCTION_WORDS:
        return word_set(FUNCTION_WORDS[language])
    import stopwordsiso

    listed = "no" if language in ("nb", "nn") else language
    if not stopwordsiso.has_lang(listed):
        raise UsageError(
            f"There are no built-in stop words for --lang {language}. Give a list with --stopwords FILE, "
            f"or choose from: {' '.join(sorted(stopwordsiso.langs()))}."
        )
    words = {word.strip() for word in stopwordsiso.stopwords(listed) if len(word.split()) == 1}
    return frozenset(words - word_set(NEGATIONS.get(listed, "")))
