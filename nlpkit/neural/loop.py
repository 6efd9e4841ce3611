"""The one training loop: batches by length, validation, early stopping, checkpoints and progress."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from nlpkit.neural.batches import by_length, chunks
from nlpkit.neural.checkpoint import Checkpoint, Progress
from nlpkit.neural.options import LoopOptions
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count, log, progress

_WARM_UP = 0.06  # of the training
_STEPS_BETWEEN_VALIDATIONS = 2000  # in an epoch that is longer than this
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.05, 2000
_WEIGHT_DECAY = 0.05

Item = TypeVar("Item")
Example = Any


class Term(NamedTuple):
    """One part of a loss: its sum over the predictions of `targets`."""

    total: Tensor
    targets: Tensor
    weight: float = 1.0

    @property
    def mean(self) -> Tensor:
        return self.total / max(1, len(self.targets))


@dataclass
class Task:
    model: nn.Module
    loss: Callable[[list[Example]], dict[str, Term]]
    length: Callable[[Example], Any] = len  # a number, or a tuple for several sequences


def cross_entropy(logits: Tensor, targets: Tensor, smoothing: float = 0.0) -> Term:
    total = nn.functional.cross_entropy(logits, targets, reduction="sum", label_smoothing=smoothing)
    return Term(total, targets)


def tuning_defaults(model: Any) -> dict[str, Any]:
    """For a pretrained model. Wider ones need lower rates: this gives BERT's usual 5e-5."""
    return {"epochs": 3, "learning_rate": 0.0384 / model.config.hidden_size}


def hold_out(items: Sequence[Item], seed: int, what: str) -> tuple[list[Item], list[Item]]:
    """The items to train on, and those to validate on."""
    if len(items) < 2:
        raise NlpkitError(f"Training needs at least two {what}, and there are {len(items)}.")
    size = min(math.ceil(_HELD_OUT_SHARE * len(items)), _MOST_HELD_OUT)
    chosen = set(np.random.default_rng(seed).choice(len(items), size, replace=False).tolist())
    return [item for at, item in enumerate(items) if at not in chosen], [items[at] for at in sorted(chosen)]


def measure(task: Task, examples: Sequence[Example], batch_tokens: int = 2000) -> dict[str, Term]:
    """Each part of the loss, over all the examples. Random masks are the same on every call."""
    task.model.eval()
    parts: dict[str, list[Term]] = {}
    with torch.no_grad(), torch.random.fork_rng():
        torch.manual_seed(0)
        # Shuffled, or the false half of a pair would often come from the same document as the true one.
        for batch in by_length(list(map(task.length, examples)), batch_tokens, np.random.default_rng(0)):
            for name, term in task.loss([examples[at] for at in batch]).items():
                parts.setdefault(name, []).append(term)
    joined = {}
    for name, terms in parts.items():
        totals, targets, weights = zip(*terms, strict=True)
        joined[name] = Term(torch.stack(totals).sum(), torch.cat(targets), weights[0])
    return joined


def _combined(terms: dict[str, Term]) -> Any:
    return sum(term.weight * term.mean for term in terms.values())


def fit(
    task: Task, training: Sequence[Example], held_out: Sequence[Example], options: LoopOptions
) -> dict[str, Any]:
    """Train the model, and leave it with the weights that validated best. Returns the run's record."""
    assert options.epochs and options.learning_rate
    model = task.model
    optimizer = _optimizer(task)
    checkpoint = Checkpoint(model, optimizer, options, training)
    state = checkpoint.resume()
    size = sum(each.numel() for each in model.parameters())
    log.info(f"Training {count(size, 'weight')} on {count(len(training), 'example')}.")

    started = time.monotonic() - state.seconds
    allowed = 60 * (options.max_minutes or math.inf)
    for number, (batches, epochs_done) in enumerate(_rounds(task, training, options)):
        if number < len(state.rounds):
            continue
        if state.seconds >= allowed or len(state.rounds) - 1 - state.best >= options.patience:
            log.info("Stopping early: " + ("time is up." if state.seconds >= allowed else "no more gain."))
            break
        torch.manual_seed(options.seed + number)  # so that a resumed run draws what the first would have
        model.train()
        totals: Counter[str] = Counter()
        with progress(f"Epoch {math.ceil(epochs_done[-1])}", len(batches), " batches") as advance:
            for batch, epoch in zip(batches, epochs_done, strict=True):
                done = max(
                    epoch / (options.epochs + 1 / len(batches)), (time.monotonic() - started) / allowed
                )
                for group in optimizer.param_groups:
                    group["lr"] = options.learning_rate * _rate(done)
                totals.update(loss=_step(task, [training[at] for at in batch], optimizer), steps=1)
                advance(1)
                if time.monotonic() - started >= allowed:
                    break
        _validate(task, held_out, state, epoch, totals["loss"] / totals["steps"])
        state.seconds = time.monotonic() - started
        checkpoint.save(state)

    model.load_state_dict(state.best_weights)
    model.eval()
    by_epoch = {math.ceil(each["epoch"]): each for each in state.rounds}.values()
    return {
        "held_out": state.rounds[state.best]["parts"],
        "losses": [each["loss"] for each in by_epoch],
        "held_out_losses": [each["held_out_loss"] for each in by_epoch],
    }


def _optimizer(task: Task) -> torch.optim.Optimizer:
    weights = list(task.model.parameters())
    groups = [
        {"params": [each for each in weights if each.ndim > 1], "weight_decay": _WEIGHT_DECAY},
        {"params": [each for each in weights if each.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


def _rounds(
    task: Task, examples: Sequence[Example], options: LoopOptions
) -> Iterator[tuple[list[list[int]], list[float]]]:
    """The batches between validations, and the epochs that are done after each batch."""
    lengths = np.array(list(map(task.length, examples)))
    random = np.random.default_rng(options.seed)
    for epoch in range(options.epochs or 0):
        batches = by_length(lengths, options.batch_tokens, random)
        done = (epoch + np.arange(1, len(batches) + 1) / len(batches)).tolist()
        steps = math.ceil(len(batches) / math.ceil(len(batches) / _STEPS_BETWEEN_VALIDATIONS))
        yield from zip(chunks(batches, steps), chunks(done, steps), strict=True)


def _rate(done: float) -> float:
    """A share of the peak: it rises in a straight line, and then falls to zero."""
    return max(0.0, min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)))


def _require_finite(loss: float) -> None:
    if not math.isfinite(loss):
        raise NlpkitError("Training diverged: the loss is no longer finite. Lower --learning-rate.")


def _step(task: Task, batch: list[Example], optimizer: torch.optim.Optimizer) -> Any:
    loss = _combined(task.loss(batch))
    _require_finite(value := loss.item())
    loss.backward()
    nn.utils.clip_grad_norm_(task.model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()
    return value


def _validate(task: Task, held_out: Sequence[Example], state: Progress, epoch: float, loss: float) -> None:
    terms = measure(task, held_out)
    score, parts = float(_combined(terms)), {name: float(term.mean) for name, term in terms.items()}
    _require_finite(score)
    if not state.rounds or score < state.rounds[state.best]["held_out_loss"]:
        state.best = len(state.rounds)
        state.best_weights = {
            name: each.to("cpu", copy=True) for name, each in task.model.state_dict().items()
        }
    state.rounds.append({"epoch": epoch, "loss": loss, "held_out_loss": score, "parts": parts})
    shown = ", ".join(f"{name} {value:.3f}" for name, value in parts.items())
    log.info(f"Epoch {round(epoch, 2):g}: loss {loss:.3f}; held out: {shown}.")
