"""What taggers and language models work on: sentences, or whole documents, as tokens."""

import numpy as np

from nlpkit.io.streams import lines_of
from nlpkit.text.options import TextOptions
from nlpkit.text.scan import Scan
from nlpkit.text.sentences import sentence_spans
from nlpkit.text.tokenizer import tokenizer_for


def scan_sequences(text: TextOptions, split_sentences: bool, lines: bytes) -> tuple[Scan, np.ndarray]:
    """A line of tokens for each sequence, and the offsets of each document's sequences.

    A line of `--tokenized` text is never split.
    """
    if text.tokenized or not split_sentences:
        tokens = tokenizer_for(text).scan(lines)
        return tokens, np.arange(len(tokens.offsets))
    sentences: list[str] = []
    offsets = [0]
    for document in lines_of(lines):
        sentences += [
            document[start:end] for start, end in sentence_spans(document, text.lang, text.abbreviations)
        ]
        offsets.append(len(sentences))
    return tokenizer_for(text).scan("\n".join([*sentences, ""]).encode()), np.array(offsets)
