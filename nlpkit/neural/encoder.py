"""Contextual vectors of documents and of tokens. Text of any length is read in windows."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModel

from nlpkit.neural import devices
from nlpkit.neural.batches import map_by_length, padded
from nlpkit.neural.hub import kind_of
from nlpkit.neural.options import ContextOptions, DeviceOptions
from nlpkit.neural.pieces import Cutter, Pieces, in_windows, pieces_of_words, windows
from nlpkit.neural.sentence_layers import SentenceLayers
from nlpkit.neural.storage import Loaded, load
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import Span

_POOLINGS: dict[str, Callable[[Tensor], Tensor]] = {
    "mean": lambda states: states.mean(0),
    "max": lambda states: states.amax(0),
    "first": lambda states: states[0],
    "last": lambda states: states[-1],
}

Forward = Callable[[Tensor, Tensor], Tensor]  # from ids and their mask to a row for each position


def piece_outputs(
    loaded: Loaded, cutter: Cutter, forward: Forward, documents: Sequence[Pieces], limit: int
) -> Iterator[Tensor]:
    """For each document, a row for each piece. Windows overlap, to give context on both sides."""
    room, start = limit - cutter.frame_size(), len(cutter.opening())
    spans = [list(windows(len(ids), room, room // 8)) for ids, _ in documents]
    rows = [
        cutter.framed(ids[seen])[0] for (ids, _), own in zip(documents, spans, strict=True) for seen, _ in own
    ]
    outputs = iter(_run(loaded, forward, rows, lambda states: states[start:]))
    for own in spans:
        yield torch.cat([next(outputs)[kept] for _, kept in own]) if own else torch.zeros(0)


def _run(
    loaded: Loaded, forward: Forward, rows: list[np.ndarray], keep: Callable[[Tensor], Tensor]
) -> list[Tensor]:
    def task(batch: list[np.ndarray]) -> list[Tensor]:
        outputs = forward(*padded(batch, loaded.model.device, loaded.tokenizer.pad_token_id)).cpu()
        return [keep(states[: len(row)]).clone() for states, row in zip(outputs, batch, strict=True)]

    return map_by_length(task, rows, list(map(len, rows)), loaded.batch_tokens)


class Encoder:
    def __init__(
        self, options: ContextOptions, tokenized: bool, device: DeviceOptions, resources: Resources
    ) -> None:
        assert options.model is not None
        if kind_of(options.model) == "translator":
            raise NlpkitError(f"{options.model} is an encoder-decoder, but an encoder is needed here.")
        self.loaded = loaded = load(options.model, AutoModel, devices.start(device, resources))
        self.cutter, self.options = loaded.cutter(tokenized), options
        self.sentence = SentenceLayers.read(loaded.folder, loaded.name)
        self.limit = min(self.sentence.limit or loaded.limit, loaded.limit)
        with torch.inference_mode():
            sample = self.cutter.framed(self.cutter.cut(["a"])[0].ids)[0]
            layers = self._layers(*padded([sample], loaded.model.device))
        self.weights, self.width = self._layer_weights(len(layers)), layers[-1].shape[-1]

    def fingerprint(self) -> int:
        """Differs for a model that was trained again."""
        named = self.loaded.model.named_parameters()
        first, *_, last = (each for name, each in named if "pooler" not in name)  # it may be random
        return zlib.crc32(torch.cat([first.flatten()[-4096:], last.flatten()]).detach().cpu().numpy())

    def documents(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text; zeros for one with no tokens."""
        room, pooling = self.limit - self.cutter.frame_size(), self.options.pooling or self.sentence.pooling
        texts = [(text.lower() if self.sentence.lowercase else text).strip() for text in texts]
        parts = [in_windows(ids, room) for ids, _ in self.cutter.cut(texts)]
        rows = [self.cutter.framed(ids)[0] for own in parts for ids in own]
        pooled = iter(_run(self.loaded, self._forward, rows, _POOLINGS[pooling]))
        vectors = torch.zeros(len(texts), self.width)
        join = _POOLINGS["max" if pooling == "max" else "mean"]  # a text's windows are of like length
        for at, own in enumerate(parts):
            if own:
                vectors[at] = join(torch.stack([*islice(pooled, len(own))]))
        for step in self.sentence.steps:
            vectors = step(vectors)
        return vectors.numpy() * np.array([bool(own) for own in parts])[:, None]

    def tokens(self, texts: Sequence[str], words: Sequence[Sequence[Span]]) -> Iterator[np.ndarray]:
        """For each text, a row for each of its words: the mean of the word's pieces."""
        documents = self.cutter.cut(texts)
        outputs = piece_outputs(self.loaded, self.cutter, self._forward, documents, self.limit)
        for pieces, states, own in zip(documents, map(Tensor.numpy, outputs), words, strict=True):
            rows = np.zeros((len(own), self.width), np.float32)
            for row, part in zip(rows, pieces_of_words(pieces, own), strict=True):
                row[:] = states[part].mean(0) if part.start < part.stop else 0
            yield rows

    def _layers(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        outputs = self.loaded.model(input_ids=ids, attention_mask=mask.long(), output_hidden_states=True)
        return outputs.hidden_states

    def _forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        layers = zip(self.weights, self._layers(ids, mask), strict=True)
        return sum(weight * states for weight, states in layers if weight)

    def _layer_weights(self, layers: int) -> list[float]:
        layer, mix = self.options.layer, self.options.mix
        weights = [1.0] * layers if mix is None else list(map(float, mix.split(",")))
        if len(weights) != layers or not -layers <= (layer or 0) < layers:
            need = f"--mix needs {layers} weights" if mix else f"there is no --layer {layer}"
            raise NlpkitError(f"{self.loaded.name} has the layers 0 to {layers - 1}, so {need}.")
        if mix is None and (layer is not None or not self.cutter.spells):
            return np.eye(layers)[-1 if layer is None else layer].tolist()
        return [weight / sum(weights) for weight in weights]
