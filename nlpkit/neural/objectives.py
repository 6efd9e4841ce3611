"""What each kind of language model learns to predict. In evaluation, a hidden token is always masked."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from transformers import (
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForPreTraining,
    ElectraConfig,
    ElectraForMaskedLM,
)

from nlpkit.neural.batches import outputs_at, padded
from nlpkit.neural.initial_weights import start_bert, start_detector
from nlpkit.neural.loop import Task, Term, cross_entropy
from nlpkit.neural.pieces import Cutter, in_windows, windows
from nlpkit.neural.storage import loading

_HIDDEN_SHARE = 0.15
_NEW_HIDDEN_SHARE = 0.4  # a new model learns sooner from more gaps
_PAIR_WEIGHT = 0.5  # a batch has few pairs, and at full weight their noise drowns the tokens' signal
_SENTENCE_ENDS = ".!?。"

Batch = list[np.ndarray]


class Objective:
    loader: Any = AutoModelForPreTraining
    training_share = _HIDDEN_SHARE

    def __init__(self, model: Any, cutter: Cutter, folder: Path | None = None) -> None:
        """`folder` is where the model came from, unless it is new."""
        self.model, self.cutter, self.tokenizer = model, cutter, cutter.tokenizer

    def task(self) -> Task:
        return Task(self.model, self.loss)

    def examples(self, ids: np.ndarray, context: int) -> Batch:
        return in_windows(ids, context - self.cutter.frame_size(2))

    def loss(self, batch: Batch) -> dict[str, Term]:
        raise NotImplementedError

    def save_beside(self, folder: Path) -> None:
        """Save whatever else it trains."""

    def _padded(self, rows: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
        return padded(rows, self.model.device, self.tokenizer.pad_token_id)

    def _chosen(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Random positions to predict: a like share of each row's own tokens, and at least one."""
        free = mask & ~torch.isin(ids, ids.new_tensor(self.tokenizer.all_special_ids))
        ranks = torch.rand(ids.shape, device=ids.device).masked_fill(~free, 2).argsort(1).argsort(1)
        share = self.training_share if self.model.training else _HIDDEN_SHARE
        return free & (ranks < (share * free.sum(1, keepdim=True)).round().clamp(min=1))


class NextToken(Objective):
    loader = AutoModelForCausalLM
    first_rare = math.inf  # words from this id on occur once, and stand in for unknown ones half the time

    def examples(self, ids: np.ndarray, context: int) -> Batch:
        """Parts overlap by a token, so that each token is predicted once."""
        whole = self._whole(ids)
        return [whole[part.start : part.stop + 1] for part, _ in windows(len(whole) - 1, context - 1)]

    def loss(self, batch: Batch) -> dict[str, Term]:
        ids, mask = self._padded(batch)
        ids, wanted = self._with_unknowns(ids), mask[:, 1:]
        inputs = {"input_ids": ids[:, :-1], "attention_mask": mask[:, :-1], "use_cache": False}
        logits = outputs_at(self.model, wanted, **inputs).logits
        return {"next_token": cross_entropy(logits, ids[:, 1:][wanted])}

    def _whole(self, ids: np.ndarray) -> np.ndarray:
        start, end = self.tokenizer.bos_token_id, self.tokenizer.eos_token_id
        return np.concatenate([[end if start is None else start], ids, [end]], dtype=np.int32)

    def _with_unknowns(self, ids: Tensor) -> Tensor:
        if not self.model.training or self.first_rare == math.inf:
            return ids
        hidden = (ids >= self.first_rare) & (torch.rand(ids.shape, device=ids.device) < 0.5)
        return ids.masked_fill(hidden, self.tokenizer.unk_token_id)


class BothWays(NextToken):
    """ELMo's: the next word from the left, and the previous word from the right."""

    loader = AutoModel

    def loss(self, batch: Batch) -> dict[str, Term]:
        rows, mask = self._padded(batch)
        ids, wanted = self._with_unknowns(rows[..., 0]), mask[:, 1:]
        forward, backward = self.model.dropout(self.model(rows, mask).last_hidden_state).chunk(2, -1)
        head = self.model.lm_head
        return {
            "next_token": cross_entropy(head(forward[:, :-1][wanted]), ids[:, 1:][wanted]),
            "previous_token": cross_entropy(head(backward[:, 1:][wanted]), ids[:, :-1][wanted]),
        }

    def _whole(self, ids: np.ndarray) -> np.ndarray:
        return self.cutter.framed(ids)[0]


