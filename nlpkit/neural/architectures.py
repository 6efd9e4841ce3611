"""New language models of each kind, at a size that a CPU can train."""

from typing import Any

import transformers

from nlpkit.neural.elmo import ElmoConfig, ElmoLanguageModel
from nlpkit.neural.initial_weights import start_bert, start_xlnet
from nlpkit.neural.options import RECURRENT_METHODS, PretrainingOptions
from nlpkit.neural.recurrent import RecurrentConfig, RecurrentLanguageModel

_RECURRENT = {"dim": 128, "layers": 1, "dropout": 0.15, "learning_rate": 6e-3, "epochs": 10}
_TRANSFORMER = {"dim": 128, "layers": 2, "heads": 4, "dropout": 0.0, "learning_rate": 2e-3, "epochs": 10}
# These normalize after each layer, and collapse to one output at GPT's rate.
NORM_LAST = ("bert", "albert", "electra", "xlnet")
DEFAULTS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(RECURRENT_METHODS, _RECURRENT),
    "elmo": _RECURRENT | {"layers": 2, "dropout": 0.1},
    "gpt": _TRANSFORMER,
    **dict.fromkeys(NORM_LAST, _TRANSFORMER | {"learning_rate": 1e-3}),
}
_BERT_FAMILY = {
    "bert": (transformers.BertConfig, "BertForPreTraining"),
    "albert": (transformers.AlbertConfig, "AlbertForPreTraining"),
    "electra": (transformers.ElectraConfig, "ElectraForPreTraining"),
}


def defaults_for(options: PretrainingOptions) -> dict[str, Any]:
    defaults = DEFAULTS[options.method]
    if options.method in NORM_LAST and (options.dim or 0) > defaults["dim"]:  # wider ones collapse sooner
        return defaults | {"learning_rate": defaults["learning_rate"] * defaults["dim"] / options.dim}
    return defaults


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
        return start_xlnet(transformers.XLNetLMHeadModel(config))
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
    return start_bert(getattr(transformers, architecture)(config))
