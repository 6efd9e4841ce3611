"""Save a run's state now and then, and pick it up again."""

import dataclasses
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from nlpkit.io import container
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count, log

KIND = "checkpoint"
_WORK_PER_SAVE = 10  # so that saving takes under a tenth of the time


@dataclass
class Position:
    """How far training has come."""

    rounds: int  # in an epoch; it depends on the number of replicas
    losses: list[float] = field(default_factory=list)  # the mean of each finished epoch
    round: int = 0
    loss_sum: float = 0.0
    loss_terms: int = 0


class Checkpoint:
    def __init__(self, path: str) -> None:
        """Open the file if it is there, so that a wrong one is refused before the work starts."""
        self.path = path
        self._saved = container.Artifact(path, KIND) if Path(path).exists() else None
        self._settings: dict[str, Any] = {}
        self._next_save = 0.0

    def match(self, run: Mapping[str, Any], seed: int) -> int:
        """Tie the checkpoint to `run`, everything that shapes the result. Returns the seed to go on with."""
        if (saved := self._saved) is not None:
            with saved.reading():
                before = dict(saved.settings["run"])
                changes = [
                    _describe(name, before.get(name), run[name])
                    for name in run
                    if before.get(name) != run[name]
                ]
                if not changes:
                    seed = abs(int(saved.settings["seed"]))
                else:
                    self._abandon(", ".join(changes), saved.settings["finished"])
        self._settings = {"run": dict(run), "seed": seed}
        return seed

    def restore(self, state: Mapping[str, np.ndarray], rounds: int) -> Position:
        if (saved := self._saved) is None:
            return Position(rounds)
        with saved.reading():
            stored = saved.settings["position"]
            position = Position(
                int(stored["rounds"]),
                list(map(float, stored["losses"])),
                int(stored["round"]),
                float(stored["loss_sum"]),
                int(stored["loss_terms"]),
            )
            if position.rounds != rounds:
                self._abandon("the number of threads or workers has changed", saved.settings["finished"])
                return Position(rounds)
            if not 0 <= position.round < rounds:
                raise ValueError("its position is outside the epoch")
        for name, array in state.items():
            array[...] = saved.array(name, array.dtype, array.shape)
        log.info(f"Resuming from {self.path}, with {count(len(position.losses), 'epoch')} done.")
        self._saved = None
        return position

    def offer(self, state: Mapping[str, np.ndarray], position: Position, finished: bool) -> None:
        """Save, unless the last save was a moment ago."""
        if (start := time.monotonic()) < self._next_save and not finished:
            return
        progress = {"finished": finished, "position": dataclasses.asdict(position)}
        container.save(self.path, KIND, self._settings | progress, state)
        self._next_save = start + (time.monotonic() - start) * (1 + _WORK_PER_SAVE)

    def _abandon(self, change: str, finished: bool) -> None:
        if not finished:
            raise NlpkitError(
                f"Cannot resume from {self.path}: {change}. "
                "Go back to its input and options, or delete it to start afresh."
            )
        log.info(f"Starting afresh: {self.path} is from a finished run, and {change}.")
        self._saved = None


def _describe(name: str, before: object, now: object) -> str:
    if name in ("corpus", "init"):
        return "the corpus has changed" if name == "corpus" else "the vectors of --init have changed"
    return f"--{name.replace('_', '-')} was {before} and is now {now}"
