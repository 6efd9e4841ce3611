"""Batches of sequences of like length, and outputs computed only where they are needed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from nlpkit.io.source import INNER_BREAK, Source
from nlpkit.io.streams import lines_of
from nlpkit.runtime.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def documents_in(lines: bytes) -> list[str]:
    return [document.replace(INNER_BREAK, "\n") for document in lines_of(lines)]


def document_chunks(source: Source, size: int = 4096) -> Iterator[list[str]]:
    """The documents, a few at a time; on a slow pipe, as they come."""
    with progress("Working", None, " documents") as advance:
        for shard in source.shards():
            for chunk in chunks(documents_in(shard.read()), size):
                yield chunk
                advance(len(chunk))


def by_length(lengths: Any, tokens: int, random: np.random.Generator | None = None) -> list[list[int]]:
    """Positions, in batches of at most `tokens` once padded; shuffled if `random` is given.

    `lengths` has a number for each example, or a row of them for examples of several sequences.
    """
    if not len(lengths):
        return []
    table = np.reshape(lengths, (len(lengths), -1))
    order = np.arange(len(table)) if random is None else random.permutation(len(table))
    order = order[np.lexsort(table[order].T)]
    batches: list[list[int]] = [[]]
    width = 0
    for position, length in zip(order.tolist(), table[order].max(axis=1).tolist(), strict=True):
        width = max(width, length)
        if batches[-1] and width * (len(batches[-1]) + 1) > tokens:
            batches.append([])
            width = length
        batches[-1].append(position)
    return batches if random is None else [batches[at] for at in random.permutation(len(batches))]


def map_by_length(
    task: Callable[[list[Item]], Iterable[Result]], items: Sequence[Item], lengths: Sequence[int], tokens: int
) -> list[Result]:
    """A result for each item, in the items' order, though `task` gets them in batches of like length."""
    results: dict[int, Result] = {}
    with torch.inference_mode():
        for batch in by_length(lengths, tokens):
            results.update(zip(batch, task([items[at] for at in batch]), strict=True))
    return [results[at] for at in range(len(items))]


def padded(rows: Sequence[Any], device: torch.device, value: int | None = 0) -> tuple[Tensor, Tensor]:
    """The rows as one tensor, and a mask of the positions that are not padding."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape + np.shape(rows[0])[1:], value or 0, np.int64)
    ids[mask] = np.concatenate(rows)
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)


def outputs_at(model: Any, where: Tensor, **inputs: Any) -> Any:
    """Run a model, scoring the vocabulary only at the marked positions: most of a small model's work."""
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, states: states[0][where]):
        return model(**inputs)
