"""The training loop that all iterative methods share: progress, loss, divergence and checkpoints."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from nlpkit.embeddings.training.checkpoint import Checkpoint, Position
from nlpkit.embeddings.training.defaults import Chosen
from nlpkit.embeddings.training.transfer import Transfer
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import log, progress
from nlpkit.runtime.resources import Resources

_DIVERGED = 3  # times the loss of a model that knows nothing
_MAX_LOSS_LINES = 50

Advance = Callable[[float], object]  # moves the progress bar by a share of an epoch


@dataclass(frozen=True)
class Run:
    chosen: Chosen
    seed: int  # the user's, a checkpoint's or a random one
    resources: Resources
    transfer: Transfer | None = None
    checkpoint: Checkpoint | None = None

    def holds_old_words(self, epoch: int) -> bool:
        return self.transfer is not None and self.transfer.holds(epoch)

    def require_rows(self, rows: int) -> None:
        size = 4 * rows * (self.chosen.dim + 15)
        self.resources.require(size, "The model", "use a smaller --dim or a higher --min-count")


class Trainer(Protocol):
    rounds: int  # in an epoch; training can stop and resume between two rounds
    chance_loss: float
    state: dict[str, np.ndarray]  # every array that training changes

    def train_round(self, epoch: int, number: int, advance: Advance) -> tuple[float, int]:
        """Returns the summed loss and the number of its terms."""


def run_epochs(trainer: Trainer, run: Run) -> list[float]:
    """Train to the end, and return the mean loss of each epoch."""
    epochs, checkpoint = run.chosen.epochs, run.checkpoint
    at = Position(trainer.rounds) if checkpoint is None else checkpoint.restore(trainer.state, trainer.rounds)
    with progress("Training", epochs, "epoch") as advance:
        advance(len(at.losses) + at.round / at.rounds)
        while (epoch := len(at.losses) + 1) <= epochs:
            loss, terms = trainer.train_round(epoch - 1, at.round, advance)
            at = Position(at.rounds, at.losses, at.round + 1, at.loss_sum + loss, at.loss_terms + terms)
            mean, ended = at.loss_sum / max(at.loss_terms, 1), at.round == at.rounds
            if not math.isfinite(mean) or (ended and mean > _DIVERGED * trainer.chance_loss):
                raise NlpkitError(
                    f"Training diverged in epoch {epoch}, at a learning rate of "
                    f"{run.chosen.learning_rate:g}. Lower --learning-rate."
                )
            if ended:
                if not at.loss_terms:
                    raise NlpkitError(f"Subsampling left no pair of words in epoch {epoch}. Use --sample 0.")
                at.losses.append(mean)
                at = Position(at.rounds, at.losses)
                if epoch % math.ceil(epochs / _MAX_LOSS_LINES) == 0 or epoch in (1, epochs):
                    log.info(f"Epoch {epoch} of {epochs}: loss {mean:.4f}")
            if checkpoint is not None:
                checkpoint.offer(trainer.state, at, finished=len(at.losses) == epochs)
    return at.losses
