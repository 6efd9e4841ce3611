"""Choose the settings that the user left open, from the method and the corpus's size."""

from dataclasses import dataclass
from typing import Any

from nlpkit.embeddings.training.options import TrainOptions

_REFERENCE_TOKENS = 20_000_000
# For a corpus of that size.
_WINDOW_AND_EPOCHS = {
    "skipgram": (5, 11),
    "cbow": (8, 14),
    "fasttext": (5, 6),
    "fasttext-cbow": (8, 10),
    "glove": (15, 20),
    "svd": (5, 1),
}
_MAX_EPOCHS = 100
_MIN_SAMPLED_TOKENS = 10_000  # below this, every word is frequent by its share


@dataclass(frozen=True)
class Chosen:
    """`TrainOptions` with every value settled. Those that the method does not use keep a placeholder."""

    options: TrainOptions
    dim: int
    window: int
    epochs: int
    learning_rate: float
    loss: str
    negative: int
    negative_power: float
    sample: float
    min_n: int
    max_n: int
    hash_buckets: int
    x_max: float

    @property
    def has_subwords(self) -> bool:
        return self.options.has_subwords

    def to_json(self) -> dict[str, Any]:
        """The settings in force."""
        unused = self.options.unused()
        return {
            name: vars(self).get(name, given)
            for name, given in self.options.to_json().items()
            if name not in unused
        }

    def flags(self) -> str:
        """The options that would repeat these choices."""
        settings = self.to_json().items()
        return " ".join(
            f"--{name.replace('_', '-')} {value}" for name, value in settings if value is not None
        )


def choose(options: TrainOptions, tokens: int) -> Chosen:
    given = {name: value for name, value in options.to_json().items() if value is not None}
    defaults = _defaults(options, tokens)
    if "min_n" in given:
        defaults["max_n"] = max(defaults["max_n"], given["min_n"])
    if "max_n" in given:
        defaults["min_n"] = min(defaults["min_n"], given["max_n"])
    return Chosen(options, **{name: given.get(name, value) for name, value in defaults.items()})


def _defaults(options: TrainOptions, tokens: int) -> dict[str, Any]:
    """A smaller corpus gets more passes, at a gentler rate, and keeps more of its frequent words."""
    scarcity = _REFERENCE_TOKENS / tokens
    window, epochs = _WINDOW_AND_EPOCHS[options.method]
    rate = 0.05 if options.is_cbow or not options.predicts else min(max(0.06 / scarcity**0.2, 0.025), 0.05)
    sample, negative = max(1e-4 * scarcity**0.6, 1e-5), 11  # with the true word, two blocks of the kernel
    if options.method == "skipgram":  # its steps are noisier, because a whole span shares its noise words
        rate, sample, negative = min(rate, 0.04), 2 * sample, 6
    return {
        "dim": 100,
        "window": window,
        "epochs": min(max(round(epochs * scarcity**0.3), epochs // 2), _MAX_EPOCHS),
        # A tree or a full softmax pushes an input by more outputs at once.
        "learning_rate": round(rate if options.loss in (None, "negative") else rate / 2, 3),
        "loss": "negative",
        "negative": negative,
        "negative_power": 0.5,
        "sample": float(f"{sample:.0e}") if tokens > _MIN_SAMPLED_TOKENS else 0.0,
        "min_n": 3,
        "max_n": 6,
        "hash_buckets": 2_000_000,
        "x_max": float(min(max(round(10 / scarcity**0.5), 10), 100)),
    }
