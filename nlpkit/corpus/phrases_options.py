"""The options of `phrases`."""

from dataclasses import dataclass
from typing import Literal

from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import Settings, setting

_THRESHOLDS = {"npmi": 0.5, "count": 100.0}


@dataclass(frozen=True)
class PhraseOptions(Settings):
    scoring: Literal["npmi", "count"] = setting(
        "npmi", "Normalised pointwise mutual information, or word2phrase's count score."
    )
    threshold: float | None = setting(
        None, "A pair must score above this. [default: 0.5 for npmi, 100 for count]"
    )
    min_count: int = setting(5, "A pair must occur this often.", minimum=1)
    passes: int = setting(1, "Learn again from the joined text, for longer phrases.", minimum=1, maximum=10)
    delimiter: str = setting("_", "What joins the words of a phrase.")

    @property
    def cutoff(self) -> float:
        return _THRESHOLDS[self.scoring] if self.threshold is None else self.threshold

    def check(self) -> None:
        if self.delimiter.split() != [self.delimiter] or not self.delimiter.isprintable():
            raise UsageError("--delimiter must be one or more visible characters, with no white space.")
        if self.scoring == "npmi" and not -1 <= self.cutoff < 1:
            raise UsageError(
                f"--threshold {self.cutoff:g} does not suit NPMI, which lies from -1 to 1. "
                "Give a value in that range, or use --scoring count."
            )
