"""The text options, shared by every command that tokenizes and stored in every model."""

from dataclasses import dataclass
from typing import Any

from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import Settings, setting

# Commands that count words start from these, so that raw text just works.
WORD_DEFAULTS: dict[str, Any] = {"lowercase": True, "drop_punct": True}


@dataclass(frozen=True)
class TextOptions(Settings):
    lang: str | None = setting(None, "Language code, such as en, de or ja.", metavar="CODE")
    lowercase: bool = setting(False, "Lower-case the tokens.", off="keep-case")
    drop_punct: bool = setting(False, "Drop punctuation tokens.", off="keep-punct")
    remove_stopwords: bool = setting(False, "Drop the language's stop words. Negations stay.")
    stem: bool = setting(False, "Reduce words to their Snowball stems.")
    lemmatize: bool = setting(False, "Reduce words to their dictionary forms.")
    tokenized: bool = setting(False, "The input is tokens: split on spaces and tabs, and change nothing.")

    def check(self) -> None:
        if self.stem and self.lemmatize:
            raise UsageError("Choose one of --stem and --lemmatize.")
