"""The options of the neural models. Whatever is left as None has a default for each method."""

import math
import re
from dataclasses import dataclass
from typing import Any, Literal, Self

from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import Settings, setting

BY_METHOD = "[default: by method]"
# To a pipeline, "|NAME" says that a value which is no path names a model on the Hugging Face Hub.
MODEL_METAVAR = "MODEL|NAME"
RECURRENT_METHODS = ("rnn", "lstm", "gru")
WORD_METHODS = (*RECURRENT_METHODS, "elmo")  # the others read subwords


def _parse_device(name: Any) -> str:
    if not re.fullmatch(r"auto|cpu|(cuda|mps|xpu)(:\d+)?", str(name)):
        raise ValueError(f"{name!r} is not auto, cpu, or a GPU such as cuda, cuda:1 or mps.")
    return str(name)


@dataclass(frozen=True)
class DeviceOptions(Settings):
    device: str = setting(
        "auto", "Neural: cpu, cuda or mps; auto takes a GPU if any.", parse=_parse_device, metavar="NAME"
    )


@dataclass(frozen=True)
class LoopOptions(DeviceOptions):
    epochs: int | None = setting(None, f"Neural: the most passes over the data. {BY_METHOD}", minimum=1)
    max_minutes: float | None = setting(None, "Neural: fit the training into this much time.", above=0)
    learning_rate: float | None = setting(None, f"Neural: the peak rate. {BY_METHOD}", above=0)
    batch_tokens: int = setting(1000, "Neural: tokens in a batch, padding included.", minimum=1)
    validation: tuple[str, ...] = setting(
        (), "Neural: held-out data. Repeats. [default: 5% of INPUT]", path="input", metavar="FILE"
    )
    patience: int = setting(3, "Neural: stop after this many validations with no gain.", minimum=1)
    checkpoint: str | None = setting(
        None, "Neural: save progress here, and resume from it if it exists.", path="output", metavar="FILE"
    )
    seed: int = setting(0, "Seed of the weights and of the order of training.", minimum=0, maximum=2**32)

    def filled(self, defaults: dict[str, Any]) -> Self:
        return self.replace(
            **{name: value for name, value in defaults.items() if getattr(self, name) is None}
        )


@dataclass(frozen=True)
class NetworkOptions(LoopOptions):
    dim: int | None = setting(None, f"Neural: the width of the layers. {BY_METHOD}", minimum=2, maximum=8192)
    layers: int | None = setting(None, f"Neural: the number of layers. {BY_METHOD}", minimum=1, maximum=96)
    heads: int | None = setting(None, "Neural: a transformer's attention heads. [default: 4]", minimum=1)
    dropout: float | None = setting(None, f"Neural: the dropout rate. {BY_METHOD}", minimum=0, maximum=0.9)
    vocab_size: int | None = setting(
        None,
        "Neural: the most tokens in the vocabulary. [default: by the data]",
        minimum=2,
        maximum=2_000_000,
    )

    def check(self) -> None:
        if self.dim and self.heads and self.dim % (2 * self.heads):
            raise UsageError(f"--dim must be a multiple of {2 * self.heads}, which is twice --heads.")


@dataclass(frozen=True)
class TargetOptions(Settings):
    target: tuple[str, ...] = setting(
        (),
        "Translators: a file with the translation of each document. Repeats.",
        path="input",
        metavar="FILE",
    )
    target_field: str | None = setting(
        None, "Translators: a table's column of translations. [default: 2]", metavar="NAME|NUMBER"
    )

    def check(self) -> None:
        if self.target and self.target_field is not None:
            raise UsageError("Choose one of --target and --target-field.")


