"""The options of `train-lm` and `generate`."""

from dataclasses import dataclass
from typing import Literal

from nlpkit.runtime.settings import Settings, setting

MAX_ORDER = 16


@dataclass(frozen=True)
class NgramOptions(Settings):
    order: int = setting(3, "Length of the longest n-grams.", minimum=1, maximum=MAX_ORDER)
    smoothing: Literal["kneser-ney", "none"] = setting(
        "kneser-ney", "Interpolated modified Kneser-Ney, or plain counts."
    )
    min_count: int = setting(1, "Count words that are rarer than this as <unk>.", minimum=1)
    split_sentences: bool = setting(False, "Model sentences, not whole documents.")


@dataclass(frozen=True)
class SamplingOptions(Settings):
    samples: int = setting(1, "Texts to write for each prompt.", minimum=1)
    max_words: int = setting(50, "Stop a text after adding this many tokens.", minimum=1)
    temperature: float = setting(1.0, "Lower favours likely words; 0 always takes the likeliest.", minimum=0)
    top_k: int | None = setting(None, "Draw from only this many of the likeliest words.", minimum=1)
    top_p: float = setting(
        1.0, "Draw from the fewest words that hold this share of the probability.", above=0, maximum=1
    )
    seed: int | None = setting(None, "Seed, to get the same texts again.", minimum=0)
