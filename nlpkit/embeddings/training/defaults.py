"""Choose the settings that the user left open, from the method and the corpus's size."""

from dataclasses import dataclass
from typing import Any

from nlpkit.embeddings.training.options import TrainOptions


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
    buckets: int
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
    return dict(
        dim=100,
        window=5,
        epochs=15 if tokens > 3e6 else 30,
        learning_rate=0.04,
        loss="negative",
        negative=5,
        negative_power=0.5,
        sample=1e-4 if tokens > 3e6 else 1e-3 if tokens > 1e4 else 0,
        min_n=3,
        max_n=6,
        buckets=2_000_000,
        x_max=10,
    )
