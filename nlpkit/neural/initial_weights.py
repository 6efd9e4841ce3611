"""Starting weights that spare a new language model its slowest steps.

From random weights, a masked model stays at the frequency-only loss for thousands of steps, until it finds
out which positions are adjacent. Here each head begins by attending to a neighbour.

ELECTRA's head and BERT's pair head learn from a single bit whether two things go together. While the tokens'
vectors are random, that bit says next to nothing, so here the vectors begin from the text's counts.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from nlpkit.embeddings.lookup import find_row
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.neural.word_statistics import neighbour_vectors, topic_vectors
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import log

_GOLDEN_RATIO = (1 + 5**0.5) / 2
_ATTENTION_VALUES = re.compile(r"(value|attention\.(output\.)?dense)\.weight$|rel_attn\.[vo]$")
_FEED_FORWARD_OUTPUTS = re.compile(r"(\d\.output\.dense|ffn_output|layer_2)\.weight$")
_XLNET_SHARPNESS = 3.0
_MOST_EXAMPLES = 50_000  # that are counted for the tokens' vectors
_SEGMENT_SHARPNESS = 3.0
_TOPIC_GAIN = 2.0  # of a value and of an output each, since a mean over many tokens is small
_MATCH_GAIN = 1.7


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


def _wave_count(model: Any) -> int:
    """The same for ELECTRA and its narrower generator, which share their embeddings."""
    head = model.config.hidden_size // model.config.num_attention_heads
    return min(head, model.get_input_embeddings().embedding_dim // 4) // 2


@torch.no_grad()
def start_bert(model: Any) -> Any:
    """The first dimensions hold waves of the position, and each query turns them by its head's offset."""
    config, embeddings = model.config, model.base_model.embeddings
    size = config.hidden_size // config.num_attention_heads
    half = _wave_count(model)
    frequencies = torch.pi * (torch.arange(1, half + 1) * _GOLDEN_RATIO % 1)  # so that no distance recurs
    angles = torch.arange(config.max_position_embeddings)[:, None] * frequencies
    waves = 2**0.5 * config.initializer_range * torch.cat([angles.cos(), angles.sin()], 1)
    embeddings.position_embeddings.weight.zero_()[:, : 2 * half] = waves
    embeddings.token_type_embeddings.weight.zero_()
    for name, module in model.named_modules():
        if name.endswith(("embedding_hidden_mapping_in", "embeddings_project")):  # ALBERT's and ELECTRA's
            torch.nn.init.eye_(module.weight)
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
def start_from_text(model: Any, examples: Sequence[np.ndarray], counts: np.ndarray) -> None:
    """Fill the embeddings' dimensions that the position's waves leave free."""
    config, words = model.config, model.get_input_embeddings().weight
    examples = examples[:: len(examples) // _MOST_EXAMPLES + 1]
    first, last = 0 if config.model_type == "xlnet" else 2 * _wave_count(model), config.hidden_size
    spread, unseen = config.initializer_range, words.clone()
    words.zero_()
    if config.model_type == "bert" and config.num_attention_heads >= 4 and last >= 10:
        size = min(last // 10, last // config.num_attention_heads)
        topics = slice(first + 1, first + 1 + size)
        words[:, topics] = spread * topic_vectors(examples, counts, size) * torch.tensor(counts > 0)[:, None]
        _start_matching(model.bert, first, topics)
        first, last = topics.stop, last - 2 * size
    vectors = spread * config.hidden_size**0.5 * neighbour_vectors(examples, counts, last - first)
    words[:, first:last] = torch.where(torch.tensor(counts > 0)[:, None], vectors, unseen[:, first:last])


def _start_matching(bert: Any, segment: int, topics: slice) -> None:
    """Let the first layer tell every token, [CLS] too, whether the two texts' topics agree.

    Its last two heads average the topics of one segment each, into the last dimensions. Four feed-forward
    units a topic then take |a + b| - |a - b|, which has the sign of the product.
    """
    config, layer = bert.config, bert.encoder.layer[0]
    attention, output = layer.attention.self, layer.attention.output.dense.weight
    size, head_size = topics.stop - topics.start, config.hidden_size // config.num_attention_heads
    signs, same = torch.tensor([-1.0, 1.0]), torch.eye(size)
    bert.embeddings.token_type_embeddings.weight[:, segment] = 2 * config.initializer_range * signs
    output[-2 * size :] = output[:, -2 * head_size :] = 0
    for projection in (attention.query, attention.key, attention.value):
        projection.weight[-2 * head_size :] = 0
    for side, sign in enumerate(signs):
        head, mean = config.hidden_size - (2 - side) * head_size, config.hidden_size - (2 - side) * size
        attention.key.weight[head, segment] = _SEGMENT_SHARPNESS
        attention.query.bias[head] = _SEGMENT_SHARPNESS * sign
        attention.value.weight[head : head + size, topics] = _TOPIC_GAIN * same
        output[mean : mean + size, head : head + size] = _TOPIC_GAIN * same
    pairs = torch.cartesian_prod(signs, signs)
    units = layer.intermediate.dense.weight[: 4 * size].zero_()
    units[:, -2 * size :] = torch.kron(pairs, same)
    direction = _MATCH_GAIN * torch.nn.functional.normalize(torch.randn(config.hidden_size), dim=0)
    layer.output.dense.weight[:, : 4 * size] = direction.outer(pairs.prod(1).repeat_interleave(size))


@torch.no_grad()
def start_detector(head: Any, share: float) -> None:
    """ELECTRA's head begins at the odds of a replacement, and in the curved part of its activation."""
    head.dense.weight *= 3
    head.dense_prediction.bias.fill_(np.log(share / (1 - share)))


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
