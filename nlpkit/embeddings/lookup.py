"""Find the vector for a word as a user types it."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from nlpkit.embeddings.vectors import WordVectors
from nlpkit.io.output import PathLike
from nlpkit.io.streams import read_lines
from nlpkit.runtime.errors import NlpkitError, did_you_mean
from nlpkit.runtime.progress import count, log

_LONGEST_SUGGESTED = 40
_ALPHABET_WORDS = 2000
_FUZZY_WORDS = 50_000
_COUNTED_WORD = re.compile(r"(\S+)[ \t,;]+\d+")  # a line of word2vec's or GloVe's vocabulary file


class UnknownWordError(NlpkitError):
    """Close spellings are looked for only if the message is shown."""

    def __init__(self, vectors: WordVectors, word: str, cause: str = "is not in the vocabulary") -> None:
        super().__init__(word)
        self.vectors, self.word = vectors, word
        self.brief = f"{word[:200]!r} {cause}."

    def __str__(self) -> str:
        return self.brief + _suggestions(self.vectors, self.word)


@dataclass(frozen=True)
class Term:
    """What a typed word or phrase stands for."""

    vector: np.ndarray
    rows: tuple[int, ...]  # of the vocabulary words that it is made of
    read_as: str
    unseen: bool = False  # made from character n-grams

    @property
    def direction(self) -> np.ndarray:
        vector = self.vector.astype(np.float64)
        length = np.sqrt(vector @ vector)
        if not 0 < length < np.inf:
            raise NlpkitError(f"The vector of {self.read_as!r} is {'not finite' if length else 'all zeros'}.")
        return (vector / length).astype(np.float32)


def find_row(vectors: WordVectors, word: str) -> int | None:
    """The row of the word as typed, or else as the model's text options would have written it."""
    return next((vectors.index[form] for form in _forms(vectors, word) if form in vectors.index), None)


def listed_rows(vectors: WordVectors, words: Iterable[str] | PathLike, flag: str) -> list[int]:
    """The rows of some words, or of a file's: one a line, with or without a count. Unknown ones are noted."""
    lines = read_lines(words) if isinstance(words, str | os.PathLike) else words
    found = {word: _listed_row(vectors, word) for word in map(str.strip, lines) if word}
    unknown = [word for word, row in found.items() if row is None]
    if len(unknown) == len(found):
        raise NlpkitError(f"{flag}: no word of the list is in the vocabulary. Give one word a line.")
    if unknown:
        log.warning(f"{flag}: the vocabulary lacks {count(len(unknown), 'word')}, such as {unknown[0]!r}.")
    return [row for row in found.values() if row is not None]


def _listed_row(vectors: WordVectors, line: str) -> int | None:
    row, counted = find_row(vectors, line), _COUNTED_WORD.fullmatch(line)
    return find_row(vectors, counted[1]) if row is None and counted else row


def find_word(vectors: WordVectors, word: str) -> Term:
    """A vocabulary word; else the mean direction of a phrase's words; else a vector made of n-grams."""
    if (row := find_row(vectors, word)) is not None:
        return Term(vectors.matrix[row], (row,), vectors.words[row])
    if not word.strip():
        raise NlpkitError("The query is blank.")
    tokens = _tokens(vectors, word)
    if not tokens:
        raise UnknownWordError(
            vectors, word, "is left out by the text options that the model was trained with"
        )
    terms = [_find_token(vectors, token) for token in tokens]
    if len(terms) == 1:
        return terms[0]
    return Term(
        np.mean([term.direction for term in terms], axis=0),
        tuple(row for term in terms for row in term.rows),
        " + ".join(term.read_as for term in terms),
        any(term.unseen for term in terms),
    )


def _forms(vectors: WordVectors, word: str) -> Iterator[str]:
    """Cheap forms come first, since the tokenizer takes longer to start than a query to answer."""
    yield word
    text = vectors.text
    if text is None or text.tokenized or text.lowercase:
        lowered = word.lower()
        joined = "_".join(word.split())
        if not _changes_words(vectors):
            yield from (joined, lowered, joined.lower(), unicodedata.normalize("NFC", lowered))
    yield "_".join(_tokens(vectors, word))


def _changes_words(vectors: WordVectors) -> bool:
    return vectors.text is not None and (vectors.text.stem or vectors.text.lemmatize)


def _tokens(vectors: WordVectors, phrase: str) -> list[str]:
    if vectors.text is None or vectors.text.tokenized:
        return phrase.split()
    from nlpkit.text.tokenizer import tokenizer_for

    return tokenizer_for(vectors.text).tokens(phrase.encode(errors="replace").decode())


def _find_token(vectors: WordVectors, token: str) -> Term:
    has_options = vectors.text is not None and not vectors.text.tokenized
    for form in (token,) if has_options else (token, token.lower()):
        if (row := vectors.index.get(form)) is not None:
            return Term(vectors.matrix[row], (row,), form)
    if vectors.subwords is None:
        raise UnknownWordError(vectors, token)
    (vector,), (known,) = vectors.subwords.compose([token])
    if not known:
        raise UnknownWordError(
            vectors, token, "is not in the vocabulary, and none of its n-grams was trained"
        )
    return Term(vector, (), token, unseen=True)


def _suggestions(vectors: WordVectors, word: str) -> str:
    """Words one edit away, the likeliest slips first; failing that, frequent words that look alike."""
    if len(word) > _LONGEST_SUGGESTED:
        return ""
    alphabet = ["", *set("".join(vectors.words[:_ALPHABET_WORDS]))]
    cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
    swaps = {start + rest[1::-1] + rest[2:] for start, rest in cuts}
    edits = {start + letter + rest[skip:] for start, rest in cuts for letter in alphabet for skip in (0, 1)}
    close: list[str] = []
    for candidates in ({word}, swaps, edits):
        cased = {form for each in candidates for form in (each, each.lower(), each.title(), each.upper())}
        close += sorted((cased & vectors.index.keys()) - set(close), key=vectors.index.__getitem__)
    if close:
        return f" Did you mean {' or '.join(map(repr, close[:3]))}?"
    alike = (other for other in vectors.words[:_FUZZY_WORDS] if abs(len(other) - len(word)) <= 2)
    return did_you_mean(word, alike)
