"""The options of `clean`."""

import re
from dataclasses import dataclass
from typing import Literal

from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import Settings, setting
from nlpkit.text.languages import language_code
from nlpkit.text.patterns import MASK

Action = Literal["keep", "remove", "mask"]


@dataclass(frozen=True)
class CleanOptions(Settings):
    urls: Action = setting("remove", "Web addresses; the mask is <URL>.")
    emails: Action = setting("keep", "E-mail addresses; the mask is <EMAIL>.")
    phones: Action = setting("keep", "Phone numbers; the mask is <PHONE>.")
    numbers: Action = setting("keep", "Numbers that are not part of a word; the mask is <NUMBER>.")
    handles: Action = setting("keep", "Names such as @ada; the mask is <HANDLE>.")
    emoji: Action = setting("keep", "Emoji; the mask is <EMOJI>.")
    lowercase: bool = setting(False, "Lower-case the text.", off="keep-case")
    lang: str | None = setting(
        None, "Language code for --lowercase: in tr and az, I becomes ı.", parse=language_code, metavar="CODE"
    )
    drop_punct: bool = setting(False, "Drop punctuation, except in don't and 3.14.", off="keep-punct")
    strip_accents: bool = setting(False, "Strip accents from Latin and Greek letters.")
    nfkc: bool = setting(False, "Fold look-alike forms, such as full-width letters and ², by NFKC.")
    fix_ocr: bool = setting(
        False, "Undo ligatures, and join words that were hyphenated over line ends in a document."
    )
    normalize_arabic: bool = setting(False, "Drop Arabic diacritics and tatweel, and unify letter variants.")
    remove_pattern: tuple[str, ...] = setting((), "Remove what this matches. Repeats.", metavar="REGEX")
    mask_pattern: tuple[str, ...] = setting(
        (), "Replace what REGEX matches by <NAME>. Repeats.", metavar="NAME=REGEX"
    )
    dedupe: bool = setting(False, "Drop documents that repeat an earlier one after cleaning.")
    min_words: int | None = setting(None, "Drop documents with fewer words.", minimum=0, metavar="N")
    max_words: int | None = setting(None, "Drop documents with more words.", minimum=1, metavar="N")

    def check(self) -> None:
        if self.max_words is not None and (self.min_words or 0) > self.max_words:
            raise UsageError("--min-words is above --max-words, so nothing would be left.")
        for pattern, _ in self.substitutions():
            import regex

            try:
                regex.compile(pattern)
            except regex.error as error:
                raise UsageError(f"{pattern!r} is not a valid regular expression: {error}.") from None

    def substitutions(self) -> list[tuple[str, str]]:
        """The user's patterns, each with what replaces its matches."""
        pairs = [(pattern, "") for pattern in self.remove_pattern]
        for entry in self.mask_pattern:
            name, _, pattern = entry.partition("=")
            if not pattern or not re.fullmatch(MASK, mask := f"<{name.upper()}>"):
                raise UsageError(
                    f"--mask-pattern takes NAME=REGEX, such as 'TICKET=T-[0-9]+', not {entry!r}."
                )
            pairs.append((pattern, mask))
        return pairs
