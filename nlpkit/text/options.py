"""The text options, shared by every command that tokenizes and stored in every model."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import Settings, setting
from nlpkit.text.languages import DEFAULT_LANGUAGE, language_code

# A token, and the start and end of the characters that it was made from.
Span = tuple[str, int, int]

# Commands that count words start from these, so that raw text just works.
WORD_DEFAULTS: dict[str, Any] = {"lowercase": True, "drop_punct": True}

# Entries may be quoted, and separated by commas or semicolons. Such a mark alone on a line is an entry.
_ENTRY = re.compile(r'"([^\s"]+)"|(^[,;]$|[^\s,;]+)')


def _word_list(words: str | os.PathLike[str] | Iterable[str]) -> tuple[str, ...]:
    """The words of a file or a collection. Options hold these and no path, so a model needs no other file."""
    if isinstance(words, str | os.PathLike):
        from nlpkit.io.streams import read_lines

        lines = (line for line in read_lines(words) if not line.lstrip().startswith(("# ", "#\t")))
        words = (entry[1] or entry[2] for line in lines for entry in _ENTRY.finditer(line))
    return tuple(sorted({part for word in words for part in str.split(word)}))


@dataclass(frozen=True)
class TextOptions(Settings):
    lang: str | None = setting(
        None, "Language code, such as de or ja. [default: English rules]", parse=language_code, metavar="CODE"
    )
    lowercase: bool = setting(False, "Lower-case the tokens.", off="keep-case")
    drop_punct: bool = setting(False, "Drop punctuation and symbols. Emoji stay.", off="keep-punct")
    remove_stopwords: bool = setting(False, "Drop the language's stop words. Negations stay.")
    stopwords: tuple[str, ...] | None = setting(
        None, "Drop the words listed in this file.", parse=_word_list, path="input", metavar="FILE"
    )
    stem: bool = setting(False, "Reduce words to their lower-case Snowball stems.")
    lemmatize: bool = setting(False, "Reduce words to their dictionary forms.")
    abbreviations: tuple[str, ...] | None = setting(
        None,
        "A file of more words that keep their period and end no sentence.",
        parse=_word_list,
        path="input",
        metavar="FILE",
    )
    tokenized: bool = setting(False, "The input is tokens: split on spaces and tabs, and change nothing.")

    @property
    def language(self) -> str:
        return self.lang or DEFAULT_LANGUAGE

    def word_changes(self) -> list[str]:
        """The flags in force that drop or rewrite whole words."""
        names = ("remove_stopwords", "stopwords", "stem", "lemmatize")
        return ["--" + name.replace("_", "-") for name in names if getattr(self, name)]

    def check(self) -> None:
        if self.stem and self.lemmatize:
            raise UsageError("Choose one of --stem and --lemmatize.")
        if self.tokenized:
            for flag in self.word_changes() + ["--abbreviations"] * bool(self.abbreviations):
                raise UsageError(f"--tokenized changes nothing, so it cannot go with {flag}.")
            # Some commands have these on by default.
            object.__setattr__(self, "lowercase", False)
            object.__setattr__(self, "drop_punct", False)
        if self.lang not in (None, DEFAULT_LANGUAGE):
            self._check_language()

    def _check_language(self) -> None:
        """Each of these refuses a language that its library lacks."""
        if self.remove_stopwords:
            from nlpkit.text.stopwords import builtin_stopwords

            builtin_stopwords(self.language)
        if self.stem:
            from nlpkit.text.stems import stemmer_for

            stemmer_for(self.language)
        if self.lemmatize:
            from nlpkit.text.lemmas import lemmatizer_for

            lemmatizer_for(self.language)


@dataclass(frozen=True)
class UnitOptions(Settings):
    """What `tokenize` cuts text into."""

    unit: Literal["word", "sentence", "char"] = setting(
        "word", "Words; sentences as written, one a line; or characters."
    )
    split_sentences: bool = setting(False, "Write a line for each sentence, not each document.")
    model: str | None = setting(
        None,
        "Cut into subwords with a tokenizer.json, or a pretrained model's tokenizer.",
        path="input",
        metavar="FILE|NAME",
    )

    def check(self) -> None:
        if self.model is not None and self.unit != "word":
            raise UsageError(f"--model cuts text into subwords, so it cannot go with --unit {self.unit}.")

    def check_with(self, text: TextOptions) -> None:
        """Refuse text options that would have no effect on this unit."""
        if self.model is None and self.unit == "word":
            return
        moot = text.word_changes() + ["--tokenized"] * text.tokenized
        moot += ["--drop-punct"] * (text.drop_punct and self.unit != "char")
        if moot:
            unit = "--model" if self.model else f"--unit {self.unit}"
            hint = " For each sentence's words, use --split-sentences." * (self.unit == "sentence")
            raise UsageError(f"{moot[0]} applies to words, so it cannot go with {unit}.{hint}")


@dataclass(frozen=True)
class SubwordOptions(Settings):
    """How `train-tokenizer` learns."""

    method: Literal["bpe", "wordpiece", "unigram"] = setting(
        "bpe", "Byte-pair encoding, BERT's WordPiece, or SentencePiece's unigram model."
    )
    vocab_size: int = setting(
        16_000, "The most tokens in the vocabulary, special ones included.", minimum=2, maximum=2_000_000
    )
    min_count: int | None = setting(
        None, "Merge no pair that is rarer than this (bpe and wordpiece). [default: 2]", minimum=1
    )
    lowercase: bool = setting(False, "Make the tokenizer lower-case its input.", off="keep-case")
    special_token: tuple[str, ...] = setting((), "Reserve a token that is never split.", metavar="TOKEN")

    def check(self) -> None:
        if self.method == "unigram" and self.min_count is not None:
            raise UsageError("--min-count applies to merges, and --method unigram makes none.")
        for token in self.special_token:
            if token.split() != [token]:
                raise UsageError(f"--special-token {token!r} is empty or holds white space.")
