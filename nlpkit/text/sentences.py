"""Sentence boundaries, by rules: a pattern finds the candidates, and the words around each one decide."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from nlpkit.text import lexicon
from nlpkit.text.languages import DEFAULT_LANGUAGE

# Marks of other scripts that do nothing but end a sentence.
_FULL_STOPS = "。！？｡।॥؟۔։።፧။។"
_CLOSERS = r"""(?:[)\]"'”’“»«›」』）*_]|\[\d{1,3}\])"""
_EMOTICON = r"[:;=]-?[()DP](?!\S)"
_EMOJI = "[\u2600-\u27bf\U0001f300-\U0001faff][\u2600-\u27bf\U0001f300-\U0001faff\ufe0f\u200d]*+(?!\\S)"
_BREAK = r"[\n\v]"
# Every candidate starts with one of few characters, which lets the search skip the rest quickly.
_CANDIDATE = re.compile(
    rf"[.!?…{_FULL_STOPS}\n\v:;=@>*_-](?:"
    rf"(?<=[.!?…])(?<![.!?…]{{2}})(?P<stop>[.!?…]*+(?>(?:\ [.!?](?![\w.])){{0,8}})(?>{_CLOSERS}*))"
    rf"(?:\s[»”](?!\w))?(?:\ \[\d{{1,3}}\](?!\ [a-z]))*(?P<smile>\ (?:{_EMOTICON}|{_EMOJI}))?(?=\s)"
    rf"|(?<=[{_FULL_STOPS}])(?P<full>[{_FULL_STOPS}]*+[)\]”’»」』）]*+(?:[\"'](?!\S))?)"
    rf"|(?<={_BREAK})(?P<blank>[^\S\n\v]*+{_BREAK})"
    r"|(?<=\s[-=_*])(?P<rule>[-=_*]{4,}+)(?!\S)"
    # Emoticons, addresses, times and attachments end a sentence that has no stop.
    r"|(?P<soft>(?<=[:;=])-?[()D]|(?<=:)//\S++|(?<=\d:)\d\d\ [AP]M|(?<=\S@)[\w.-]{1,80}[\w>]|(?<=>)>)(?!\S)"
    r")"
)
_NEXT_WORD = re.compile(r"""\s*+([(\["'“‘«„¿¡_*]{0,4}+)(\w{1,30}|\S?)(\.?)""")
_SAID = re.compile(r"\s+\w{1,30}\s(?:said|says|asked|cried|replied|shouted|exclaimed|whispered)\b")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+(?:[^\W\d]{1,2}|Phil|Mus|Eng|Litt)")
_LIST_LABEL = re.compile(r"^\W{0,4}(?:\d\d?|[IVX]{1,5}|[a-zA-Z])\Z|\D:\s\d\Z")
_WORD_BEFORE = re.compile(r"[\w.'’]*")  # matched against the text reversed
_LONGEST_WORD = 24
# These write ordinal numbers with a period: "am 5. Mai".
_ORDINAL_PERIOD = lexicon.word_set("de cs da et fi hr hu is lv nb nn no sk sl sr tr")


