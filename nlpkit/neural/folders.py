"""Model folders: the files that Transformers writes, and a manifest of how nlpkit trained the model."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nlpkit import __version__
from nlpkit.io.output import PathLike, format_suffix, is_stream
from nlpkit.runtime.errors import NlpkitError, UsageError

MANIFEST = "nlpkit.json"
FORMAT_VERSION = 1


def read_manifest(model: PathLike) -> dict[str, Any]:
    """Empty for a model that nlpkit did not write."""
    path = Path(model, MANIFEST)
    if not path.is_file():
        return {}
    try:
        manifest = json.loads(path.read_bytes())
        manifest |= {"settings": dict(manifest["settings"]), "files": list(manifest["files"])}
        if manifest["format_version"] > FORMAT_VERSION:
            raise NlpkitError(f"{model} is from nlpkit {manifest['nlpkit_version']}; upgrade to open it.")
    except (ValueError, TypeError, KeyError) as error:
        raise NlpkitError(f"{path} is damaged or incomplete: {error}.") from error
    return manifest


def stored_settings(model: PathLike) -> dict[str, Any]:
    return read_manifest(model).get("settings", {})


def check_folder(output: PathLike) -> None:
    """Refuse an output that is no place for a folder, or that holds anything but an earlier model."""
    path = Path(output)
    if is_stream(output) or path.is_file() or format_suffix(path) in (".npz", ".arpa"):
        raise UsageError(f"A neural model is a folder, and {output} names a file.")
    own = {MANIFEST, *read_manifest(path).get("files", ())}
    for name in sorted({file.name for file in path.glob("*")} - own):
        raise UsageError(f"{output} holds {name}, which is no part of a model by nlpkit. Name a new folder.")
    if path.exists() and path.samefile("."):
        raise UsageError("The model would replace the current folder. Name a new folder.")


@contextmanager
def writing_folder(output: PathLike, kind: str, settings: Mapping[str, Any]) -> Iterator[Path]:
    """Yield a folder to fill, which then takes the place of `output` whole."""
    target = Path(os.path.realpath(output))
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".tmp", f".{target.name[:48]}.", target.parent) as scratch:
        folder = Path(scratch, "new")
        folder.mkdir()
        yield folder
        files = sorted(file.name for file in folder.iterdir())
        manifest = {"kind": kind, "format_version": FORMAT_VERSION, "nlpkit_version": __version__}
        text = json.dumps({**manifest, "files": files, "settings": settings}, indent=2)
        (folder / MANIFEST).write_text(text + "\n")
        for name in files:  # safetensors makes its files private
            shutil.copymode(folder / MANIFEST, folder / name)
        check_folder(output)
        if target.exists():
            target.rename(Path(scratch, "old"))
        folder.rename(target)
