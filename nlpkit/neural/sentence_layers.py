"""What a sentence-transformers model does after its encoder: pooling, dense layers and normalizing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from nlpkit.neural.hub import read_json
from nlpkit.runtime.errors import NlpkitError

_POOLINGS = {"cls": "first", "mean": "mean", "max": "max", "lasttoken": "last"}


@dataclass
class SentenceLayers:
    """A model from elsewhere has none of these."""

    pooling: str = "mean"
    limit: int | None = None  # the tokens that it was tuned to read
    lowercase: bool = False
    steps: list[Callable[[Tensor], Tensor]] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path, name: str) -> "SentenceLayers":
        layers = cls()
        if (path := folder / "sentence_bert_config.json").is_file():
            config = read_json(path)
            layers.limit, layers.lowercase = config.get("max_seq_length"), bool(config.get("do_lower_case"))
        try:
            for module in read_json(path, list) if (path := folder / "modules.json").is_file() else ():
                layers._add(module["type"].rpartition(".")[2], folder / module["path"])
        except (KeyError, TypeError, ValueError, AttributeError, safetensors.SafetensorError) as error:
            raise NlpkitError(
                f"{name} has a sentence-transformers module that nlpkit lacks: {error}."
            ) from error
        return layers

    def _add(self, kind: str, folder: Path) -> None:
        if kind == "Pooling":
            config = read_json(folder / "config.json")
            flags = [key[13:] for key, is_on in config.items() if key.startswith("pooling_mode_") and is_on]
            mode = config.get("pooling_mode") or "+".join(flags).removesuffix("_tokens").removesuffix(
                "_token"
            )
            self.pooling = _POOLINGS[mode]
        elif kind == "Dense":
            weights = safetensors.torch.load_file(folder / "model.safetensors")
            function = read_json(folder / "config.json")["activation_function"].rpartition(".")[2]
            weight, bias = (
                weights["linear.weight"].float(),
                weights.get("linear.bias", torch.zeros(1)).float(),
            )
            self.steps += [
                lambda rows: rows @ weight.T + bias,
                {"Tanh": nn.Tanh(), "Identity": nn.Identity()}[function],
            ]
        elif kind == "Normalize":
            self.steps.append(nn.functional.normalize)
        elif kind != "Transformer":
            raise ValueError(kind)
