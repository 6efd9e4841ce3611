"""The options of `plot`."""

import re
from dataclasses import dataclass
from typing import Literal

from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import Settings, refuse_given, setting

MAX_WORDS = 5000
_WORD_MAP_ONLY = ("words", "words_file", "neighbours", "analogy", "pair", "projection", "dim", "seed")
_HEEDED = {
    "heatmap": ("top", "rows", "first_row"),
    "words": ("top", *_WORD_MAP_ONLY),
    "attention": ("translate",),
}


def _size(size: str) -> str:
    match = re.fullmatch(r"(\d{3,4})x(\d{3,4})", size)
    if not match or not all(300 <= int(side) <= 8000 for side in match.groups()):
        raise ValueError(f"{size!r} is not a size such as 1200x900, with sides from 300 to 8000.")
    return size


def split_words(text: str) -> list[str]:
    """Commas separate words if there are any, so that a word may be a phrase."""
    return [word.strip() for word in text.split("," if "," in text else None) if word.strip()]


@dataclass(frozen=True)
class PlotOptions(Settings):
    kind: Literal["heatmap", "words", "zipf", "loss", "attention"] | None = setting(
        None, "What to draw. [default: heatmap for a matrix, words for vectors, zipf for text]"
    )
    top: int | None = setting(
        None,
        "Terms in a heat map (30), or frequent words in a word map (100 if no word is named).",
        short="-n",
        minimum=1,
        maximum=MAX_WORDS,
    )
    rows: int = setting(30, "Heat map: documents to show.", minimum=1, maximum=MAX_WORDS)
    first_row: int = setting(1, "Heat map: the first document to show.", minimum=1)
    words: tuple[str, ...] = setting(
        (), "Word map: words to show, between commas or spaces. Each use gets a colour.", metavar="WORDS"
    )
    words_file: str | None = setting(
        None, "Word map: words to show, one a line.", path="input", metavar="FILE"
    )
    neighbours: int = setting(0, "Word map: also show this many neighbours of each word.", minimum=0)
    analogy: tuple[str, ...] = setting(
        (), "Word map: arrows from A to B, and from C to the vectors' answer. Repeatable.", metavar="A,B,C"
    )
    pair: tuple[str, ...] = setting((), "Word map: an arrow from A to B. Repeatable.", metavar="A,B")
    projection: Literal["pca", "tsne"] = setting("pca", "Word map: how to flatten the vectors.")
    dim: int = setting(2, "Word map: 2 or 3 dimensions.", minimum=2, maximum=3)
    seed: int = setting(0, "Word map: the seed of t-SNE.", minimum=0, maximum=2**32 - 1)
    translate: str | None = setting(None, "Attention: the text for the model to translate.", metavar="TEXT")
    title: str | None = setting(None, "A title in place of the usual one.")
    size: str = setting("1200x900", "Width and height in pixels.", parse=_size, metavar="WxH")

    def check(self) -> None:
        for flag, values, size in (("--analogy", self.analogy, 3), ("--pair", self.pair, 2)):
            for value in values:
                if len(split_words(value)) != size:
                    raise UsageError(f"{flag} takes {size} words between commas or spaces, not {value!r}.")
        if self.neighbours and not (self.words or self.words_file):
            raise UsageError("--neighbours needs --words or --words-file.")

    def refuse_moot(self, kind: str) -> None:
        """Raise if an option was given that this kind of picture would ignore."""
        refuse_given(
            f"a plot of kind '{kind}'", self, allowed=("kind", "title", "size", *_HEEDED.get(kind, ()))
        )
