"""The one tokenizer. `spans` is its plain definition, and `bulk` gives the same for large blocks."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import regex

from nlpkit.runtime.progress import log
from nlpkit.text.languages import SEGMENTED_LANGUAGES, lower_case
from nlpkit.text.options import Span, TextOptions
from nlpkit.text.rules import UNSPACED, WordRules, is_word
from nlpkit.text.word_forms import WordForms

if TYPE_CHECKING:
    from nlpkit.text.bulk import BulkTokenizer
    from nlpkit.text.scan import Scan

GAP = "\0"  # stands for a dropped token; the reader refuses this character, so no text holds it
SMALL_BYTES = 30_000  # less than this is tokenized sooner than the compiled code loads
_PIECE = re.compile(r"[^ \t-\r]+")
_UNSPACED = regex.compile(UNSPACED, regex.V1)
_SAMPLE_BYTES = 600


class Tokenizer:
    """Turns lines of UTF-8 text into tokens. Threads may share it."""

    def __init__(self, options: TextOptions) -> None:
        self.options = options
        self._rules = WordRules(options.lang, options.abbreviations or ())
        self._word_forms = WordForms(options, self._rules) if options.word_changes() else None
        self._spans_of = lru_cache(1 << 17)(self._piece_spans)
        self._may_advise = options.lang not in SEGMENTED_LANGUAGES and not options.tokenized

    def scan(self, lines: bytes) -> "Scan":
        """Each line's tokens, as numbers."""
        self._advise_segmenter(lines)
        return self._bulk.scan(lines)

    def scan_with_gaps(self, lines: bytes) -> "Scan":
        """Like `scan`, but the word `GAP` stands for each token that the options drop."""
        if not (self.options.drop_punct or self.options.remove_stopwords or self.options.stopwords):
            return self.scan(lines)
        return self._bulk.finish_with_gaps(self._as_written.scan(lines), GAP)

    def text(self, lines: bytes) -> bytes:
        """Each line's tokens, joined by spaces."""
        self._advise_segmenter(lines)
        if len(lines) >= SMALL_BYTES:
            return self._bulk.text(lines)
        return "\n".join([" ".join(self.tokens(line)) for line in lines.decode().split("\n")]).encode()

    def json_spans(self, lines: bytes) -> Iterator[tuple[bytes, bytes]]:
        """For each line, the items of two JSON arrays: its tokens, and their starts and ends."""
        return self._bulk.json_spans(lines, self._as_written.scan(lines))

    def tokens(self, text: str) -> list[str]:
        """The tokens of one short text, such as a query."""
        return [token for token, _, _ in self.spans(text)]

    def spans(self, text: str) -> list[Span]:
        """Each token, with the start and end of the characters of `text` that it was made from."""
        spans = []
        for piece in _PIECE.finditer(text):
            at = piece.start()
            for token, start, end in self._spans_of(piece[0]):
                spans.append((token, at + start, at + end))
        return spans

    def _piece_spans(self, piece: str) -> list[Span]:
        if self.options.tokenized:
            return [(piece, 0, len(piece))]
        tokens, places, at = [], [], 0
        for part in self._rules.split(piece):
            if token := self._kept_part(part):
                tokens.append(lower_case(token, self.options.lang) if self.options.lowercase else token)
                places.append((at, at + len(token)))
            at += len(part)
        if self._word_forms is not None:
            tokens = self._word_forms(tokens)
        return [(token, start, end) for token, (start, end) in zip(tokens, places, strict=True) if token]

    def _kept_part(self, token: str) -> str:
        if not self.options.drop_punct:
            return token.strip()
        # An initial loses its period, so that "vitamin C." and "vitamin C" count as the same words.
        return "" if not is_word(token) else token[0] if token[1:] == "." else token

    @cached_property
    def _bulk(self) -> "BulkTokenizer":
        from nlpkit.text.bulk import BulkTokenizer

        return BulkTokenizer(self.options, self._rules, self._kept_part, self._word_forms)

    @property
    def _as_written(self) -> "Tokenizer":
        """The tokenizer that cuts alike, but drops and changes nothing."""
        options = self.options
        return tokenizer_for(
            TextOptions(lang=options.lang, abbreviations=options.abbreviations, tokenized=options.tokenized)
        )

    def _advise_segmenter(self, lines: bytes) -> None:
        if not self._may_advise:
            return
        sample = lines[:_SAMPLE_BYTES].decode(errors="ignore")
        if 2 * len(_UNSPACED.findall(sample)) > len(sample):
            self._may_advise = False
            log.info(
                "This script is written without spaces. To get words, name a segmenter with "
                f"--lang {'|'.join(SEGMENTED_LANGUAGES)}; or use character n-grams."
            )


@lru_cache(maxsize=4)
def tokenizer_for(options: TextOptions) -> Tokenizer:
    """This process's tokenizer for the options, so that its shards share what it has learnt."""
    return Tokenizer(options)
