"""The whole jobs of `classify`, and of `evaluate` for a classifier."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nlpkit.corpus.corpus import build_corpus, scan_lines
from nlpkit.features.coverage import Coverage
from nlpkit.features.matrix import DocumentMatrix, Rows, row_blocks
from nlpkit.features.reading import matrix_in
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.io.formats.detect import TABLES, format_by_suffix
from nlpkit.io.output import PathLike
from nlpkit.io.source import Source
from nlpkit.models.classification.classifier import Classifier, load_classifier
from nlpkit.models.classification.explanation import Explainer
from nlpkit.models.classification.labelled import is_class_folders
from nlpkit.models.classification.options import PredictionOptions
from nlpkit.models.classification.targets import Encoding, listed
from nlpkit.models.classification.training import matrix_labels, read_labelled
from nlpkit.models.metrics import Table, label_report, regression_report
from nlpkit.models.model_options import GoldOptions
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.progress import log
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions
from nlpkit.text.scan import Scan
from nlpkit.text.stored import text_for_model

_ONE_THREAD = Resources(threads=1)
_COVERAGE_WORDING = ("The model knows", "new text's")


def prediction_columns(model: Classifier, options: PredictionOptions) -> list[str]:
    if options.probabilities and not model.classes:
        raise UsageError("--probabilities needs classes, but this model predicts a number.")
    columns = ["label", "probability"] if model.classes else ["value"]
    columns += [f"p({name})" for name in model.classes if options.probabilities]
    return columns + ["terms"] * bool(options.explain)


def predictions(
    model: Classifier,
    input: Source | DocumentMatrix,
    options: PredictionOptions,
    tokenized: bool,
    resources: Resources,
) -> Iterator[list[tuple[Any, ...]]]:
    """Batches of rows of `prediction_columns`, one for each document. Terms are (term, effect) pairs."""
    predict = partial(_predict, model, options, Explainer(model) if options.explain else None)
    if (matrix := matrix_in(input, resources)) is not None:
        yield from map(predict, row_blocks(_matrix_rows(model, matrix)))
        return
    assert isinstance(input, Source)
    text, total = _text_options(model, tokenized), Coverage()
    input = with_stored_fields(input, model.columns)

    def task(lines: bytes) -> tuple[list[tuple[Any, ...]], Coverage]:
        tokens, coverage = scan_lines(text, lines), Coverage()
        if isinstance(model.features, Vectorizer):
            rows = model.features.transform(tokens, coverage=coverage)
        else:
            rows = model.rows_of(build_corpus([tokens], resources), _ONE_THREAD, coverage)
        return predict(rows, tokens), coverage

    for batch, coverage in input.map(task, resources):
        total.add(coverage.known, coverage.total)
        yield batch
    total.report(*_COVERAGE_WORDING)


def evaluate_classifier(
    path: PathLike | Classifier, source: Source, options: GoldOptions, resources: Resources
) -> Table:
    model = load_classifier(path)
    options.allow_only(
        "this model", "label_field", "labels", "tokenized", *["confusion"] * bool(model.classes)
    )
    if (matrix := matrix_in(source, resources)) is not None:
        rows, labels = _matrix_rows(model, matrix), matrix_labels(matrix, source, options, None)
    else:
        source, options = with_stored_labels(source, options, model.columns)
        corpus, labels = read_labelled(source, options, _text_options(model, options.tokenized), resources)
        rows = model.rows_of(corpus, resources, coverage := Coverage())
        coverage.report(*_COVERAGE_WORDING)
    return score_outputs(model.encoding, labels, model.outputs(rows), options.confusion)


def with_stored_fields(source: Source, columns: Mapping[str, Any]) -> Source:
    """Read the columns that the model was trained on, unless others are named."""
    names = _stored_fields(columns)
    # A number may stand for another column in a table without the labels.
    if _are_tables(source) and not source.options.field and not any(map(str.isdecimal, names)):
        source = replace(source, options=source.options.replace(field=names))
    return source


def with_stored_labels(
    source: Source, options: GoldOptions, columns: Mapping[str, Any]
) -> tuple[Source, GoldOptions]:
    stored = columns.get("label_field")
    if stored and options.label_field is None and options.labels is None and not is_class_folders(source):
        options = options.replace(label_field=stored)
    if options.label_field == stored and (stored or _are_tables(source)) and not source.options.field:
        source = replace(source, options=source.options.replace(field=_stored_fields(columns)))
    return source, options


def score_outputs(
    encoding: Encoding, labels: list[str], outputs: np.ndarray, confusion: PathLike | None
) -> Table:
    gold, names = encoding.encode(labels)
    if not encoding.classes:
        return regression_report(gold, outputs[:, 0])
    if unknown := names[len(encoding.classes) :]:
        if gold.min() >= len(encoding.classes):
            raise NlpkitError(
                f"The labels ({listed(unknown)}) are not the model's ({listed(encoding.classes)})."
            )
        log.warning(f"The model never gives these labels, so they count as errors: {listed(unknown)}.")
    return label_report(names, gold, outputs.argmax(1), confusion)


def output_rows(classes: list[str], outputs: np.ndarray, options: PredictionOptions) -> list[tuple[Any, ...]]:
    columns: list[list[Any]] = [[classes[each] for each in outputs.argmax(1).tolist()]] if classes else []
    columns.append(outputs.max(1).tolist())
    if options.probabilities:
        columns += outputs.T.tolist()
    return list(zip(*columns, strict=True))


def _predict(
    model: Classifier,
    options: PredictionOptions,
    explainer: Explainer | None,
    rows: Rows,
    tokens: Scan | None = None,
) -> list[tuple[Any, ...]]:
    outputs = model.outputs(rows)
    predicted = output_rows(model.classes, outputs, options)
    if explainer is None or not options.explain:
        return predicted
    reasons = explainer.reasons(rows, outputs.argmax(1), options.explain, tokens)
    return [(*row, terms) for row, terms in zip(predicted, reasons, strict=True)]


def _matrix_rows(model: Classifier, matrix: DocumentMatrix) -> Rows:
    if isinstance(model.features, Vectorizer) and matrix.method:
        own, given = model.features, Vectorizer.from_matrix(matrix)
        same_arrays = all(
            np.array_equal(array, given.arrays().get(name, ())) for name, array in own.arrays().items()
        )
        if not same_arrays or _weighting(own) != _weighting(given):
            raise NlpkitError(
                "The matrix has other terms than the model, or is weighted otherwise. "
                "Give the text, or vectorize it with --like and the training matrix."
            )
    return model.rows_of(matrix.rows, _ONE_THREAD)


def _weighting(vectorizer: Vectorizer) -> tuple[object, ...]:
    return vectorizer.options.method, vectorizer.options.tf_form, vectorizer.options.norm_form


def _text_options(model: Classifier, tokenized: bool) -> TextOptions:
    if model.features is None:
        raise NlpkitError(
            "This model was trained on a matrix of embeddings. Give it a matrix made the same way."
        )
    return text_for_model(model.features.text, tokenized)


def _stored_fields(columns: Mapping[str, Any]) -> tuple[str, ...]:
    fields = columns.get("field")
    return tuple(map(str, fields)) if isinstance(fields, list) else ()


def _are_tables(source: Source) -> bool:
    return bool(source.paths) and all(format_by_suffix(path) in TABLES for path in source.paths)
