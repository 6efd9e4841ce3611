"""New language models of each kind, at a size that a CPU can train."""

from typing import Any

import numpy as np
import torch
import transformers

from nlpkit.embeddings.lookup import find_row
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.neural.elmo import ElmoConfig, ElmoLanguageModel
from nlpkit.neural.options import RECURRENT_METHODS, PretrainingOptions
from nlpkit.neural.recurrent import RecurrentConfig, RecurrentLanguageModel
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import log

_RECURRENT = {"dim": 128, "layers": 1, "dropout": 0.15, "learning_rate": 6e-3, "epochs": 10}
_TRANSFORMER = {"dim": 128, "layers": 2, "heads": 4, "dropout": 0.1, "learning_rate": 2e-3, "epochs": 10}
DEFAULTS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(RECURRENT_METHODS, _RECURRENT),
    "elmo": _RECURRENT | {"layers": 2, "dropout": 0.1},
    **dict.fromkeys(("gpt", "bert", "albert", "electra", "xlnet"), _TRANSFORMER),
}
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_BERT_FAMILY = {
    "bert": (transformers.BertConfig, "BertForPreTraining"),
    "albert": (transformers.AlbertConfig, "AlbertForPreTraining"),
    "electra": (transformers.ElectraConfig, "ElectraForPreTraining"),
}


def new_model(options: PretrainingOptions, tokenizer: Any) -> Any:
    method, dim, layers, dropout = options.method, options.dim, options.layers, options.dropout
    assert dim
    common = {f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in ("pad", "bos", "eos")}
    common["vocab_size"] = len(tokenizer)
    shape = {"hidden_size": dim, "num_hidden_layers": layers}
    if method in RECURRENT_METHODS:
        return RecurrentLanguageModel(RecurrentConfig(cell=method, dropout=dropout, **shape, **common))
    if method == "elmo":
        return ElmoLanguageModel(ElmoConfig(dropout=dropout, **shape, **common))

    common["initializer_range"] = 0.55 / dim**0.5  # the usual 0.02 at BERT's width
    if method == "gpt":
        rates = {"resid_pdrop": dropout, "embd_pdrop": dropout, "attn_pdrop": 0.0}
        sizes = {"n_embd": dim, "n_layer": layers, "n_head": options.heads, "n_positions": options.context}
        config = transformers.GPT2Config(activation_function="gelu", **sizes, **rates, **common)
        return transformers.GPT2LMHeadModel(config)
    if method == "xlnet":
        sizes = {"d_model": dim, "n_layer": layers, "n_head": options.heads, "d_inner": 4 * dim}
        config = transformers.XLNetConfig(dropout=dropout, summary_type="first", **sizes, **common)
        return transformers.XLNetLMHeadModel(config)
    if method != "bert":
        common["embedding_size"] = dim
    config_class, architecture = _BERT_FAMILY[method]
    config = config_class(
        num_attention_heads=options.heads,
        intermediate_size=4 * dim,
        max_position_embeddings=options.context,
        hidden_act="gelu",
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=0.0,
        **shape,
        **common,
    )
    return _start_near(getattr(transformers, architecture)(config))


@torch.no_grad()
def _start_near(model: Any) -> Any:
    """Make each head of a new BERT attend to a neighbour: one back, one ahead, two back, and so on.

    From random weights, a masked model spends thousands of steps finding out which positions are adjacent.
    Here the first dimensions hold waves of the position, and queries turn them by the head's offset.
    """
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
            turn = frequencies * (head // 2 + 1) * (1 if head % 2 else -1)
            cos, sin = turn.cos().diag(), turn.sin().diag()
            block = slice(head * size, head * size + 2 * half), slice(2 * half)
            module.query.weight[block] = torch.cat([torch.cat([cos, -sin], 1), torch.cat([sin, cos], 1)])
            module.key.weight[block] = torch.eye(2 * half)
    return model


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
