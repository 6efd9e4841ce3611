"""Repairs to a document's characters: mojibake, invisible characters, accents, OCR and Arabic spelling."""

import re
import unicodedata

import regex

from nlpkit.io.formats.hyphens import join_broken_words


def _high_half(start: int, end: int, *encodings: str) -> str:
    return "".join(bytes(range(start, end)).decode(encoding, "ignore") for encoding in encodings)


# UTF-8 read as a one-byte encoding shows as a lead character and then a follower.
MOJIBAKE_LEADS = "[Â-ôРСвβΞΟ√‚Γ├]"
MOJIBAKE_FOLLOWERS = f"[{_high_half(0x80, 0xC0, 'latin-1', 'cp1252', 'cp1251')}ÄÇ∂≠≤≥ø⌐\ufffd]"
# These are signs of it on their own: Windows quotes read as Latin-1, and leads whose follower became a space.
MOJIBAKE_SIGNS = r"[\x80-\x84\x86-\x9fÂÃ]"
# Starting with one set of characters lets the search skip the rest quickly.
_MOJIBAKE = re.compile(
    f"{MOJIBAKE_SIGNS[:-1]}{MOJIBAKE_LEADS[1:]}(?:(?<={MOJIBAKE_SIGNS})|{MOJIBAKE_FOLLOWERS})"
)
# ftfy is slow, and judges its input as a whole, so a long document goes to it in parts.
_PASSAGE = re.compile(r".{1,4000}+.*?(?:\Z|(?<=[!-~]) (?=[!-~]))", re.S)

# Joiners and variation selectors are spelling, and stay.
INVISIBLE = (
    r"[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"
    r"\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"  # soft hyphen, direction marks
)
_INVISIBLE = re.compile(INVISIBLE)
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*+[A-Za-z]")
# In Thai, Lao, Burmese and Khmer a zero-width space is the only mark between two words.
_WORD_BREAK = re.compile(r"(?<=[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff])\u200b")

OCR_SIGNS = r"[\ufb00-\ufb06ſ]"
_LIGATURE = re.compile(OCR_SIGNS)

_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff]+")
_STROKED = dict(zip("øØłŁđĐħĦ", "oOlLdDhH", strict=True))  # Unicode does not decompose these

_ARABIC_MARKS = re.compile(
    r"[\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed]+"
)
_ARABIC_SHAPES = re.compile(r"[\ufb50-\ufdef\ufe70-\ufefc]+")
_ARABIC_VARIANTS = dict(zip("أإآٱىیةک", "ااااييهك", strict=True))


def fix_mojibake(text: str) -> str:
    if text.isascii() or not _MOJIBAKE.search(text):
        return text
    import ftfy

    return _PASSAGE.sub(
        lambda part: ftfy.fix_encoding(part[0]) if _MOJIBAKE.search(part[0]) else part[0], text
    )


def drop_invisible(text: str) -> str:
    if text.isprintable():
        return text
    if "\x1b" in text:
        text = _TERMINAL_CODE.sub("", text)
    if "\u200b" in text:
        text = _WORD_BREAK.sub(" ", text)
    return _INVISIBLE.sub("", text)


def fix_ocr(text: str) -> str:
    """Undo ligatures, and join the words that line ends broke."""
    text = _LIGATURE.sub(_compatible, text)
    return join_broken_words(text) if "\v" in text else text


def strip_accents(text: str) -> str:
    """In other scripts a mark makes another letter, as in й and ガ, so it stays."""
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", _replace_each(bare, _STROKED))


def normalize_arabic(text: str) -> str:
    return _replace_each(_ARABIC_MARKS.sub("", _ARABIC_SHAPES.sub(_compatible, text)), _ARABIC_VARIANTS)


def _compatible(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0])


def _replace_each(text: str, replacements: dict[str, str]) -> str:
    # For a few characters this is many times faster than `str.translate`.
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text
