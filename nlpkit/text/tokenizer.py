"""The one tokenizer: the compiled scan, with the rules applied once to each distinct piece."""

import re
from functools import lru_cache

from nlpkit.runtime.strings import Strings
from nlpkit.text.options import TextOptions
from nlpkit.text.scan import Memo, Scan, scan

_TOKEN = re.compile(r"\w+|\S")


class Tokenizer:
    """Turns lines of UTF-8 text into tokens. Threads may share it."""

    def __init__(self, options: TextOptions) -> None:
        self.options = options
        self._tokens_of = Memo(self._apply_rules)

    def scan(self, lines: bytes) -> Scan:
        """Each line's tokens, as numbers."""
        pieces = scan(lines)
        if self.options.tokenized:
            return pieces
        return pieces.substitute(scan(self._tokens_of(pieces.words).data))

    def text(self, lines: bytes) -> bytes:
        """Each line's tokens, joined by spaces."""
        pieces = scan(lines)
        return pieces.join(None if self.options.tokenized else self._tokens_of(pieces.words))

    def tokens(self, text: str) -> list[str]:
        """The tokens of one short text, such as a query."""
        return [token.decode() for token in self.text(text.encode() + b"\n").split()]

    def _apply_rules(self, pieces: Strings) -> Strings:
        """For each piece of text between spaces, its finished tokens joined by spaces."""
        lines = []
        for piece in pieces.tolist():
            tokens = [piece] if piece.isalpha() else _TOKEN.findall(piece)
            if self.options.drop_punct:
                tokens = [token for token in tokens if token[0].isalnum()]
            line = " ".join(tokens)
            lines.append(line.lower() if self.options.lowercase else line)
        return Strings.from_list(lines)


@lru_cache(maxsize=4)
def tokenizer_for(options: TextOptions) -> Tokenizer:
    """This process's tokenizer for the options, so that its shards share what it has learnt."""
    return Tokenizer(options)


def tokenize_lines(options: TextOptions, lines: bytes) -> bytes:
    return tokenizer_for(options).text(lines)