class SentenceRules:
    def __init__(self, lang: str | None = None, abbreviations: Iterable[str] = ()) -> None:
        self._language = lang or DEFAULT_LANGUAGE
        self._abbreviations = lexicon.word_set(lexicon.ABBREVIATIONS.get(self._language, ""))
        self._never_last = lexicon.TITLES | {word.lower().rstrip(".") for word in abbreviations}
        if self._language != "en":
            # "Gen" and "hon" are words elsewhere.
            self._never_last -= lexicon.word_set("gen hon col sen rep maj sig mt ie ps") - self._abbreviations

    def spans(self, text: str) -> list[tuple[int, int]]:
        spans, start = [], 0
        for end in self._ends(text):
            if sentence := text[start:end].lstrip():
                start = end - len(sentence)
                spans.append((start, start + len(sentence.rstrip())))
            start = end
        return spans

    def _ends(self, text: str) -> Iterator[int]:
        start = 0
        for candidate in _CANDIDATE.finditer(text):
            kind, end = candidate.lastgroup, candidate.end()
            if kind == "rule":
                yield candidate.start()
            elif kind == "full":
                # A quotation that goes on: 「はい。」と言った。
                if text[end - 1] in "」』）" and "ぁ" <= text[end : end + 1] <= "ゖ":
                    continue
            elif kind == "soft":
                following = _next_word(text, end)[1]
                is_header = text[end - 1] == ">" and not following.islower()
                has_capital = following.istitle() and following.lower() not in lexicon.CALENDAR_WORDS
                if not (is_header or has_capital or following.startswith("http")):
                    continue
            elif kind != "blank" and not self._stop_ends_sentence(text, start, candidate):
                continue
            yield (start := end)
        yield len(text)

    def _stop_ends_sentence(self, text: str, start: int, candidate: re.Match[str]) -> bool:
        at, end = candidate.span()
        opener, following, period = _next_word(text, end)
        if following in (",", ";", ":", ")") and not opener:
            return False
        mark = text[at : candidate.end("stop")]
        word = _word_before(text, max(start, at - _LONGEST_WORD), at)
        continues = following[:1].islower() and following.islower()
        is_lively = "?" in mark or "!" in mark
        if mark.startswith(("..", "…", ". .")) and not is_lively:
            return following[:1].isupper() and bool(text[start:at].strip())
        if mark[-1] not in ".!?" and (continues or (is_lively and _SAID.match(text, end))):
            return False  # a quotation or an aside, and the sentence goes on
        if is_lively:
            return not (continues and word.lower() in lexicon.INTERJECTIONS)
        if len(word) < 6 and _LIST_LABEL.search(text[max(start, at - 12) : at]):
            return False
        is_starter = following[:1].isupper() and following.lower() in lexicon.SENTENCE_STARTERS
        return self._period_ends_sentence(
            word, following, is_starter and not (period and len(following) == 1)
        )

    def _period_ends_sentence(self, word: str, following: str, is_starter: bool) -> bool:
        lowered = word.lower()
        if lowered in self._never_last:
            return is_starter and lowered in lexicon.STREETS and self._language == "en"
        is_initial = len(word) == 1 and word != word.swapcase()
        if is_initial or lowered in self._abbreviations or ("." in word and _DOTTED.fullmatch(word)):
            return is_starter or (word == "I" and following[:1].isupper() and self._language == "en")
        if following[:1].isdigit():
            return lowered not in lexicon.BEFORE_NUMBERS
        if word.isdigit() and len(word) <= 2 and self._language in _ORDINAL_PERIOD:
            return False
        if following.islower():
            # Informal text has no capitals, but a short word may be an abbreviation: "Boston, Mass. and".
            is_short = 0 < len(word) <= (4 if word.istitle() else 3) and lowered not in lexicon.SHORT_WORDS
            return self._language == "en" and not is_short
        return True


def _next_word(text: str, at: int) -> tuple[str, ...]:
    """Its opening marks, the word or other character, and its period."""
    match = _NEXT_WORD.match(text, at)
    assert match is not None
    return match.groups()


def _word_before(text: str, first: int, end: int) -> str:
    word = text[first:end].rpartition(" ")[2]
    if word.isalpha():
        return word
    match = _WORD_BEFORE.match(word[::-1])
    assert match is not None
    return match[0][::-1].lstrip("'’_")


@lru_cache(maxsize=8)
def _rules_for(lang: str | None, abbreviations: tuple[str, ...]) -> SentenceRules:
    return SentenceRules(lang, abbreviations)


def sentence_spans(
    text: str, lang: str | None = None, abbreviations: tuple[str, ...] | None = None
) -> list[tuple[int, int]]:
    """The start and end of each sentence. Only white space lies between them."""
    return _rules_for(lang, abbreviations or ()).spans(text)
