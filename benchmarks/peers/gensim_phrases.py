"""TOKENS OUTPUT: learn phrases by NPMI, and join them."""

import sys
from pathlib import Path

from gensim.models.phrases import Phrases


def documents():
    with Path(sys.argv[1]).open(encoding="utf-8") as lines:
        yield from map(str.split, lines)


phrases = Phrases(documents(), min_count=5, threshold=0.5, scoring="npmi").freeze()
with Path(sys.argv[2]).open("w", encoding="utf-8") as output:
    output.writelines(" ".join(phrases[words]) + "\n" for words in documents())
