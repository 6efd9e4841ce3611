"""A training run's state, in one safetensors file."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from nlpkit.io.output import check_outputs, open_output
from nlpkit.neural.options import LoopOptions
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import log

# A resumed run may differ in these.
_FREE_OPTIONS = ("device", "checkpoint", "patience", "max_minutes")


@dataclass
class Progress:
    rounds: list[dict[str, Any]] = field(default_factory=list)  # the losses at each validation
    best: int = 0
    seconds: float = 0.0
    best_weights: dict[str, Tensor] = field(default_factory=dict)


class Checkpoint:
    """Does nothing unless the options name a file."""

    def __init__(
        self, model: nn.Module, optimizer: torch.optim.Optimizer, options: LoopOptions, data: Sequence[Any]
    ) -> None:
        self.model, self.optimizer, self.path = model, optimizer, options.checkpoint
        if self.path:
            check_outputs([self.path])
            settings = {name: each for name, each in options.to_json().items() if name not in _FREE_OPTIONS}
            shapes = [each.shape for each in model.parameters()]
            digest = hashlib.sha256()
            for part in (settings, shapes, *data):
                digest.update(json.dumps(part, default=np.ndarray.tolist).encode())
            self.run = digest.hexdigest()

    def save(self, state: Progress) -> None:
        if not self.path:
            return
        groups = {"now": self.model.state_dict(), "best": state.best_weights}
        groups |= self.optimizer.state_dict()["state"]
        # Tied weights share memory, which safetensors refuses.
        tensors = {
            f"{group}/{name}": each.to("cpu", copy=True).contiguous()
            for group, members in groups.items()
            for name, each in members.items()
        }
        metadata = {"run": self.run, "progress": json.dumps([state.rounds, state.best, state.seconds])}
        with open_output(self.path) as file:
            file.write(safetensors.torch.save(tensors, metadata))

    def resume(self) -> Progress:
        if not self.path or not Path(self.path).exists():
            return Progress()
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safetensors.safe_open(self.path, "pt") as file:
                metadata = file.metadata() or {}
                if metadata.get("run") != self.run:
                    raise NlpkitError(
                        f"{self.path} is from a run with other data or options. Delete it, or name another."
                    )
                for key in file.keys():  # noqa: SIM118 (it is no dict)
                    group, name = key.split("/", 1)
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except safetensors.SafetensorError as error:
            raise NlpkitError(f"{self.path} is not a checkpoint, or is damaged: {error}.") from error
        self.model.load_state_dict(groups.pop("now"))
        rounds, best, seconds = json.loads(metadata["progress"])
        state = Progress(rounds, best, seconds, groups.pop("best"))
        moments = {int(number): members for number, members in groups.items()}
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})
        log.info(f"Resuming after epoch {rounds[-1]['epoch']:g}.")
        return state
