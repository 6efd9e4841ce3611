"""The cleaner. Its rules are functions of plain text, of two kinds.

Repairs may need a whole document, but few documents need them: a compiled pass finds those that might.
Word rules change most documents, but never look past white space: each distinct piece is rewritten once.
"""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING, AnyStr

import regex

from nlpkit.io.streams import lines_of
from nlpkit.text import markup, patterns, repair
from nlpkit.text.clean_options import Action, CleanOptions
from nlpkit.text.languages import lower_case

if TYPE_CHECKING:
    from nlpkit.runtime.strings import Strings
    from nlpkit.text.scan import Memo
    from nlpkit.text.triage import Triage

Rule = Callable[[str], str]

SMALL_BYTES = 200_000  # less than this is cleaned sooner than the compiled code loads
_PIECES_AT_ONCE = 128  # enough to hide the cost of a call; few enough that most groups skip the rare rules
_MAX_ROUNDS = 12  # one rule can expose work for another; only text built for the purpose goes deeper

_URL_SIGN = regex.compile(r"/(?<=:/|\.[a-z]{2,3}/)")
# Not the apostrophe in a word, the point in a number, or the "#" of a keycap emoji.
_PUNCTUATION = r"\p{P}(?<!\p{L}\p{M}*['’](?=\p{L})|\d[.,:٫٬](?=\d))(?![\ufe0f\u20e3])"


class Cleaner:
    """Cleans lines of UTF-8 text. Threads may share it."""

    def __init__(self, options: CleanOptions) -> None:
        self.options = options
        self._repairs = _repairs(options)
        self._word_rules = _word_rules(options)
        self._substitutions = [
            _substitution(*pair, spared=[patterns.MASK]) for pair in options.substitutions()
        ]

    def clean_document(self, text: str) -> str:
        """The definition of cleaning. `clean_lines` gives the same, faster."""
        text = self._finish(self.first_pass(text), self._rewrite_document, self.repair)
        return text.replace(markup.GUARD, "")

    def clean_lines(self, lines: bytes, apply: "Callable[[CleanOptions, bool, bytes], bytes]") -> bytes:
        """Clean a block. `apply` is `repair_lines`, or something that runs it elsewhere."""
        if len(lines) < SMALL_BYTES:
            return _each_line(self.clean_document, lines)
        repair_some = partial(self._triage.rewrite, partial(apply, self.options, False))
        lines = apply(self.options, True, lines) if self._substitutions else repair_some(lines)
        return self._finish(lines, self._rewrite_lines, repair_some).replace(markup.GUARD.encode(), b"")

    def repair(self, text: str) -> str:
        return _settle(self._repairs, text)

    def first_pass(self, text: str) -> str:
        """Repair, and apply the user's patterns just once: one such as `^\\w+` would match forever."""
        text = self.repair(text)
        for substitution in self._substitutions:
            text = self.repair(substitution(text))
        return text

    def _finish(
        self, text: AnyStr, rewrite: Callable[[AnyStr], AnyStr], repair: Callable[[AnyStr], AnyStr]
    ) -> AnyStr:
        for _ in range(_MAX_ROUNDS if self._word_rules else 0):
            rewritten = rewrite(text)
            if (text := repair(rewritten)) == rewritten:
                break
        return text

    def _rewrite_document(self, text: str) -> str:
        return _collapse_spaces(_settle(self._word_rules, text))

    def _rewrite_lines(self, lines: bytes) -> bytes:
        from nlpkit.text.scan import scan

        pieces = scan(lines)
        return pieces.join(self._rewritten(pieces.words))

    @cached_property
    def _rewritten(self) -> "Memo":
        from nlpkit.runtime.strings import Strings
        from nlpkit.text.scan import Memo, scan

        def rewrite(pieces: "Strings") -> "Strings":
            edges = [*pieces.offsets[:-1:_PIECES_AT_ONCE], len(pieces.data)]
            groups = (str(pieces.data[start:end].data, "utf-8") for start, end in pairwise(edges))
            text = "".join(_settle(self._word_rules, group) for group in groups)
            return Strings.from_lines(scan(text.encode()).join())

        return Memo(rewrite)

    @cached_property
    def _triage(self) -> "Triage":
        from nlpkit.text.triage import Triage

        return Triage(self.options)


