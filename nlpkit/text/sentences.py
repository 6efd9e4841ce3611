"""Sentence boundaries, by rules."""

import re
from collections.abc import Iterable

_END = re.compile(r"""[.!?]+["'”’)\]]*(?=\s)""")


def sentence_spans(
    text: str, lang: str | None = None, abbreviations: Iterable[str] | None = None
) -> list[tuple[int, int]]:
    spans, start = [], 0
    for end in [*(match.end() for match in _END.finditer(text)), len(text)]:
        if sentence := text[start:end].lstrip():
            start = end - len(sentence)
            spans.append((start, start + len(sentence.rstrip())))
        start = end
    return spans