class Masked(Objective):
    """Masked tokens, with BERT's next sentence or ALBERT's sentence order. Other models have no pair head."""

    def __init__(self, model: Any, cutter: Cutter, folder: Path | None = None) -> None:
        super().__init__(model, cutter)
        self.training_share = _HIDDEN_SHARE if folder else _NEW_HIDDEN_SHARE
        self.pairs = {"bert": "next_sentence", "albert": "sentence_order"}.get(model.config.model_type)
        marks = cutter.cut([f"a{mark}" for mark in _SENTENCE_ENDS])
        self.ends = [each.ids[-1] for each in marks]

    def loss(self, batch: Batch) -> dict[str, Term]:
        texts, is_false = self._pairs(batch) if self.pairs else ([(ids,) for ids in batch], [])
        rows, segments = zip(*(self.cutter.framed(*each) for each in texts), strict=True)
        ids, mask = self._padded(rows)
        chosen = self._chosen(ids, mask)
        inputs = {"input_ids": self._masked(ids, chosen), "attention_mask": mask}
        if self.pairs:
            inputs["token_type_ids"] = padded(segments, ids.device)[0]
        outputs = outputs_at(self.model, chosen, **inputs)
        terms = {"masked_token": cross_entropy(outputs[0], ids[chosen])}
        if is_false:
            told = cross_entropy(outputs[1], ids.new_tensor(is_false))
            terms[str(self.pairs)] = told._replace(weight=_PAIR_WEIGHT)
        return terms

    def _masked(self, ids: Tensor, chosen: Tensor) -> Tensor:
        """In training, a tenth of the chosen tokens stay, and a tenth become random ones."""
        luck = torch.rand(ids.shape, device=ids.device) * self.model.training
        ids = torch.where(chosen & (luck > 0.9), torch.randint_like(ids, len(self.tokenizer)), ids)
        return ids.masked_fill(chosen & (luck < 0.8), self.tokenizer.mask_token_id)

    def _pairs(self, batch: Batch) -> tuple[list[Any], list[bool]]:
        """Each example in two parts. Half are false: swapped, or with another example's second part."""
        halves = [np.split(ids, [self._middle(ids)]) for ids in batch]
        if self.pairs == "next_sentence" and len(batch) == 1:  # it could only be true, so it is not asked
            return halves, []
        is_false = (torch.rand(len(batch)) < 0.5).tolist()
        pairs = []
        for at, (first, second) in enumerate(halves):
            if self.pairs == "sentence_order":
                pairs.append((second, first) if is_false[at] else (first, second))
            else:  # true and false pairs are cut alike, or a cut end would give the answer away
                other = halves[at - 1][1]
                pairs.append((first, (other if is_false[at] else second)[: min(len(other), len(second))]))
        return pairs, is_false

    def _middle(self, ids: np.ndarray) -> int:
        """The end of a sentence that is nearest to the middle, so that each part has something to say."""
        cuts = (np.flatnonzero(np.isin(ids[:-1], self.ends)) + 1).tolist()
        return min(cuts, key=lambda cut: abs(2 * cut - len(ids)), default=(len(ids) + 1) // 2)


class ReplacedToken(Objective):
    """ELECTRA's: a small masked model fills gaps, and the model finds the tokens that it got wrong."""

    _FILE = "generator.safetensors"
    _WEIGHT = 50.0

    def __init__(self, model: Any, cutter: Cutter, folder: Path | None = None) -> None:
        super().__init__(model, cutter)
        config = model.config.to_dict()
        heads = config["num_attention_heads"]
        for size in ("hidden_size", "intermediate_size", "num_attention_heads"):  # half, in whole heads
            config[size] = config[size] * math.ceil(heads / 2) // heads
        config["num_hidden_layers"] = math.ceil(config["num_hidden_layers"] / 2)
        generator = ElectraForMaskedLM(ElectraConfig.from_dict(config)).to(model.device)
        if not folder:
            start_bert(generator)
            start_detector(model.discriminator_predictions, _HIDDEN_SHARE)
        generator.electra.embeddings = model.electra.embeddings
        generator.generator_lm_head.weight = model.get_input_embeddings().weight
        self.generator, self.is_whole = generator, folder is not None and (folder / self._FILE).is_file()
        if folder and self.is_whole:
            with loading(folder):
                generator.load_state_dict(safetensors.torch.load_file(folder / self._FILE))

    def task(self) -> Task:
        return Task(nn.ModuleList([self.model, self.generator]), self.loss)

    def loss(self, batch: Batch) -> dict[str, Term]:
        ids, mask = self._padded([self.cutter.framed(each)[0] for each in batch])
        chosen = self._chosen(ids, mask)
        gaps = ids.masked_fill(chosen, self.tokenizer.mask_token_id)
        guesses = outputs_at(self.generator, chosen, input_ids=gaps, attention_mask=mask).logits
        filled = ids.masked_scatter(chosen, torch.multinomial(guesses.detach().softmax(-1), 1))
        scores = self.model(input_ids=filled, attention_mask=mask).logits[mask]
        found = cross_entropy(torch.stack([0 * scores, scores], 1), (filled != ids)[mask].long())
        return {
            "replaced_token": found._replace(weight=self._WEIGHT),
            "masked_token": cross_entropy(guesses, ids[chosen]),
        }

    def save_beside(self, folder: Path) -> None:
        weights = {name: each.to("cpu", copy=True) for name, each in self.generator.state_dict().items()}
        safetensors.torch.save_file(weights, folder / self._FILE)


class Permuted(Objective):
    """XLNet's: the last tokens of a random order, each from those before it in that order."""

    def loss(self, batch: Batch) -> dict[str, Term]:
        ids, mask = self._padded([self.cutter.framed(each)[0] for each in batch])
        chosen = self._chosen(ids, mask)
        turns = (1 + torch.rand(ids.shape, device=ids.device)) * chosen  # 0 for the tokens that all may see
        unseen = chosen[:, None, :] & (turns[:, None, :] >= turns[:, :, None])
        positions = turns.topk(max(1, int(chosen.sum(1).max()))).indices
        wanted = chosen.gather(1, positions)
        inputs = {
            "attention_mask": mask.float(),
            "perm_mask": unseen.float(),
            "target_mapping": nn.functional.one_hot(positions, ids.shape[1]).float() * wanted[..., None],
        }
        logits = outputs_at(self.model, wanted, input_ids=ids, **inputs, use_mems=False).logits
        return {"permuted_token": cross_entropy(logits, ids.gather(1, positions)[wanted])}


OBJECTIVES: dict[str, type[Objective]] = {
    **dict.fromkeys(("rnn", "lstm", "gru", "gpt"), NextToken),
    **dict.fromkeys(("bert", "albert"), Masked),
    "elmo": BothWays,
    "electra": ReplacedToken,
    "xlnet": Permuted,
}