def _settle(rules: list[Rule], text: str) -> str:
    """Apply the rules until nothing changes, so that cleaning twice equals cleaning once."""
    resting, total = 0, len(rules)
    for rule in rules * _MAX_ROUNDS:
        if (changed := rule(text)) != text:
            text, resting = changed, 0
        elif (resting := resting + 1) == total:
            break
    return text


def _repairs(options: CleanOptions) -> list[Rule]:
    rules: list[Rule] = [markup.strip_tags, markup.decode_entities, repair.fix_mojibake]
    if options.fix_ocr:
        rules.append(repair.fix_ocr)
    rules += [repair.drop_invisible, partial(unicodedata.normalize, "NFKC" if options.nfkc else "NFC")]
    rules.append(_collapse_spaces)
    if options.urls != "keep":
        replace_urls = _substitution(patterns.URL, _replacement(options.urls, "<URL>"))
        rules.append(partial(_near_urls, replace_urls))
    if options.phones != "keep":
        rules.append(_substitution(patterns.PHONE, _replacement(options.phones, "<PHONE>")))
    return rules


def _word_rules(options: CleanOptions) -> list[Rule]:
    kept_urls = [patterns.URL] if options.urls == "keep" else []
    kept_whole = [patterns.MASK, patterns.EMAIL, *kept_urls]
    rules: list[Rule] = []
    if options.emails != "keep":
        rules.append(_substitution(patterns.EMAIL, _replacement(options.emails, "<EMAIL>")))
    if options.handles != "keep":
        rules.append(_substitution(patterns.HANDLE, _replacement(options.handles, "<HANDLE>"), kept_urls))
    if options.emoji != "keep":
        rules.append(_substitution(patterns.EMOJI, _replacement(options.emoji, "<EMOJI>") or " "))
    if options.numbers != "keep":
        rules.append(_substitution(patterns.NUMBER, _replacement(options.numbers, "<NUMBER>"), kept_whole))
    if options.normalize_arabic:
        rules.append(repair.normalize_arabic)
    if options.strip_accents:
        rules.append(repair.strip_accents)
    if options.drop_punct:
        rules.append(_substitution(_PUNCTUATION, " ", kept_whole))
    if options.lowercase:
        rules.append(partial(lower_case, lang=options.lang))
    return rules


def _replacement(action: Action, mask: str) -> str:
    return mask if action == "mask" else ""


def _substitution(pattern: str, replacement: str, spared: Sequence[str] = ()) -> Rule:
    substitute = partial(regex.compile(pattern).sub, replacement)
    return partial(_between, regex.compile(f"({'|'.join(spared)})"), substitute) if spared else substitute


def _between(spared: regex.Pattern[str], rule: Rule, text: str) -> str:
    """Apply a rule to the text between the masks and addresses that `spared` matches."""
    if "<" not in text and "@" not in text and not _may_hold_url(text):
        return rule(text)
    parts = spared.split(text)
    parts[::2] = map(rule, parts[::2])
    return "".join(parts)


def _near_urls(rule: Rule, text: str) -> str:
    """Spare the slow pattern all the words that cannot be addresses."""
    if not _may_hold_url(text):
        return text
    words = text.split(" ")
    return " ".join([rule(each) if "/" in each or "w." in each or "W." in each else each for each in words])


def _may_hold_url(text: str) -> bool:
    return ("/" in text and _URL_SIGN.search(text) is not None) or "ww." in text or "WW." in text


def _collapse_spaces(text: str) -> str:
    is_tidy = text.isprintable() and "  " not in text and text == text.strip()  # no other space is printable
    return text if is_tidy else " ".join(text.split())


def _each_line(rule: Rule, lines: bytes) -> bytes:
    return "\n".join([*map(rule, lines_of(lines)), ""]).encode()


@lru_cache(maxsize=4)
def cleaner_for(options: CleanOptions) -> Cleaner:
    """This process's cleaner for the options, so that its shards share what it has learnt."""
    return Cleaner(options)


def repair_lines(options: CleanOptions, is_first_pass: bool, lines: bytes) -> bytes:
    cleaner = cleaner_for(options)
    return _each_line(cleaner.first_pass if is_first_pass else cleaner.repair, lines)
