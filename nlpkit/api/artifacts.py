"""`evaluate`, `info` and `convert`, which do different work for each kind of file."""

import os
import pkgutil
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from nlpkit.embeddings.options import ConvertOptions, ScoringOptions
from nlpkit.io.output import PathLike, check_outputs, format_suffix, is_stream
from nlpkit.io.streams import display_name, open_input
from nlpkit.models.model_options import GoldOptions
from nlpkit.neural import hub, require_extra
from nlpkit.neural.options import DecodingOptions, DeviceOptions, PairOptions, TargetOptions
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import Settings, split_options

if TYPE_CHECKING:
    from nlpkit.api.arguments import Input

Table = list[dict[str, Any]]


class Evaluator(NamedTuple):
    function: str  # (model path, Source, *options, Resources) -> Table
    options: tuple[type[Settings], ...]


# Functions are named as "module:function", so that only the one in use is imported.
EVALUATORS = {
    "vectors": Evaluator("embeddings.evaluation:evaluate_vectors", (ScoringOptions,)),
    "classifier": Evaluator("models.classification.prediction:evaluate_classifier", (GoldOptions,)),
    "tagger": Evaluator("models.tagging.training:evaluate_tagger", (GoldOptions,)),
    "ngram-model": Evaluator("models.language.training:evaluate_language_model", (GoldOptions,)),
    "translator": Evaluator(
        "neural.translation:evaluate_translator", (TargetOptions, DecodingOptions, DeviceOptions)
    ),
    "neural-classifier": Evaluator(
        "neural.classification:evaluate_neural_classifier", (GoldOptions, PairOptions, DeviceOptions)
    ),
    "neural-tagger": Evaluator("neural.tagging:evaluate_neural_tagger", (GoldOptions, DeviceOptions)),
    "neural-language-model": Evaluator(
        "neural.pretraining:evaluate_language_model", (GoldOptions, DeviceOptions)
    ),
}
# Each takes a path and returns a dict. An .npz of any other kind shows its stored settings.
DESCRIBERS = {
    "vectors": "embeddings.description:describe_vectors",
    "classifier": "models.classification.classifier:describe_classifier",
    "tagger": "models.tagging.tagger:describe_tagger",
    "ngram-model": "models.language.model:describe_language_model",
    "matrix": "features.reading:describe_matrix",
}
# Kinds that are not .npz files, by how they begin. Whatever is left is read as word vectors.
SIGNATURES = {
    b"\x93NUMPY": "matrix",
    b"%%MatrixMarket": "matrix",
    **dict.fromkeys((b"\\data\\", b"# nlpkit {", b"# Input file:"), "ngram-model"),
}
_MATRIX_SUFFIXES = (".mtx", ".mm", ".csv", ".svm", ".svmlight", ".libsvm")


def named_function(name: str) -> Callable[..., Any]:
    if name.startswith("neural."):
        require_extra()
    return pkgutil.resolve_name(f"nlpkit.{name}")


def kind_of(path: PathLike) -> str:
    from nlpkit.io.container import MANIFEST, ZIP_MAGIC, Artifact

    if hub.is_neural(path):
        return hub.kind_of(path)
    if is_stream(path):
        return "vectors"  # a pipe can be read only once
    with open_input(path) as stream:
        head = stream.read(4096)
    if head.startswith(ZIP_MAGIC):
        is_scipys = MANIFEST.encode() not in head and (b"indices.npy" in head or b"row.npy" in head)
        return "matrix" if is_scipys else Artifact(path).kind
    if format_suffix(path) in _MATRIX_SUFFIXES:
        return "matrix"
    if format_suffix(path) in (".arpa", ".lm") or b"\n\\data\\" in head.lower():
        return "ngram-model"
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    return next((kind for signature, kind in SIGNATURES.items() if start.startswith(signature)), "vectors")


def evaluator_for(path: PathLike) -> Evaluator:
    if (kind := kind_of(path)) not in EVALUATORS:
        raise NlpkitError(
            f"{display_name(path)} is of kind '{kind}'. These can be evaluated: {', '.join(EVALUATORS)}."
        )
    return EVALUATORS[kind]


def evaluate(model: Any, data: "Input", **options: Any) -> Table:
    """Score a model, or its file, on gold data. The rows and options are those of `nlpkit evaluate`."""
    from nlpkit.api.arguments import source_and_settings
    from nlpkit.api.dispatch import source_of_pairs

    is_path = isinstance(model, str | os.PathLike)
    evaluator = evaluator_for(model) if is_path else EVALUATORS[getattr(model, "kind", "vectors")]
    read = source_of_pairs if {PairOptions, TargetOptions} & {*evaluator.options} else source_and_settings
    return named_function(evaluator.function)(model, *read(data, options, *evaluator.options, Resources))


def info(path: PathLike) -> dict[str, Any]:
    """What a file of nlpkit's, or any vector file, holds."""
    from nlpkit.io.container import Artifact

    kind = kind_of(path)
    if hub.is_neural(path):
        return {"kind": kind, **hub.describe(path)}
    if kind in DESCRIBERS:
        return {"kind": kind, **named_function(DESCRIBERS[kind])(path)}
    artifact = Artifact(path)
    return {"kind": kind, "written_by": f"nlpkit {artifact.nlpkit_version}", **artifact.settings}


def convert(path: PathLike, output: PathLike, **options: Any) -> None:
    """Write word vectors or a matrix in the format that `output`'s suffix, or `output_format`, names."""
    from nlpkit.embeddings.conversion import convert_matrix, convert_vectors

    check_outputs([output], [path])
    converter = convert_matrix if kind_of(path) == "matrix" else convert_vectors
    converter(path, output, *split_options(options, ConvertOptions))
