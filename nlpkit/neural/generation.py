"""`generate` with a neural model: continue a prompt, or fill its masks."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM

from nlpkit.io.output import PathLike
from nlpkit.models.language.generation import as_prose
from nlpkit.models.language.options import SamplingOptions
from nlpkit.neural import devices
from nlpkit.neural.batches import padded
from nlpkit.neural.hub import require_kind
from nlpkit.neural.options import DeviceOptions
from nlpkit.neural.pretraining import method_of
from nlpkit.neural.storage import load
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import refuse_given

_MASK = re.compile(r"\[MASK\]|<mask>")


def neural_writer(name: PathLike, tokenized: bool, device: DeviceOptions, resources: Resources) -> "_Writer":
    require_kind(name, "neural-language-model")
    where, method = devices.start(device, resources), method_of(name)
    if method in ("elmo", "electra", "xlnet"):
        raise NlpkitError(
            f"{name} is a model of kind {method}, which makes vectors (embed --model), not text."
        )
    return (_Filler if method in ("bert", "albert") else _Writer)(name, tokenized, where)


class _Writer:
    loader = AutoModelForCausalLM

    def __init__(self, name: PathLike, tokenized: bool, device: torch.device) -> None:
        self.loaded = load(name, self.loader, device)
        self.model, self.tokenizer = self.loaded.model, self.loaded.tokenizer
        self.cutter = self.loaded.cutter(tokenized)
        self.unwanted = sorted(set(self.tokenizer.all_special_ids) - {self.tokenizer.eos_token_id})

    def continuations(self, prompts: Iterable[str], options: SamplingOptions) -> Iterator[str]:
        torch.manual_seed(int(np.random.default_rng(options.seed).integers(2**63)))
        sampling = {"temperature": options.temperature, "top_k": options.top_k or 0, "top_p": options.top_p}
        search = {"do_sample": True, **sampling} if options.temperature else {"do_sample": False}
        for prompt in prompts:
            ids, mask = padded([self._opening(prompt)] * options.samples, self.model.device)
            most = min(options.max_words, self.loaded.limit - ids.shape[1])
            rows = self.model.generate(
                ids, attention_mask=mask, max_new_tokens=most, suppress_tokens=self.unwanted or None, **search
            )
            yield from (
                self._joined(prompt, row[: ids.shape[1]], row[ids.shape[1] :]) for row in rows.tolist()
            )

    @torch.inference_mode()
    def suggestions(self, prompt: str, top: int) -> list[tuple[str, float]]:
        probabilities = self._next(prompt).softmax(-1)[: len(self.tokenizer)]
        probabilities[self.unwanted] = 0
        best = probabilities.topk(min(top, len(probabilities) - len(self.unwanted)))
        words = (self.tokenizer.decode([each]).strip() for each in best.indices.tolist())
        return list(zip(words, best.values.tolist(), strict=True))

    def _next(self, prompt: str) -> Tensor:
        return self.model(*padded([self._opening(prompt)], self.model.device)[:1]).logits[0, -1]

    def _opening(self, prompt: str) -> list[int]:
        # A last space belongs to the next word's token, and alone it would mislead the model.
        (pieces,) = self.cutter.cut([_printable(prompt).rstrip(" ")])
        ids = [*self.cutter.opening().tolist(), *pieces.ids.tolist()]
        self.loaded.refuse_long(len(ids) + 1, "The prompt")
        return ids or [
            self.tokenizer.convert_tokens_to_ids(self.tokenizer.bos_token or self.tokenizer.eos_token)
        ]

    def _joined(self, prompt: str, opening: list[int], new: list[int]) -> str:
        if words := self.cutter.words:
            tokens = self.tokenizer.convert_ids_to_tokens(new, skip_special_tokens=True)
            return (
                " ".join([*prompt.split(), *tokens]) if words.tokenized else as_prose(prompt.strip(), tokens)
            )
        before, after = (
            self.tokenizer.decode(ids, skip_special_tokens=True) for ids in (opening, opening + new)
        )
        return (prompt.rstrip(" ") + after[len(before) :]).strip()


class _Filler(_Writer):
    loader = AutoModelForMaskedLM

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.unwanted = self.tokenizer.all_special_ids

    def continuations(self, prompts: Iterable[str], options: SamplingOptions) -> Iterator[str]:
        """Each mask in turn becomes its likeliest word."""
        refuse_given("a masked model, which takes the likeliest word", options)
        for prompt in prompts:
            for _ in range(max(1, len(_MASK.findall(prompt)))):
                ((word, _),) = self.suggestions(prompt, 1)
                before, after = _MASK.split(prompt, 1)
                prompt = (
                    before.rstrip() + word[2:] + after if word.startswith("##") else before + word + after
                )
            yield prompt

    def _next(self, prompt: str) -> Tensor:
        if not _MASK.search(prompt):
            raise NlpkitError(f"{self.loaded.name} fills gaps. Put [MASK] in the prompt: {prompt[:50]!r}.")
        ids = self.tokenizer(_MASK.sub(self.tokenizer.mask_token, _printable(prompt)))["input_ids"]
        self.loaded.refuse_long(len(ids), "The prompt")
        logits = self.model(padded([ids], self.model.device)[0]).logits
        return logits[0, ids.index(self.tokenizer.mask_token_id)]


def _printable(prompt: str) -> str:
    return prompt.encode(errors="replace").decode()  # an argument may hold bytes that are not UTF-8
