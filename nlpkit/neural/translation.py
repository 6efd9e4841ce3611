"""Run an encoder-decoder, ours or a pretrained one: its output, its scores and its attention."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import regex
import torch
from transformers import AutoModelForSeq2SeqLM

from nlpkit.io.output import PathLike
from nlpkit.io.source import Source
from nlpkit.neural import devices
from nlpkit.neural.batches import document_chunks, map_by_length, padded
from nlpkit.neural.hub import require_kind
from nlpkit.neural.options import DecodingOptions, DeviceOptions, TargetOptions
from nlpkit.neural.parallel import read_pairs
from nlpkit.neural.storage import load
from nlpkit.runtime.errors import NlpkitError, import_extra
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources

_BATCH_TOKENS = 3000  # of all the beams together
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


class Translator:
    def __init__(
        self,
        name: PathLike,
        options: DecodingOptions,
        device: DeviceOptions,
        resources: Resources,
        **changes: Any,
    ) -> None:
        require_kind(name, "translator")
        self.loaded = load(name, AutoModelForSeq2SeqLM, devices.start(device, resources), **changes)
        self.model, self.tokenizer, self.options = self.loaded.model, self.loaded.tokenizer, options
        self.unfinished = 0

    def translate(self, batches: Iterable[list[str]]) -> Iterator[list[str]]:
        done = 0
        for texts in batches:
            numbers = [at for at, text in enumerate(texts) if text.strip()]
            rows = [self._encoded(texts[at], f"Document {done + at + 1:,}") for at in numbers]
            outputs = map_by_length(
                self._search, rows, list(map(len, rows)), _BATCH_TOKENS // self.options.beams
            )
            found = dict(zip(numbers, outputs, strict=True))
            yield [
                " ".join(self.tokenizer.decode(found.get(at, []), skip_special_tokens=True).split())
                for at in range(len(texts))
            ]
            done += len(texts)
        if self.unfinished:
            log.warning(
                f"The limit on length cut {count(self.unfinished, 'output')} short; see --max-tokens."
            )

    def attention(self, text: str) -> tuple[list[str], list[str], np.ndarray]:
        """The output's tokens, the input's, and a weight for each pair: the mean over layers and heads."""
        source = self._encoded(text, "The text")
        (target,) = self._search([source])
        ids, mask = padded([source], self.model.device)
        inputs = {"attention_mask": mask, "decoder_input_ids": padded([target[:-1]], self.model.device)[0]}
        with torch.inference_mode():
            layers = self.model(input_ids=ids, **inputs, output_attentions=True).cross_attentions
        if not layers:
            raise NlpkitError(f"{self.loaded.name} has no attention to draw.")
        rows, columns = ([self.tokenizer.decode([each]) for each in side] for side in (target[1:], source))
        return rows, columns, torch.cat(layers).mean((0, 1)).cpu().numpy()

    def _encoded(self, text: str, what: str) -> list[int]:
        words = f"{self.options.prefix} {text}".split()
        row = self.tokenizer(" ".join(words), split_special_tokens=True)["input_ids"]
        self.loaded.refuse_long(len(row), what)
        return row

    def _search(self, rows: list[list[int]]) -> list[list[int]]:
        ids, mask = padded(rows, self.model.device, self.tokenizer.pad_token_id)
        most = min(self.options.max_tokens or 2 * ids.shape[1] + 32, self.loaded.limit - 1)
        search = {"num_beams": self.options.beams, "do_sample": False, "max_new_tokens": most}
        outputs = self.model.generate(input_ids=ids, attention_mask=mask, **search).tolist()
        self.unfinished += sum(self.tokenizer.eos_token_id not in row[1:most] for row in outputs)
        return outputs


def attention(model: PathLike, text: str, resources: Resources) -> tuple[list[str], list[str], np.ndarray]:
    # The faster implementations keep no weights.
    translator = Translator(model, DecodingOptions(), DeviceOptions(), resources, attn_implementation="eager")
    return translator.attention(text)


def translations(
    model: PathLike, source: Source, options: DecodingOptions, device: DeviceOptions, resources: Resources
) -> Iterator[list[str]]:
    return Translator(model, options, device, resources).translate(document_chunks(source, 512))


def _bleu_tokens(references: list[str]) -> str:
    """sacrebleu's tokenizer. Its usual one would take a whole unspaced sentence for a word."""
    text = "".join(references)
    return "char" if 2 * len(_UNSPACED.findall(text)) > len(text) else "13a"


def evaluate_translator(
    model: PathLike,
    source: Source,
    targets: TargetOptions,
    options: DecodingOptions,
    device: DeviceOptions,
    resources: Resources,
) -> list[dict[str, Any]]:
    metrics = import_extra("sacrebleu.metrics", "neural", "Scoring translations")
    if not (pairs := read_pairs(source, targets)):
        raise NlpkitError(f"There are no pairs in {source.name}.")
    texts, references = map(list, zip(*pairs, strict=True))
    outputs = list(chain.from_iterable(translations(model, Source(texts=texts), options, device, resources)))
    scorers = {"bleu": metrics.BLEU(tokenize=_bleu_tokens(references)), "chrf": metrics.CHRF()}
    scores = {name: scorer.corpus_score(outputs, [references]).score for name, scorer in scorers.items()}
    return [{**scores, "pairs": len(pairs), "signature": str(scorers["bleu"].get_signature())}]
