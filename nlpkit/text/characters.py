"""Characters as readers see them: a letter with its marks, or a whole emoji sequence."""

import regex

from nlpkit.runtime.strings import Strings
from nlpkit.text.languages import lower_case
from nlpkit.text.options import Span, TextOptions
from nlpkit.text.rules import is_word
from nlpkit.text.scan import Memo, scan

_CHARACTER = regex.compile(r"\X")
_NO_SPACE = regex.compile(r"[^\s\x1c-\x1f]+")


class Characters:
    """Cuts text into grapheme clusters, and leaves out white space. Threads may share it."""

    def __init__(self, options: TextOptions) -> None:
        self._options = options
        self._characters_of = Memo(self._cut_pieces)

    def text(self, lines: bytes) -> bytes:
        pieces = scan(lines)
        return pieces.join(self._characters_of(pieces.words))

    def spans(self, text: str) -> list[Span]:
        spans = []
        for run in _NO_SPACE.finditer(text):
            end = run.start()
            for character in _split(run[0]):
                start, end = end, end + len(character)
                if not self._options.drop_punct or is_word(character):
                    spans.append((self._cased(character), start, end))
        return spans

    def _cut_pieces(self, pieces: Strings) -> Strings:
        keep = is_word if self._options.drop_punct else None
        lines = [
            " ".join([each for run in piece.split() for each in filter(keep, _split(run))]) + "\n"
            for piece in pieces.tolist()
        ]
        return Strings.from_lines(self._cased("".join(lines)).encode())

    def _cased(self, text: str) -> str:
        return lower_case(text, self._options.lang) if self._options.lowercase else text


def _split(run: str) -> list[str]:
    return list(run) if run.isascii() else _CHARACTER.findall(run, concurrent=False)
