"""The word rules: how one piece of text between spaces falls into tokens.

English follows the Universal Dependencies treebanks. Two properties hold by construction, and with them
tokenizing twice equals tokenizing once: the rules ignore case, and each token is cut until it is stable.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

import regex

from nlpkit.text import lexicon
from nlpkit.text.languages import DEFAULT_LANGUAGE, lower_case
from nlpkit.text.patterns import EMAIL, EMOJI, HANDLE, MASK, URL
from nlpkit.text.segmenters import segmenter_for

_HAN_AND_KANA = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ"
_SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Marks, joiners and the soft hyphen belong to the character before them.
ATTACHED = r"[\p{M}\u200c\u200d\u2060\xadﾞﾟ]"
# A letter of a script that is written with spaces.
LETTER = rf"[\p{{L}}--[{_HAN_AND_KANA}{_SOUTHEAST_ASIAN}ℹﾞﾟ]]"
UNSPACED = rf"[[\p{{L}}\p{{Nl}}]&&[{_HAN_AND_KANA}{_SOUTHEAST_ASIAN}]]"
_SPACE = r"[\s\x1c-\x1f]"
_ALNUM = rf"[{LETTER}[\p{{N}}--\p{{Han}}]]"
_RUN = rf"{_ALNUM}[{_ALNUM}{ATTACHED}]*+"

_WHOLE = "|".join(
    [
        URL,
        EMAIL,
        HANDLE,
        MASK.replace("A-Z", "a-z"),
        rf"{EMOJI}{ATTACHED}*",
        rf"(?<!\w)#{LETTER}[{_ALNUM}{ATTACHED}_]*",  # hashtags
        r"(?<!\w)(?:c\+\+|[cf]#|w/|us\$)(?!\w)",
        r"(?<![\w.+)\]'\"”’])[.+]\d++(?![\w.,])",  # .5, +44
        rf"['’`´](?:{'|'.join(sorted(lexicon.CLITICS))})(?![\w'’])",
    ]
)
_JOINT = r"\.?[-‐‑/]|[.,:'’&*@·׳״٫٬]|\.?_+['’]?"
_EMOTICON = r"(?:[:;=]-?[()]|[:;]-?[dp]|\^_+\^|<3)(?!\w)"
_REPEATED = r"(?P<sign>[-–—_=*+~<>#/\\|^`'’‘$])(?P=sign)*"
_TOKEN = regex.compile(
    rf"{_SPACE}+"
    rf"|(?P<whole>{_WHOLE})"
    rf"|(?P<compound>{_RUN}(?:(?:{_JOINT}){_RUN})*+(?:\.(?!\.))?)"
    rf"|(?P<unspaced>{UNSPACED}[{UNSPACED}{ATTACHED}]*)"
    rf"|(?P<punctuation>(?:{_EMOTICON}|[.!?…]+|{_REPEATED}|(?s:.)){ATTACHED}*)",
    regex.V1,
)
_INITIALS = regex.compile(r"\p{LC}(?:\.\p{LC})+\.?|(?!i)\p{LC}\.")
_NUMBER = regex.compile(
    r"""\d+(?:[.,:٫٬]\d+)*
    | (?:\d-)?(?:\d{3}[-/])?\d{3}-\d{4} | \d{5}-\d{4}                    # telephone numbers, ZIP codes
    | \d\d?/\d\d? | \d\d?([-/])\d\d?\1\d\d(?:\d\d)? | \d{4}([-/])\d\d\2\d\d  # fractions, dates
    """,
    regex.VERBOSE,
)
_DOTTED_LETTERS = regex.compile(r"(?:[\p{L}\p{M}]{2,}+\.){2,}[\p{L}\p{M}]+")
_SEPARATOR = regex.compile(r"(/|(?<!\d)[,:]|[,:](?!\d))")
_BEFORE_LAST_PART = regex.compile(r"[-_/]|^[\d:]+(?=.\..)")
_HYPHEN = regex.compile(r"([-‐‑])")
_PERIOD = regex.compile(r"((?<!\d)\.|\.(?!\d))")
_APOSTROPHE = regex.compile(r"['’]")
_QUANTITY = regex.compile(r"(\d[\d.,:]*+)(.+)")
_WORD_LIKE = regex.compile(rf"[\p{{L}}\p{{N}}]|{EMOJI}")


def is_word(token: str) -> bool:
    """Whether the token holds a letter, a digit or an emoji, and so is no punctuation."""
    return token.isalnum() or _WORD_LIKE.search(token) is not None


def _is_dotted_name(word: str) -> bool:
    """A file, host or package: "notes.txt", "java.util.List"."""
    *before, last = word.split(".")
    if _DOTTED_LETTERS.fullmatch(word):
        return True
    return bool(before) and last.rstrip("0123456789") in lexicon.DOTTED_ENDINGS


class WordRules:
    """The rules of one language. With none, they are those of English."""

    def __init__(self, lang: str | None = None, abbreviations: Iterable[str] = ()) -> None:
        language = lang or DEFAULT_LANGUAGE
        self._english = language == "en"
        self._elisions = lexicon.ELISIONS.get(language, frozenset())
        self._segment = segmenter_for(lang)
        short = chain(lexicon.ABBREVIATIONS.get(language, "").split(), abbreviations)
        self._whole_words = lexicon.WHOLE_WORDS | {lower_case(each, None).rstrip(".") + "." for each in short}
        self._stable_tokens = lru_cache(1 << 14)(self._split_folded)

    def known_words(self) -> set[str]:
        """Every run of letters that some rule names. The rules treat all other runs alike."""
        entries = [*self._whole_words, *self._elisions, *lexicon.UNITS, *lexicon.DOTTED_ENDINGS]
        entries += [_WHOLE, "http sftp ftps sftps ftp ws"]
        if self._english:
            entries += [*lexicon.PREFIXES, *lexicon.SUFFIXES, *lexicon.FUSED]
            entries += [verb + "n" for verb in lexicon.NEGATED]
        return set(regex.findall(r"[\p{L}\p{M}]{2,}", " ".join(entries)))

    def spans(self, piece: str) -> list[tuple[int, int]]:
        """Where the piece's tokens start and end. Only white space lies outside them."""
        folded = lower_case(piece, None)
        spans, end = [], 0
        for token in self._split_folded(folded):
            start = folded.index(token, end)
            end = start + len(token)
            spans.append((start, end))
        return spans

    def _split_folded(self, piece: str) -> list[str]:
        tokens = list(self._split_once(piece))
        if tokens == [piece]:
            return tokens
        # Alone, a token may meet another rule than it did in its context.
        return [
            stable
            for token in tokens
            for stable in (token if len(token) == 1 else self._stable_tokens(token))
        ]

    def _split_once(self, piece: str) -> Iterator[str]:
        if piece[-1:] in "'’" and piece[:-1] in self._elisions:
            yield piece
            return
        for match in _TOKEN.finditer(piece):
            if match.lastgroup == "compound":
                yield from self._split_compound(match[0])
            elif match.lastgroup == "unspaced":
                yield from self._segment(match[0])
            elif match.lastgroup:
                yield match[0]

    def _is_whole(self, word: str) -> bool:
        return word in self._whole_words or bool(_NUMBER.fullmatch(word) or _INITIALS.fullmatch(word))

    def _split_compound(self, word: str) -> list[str]:
        """Cut runs of letters and digits at the loosest of the marks between them. The parts come back here."""
        if word.isalpha():
            cut = lexicon.FUSED.get(word) if self._english else None
            return [word[:cut], word[cut:]] if cut else [word]
        if self._is_whole(word):
            return [word]
        if word.endswith(".") and not self._is_whole(_BEFORE_LAST_PART.split(word)[-1]):
            return [word[:-1], "."]
        if len(parts := _SEPARATOR.split(word)) > 1:
            return parts
        if "_" in word or "@" in word or _is_dotted_name(word):
            return [word]
        if len(parts := self._split_hyphens(word)) > 1 or len(parts := self._split_apostrophe(word)) > 1:
            return parts
        if (quantity := _QUANTITY.fullmatch(word)) and quantity[2].replace(".", "") in lexicon.UNITS:
            return [quantity[1], quantity[2]]
        first, period, rest = word.partition(".")
        if first + period in self._whole_words:
            return [first + period, rest]
        return [part for part in _PERIOD.split(word) if part]

    def _split_hyphens(self, word: str) -> list[str]:
        parts = _HYPHEN.split(word)
        tokens = [[parts[0]]]
        for before, hyphen, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            if self._english:
                holds = before in lexicon.PREFIXES or after in lexicon.SUFFIXES
            else:
                holds = not (before[-1].isdigit() and after[0].isdigit())
            if holds:
                tokens[-1] += [hyphen, after]
            else:
                tokens += [[hyphen], [after]]
        return ["".join(token) for token in tokens]

    def _split_apostrophe(self, word: str) -> list[str]:
        parts = _APOSTROPHE.split(word)
        if len(parts) == 1 or len(parts) > 4:
            return [word]
        cut = 0
        if parts[0] in self._elisions:
            cut = len(parts[0]) + 1
        elif self._english and parts[-1] in lexicon.CLITICS:
            cut = -len(parts[-1]) - 1
        elif self._english and parts[-1] == "t" and word[-3] == "n" and word[:-3] in lexicon.NEGATED:
            cut = -3
        return [word[:cut], word[cut:]] if cut else [word]
