"""Find a model, in a folder or on the Hugging Face Hub, and tell its kind. Nothing here needs PyTorch."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from nlpkit.io.hub import downloading, is_hub_name, refuse_bare_name
from nlpkit.io.output import PathLike
from nlpkit.neural.folders import read_manifest
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import is_watched

# Never pickled weights or code.
_WANTED = ["*.json", "*.txt", "*.model", "*.spm", "model*.safetensors", "[0-9]*/model.safetensors"]
_UNWANTED = ["onnx/*", "openvino/*", "coreml/*"]

# By the end of the name of the architecture in config.json. Whatever is left is a plain encoder.
_KINDS: dict[str, str | tuple[str, ...]] = {
    "neural-classifier": "ForSequenceClassification",
    "neural-tagger": "ForTokenClassification",
    "neural-language-model": ("ForCausalLM", "LMHeadModel", "ForMaskedLM", "ForPreTraining", "LanguageModel"),
}
_DESCRIPTIONS = {
    "neural-classifier": "a classifier",
    "neural-tagger": "a tagger",
    "neural-language-model": "a language model",
    "translator": "an encoder-decoder",
    "encoder": "an encoder",
}


def is_neural(model: Any) -> bool:
    """Whether an argument that may also name a model's file names a folder or a model on the hub."""
    refuse_bare_name(model)
    return isinstance(model, str | os.PathLike) and (Path(model).is_dir() or is_hub_name(model))


def locate(model: PathLike) -> Path:
    """The model's folder. A model on the hub is downloaded once, to the hub's own cache."""
    refuse_bare_name(model)
    folder = _download(str(model)) if is_hub_name(model) else Path(model)
    if not folder.is_dir():
        problem = "is a file" if folder.exists() else "does not exist"
        raise NlpkitError(f"{model} {problem}. A neural model is a folder, or a Hugging Face Hub name.")
    if not (folder / "config.json").is_file():
        raise NlpkitError(f"{model} is not a neural model: it has no config.json.")
    return folder


@cache
def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download, utils

    (utils.enable_progress_bars if is_watched() else utils.disable_progress_bars)()
    with downloading(name, "model"):
        return Path(snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=_UNWANTED))


def read_json(path: Path, kind: type = dict) -> Any:
    try:
        if not isinstance(content := json.loads(path.read_bytes()), kind):
            raise ValueError(f"it holds no {kind.__name__}")
    except ValueError as error:
        raise NlpkitError(f"{path} is damaged: {error}.") from error
    return content


def kind_of(model: PathLike) -> str:
    config = read_json(locate(model) / "config.json")
    architecture = str((config.get("architectures") or [""])[0])
    otherwise = "translator" if config.get("is_encoder_decoder") else "encoder"
    return next((kind for kind, ending in _KINDS.items() if architecture.endswith(ending)), otherwise)


def require_kind(model: PathLike, wanted: str) -> None:
    if (kind := kind_of(model)) != wanted:
        raise NlpkitError(f"{model} is {_DESCRIPTIONS[kind]}, but {_DESCRIPTIONS[wanted]} is needed here.")


def describe(model: PathLike) -> dict[str, Any]:
    folder = locate(model)
    config, manifest = read_json(folder / "config.json"), read_manifest(folder)
    return {
        "architecture": (config.get("architectures") or [config.get("model_type")])[0],
        "vocabulary": config.get("vocab_size"),
        "labels": list(config.get("id2label", {}).values()) or None,
        "bytes": sum(file.stat().st_size for file in folder.glob("*.safetensors")),
        "written_by": f"nlpkit {manifest.get('nlpkit_version')}" if manifest else None,
        **manifest.get("settings", {}),
    }
