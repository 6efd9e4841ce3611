"""The word rules: how one piece of text between spaces falls into tokens.

English follows the Universal Dependencies treebanks. Two properties hold by construction, and with them
tokenizing twice equals tokenizing once: the rules ignore case, and each part of a piece is cut again,
alone, until nothing more falls off.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import accumulate, chain, pairwise

import regex

from nlpkit.text import lexicon
from nlpkit.text.languages import DEFAULT_LANGUAGE, SEGMENTED_LANGUAGES, fold_case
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

_ADDRESS = "|".join([URL, EMAIL, HANDLE, MASK.replace("A-Z", "a-z")])
_SPECIAL = "|".join(
    [
        rf"(?<!\w)#{LETTER}[{_ALNUM}{ATTACHED}_]*",  # hashtags
        r"(?<!\w)(?:(?:c\+\+|[cf]#|w/|['’]em)(?!\w)|us\$)",
        r"(?<![\w.+)\]'\"”’])[.+]\d++(?![\w.,])",  # .5, +44
        rf"(?:['’`´]|(?<!\W)‘)(?:{'|'.join(sorted(lexicon.CLITICS))})(?![\w'’])",
    ]
)
_JOINT = r"\.?[-‐‑/]|[.,:'’‘&*@·׳״٫٬]|\.?_+['’]?"
_EMOTICON = r"(?:[:;=]['-]?[()]|:-/|[:;]-?[dp]|\^_+\^|<3)(?!\w)"
_REPEATED = r"(?P<sign>[-–—_=*+~<>#/\\|^`'’‘$])(?P=sign)++"
_MAY_HOLD_ADDRESS = re.compile(r"[@/<]|www\.")
_MAY_HOLD_EMOJI = re.compile(r"[©®\u200d\u203c-\u3040\u3297\u3299\ufe0f\U0001f000-\U0001ffff]")


_COMPOUND = rf"{_RUN}(?:(?:{_JOINT}){_RUN})*+(?:\.(?!\.|{ATTACHED}))?"
_UNSPACED_RUN = rf"{UNSPACED}[{UNSPACED}{ATTACHED}]*"
_PUNCTUATION = rf"(?:{_EMOTICON}|[.!?…]+|{_REPEATED}|(?s:.)){ATTACHED}*"


@cache
def _chunk_pattern(addresses: bool, emoji: bool) -> regex.Pattern[str]:
    """Addresses and emoji are slow to compile and to try, so they are left out where there can be none."""
    whole = "|".join([_ADDRESS] * addresses + [EMOJI] * emoji + [_SPECIAL])
    words = rf"(?P<compound>{_COMPOUND})|(?P<unspaced>{_UNSPACED_RUN})"
    return regex.compile(rf"(?:{whole}){ATTACHED}*|{words}|{_SPACE}+|{_PUNCTUATION}", regex.V1)


_INITIALS = regex.compile(r"\p{LC}(?:\.\p{LC})+\.?|(?!i)\p{LC}\.")
_NUMBER = re.compile(
    r"""\d+(?:[.,:٫٬]\d+)*
    | (?:\d-)?(?:\d{3}[-/])?\d{3}-\d{4} | \d{5}-\d{4}                    # telephone numbers, ZIP codes
    | \d\d?/\d\d? | \d\d?([-/])\d\d?\1\d\d(?:\d\d)? | \d{4}([-/])\d\d\2\d\d  # fractions, dates
    """,
    regex.VERBOSE,
)
_DOTTED_LETTERS = regex.compile(r"(?:[\p{L}\p{M}]{2,}+\.){2,}[\p{L}\p{M}]+")
_SEPARATOR = re.compile(r"(/|(?<!\d)[,:]|[,:](?!\d))")
_BEFORE_LAST_PART = re.compile(r"[-_/]|^[\d:]+(?=.\..)")
_HYPHEN = re.compile(r"([-‐‑])")
_PERIOD = re.compile(r"((?<!\d)\.|\.(?!\d))")
_APOSTROPHE = re.compile(r"['’‘]")
_QUANTITY = re.compile(r"(\d[\d.,:]*+)(.+)")
_LETTERS = regex.compile(rf"(?:\p{{L}}{ATTACHED}*+[-'’]?)++")
_WORD_LIKE = regex.compile(rf"[\p{{L}}\p{{N}}]|{EMOJI}")


def is_word(token: str) -> bool:
    """Whether the token holds a letter, a digit or an emoji, and so is no punctuation."""
    return token.isalnum() or _WORD_LIKE.search(token) is not None


def can_inflect(token: str) -> bool:
    """Whether the token is made of letters. Numbers, addresses and masks have no stem or lemma."""
    return _LETTERS.fullmatch(token, concurrent=False) is not None


def _is_dotted_name(word: str) -> bool:
    """A file, host or package: "notes.txt", "java.util.List"."""
    *before, last = word.split(".")
    if len(before) > 1 and _DOTTED_LETTERS.fullmatch(word):
        return True
    return bool(before) and last.rstrip("0123456789") in lexicon.DOTTED_ENDINGS


class WordRules:
    """The rules of one language. With none, they are those of English."""

    def __init__(self, lang: str | None = None, abbreviations: Iterable[str] = ()) -> None:
        language = lang or DEFAULT_LANGUAGE
        self._english = language == "en"
        self._fused = (lexicon.FUSED if self._english else {}) | (
            lexicon.FUSED_IF_ENGLISH if lang == "en" else {}
        )
        self._elisions = lexicon.ELISIONS.get(language, frozenset())
        self._segment = segmenter_for(lang)
        self.has_segmenter = lang in SEGMENTED_LANGUAGES
        short = chain(lexicon.ABBREVIATIONS.get(language, "").split(), abbreviations)
        self._whole_words = lexicon.WHOLE_WORDS | {fold_case(each).rstrip(".") + "." for each in short}
        self._split_part = lru_cache(1 << 16)(self._split_folded)

    def known_words(self) -> set[str]:
        """Every run of letters that some rule names. The rules treat all other runs alike."""
        entries = [*self._whole_words, *self._elisions, *lexicon.UNITS, *lexicon.DOTTED_ENDINGS]
        entries += [_ADDRESS, _SPECIAL, "http sftp ftps sftps ftp ws"]
        if self._english:
            entries += [*lexicon.PREFIXES, *lexicon.SUFFIXES, *self._fused]
            entries += [verb + "n" for verb in lexicon.NEGATED]
        return set(regex.findall(r"[\p{L}\p{M}]{2,}", " ".join(entries)))

    def split(self, piece: str) -> list[str]:
        """The piece's tokens and runs of white space, which joined give the piece."""
        folded = fold_case(piece)
        tokens = self._split_folded(folded)
        if folded == piece:
            return tokens
        return [piece[start:end] for start, end in pairwise(accumulate(map(len, tokens), initial=0))]

    def _split_folded(self, piece: str) -> list[str]:
        parts = self._split_once(piece)
        if len(parts) == 1:
            return parts
        return list(chain.from_iterable(map(self._split_part, parts)))

    def _split_once(self, piece: str) -> list[str]:
        if piece[-1] in "'’" and piece[:-1] in self._elisions:
            return [piece]
        addresses, emoji = _MAY_HOLD_ADDRESS.search(piece), _MAY_HOLD_EMOJI.search(piece)
        chunks = list(_chunk_pattern(bool(addresses), bool(emoji)).finditer(piece, concurrent=False))
        if len(chunks) > 1:
            return [chunk[0] for chunk in chunks]
        if chunks[0].lastgroup == "compound":
            return self._split_compound(piece)
        return self._segment(piece) if chunks[0].lastgroup == "unspaced" else [piece]

    def _is_whole(self, word: str) -> bool:
        if word in self._whole_words or _NUMBER.fullmatch(word):
            return True
        return word[1:2] == "." and _INITIALS.fullmatch(word) is not None

    def _split_compound(self, word: str) -> list[str]:
        """Cut at the loosest of the marks between runs of letters and digits. The parts come back here."""
        if word.isalpha():
            cut = self._fused.get(word)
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