@dataclass(frozen=True)
class Seq2SeqOptions(NetworkOptions):
    method: Literal["rnn", "attention", "transformer"] = setting(
        "attention", "An LSTM encoder-decoder, the same with attention, or a Transformer."
    )
    validation_target: tuple[str, ...] = setting(
        (), "The translations of --validation. Repeats.", path="input", metavar="FILE"
    )

    def check(self) -> None:
        super().check()
        if self.heads and self.method != "transformer":
            raise UsageError("--heads applies to --method transformer.")
        if self.dim and self.dim % 2:
            raise UsageError("--dim must be even, since the encoder reads in two directions.")
        if self.validation_target and not self.validation:
            raise UsageError("--validation-target needs --validation.")


@dataclass(frozen=True)
class DecodingOptions(Settings):
    beams: int = setting(4, "Translators: the width of the beam search; 1 is greedy.", minimum=1, maximum=100)
    max_tokens: int | None = setting(
        None, "Translators: the longest output. [default: by the input's length]", minimum=1
    )
    prefix: str = setting(
        "", "Translators: put this before each input, such as 'summarize:'.", metavar="TEXT"
    )


@dataclass(frozen=True)
class PretrainingOptions(NetworkOptions):
    method: Literal["ngram", "rnn", "lstm", "gru", "elmo", "gpt", "bert", "albert", "electra", "xlnet"] = (
        setting("ngram", "The kind of model. All but ngram are neural.")
    )
    init: str | None = setting(
        None, "Transformers: go on training this model.", path="input", metavar=MODEL_METAVAR
    )
    vectors: str | None = setting(
        None, "rnn, lstm, gru: start from these word vectors.", path="input", metavar="FILE"
    )
    context: int = setting(128, "Neural: cut longer texts into parts of this many tokens.", minimum=8)

    def check(self) -> None:
        super().check()
        reads_words = self.method in WORD_METHODS
        moot = {"--init": reads_words and self.init, "--heads": reads_words and self.heads}
        moot["--vectors"] = self.method not in RECURRENT_METHODS and self.vectors
        for flag in filter(moot.get, moot):
            raise UsageError(f"{flag} does not apply to --method {self.method}.")
        if self.init and (
            self.dim or self.layers or self.heads or self.vocab_size or self.dropout is not None
        ):
            raise UsageError(
                "--init sets --dim, --layers, --heads, --dropout and --vocab-size. Leave them out."
            )


@dataclass(frozen=True)
class PairOptions(Settings):
    pair_field: str | None = setting(
        None, "Neural: a table's column with the second text of each pair.", metavar="NAME|NUMBER"
    )


@dataclass(frozen=True)
class TuningOptions(PairOptions, LoopOptions):
    init: str | None = setting(
        None, "Fine-tune this pretrained encoder, and write a folder.", path="input", metavar=MODEL_METAVAR
    )


def _parse_mix(value: Any) -> str:
    parts = value.split(",") if isinstance(value, str) else value
    try:
        weights = [float(part) for part in parts]
        if all(0 <= weight < math.inf for weight in weights) and any(weights):
            return ",".join(map(str, weights))
    except ValueError:
        pass
    raise ValueError(f"{value!r} is not a list of weights such as 0,1,1.")


@dataclass(frozen=True)
class ContextOptions(Settings):
    model: str | None = setting(
        None, "A neural model, for contextual vectors.", path="input", metavar=MODEL_METAVAR
    )
    pooling: Literal["mean", "first", "last", "max"] | None = setting(
        None, "--model: how tokens make a document's vector. [default: the model's own, else mean]"
    )
    layer: int | None = setting(
        None, "--model: the layer to read; 0 is the input, and -1 the last. [default: -1; all for ELMo]"
    )
    mix: str | None = setting(
        None, "--model: a weight for each layer from 0 on, to mix them.", parse=_parse_mix, metavar="W,W..."
    )
    per_token: str | None = setting(
        None,
        "--model: make a row for each token, and list the tokens in this file.",
        path="output",
        metavar="FILE",
    )

    def check(self) -> None:
        if self.layer is not None and self.mix is not None:
            raise UsageError("Choose one of --layer and --mix.")
        if self.pooling and self.per_token:
            raise UsageError("--pooling makes documents' vectors, and --per-token makes tokens'. Choose one.")
