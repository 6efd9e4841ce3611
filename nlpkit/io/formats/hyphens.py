"""Join the words that line ends broke, in PDF and OCR text."""

from functools import cache

import regex

_BROKEN_WORD = regex.compile(
    r"(?<![\p{L}\p{M}])([\p{L}\p{M}]++)([-\u2010\xad¬])[ \t\r]*+[\n\v]\s*+(?=(\p{L}++))"
)
_COMPOUND = regex.compile(r"(?<!\p{L})(\p{L}++)-(?=(\p{L}++))")
_CONJUNCTIONS = ("and", "or", "und", "oder")  # "pre- and post-war"
_SHORTEST_PART = 4  # shorter words, such as "in" and "for", are also common syllables


def join_broken_words(text: str) -> str:
    """The hyphen stays where it is spelling: before a capital, or in a known compound."""
    compounds = cache(lambda: set(_COMPOUND.findall(text.lower())))

    def join(broken: regex.Match[str]) -> str:
        left, hyphen, right = broken.groups()
        if right in _CONJUNCTIONS and not _is_english(left + right):
            return broken[0]
        is_spelling = hyphen in "-\u2010" and (
            (right[0].isupper() and not left.isupper())
            or (left.lower(), right.lower()) in compounds()
            or _is_english_compound(left, right)
        )
        return left + hyphen if is_spelling else left

    return _BROKEN_WORD.sub(join, text)


def _is_english_compound(left: str, right: str) -> bool:
    if min(len(left), len(right)) < _SHORTEST_PART:
        return _is_english(f"{left}-{right}") and not _is_english(left + right)
    is_two_words = not _is_english(left + right) and _is_english(left) and _is_english(right)
    return is_two_words or _is_english(f"{left}-{right}")


def _is_english(word: str) -> bool:
    import simplemma

    return word.isascii() and simplemma.is_known(word, lang="en")
