"""Fine-tune an encoder on labelled texts or pairs, and run any sequence classifier."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForSequenceClassification

from nlpkit.io.output import PathLike, is_stream
from nlpkit.io.source import Source
from nlpkit.models.classification import prediction
from nlpkit.models.classification.labelled import labelled_blocks
from nlpkit.models.classification.options import ClassifierOptions, LabelOptions, PredictionOptions
from nlpkit.models.classification.targets import Encoding
from nlpkit.models.metrics import Table
from nlpkit.models.model_options import GoldOptions
from nlpkit.neural import devices
from nlpkit.neural.batches import chunks, document_chunks, documents_in, map_by_length, padded
from nlpkit.neural.folders import check_folder
from nlpkit.neural.hub import require_kind
from nlpkit.neural.loop import Task, Term, cross_entropy, fit, hold_out, tuning_defaults
from nlpkit.neural.options import DeviceOptions, PairOptions, TargetOptions, TuningOptions
from nlpkit.neural.parallel import read_pairs
from nlpkit.neural.pieces import in_windows
from nlpkit.neural.storage import Loaded, load, save
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import refuse_given

Document = tuple[str, ...]  # a text, or two
Window = tuple[np.ndarray, np.ndarray]  # ids, and their segments


def fine_tune(
    source: Source,
    output: PathLike,
    labelling: LabelOptions,
    choices: ClassifierOptions,
    options: TuningOptions,
    resources: Resources,
    given: Sequence[object] | None = None,
) -> dict[str, Any]:
    refuse_given(
        "fine-tuning", choices, allowed=("bins", "seed", *["method"] * (choices.method == "regression"))
    )
    if options.validation and (labelling.labels or given is not None):
        raise UsageError("--validation must hold its own labels, so it cannot go with --labels.")
    check_folder(output, options.init, options.checkpoint)
    options, device = options.replace(seed=choices.seed), devices.start(options, resources)
    training = _labelled(source, labelling, options.pair_field, given)
    encoding = Encoding.fit([label for _, label in training], choices)
    if options.validation:
        held_out = _labelled(
            replace(source, paths=options.validation, texts=None), labelling, options.pair_field
        )
    else:
        training, held_out = hold_out(training, options.seed, "documents")

    torch.manual_seed(options.seed)
    names = encoding.classes or ["value"]
    head = {"id2label": dict(enumerate(names)), "label2id": {name: at for at, name in enumerate(names)}}
    loaded = _load(options.init or "", device, new_head=True, problem_type=None, **head)
    values = encoding.encode([label for _, label in training])[0]
    # A head starts near 0 and moves slowly, so it learns numbers in standard units.
    centre, spread = (0, 1) if encoding.classes else (float(values.mean()), float(values.std()) or 1.0)

    def examples(labelled: list[tuple[Document, str]]) -> list[tuple[Window, float]]:
        targets, seen = encoding.encode([label for _, label in labelled])
        for label in seen[len(encoding.classes) :]:
            raise NlpkitError(f"--validation has the label {label!r}, which the training data lacks.")
        parts = _windows(loaded, [document for document, _ in labelled])
        scaled = ((targets - centre) / spread).tolist()
        return [(window, target) for own, target in zip(parts, scaled, strict=True) for window in own]

    options = options.filled(tuning_defaults(loaded.model))
    task = Task(loaded.model, partial(_loss, loaded), lambda example: len(example[0][0]))
    run = fit(task, examples(training), examples(held_out), options)
    columns = {
        "field": source.options.field,
        "label_field": labelling.label_field,
        "pair_field": options.pair_field,
    }
    run |= {"columns": columns, "cuts": encoding.cuts, "scale": [centre, spread]}
    return save(output, "neural-classifier", loaded.model, loaded.tokenizer, options, run)


class NeuralClassifier:
    def __init__(
        self, name: PathLike, pairs: PairOptions, device: DeviceOptions, resources: Resources
    ) -> None:
        require_kind(name, "neural-classifier")
        self.loaded = _load(name, devices.start(device, resources))
        names = [label for _, label in sorted(self.loaded.model.config.id2label.items())]
        self.classes = names if len(names) > 1 else []
        self.encoding = Encoding(self.classes, self.loaded.settings.get("cuts", []))
        self.columns = self.loaded.settings.get("columns", {})
        self.pair_field = pairs.pair_field or self.columns.get("pair_field")

    def outputs(self, documents: Sequence[Document]) -> np.ndarray:
        """Each document's probabilities, or its value. A long one gets the mean of its windows' scores."""
        parts = _windows(self.loaded, documents)
        rows = list(chain.from_iterable(parts))
        lengths, task = [len(ids) for ids, _ in rows], lambda batch: _logits(self.loaded, batch).cpu()
        scores = iter(map_by_length(task, rows, lengths, self.loaded.batch_tokens))
        logits = torch.stack([torch.stack([*islice(scores, len(own))]).mean(0) for own in parts]).double()
        if not self.classes:
            centre, spread = self.loaded.settings.get("scale", (0, 1))
            return centre + spread * logits.numpy()
        takes_several = self.loaded.model.config.problem_type == "multi_label_classification"
        return (logits.sigmoid() if takes_several else logits.softmax(-1)).numpy()

    def predictions(self, source: Source, options: PredictionOptions) -> Iterator[list[tuple[Any, ...]]]:
        source = prediction.with_stored_fields(source, self.columns)
        pairs = _pairs(source, self.pair_field)
        texts = ([(text,) for text in batch] for batch in document_chunks(source, 1024))
        batches: Iterator[Any] = texts if pairs is None else chunks(pairs, 1024)
        return (prediction.output_rows(self.classes, self.outputs(batch), options) for batch in batches)


def evaluate_neural_classifier(
    name: PathLike,
    source: Source,
    options: GoldOptions,
    pairs: PairOptions,
    device: DeviceOptions,
    resources: Resources,
) -> Table:
    model = NeuralClassifier(name, pairs, device, resources)
    options.allow_only("this model", "label_field", "labels", *["confusion"] * bool(model.classes))
    source, options = prediction.with_stored_labels(source, options, model.columns)
    documents, labels = zip(*_labelled(source, options, model.pair_field), strict=True)
    return prediction.score_outputs(model.encoding, list(labels), model.outputs(documents), options.confusion)


def _load(name: PathLike, device: torch.device, **changes: Any) -> Loaded:
    loaded = load(name, AutoModelForSequenceClassification, device, **changes)
    config, tokenizer = loaded.model.config, loaded.tokenizer
    if config.pad_token_id is None:  # GPT-2 has none, and finds a row's last token by it
        config.pad_token_id = (
            tokenizer.eos_token_id if tokenizer.pad_token_id is None else tokenizer.pad_token_id
        )
    return loaded


def _pairs(source: Source, pair_field: str | None) -> list[Any] | None:
    """None for single texts. A Python caller gives a list of tuples."""
    if isinstance(source.texts, list) and source.texts and not isinstance(source.texts[0], str):
        return read_pairs(source, TargetOptions())
    if pair_field is not None and source.texts is not None:
        raise UsageError("This model reads pairs. Give a pair of strings for each document.")
    return None if pair_field is None else read_pairs(source, TargetOptions(target_field=pair_field))


def _labelled(
    source: Source, labelling: LabelOptions, pair_field: str | None, given: Sequence[object] | None = None
) -> list[tuple[Document, str]]:
    if (pairs := _pairs(source, pair_field)) is not None:
        if labelling.label_field is not None:
            if any(map(is_stream, source.paths)):
                raise UsageError("Pairs and their labels are read in two passes, so name a file and no pipe.")
            given = [label for _, labels in source.labelled(labelling.label_field) for label in labels]
        # Numbers stand in for the pairs while they are matched with their labels.
        numbers = (str(at) * any(map(str.strip, pair)) for at, pair in enumerate(pairs))
        source = replace(source, paths=(), texts=numbers)
    labelled = [
        ((text,) if pairs is None else pairs[int(text)] if text else ("", ""), label)
        for lines, labels in labelled_blocks(source, labelling, given)
        for text, label in zip(documents_in(lines), labels, strict=True)
    ]
    if not labelled:
        raise NlpkitError(f"There are no labelled documents in {source.name}.")
    return labelled


def _windows(loaded: Loaded, documents: Sequence[Document]) -> list[list[Window]]:
    """The inputs that cover each document. A pair's texts move on side by side, each at its own pace."""
    cutter = loaded.cutter()
    pieces = iter(cutter.cut([text.strip() for document in documents for text in document]))
    inputs = []
    for document in documents:
        texts = [ids for ids, _ in islice(pieces, len(document))]
        room = loaded.limit - cutter.frame_size(len(texts))
        rooms = [room] if len(texts) == 1 else [max(room // 2, room - len(other)) for other in texts[::-1]]
        parts = [in_windows(ids, own) or [ids] for ids, own in zip(texts, rooms, strict=True)]
        steps = max(map(len, parts))
        inputs.append([cutter.framed(*(own[at * len(own) // steps] for own in parts)) for at in range(steps)])
    return inputs


def _logits(loaded: Loaded, batch: Sequence[Window]) -> Tensor:
    model = loaded.model
    # XLNet reads the last position, so its padding goes first.
    step = -1 if getattr(model.config, "summary_type", None) == "last" else 1
    # GPT-2 frames a text with nothing, and no model takes an empty row.
    rows = [
        (ids[::step], segments[::step]) if len(ids) else ([model.config.pad_token_id], [0])
        for ids, segments in batch
    ]
    ids, mask = padded([each[0] for each in rows], model.device, model.config.pad_token_id)
    inputs = {"input_ids": ids, "attention_mask": mask.long()}
    if getattr(model.config, "type_vocab_size", 0) > 1 or model.config.model_type == "xlnet":
        inputs["token_type_ids"] = padded([each[1] for each in rows], model.device)[0]
    return model(**{name: each.flip(1) if step < 0 else each for name, each in inputs.items()}).logits


def _loss(loaded: Loaded, batch: list[tuple[Window, float]]) -> dict[str, Term]:
    logits = _logits(loaded, [window for window, _ in batch])
    targets = logits.new_tensor([target for _, target in batch])
    if logits.shape[1] == 1:
        return {"squared_error": Term((logits[:, 0] - targets).square().sum(), targets)}
    return {"label": cross_entropy(logits, targets.long())}
