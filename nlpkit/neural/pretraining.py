"""The whole jobs of `train-lm`, and of `evaluate`, for a neural language model."""

import math
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import torch
from transformers import MODEL_FOR_MASKED_LM_MAPPING

from nlpkit.embeddings.formats import load_vectors
from nlpkit.io.output import PathLike
from nlpkit.io.source import Source
from nlpkit.models.language.options import NgramOptions
from nlpkit.models.model_options import GoldOptions
from nlpkit.neural import architectures, devices, initial_weights
from nlpkit.neural.batches import document_chunks
from nlpkit.neural.folders import check_folder
from nlpkit.neural.hub import require_kind
from nlpkit.neural.loop import fit, hold_out, measure, tuning_defaults
from nlpkit.neural.objectives import OBJECTIVES, NextToken, Objective, ReplacedToken
from nlpkit.neural.options import WORD_METHODS, DeviceOptions, PretrainingOptions
from nlpkit.neural.pieces import Cutter
from nlpkit.neural.storage import load, load_config, save
from nlpkit.neural.vocabulary import learn_subwords, learn_words
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import refuse_given
from nlpkit.text.options import TextOptions
from nlpkit.text.sentences import sentence_spans

_METHODS_BY_TYPE = {"albert": "albert", "electra": "electra", "xlnet": "xlnet", "nlpkit-elmo": "elmo"}


def method_of(name: PathLike) -> str:
    """The method that trains this model."""
    config = load_config(name)
    if config.is_encoder_decoder:
        raise NlpkitError(f"{name} is an encoder-decoder, but a language model is needed here.")
    is_masked = type(config) in MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False)
    return _METHODS_BY_TYPE.get(config.model_type) or getattr(config, "cell", "bert" if is_masked else "gpt")


def train_neural_model(
    source: Source,
    output: PathLike,
    options: PretrainingOptions,
    counting: NgramOptions,
    text: TextOptions,
    resources: Resources,
) -> dict[str, Any]:
    what, reads_words = f"--method {options.method}", options.method in WORD_METHODS
    refuse_given(what, counting, allowed=("split_sentences", *["min_count"] * reads_words))
    if not reads_words:
        refuse_given(f"{what}, which reads subwords", text, allowed=("lang", "abbreviations"))
    if counting.split_sentences and text.tokenized:
        raise UsageError(
            "With --tokenized, each line is a sequence. Split it with `tokenize --split-sentences`."
        )
    check_folder(output, options.init, options.checkpoint)
    device = devices.start(options, resources)
    texts = _sequences(source, text, counting.split_sentences)
    torch.manual_seed(options.seed)
    if options.init:
        if (method := method_of(options.init)) != options.method:
            raise NlpkitError(f"{options.init} is trained by --method {method}, not {options.method}.")
        loaded = load(options.init, OBJECTIVES[method].loader, device, new_head=True)
        objective = OBJECTIVES[method](loaded.model, loaded.cutter(), loaded.folder)
        options = options.filled(tuning_defaults(loaded.model)).replace(
            context=min(options.context, loaded.limit)
        )
    else:
        objective, options = _new_objective(texts, options, counting.min_count, text, resources)

    training = _examples(objective, texts, options.context, source)
    if options.validation:
        other = replace(source, paths=options.validation, texts=None)
        held_out = _examples(
            objective, _sequences(other, text, counting.split_sentences), options.context, other
        )
    else:
        training, held_out = hold_out(training, options.seed, "sequences")
    task = objective.task()
    if not options.init:
        ids = np.concatenate([each if each.ndim == 1 else each[:, 0] for each in training])
        counts = np.bincount(ids, minlength=len(objective.tokenizer))
        initial_weights.start_from_frequencies(task.model, counts)
        if options.method in architectures.NORM_LAST:
            initial_weights.start_from_text(objective.model, training, counts)
    task.model.to(device)
    run = fit(task, training, held_out, options)
    run |= {"text": text.to_json(), "reads_words": reads_words, "split_sentences": counting.split_sentences}
    model, tokenizer = objective.model, objective.tokenizer
    return save(output, "neural-language-model", model, tokenizer, options, run, objective.save_beside)


def _new_objective(
    texts: list[str], options: PretrainingOptions, min_count: int, text: TextOptions, resources: Resources
) -> tuple[Objective, PretrainingOptions]:
    vectors = load_vectors(options.vectors) if options.vectors else None
    if vectors is not None:
        if options.dim not in (None, vectors.dim):
            raise UsageError(f"--dim is {options.dim}, but {options.vectors} has {vectors.dim} dimensions.")
        options = options.replace(dim=vectors.dim)
    options = options.filled(architectures.defaults_for(options))
    if options.method in WORD_METHODS:
        tokenizer, first_rare = learn_words(texts, text, options.vocab_size, min_count)
        cutter = Cutter(tokenizer, text, spells=options.method == "elmo")
    else:
        tokenizer = learn_subwords(texts, options.vocab_size, "<s> $A </s>", resources, mask_token="<mask>")
        cutter, first_rare = Cutter(tokenizer), math.inf
    tokenizer.model_max_length = options.context
    objective = OBJECTIVES[options.method](architectures.new_model(options, tokenizer), cutter)
    if isinstance(objective, NextToken):
        objective.first_rare = first_rare
    if vectors is not None:
        initial_weights.start_from_vectors(objective.model, tokenizer, vectors)
    return objective, options


def _sequences(source: Source, text: TextOptions, split_sentences: bool) -> list[str]:
    texts = [each for each in chain.from_iterable(document_chunks(source)) if each.strip()]
    if not texts:
        raise NlpkitError(f"There are no words in {source.name}.")
    if not split_sentences:
        return texts
    return [
        each[start:end]
        for each in texts
        for start, end in sentence_spans(each, text.lang, text.abbreviations)
    ]


def _examples(objective: Objective, texts: list[str], context: int, source: Source) -> list[np.ndarray]:
    rows = (ids for ids, _ in objective.cutter.cut(texts) if len(ids))
    if not (examples := [example for ids in rows for example in objective.examples(ids, context)]):
        raise NlpkitError(f"There are no words in {source.name}, or the text options leave none.")
    return examples


def evaluate_language_model(
    name: PathLike, source: Source, options: GoldOptions, device: DeviceOptions, resources: Resources
) -> list[dict[str, Any]]:
    """A row for each thing that the model predicts. The baseline knows only how frequent each answer is."""
    options.allow_only("a neural language model", "tokenized")
    require_kind(name, "neural-language-model")
    where, kind = devices.start(device, resources), OBJECTIVES[method_of(name)]
    loaded = load(name, kind.loader, where)
    objective = kind(loaded.model, loaded.cutter(options.tokenized), loaded.folder)
    if isinstance(objective, ReplacedToken) and not objective.is_whole:
        raise NlpkitError(f"{name} comes without the generator that makes its questions, so it has no score.")
    split_sentences = bool(loaded.settings.get("split_sentences")) and not options.tokenized
    texts = _sequences(source, loaded.text, split_sentences)
    rows = []
    for part, term in measure(objective.task(), _examples(objective, texts, loaded.limit, source)).items():
        loss, counts = float(term.mean), term.targets.unique(return_counts=True)[1]
        baseline = float(torch.special.entr(counts / counts.sum()).sum())
        scores = {"loss": loss, "perplexity": float(np.exp(loss)), "baseline_loss": baseline}
        rows.append({"objective": part, **scores, "predictions": len(term.targets)})
    return rows
