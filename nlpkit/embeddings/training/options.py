"""The settings of the word-vector trainers."""

from dataclasses import dataclass
from typing import Literal

from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import Settings, setting

METHOD_ALIASES = {"word2vec": "skipgram"}


@dataclass(frozen=True)
class TrainOptions(Settings):
    """None means that `defaults.choose` picks a value from the method and the corpus."""

    method: Literal["skipgram", "word2vec", "cbow", "fasttext", "fasttext-cbow", "glove", "svd"] = setting(
        "skipgram", "The model to train; word2vec is skipgram."
    )
    dim: int | None = setting(None, "Length of the vectors. [default: 100]", minimum=1, maximum=10_000)
    window: int | None = setting(
        None, "Context words on each side. [default: by method]", minimum=1, maximum=1000
    )
    min_count: int = setting(5, "Leave out words seen fewer times.", minimum=1)
    vocab_size: int | None = setting(None, "Keep only this many of the most frequent words.", minimum=2)
    epochs: int | None = setting(
        None, "Passes over the corpus. [default: by its size]", minimum=1, maximum=1_000_000
    )
    learning_rate: float | None = setting(None, "Rate at the start. [default: by method and size]", above=0)
    loss: Literal["negative", "hierarchical", "softmax"] | None = setting(
        None, "Word2Vec, fastText: negative sampling, or a hierarchical or full softmax. [default: negative]"
    )
    negative: int | None = setting(
        None,
        "Word2Vec, fastText: noise words for each true one. [default: by method]",
        minimum=1,
        maximum=1000,
    )
    negative_power: float | None = setting(
        None, "Draw noise words by their count to this power. [default: 0.5]", minimum=-1, maximum=2
    )
    sample: float | None = setting(
        None,
        "Word2Vec, fastText: thin out words above this share; 0 keeps all. [default: by size]",
        minimum=0,
        maximum=1,
    )
    min_n: int | None = setting(
        None, "fastText: shortest character n-gram. [default: 3]", minimum=1, maximum=32
    )
    max_n: int | None = setting(
        None, "fastText: longest character n-gram. [default: 6]", minimum=1, maximum=32
    )
    hash_buckets: int | None = setting(
        None,
        "fastText: n-gram hash buckets; only used ones take space. [default: 2000000]",
        minimum=1,
        maximum=2**30,
    )
    x_max: float | None = setting(None, "GloVe: the count that gets full weight. [default: by size]", above=0)
    seed: int | None = setting(None, "Give the same bytes on every run with these --threads.", minimum=0)

    def check(self) -> None:
        object.__setattr__(self, "method", METHOD_ALIASES.get(self.method, self.method))
        for name in sorted(self.unused()):
            if getattr(self, name) is not None:
                loss = f" --loss {self.loss}" if self.predicts and name.startswith("negative") else ""
                raise UsageError(
                    f"--{name.replace('_', '-')} has no effect with --method {self.method}{loss}."
                )
        if self.min_n and self.max_n and self.min_n > self.max_n:
            raise UsageError(f"--min-n {self.min_n} is above --max-n {self.max_n}.")

    @property
    def predicts(self) -> bool:
        """Whether the method predicts words in windows, as against fitting co-occurrence counts."""
        return self.method not in ("glove", "svd")

    @property
    def is_cbow(self) -> bool:
        return self.method.endswith("cbow")

    @property
    def has_subwords(self) -> bool:
        return self.method.startswith("fasttext")

    def unused(self) -> set[str]:
        """The settings that mean nothing to this method."""
        names = set()
        if not self.predicts:
            names |= {"loss", "sample"}
        if not self.predicts or self.loss not in (None, "negative"):
            names |= {"negative", "negative_power"}
        if not self.has_subwords:
            names |= {"min_n", "max_n", "hash_buckets"}
        if self.method != "glove":
            names |= {"x_max"}
        if self.method == "svd":
            names |= {"epochs", "learning_rate"}
        return names


@dataclass(frozen=True)
class TrainFiles(Settings):
    """Files that training starts from or keeps on the side."""

    init: str | None = setting(
        None, "Start from these vectors, and add the corpus's new words.", path="input"
    )
    freeze: bool = setting(False, "Keep the vectors of --init exactly as they are.")
    checkpoint: str | None = setting(
        None, "Save progress to this .npz file, and resume from it if it is there.", path="output"
    )
    counts_output: str | None = setting(
        None,
        "GloVe, SVD: save the co-occurrence counts as a sparse .npz, to give as INPUT later.",
        path="output",
    )

    def check(self) -> None:
        if self.freeze and self.init is None:
            raise UsageError("--freeze needs --init.")

    def check_method(self, options: TrainOptions) -> None:
        unused = ["counts_output"] * options.predicts + ["init", "checkpoint"] * (options.method == "svd")
        for name in (name for name in unused if getattr(self, name) is not None):
            raise UsageError(f"--{name.replace('_', '-')} has no effect with --method {options.method}.")
