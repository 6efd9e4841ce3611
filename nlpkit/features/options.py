"""The options of `vectorize`, which every fitted matrix stores."""

import math
import re
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, Literal

from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import Settings, flag_of, setting

LONGEST_NGRAM = 16
PER_TOKEN_METHODS = ("onehot", "index")
_PRUNING = ("min_df", "max_df", "max_features")
# The options that only some methods use.
_METHODS_USING = {
    "tf": ("tfidf", "tf", "lsa"),
    "idf": ("tfidf", "lsa"),
    "k1": ("bm25",),
    "b": ("bm25",),
    "dim": ("lsa",),
    **dict.fromkeys(
        ("norm", "ngrams", "adjacent", "hash_buckets"), ("tfidf", "count", "binary", "tf", "bm25", "lsa")
    ),
}


def parse_ngrams(value: Any) -> str:
    """A range of lengths, such as "1-2", from a number, a pair or text."""
    text = "-".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    match = re.fullmatch(r"([0-9]{1,4})(?: *[-:,] *([0-9]{1,4}))?", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= LONGEST_NGRAM:
        raise ValueError(f"{value!r} is not a length or range, such as 2 or 1-3, from 1 to {LONGEST_NGRAM}.")
    return f"{int(match[1])}-{int(match[2] or match[1])}"


def ngram_lengths(ngrams: str) -> range:
    shortest, longest = map(int, ngrams.split("-"))
    return range(shortest, longest + 1)


def parse_frequency(value: Any) -> str:
    """A number of documents, "5", or a share of them, "50%"."""
    text = str(value).strip()
    if re.fullmatch(r"[0-9]{1,18}", text) and int(text) > 0:
        return str(int(text))
    if re.fullmatch(r"(?=\.?[0-9])[0-9]{0,3}(\.[0-9]{1,18})?%", text) and Fraction(text[:-1]) <= 100:
        return text
    raise ValueError(f"{value!r} is neither a number of documents, such as 5, nor a share, such as 50%.")


def _in_documents(frequency: str, documents: int) -> Fraction:
    return Fraction(frequency[:-1]) * documents / 100 if frequency.endswith("%") else Fraction(frequency)


@dataclass(frozen=True)
class TermOptions(Settings):
    """Which terms are counted."""

    ngrams: str = setting("1-1", "Lengths of the terms, such as 2 or 1-3.", parse=parse_ngrams, metavar="N-M")
    adjacent: bool = setting(False, "Form no n-gram across a dropped stop word or punctuation mark.")
    min_df: str = setting(
        "1",
        "Drop terms in fewer documents than this, such as 5 or 1%.",
        parse=parse_frequency,
        metavar="N|P%",
    )
    max_df: str = setting(
        "100%", "Drop terms in more documents than this.", parse=parse_frequency, metavar="N|P%"
    )
    max_features: int | None = setting(None, "Keep only this many of the most frequent terms.", minimum=1)

    def vectorizing(self, **weights: Any) -> "VectorizeOptions":
        """The options that give these terms those weights."""
        terms = {field.name: getattr(self, field.name) for field in fields(TermOptions)}
        return VectorizeOptions(**terms, **weights)

    @property
    def lengths(self) -> range:
        return ngram_lengths(self.ngrams)

    def document_range(self, documents: int) -> tuple[int, int]:
        """The least and the most documents, of so many, that a term may be in."""
        least, most = (_in_documents(each, documents) for each in (self.min_df, self.max_df))
        return max(1, math.ceil(least)), math.floor(most)


@dataclass(frozen=True)
class VectorizeOptions(TermOptions):
    analyzer: Literal["word", "char"] = setting("word", "Make terms of words or of characters.")
    hash_buckets: int | None = setting(
        None, "Hash terms into this many columns, and keep no vocabulary.", minimum=1, maximum=2**31 - 1
    )
    method: Literal["tfidf", "count", "binary", "tf", "bm25", "onehot", "index", "lsa"] = setting(
        "tfidf", "What the matrix holds."
    )
    tf: Literal["raw", "relative", "log"] | None = setting(
        None, "Term frequency: count, count/length or 1 + ln(count). [default: raw; relative for tf]"
    )
    idf: Literal["smooth", "plain"] = setting("smooth", "IDF: ln((1 + N)/(1 + df)) + 1, or ln(N/df).")
    norm: Literal["l2", "l1", "none"] | None = setting(
        None, "Scale each row to unit length. [default: l2 for tfidf and lsa, else none]"
    )
    k1: float = setting(1.5, "BM25: how slowly repeats of a term lose weight.", minimum=0, maximum=1e6)
    b: float = setting(0.75, "BM25: how much long documents are held back.", minimum=0, maximum=1)
    dim: int = setting(100, "LSA: number of dimensions.", minimum=1, maximum=4096)
    seed: int = setting(0, "LSA: seed of the random start.", minimum=0)

    def check(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value == field.default or (field.name, value) == ("norm", "none"):
                continue
            if self.method not in _METHODS_USING.get(field.name, (self.method,)):
                raise UsageError(f"{flag_of(field)} does not apply to --method {self.method}.")
            if self.hash_buckets and field.name in _PRUNING:
                raise UsageError(f"{flag_of(field)} needs a vocabulary, and --hash-buckets keeps none.")
        if self.adjacent and self.analyzer == "char":
            raise UsageError("--adjacent applies to n-grams of words, not of characters.")

    @property
    def tf_form(self) -> str:
        own = {"binary": "binary", "bm25": "bm25", "tf": "relative"}
        return self.tf or own.get(self.method, "raw")

    @property
    def norm_form(self) -> str:
        return self.norm or ("l2" if self.method in ("tfidf", "lsa") else "none")
