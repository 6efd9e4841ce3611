"""The whole job of `train-seq2seq`."""

from dataclasses import replace
from functools import partial
from typing import Any

import torch
from transformers import M2M100Config, M2M100ForConditionalGeneration

from nlpkit.io.output import PathLike
from nlpkit.io.source import Source
from nlpkit.neural import devices
from nlpkit.neural.batches import outputs_at, padded
from nlpkit.neural.folders import check_folder
from nlpkit.neural.loop import Task, Term, cross_entropy, fit, hold_out
from nlpkit.neural.options import Seq2SeqOptions, TargetOptions
from nlpkit.neural.parallel import Pair, read_pairs
from nlpkit.neural.recurrent import RecurrentSeq2Seq, RecurrentSeq2SeqConfig
from nlpkit.neural.storage import save
from nlpkit.neural.vocabulary import learn_subwords
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources

MAX_TOKENS = 1024
_RECURRENT = {"dim": 256, "layers": 1, "dropout": 0.15, "learning_rate": 3e-3, "epochs": 10}
DEFAULTS = {
    "rnn": _RECURRENT,
    "attention": _RECURRENT,
    "transformer": {"dim": 128, "layers": 3, "heads": 4, "dropout": 0.1, "learning_rate": 3e-3, "epochs": 10},
}
_LABEL_SMOOTHING = 0.1

Example = tuple[list[int], list[int]]


def train_translator(
    source: Source, output: PathLike, targets: TargetOptions, options: Seq2SeqOptions, resources: Resources
) -> dict[str, Any]:
    check_folder(output, checkpoint=options.checkpoint)
    options = options.filled(DEFAULTS[options.method])
    device = devices.start(options, resources)
    training = _whole_pairs(source, targets)
    if options.validation:
        other = replace(source, paths=options.validation, texts=None)
        held_out = _whole_pairs(other, targets.replace(target=options.validation_target))
    else:
        training, held_out = hold_out(training, options.seed, "pairs")

    texts = [text for pair in training for text in pair]
    tokenizer = learn_subwords(texts, options.vocab_size, "$A </s>", resources)
    tokenizer.model_max_length = MAX_TOKENS
    torch.manual_seed(options.seed)
    model = _network(options, tokenizer).to(device)
    task = Task(model, partial(_loss, model), lambda example: tuple(map(len, example)))
    run = fit(task, _encoded(training, tokenizer), _encoded(held_out, tokenizer), options)
    return save(output, "translator", model, tokenizer, options, run)


def _whole_pairs(source: Source, targets: TargetOptions) -> list[Pair]:
    pairs = read_pairs(source, targets)
    whole = [pair for pair in pairs if all(map(str.strip, pair))]
    if not whole:
        raise NlpkitError(f"There are no pairs with text on both sides in {source.name}.")
    if len(whole) < len(pairs):
        log.warning(f"Left out {count(len(pairs) - len(whole), 'pair')} with an empty side in {source.name}.")
    return whole


def _encoded(pairs: list[Pair], tokenizer: Any) -> list[Example]:
    texts = [text for pair in pairs for text in pair]
    rows = tokenizer(texts, split_special_tokens=True)["input_ids"]
    for text, row in zip(texts, rows, strict=True):
        if len(row) > MAX_TOKENS:
            raise NlpkitError(
                f"The text that starts {text[:40]!r} has {len(row):,} tokens, and the limit is "
                f"{MAX_TOKENS:,}. Train on pairs of sentences or paragraphs."
            )
    return list(zip(rows[::2], rows[1::2], strict=True))


def _network(options: Seq2SeqOptions, tokenizer: Any) -> Any:
    assert options.dim
    common = {
        "vocab_size": len(tokenizer),
        "dropout": options.dropout,
        "pad_token_id": tokenizer.pad_token_id,
        "bos_token_id": tokenizer.bos_token_id,
        "eos_token_id": tokenizer.eos_token_id,
        "decoder_start_token_id": tokenizer.bos_token_id,
    }
    if options.method != "transformer":
        shape = {"hidden_size": options.dim, "num_hidden_layers": options.layers}
        return RecurrentSeq2Seq(RecurrentSeq2SeqConfig(attends=options.method != "rnn", **shape, **common))
    # M2M100 is the original Transformer with its norms before each layer, which trains at higher rates.
    stack = {"layers": options.layers, "attention_heads": options.heads, "ffn_dim": 2 * options.dim}
    for name, value in {**stack, "layerdrop": 0.0}.items():
        common[f"encoder_{name}"] = common[f"decoder_{name}"] = value
    config = M2M100Config(
        d_model=options.dim, attention_dropout=0.0, init_std=0.6 / options.dim**0.5, **common
    )
    return M2M100ForConditionalGeneration(config)


def _loss(model: Any, batch: list[Example]) -> dict[str, Term]:
    config = model.config
    source, source_mask = padded([each[0] for each in batch], model.device, config.pad_token_id)
    starts = [[config.decoder_start_token_id, *each[1]] for each in batch]
    target, mask = padded(starts, model.device, config.pad_token_id)
    inputs = {"input_ids": source, "attention_mask": source_mask, "decoder_input_ids": target[:, :-1]}
    logits = outputs_at(model, mask[:, 1:], **inputs, use_cache=False).logits
    return {
        "next_token": cross_entropy(logits, target[:, 1:][mask[:, 1:]], _LABEL_SMOOTHING * model.training)
    }
