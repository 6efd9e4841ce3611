"""The one tokenizer: the compiled scan, with the rules applied once to each distinct piece."""

import re
from functools import cached_property, lru_cache

import numpy as np
import regex

from nlpkit.runtime.progress import log
from nlpkit.runtime.strings import Strings
from nlpkit.text.languages import SEGMENTED_LANGUAGES, lower_case
from nlpkit.text.options import Span, TextOptions
from nlpkit.text.rules import UNSPACED, WordRules, is_word
from nlpkit.text.scan import Memo, Scan, scan
from nlpkit.text.shapes import ShapeCutter
from nlpkit.text.word_forms import WordForms

GAP = "\0"  # the reader refuses this character, so no text holds it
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
        self._tokens_of = Memo(self._tokenize_pieces)
        self._forms_of = Memo(self._final_forms)
        self._may_advise = options.lang not in SEGMENTED_LANGUAGES and not options.tokenized

    def scan(self, lines: bytes) -> Scan:
        """Each line's tokens, as numbers."""
        self._advise_segmenter(lines)
        pieces = scan(lines)
        if self.options.tokenized:
            return pieces
        return pieces.substitute(scan(self._tokens_of(pieces.words).data))

    def scan_with_gaps(self, lines: bytes) -> Scan:
        """Like `scan`, but the word `GAP` stands for each token that the options drop."""
        if not (self.options.drop_punct or self.options.remove_stopwords or self.options.stopwords):
            return self.scan(lines)
        uncut = TextOptions(lang=self.options.lang, abbreviations=self.options.abbreviations)
        every_token = tokenizer_for(uncut).scan(lines)
        finished = self._tokens_of(every_token.words)
        blanks = finished.offsets[:-1][np.diff(finished.offsets) == 1]
        return every_token.substitute(scan(np.insert(finished.data, blanks, ord(GAP))))

    def text(self, lines: bytes) -> bytes:
        """Each line's tokens, joined by spaces."""
        self._advise_segmenter(lines)
        pieces = scan(lines)
        return pieces.join(None if self.options.tokenized else self._tokens_of(pieces.words))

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
    def _cut(self) -> ShapeCutter:
        return ShapeCutter(self._rules, self._kept_part)

    def _tokenize_pieces(self, pieces: Strings) -> Strings:
        """For each piece of text between spaces, its finished tokens joined by spaces."""
        lines = self._cut(pieces)
        if self.options.lowercase:
            lines = lower_case(lines.decode(), self.options.lang).encode()
        if self._word_forms is not None:
            tokens = scan(lines)
            lines = tokens.join(self._forms_of(tokens.words))
        return Strings.from_lines(lines)

    def _final_forms(self, tokens: Strings) -> Strings:
        assert self._word_forms is not None
        return Strings.from_list(self._word_forms(tokens.tolist()))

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


def without_gaps(words: Strings) -> Strings:
    """The words with `GAP` made empty, which `Scan.join` leaves out."""
    gaps = np.flatnonzero(words.data == ord(GAP))
    return Strings(np.delete(words.data, gaps), words.offsets - np.searchsorted(gaps, words.offsets))


@lru_cache(maxsize=4)
def tokenizer_for(options: TextOptions) -> Tokenizer:
    """This process's tokenizer for the options, so that its shards share what it has learnt."""
    return Tokenizer(options)


def tokenize_lines(options: TextOptions, lines: bytes) -> bytes:
    return tokenizer_for(options).text(lines)
