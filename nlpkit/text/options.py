"""The text options, shared by every command that tokenizes and stored in every model."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import Settings, setting
from nlpkit.text.languages import DEFAULT_LANGUAGE, language_code

# Commands that count words start from these, so that raw text just works.
WORD_DEFAULTS: dict[str, Any] = {"lowercase": True, "drop_punct": True}


def _word_list(words: str | os.PathLike[str] | Iterable[str]) -> tuple[str, ...]:
    """The words of a file or a collection. Options hold these and no path, so a model needs no other file."""
    if isinstance(words, str | os.PathLike):
        from nlpkit.io.streams import read_lines

        lines = (line for line in read_lines(words) if not line.lstrip().startswith(("# ", "#\t")))
        words = (
            word.strip('"') for line in lines for word in line.replace(",", " ").replace(";", " ").split()
        )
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
