"""ELMo (Peters et al., 2018): a forward and a backward language model over words read as characters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput

from nlpkit.neural.recurrent import Network, RecurrentConfig, reversed_rows

_WORD_BYTES = 24  # a longer word is known by its two ends
_START, _END = 256, 257  # 0 is padding
_BYTE_DIM = 16
_FILTER_WIDTHS = (2, 3, 4, 5)


class ElmoConfig(RecurrentConfig):
    model_type = "nlpkit-elmo"

    tie_word_embeddings: bool = False


def spelled(ids: np.ndarray, words: Sequence[str]) -> np.ndarray:
    """A row for each word: its id, which is only ever a target, and then its bytes, which are the input."""
    rows = np.zeros((len(ids), _WORD_BYTES + 3), np.int32)
    rows[:, 0], half = ids, _WORD_BYTES // 2
    for row, word in zip(rows, map(str.encode, words), strict=True):
        letters = word if len(word) <= _WORD_BYTES else word[:half] + word[-half:]
        row[1 : len(letters) + 3] = [_START, *letters, _END]
    return rows


class ElmoLanguageModel(Network):
    config_class = ElmoConfig

    def __init__(self, config: ElmoConfig) -> None:
        super().__init__(config)
        width = config.hidden_size
        self.letters = nn.Embedding(_END + 1, _BYTE_DIM)
        self.filters = nn.ModuleList(nn.Conv1d(_BYTE_DIM, width // 2, size) for size in _FILTER_WIDTHS)
        self.projection = nn.Sequential(
            nn.Linear(len(self.filters) * (width // 2), width), nn.LayerNorm(width)
        )
        self.forwards, self.backwards = (
            nn.ModuleList(nn.LSTM(width, width, batch_first=True) for _ in range(config.num_hidden_layers))
            for _ in range(2)
        )
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(config.dropout)
        self.lm_head = nn.Linear(width, config.vocab_size)
        self.post_init()

    def get_input_embeddings(self) -> nn.Module:
        return self.letters

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **_: Any) -> BaseModelOutput:
        """Each layer's states, of like scale, with the forward half first."""
        distinct, which = input_ids[..., 1:].flatten(0, 1).unique(dim=0, return_inverse=True)
        letters = self.letters(distinct).transpose(1, 2) * _BYTE_DIM**0.5
        features = torch.cat([each(letters).max(-1).values for each in self.filters], -1).relu()
        words = nn.functional.embedding(which.view(attention_mask.shape), self.projection(features))
        forward = self._states(self.forwards, words)
        backward = self._states(self.backwards, reversed_rows(words, attention_mask))
        layers = tuple(
            torch.cat([ahead, reversed_rows(behind, attention_mask)], -1)
            for ahead, behind in zip(forward, backward, strict=True)
        )
        return BaseModelOutput(last_hidden_state=layers[-1], hidden_states=layers)

    def _states(self, layers: nn.ModuleList, words: Tensor) -> list[Tensor]:
        states = [words]
        for number, layer in enumerate(layers):
            outputs = layer(self.dropout(states[-1]))[0]
            states.append(self.norm(outputs + states[-1] if number else outputs))
        return states
