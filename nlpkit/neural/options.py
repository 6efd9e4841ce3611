"""The options of the neural models. Whatever is left as None has a default for each method."""

import re
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.settings import Settings, flag_of, setting

BY_METHOD = "[default: by method]"


def refuse_given(what: str, *groups: Settings, allowed: tuple[str, ...] = (), **defaults: Any) -> None:
    """Raise if any option of these groups was given, though `what` would ignore it."""
    for group in groups:
        for field in fields(group):
            if field.name not in allowed and getattr(group, field.name) != defaults.get(
                field.name, field.default
            ):
                raise UsageError(f"{flag_of(field)} does not apply to {what}.")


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
        None, "Neural: save progress here, and resume from it if it exists.", metavar="FILE"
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
        if self.dim and self.dim % (step := 2 * (self.heads or 1)):
            raise UsageError(f"--dim must be a multiple of {step}{', twice --heads' * bool(self.heads)}.")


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
