"""A pretrained tagger, in the form that `tag` and `evaluate` take."""

import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from torch import Tensor
from transformers import AutoModelForTokenClassification

from nlpkit.io.output import PathLike
from nlpkit.io.source import Source
from nlpkit.io.streams import lines_of
from nlpkit.models.model_options import GoldOptions
from nlpkit.models.tagging.options import TaggerOptions
from nlpkit.models.tagging.spans import OUTSIDE
from nlpkit.models.tagging.training import evaluate_tagger
from nlpkit.neural import devices
from nlpkit.neural.batches import chunks
from nlpkit.neural.encoder import piece_outputs
from nlpkit.neural.hub import require_kind
from nlpkit.neural.options import DeviceOptions
from nlpkit.neural.pieces import pieces_of_words
from nlpkit.neural.storage import load
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions
from nlpkit.text.scan import Scan
from nlpkit.text.tokenizer import tokenizer_for


class NeuralTagger:
    text, options = TextOptions(), TaggerOptions()

    def __init__(self, name: PathLike, device: DeviceOptions, resources: Resources) -> None:
        require_kind(name, "neural-tagger")
        self.loaded = load(name, AutoModelForTokenClassification, devices.start(device, resources))
        self.cutter = self.loaded.cutter()
        self.tag_names = [label for _, label in sorted(self.loaded.model.config.id2label.items())]
        self._lock = threading.Lock()  # shards come on several threads, and PyTorch has its own

    def tag_ids(self, text: Scan) -> np.ndarray:
        """The number of each token's tag, where each line is a sentence. A token's first piece decides."""
        with self._lock:
            batches = chunks(lines_of(text.join()), 4096)
            return np.array([tag for sentences in batches for tag in self._tags(sentences)], np.int32)

    def _tags(self, sentences: list[str]) -> Iterator[int]:
        split = tokenizer_for(TextOptions(tokenized=True)).spans
        no_tag = self.tag_names.index(OUTSIDE) if OUTSIDE in self.tag_names else 0
        documents = self.cutter.cut(sentences)
        outputs = piece_outputs(self.loaded, self.cutter, self._forward, documents, self.loaded.limit)
        for sentence, pieces, tags in zip(sentences, documents, map(Tensor.tolist, outputs), strict=True):
            yield from ([*tags[part], no_tag][0] for part in pieces_of_words(pieces, split(sentence)))

    def _forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.loaded.model(input_ids=ids, attention_mask=mask.long()).logits.argmax(-1)


def evaluate_neural_tagger(
    name: PathLike, source: Source, options: GoldOptions, device: DeviceOptions, resources: Resources
) -> list[dict[str, Any]]:
    tagger: Any = NeuralTagger(name, device, resources)
    return evaluate_tagger(tagger, source, options, resources)
