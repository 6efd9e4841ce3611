"""Words in the scripts that are written without spaces."""

import threading
from collections.abc import Callable
from functools import cache

import regex

from nlpkit.runtime.errors import import_extra
from nlpkit.text.languages import SEGMENTED_LANGUAGES

Segmenter = Callable[[str], list[str]]

_CHUNK = 4000  # characters; the libraries slow down or fail on far longer runs
_CHARACTER = regex.compile(r"\X")
# A Han or kana character is a useful token, and a Thai letter is not.
_CHARACTER_OR_RUN = regex.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\p{M}\u200c\u200d]+|\X")


@cache
def segmenter_for(lang: str | None) -> Segmenter:
    """A function that cuts a run of letters into words, and loses none. Threads may share it."""
    if lang not in SEGMENTED_LANGUAGES:
        return _CHARACTER_OR_RUN.findall
    cut = _japanese() if lang == "ja" else _chinese() if lang == "zh" else _by_icu_dictionary(lang)

    def segment(run: str) -> list[str]:
        words: list[str] = []
        for start in range(0, len(run), _CHUNK):
            words += cut(run[start : start + _CHUNK])
        return words if run.isalpha() else _keep_marks_attached(run, words)

    return segment


def _keep_marks_attached(run: str, words: list[str]) -> list[str]:
    boundaries = {match.end() for match in _CHARACTER.finditer(run)}
    joined, start, end = [], 0, 0
    for word in words:
        end += len(word)
        if end in boundaries:
            joined.append(run[start:end])
            start = end
    return joined


def _japanese() -> Segmenter:
    fugashi = import_extra("fugashi", "cjk", "--lang ja")
    folder = import_extra("unidic_lite", "cjk", "--lang ja").DICDIR
    tagger = fugashi.GenericTagger(f'-Owakati -r "{folder}/mecabrc" -d "{folder}"')
    lock = threading.Lock()

    def cut(run: str) -> list[str]:
        with lock:
            return tagger.parse(run).split()

    return cut


def _chinese() -> Segmenter:
    return import_extra("rjieba", "cjk", "--lang zh").cut


def _by_icu_dictionary(lang: str) -> Segmenter:
    breakers = import_extra("icu4py.breakers", "cjk", f"--lang {lang}")
    return lambda run: list(breakers.WordBreaker(run, lang))
