"""Starting weights that spare a new language model its slowest steps.

From random weights, a masked model stays at the frequency-only loss for thousands of steps, until it finds
out which positions are adjacent. Here each head begins by attending to a neighbour.
"""

import re
from typing import Any

import numpy as np
import torch

from nlpkit.embeddings.lookup import find_row
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import log

_GOLDEN_RATIO = (1 + 5**0.5) / 2
_ATTENTION_VALUES = re.compile(r"(value|attention\.(output\.)?dense)\.weight$|rel_attn\.[vo]$")
_FEED_FORWARD_OUTPUTS = re.compile(r"(\d\.output\.dense|ffn_output|layer_2)\.weight$")
_XLNET_SHARPNESS = 3.0


def _offset(head: int) -> int:
    """One back, one ahead, two back, and so on."""
    return (head // 2 + 1) * (1 if head % 2 else -1)


def _pass_words_on(model: Any) -> Any:
    """Let attention carry the neighbours at full strength, and the random feed-forward layers add little."""
    for name, weights in model.named_parameters():
        if _ATTENTION_VALUES.search(name):
            torch.nn.init.orthogonal_(weights)
        elif _FEED_FORWARD_OUTPUTS.search(name):
            weights *= 0.1
    return model


@torch.no_grad()
def start_bert(model: Any) -> Any:
    """The first dimensions hold waves of the position, and each query turns them by its head's offset."""
    config, embeddings = model.config, model.base_model.embeddings
    size = config.hidden_size // config.num_attention_heads
    half = min(size, config.hidden_size // 2) // 2
    frequencies = torch.pi * (torch.arange(1, half + 1) * _GOLDEN_RATIO % 1)  # so that no distance recurs
    angles = torch.arange(config.max_position_embeddings)[:, None] * frequencies
    waves = 2**0.5 * config.initializer_range * torch.cat([angles.cos(), angles.sin()], 1)
    embeddings.position_embeddings.weight.zero_()[:, : 2 * half] = waves
    embeddings.word_embeddings.weight[:, : 2 * half] = 0
    embeddings.token_type_embeddings.weight.zero_()
    for module in model.modules():
        if hasattr(module, "embedding_hidden_mapping_in"):  # ALBERT's
            torch.nn.init.eye_(module.embedding_hidden_mapping_in.weight)
        for head in range(config.num_attention_heads if hasattr(module, "query") else 0):
            turn = frequencies * _offset(head)
            cos, sin = turn.cos().diag(), turn.sin().diag()
            block = slice(head * size, head * size + 2 * half), slice(2 * half)
            module.query.weight[block] = torch.cat([torch.cat([cos, -sin], 1), torch.cat([sin, cos], 1)])
            module.key.weight[block] = torch.eye(2 * half)
    return _pass_words_on(model)


@torch.no_grad()
def start_xlnet(model: Any) -> Any:
    """Keys take the shortest waves of the distance, and each head's bias is those waves at its offset."""
    config = model.config
    waves = torch.arange(config.d_head // 2)
    frequencies = 10_000 ** (-2 * waves / config.d_model)
    rows = torch.cat([waves, config.d_model // 2 + waves])  # of the sines, and of the cosines
    for attention in (layer.rel_attn for layer in model.transformer.layer):
        for head in range(config.n_head):
            angles = frequencies * _offset(head)
            attention.r[rows, head] += _XLNET_SHARPNESS * torch.eye(config.d_head)
            attention.r_r_bias[head] = _XLNET_SHARPNESS * torch.cat([angles.sin(), angles.cos()])
    return _pass_words_on(model)


@torch.no_grad()
def start_from_frequencies(model: Any, counts: np.ndarray) -> None:
    """Let each output layer begin as the frequency-only model, so that no steps are spent on learning it."""
    heads = (
        each.get_output_embeddings() for each in model.modules() if hasattr(each, "get_output_embeddings")
    )
    for head in heads:
        if head is not None and head.bias is not None:
            head.bias.copy_(torch.from_numpy(np.log((counts + 1) / (counts + 1).sum())))


@torch.no_grad()
def start_from_vectors(model: Any, tokenizer: Any, vectors: WordVectors) -> None:
    rows = {number: find_row(vectors, word) for word, number in sorted(tokenizer.get_vocab().items())}
    known = {number: row for number, row in rows.items() if row is not None}
    if not known:
        raise NlpkitError("The vectors have none of the text's words.")
    log.info(f"The vectors have {len(known) / len(rows):.1%} of the vocabulary.")
    matrix = torch.tensor(vectors.matrix[list(known.values())])
    model.get_input_embeddings().weight[list(known)] = torch.nn.functional.normalize(matrix - matrix.mean(0))
