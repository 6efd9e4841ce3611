"""The options of `train-tagger`."""

from dataclasses import dataclass
from typing import Literal

from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import Settings, setting


@dataclass(frozen=True)
class TaggerOptions(Settings):
    method: Literal["crf", "hmm"] = setting("crf", "A conditional random field, or a hidden Markov model.")
    tag_column: str | None = setting(
        None,
        "The tags' column: a number from 1, or a CoNLL-U name such as xpos. [default: upos, or the last]",
        parse=lambda column: str(column).lower(),
        metavar="COLUMN",
    )
    vectors: str | None = setting(None, "Use these word vectors as features.", path="input", metavar="FILE")
    epochs: int | None = setting(
        None, "Passes of the CRF over the sentences. [default: 12; more for little data]", minimum=1
    )
    seed: int | None = setting(
        None, "Seed, to get the same model again. The CRF then trains on one thread.", minimum=0
    )

    def check(self) -> None:
        if self.method == "hmm" and (self.vectors is not None or self.epochs is not None):
            raise UsageError(
                "--vectors and --epochs are for --method crf; a hidden Markov model only counts."
            )
