"""Model folders: the files that Transformers writes, and a manifest of how nlpkit trained the model."""

import json
import os
import shutil
import tempfile
import zlib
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
        manifest["checksums"] = dict(manifest.get("checksums", {}))
        if manifest["format_version"] > FORMAT_VERSION:
            raise NlpkitError(f"{model} is from nlpkit {manifest['nlpkit_version']}; upgrade to open it.")
    except (ValueError, TypeError, KeyError) as error:
        raise NlpkitError(f"{path} is damaged or incomplete: {error}.") from error
    return manifest


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def check_whole(model: Path) -> None:
    """The libraries fill in for some missing files, and load changed bytes, without a word."""
    manifest = read_manifest(model)
    for name in map(str, manifest.get("files", ())):
        if not (path := model / name).is_file():
            raise NlpkitError(f"{model} is damaged or incomplete: it has no {name}.")
        if name in manifest["checksums"] and _checksum(path) != manifest["checksums"][name]:
            raise NlpkitError(f"{path} is damaged or incomplete: it is not as nlpkit wrote it.")


def stored_settings(model: PathLike) -> dict[str, Any]:
    return read_manifest(model).get("settings", {})


def check_folder(output: PathLike, init: str | None = None, checkpoint: str | None = None) -> None:
    """Refuse an output that is no place for a folder, or that holds anything but an earlier model."""
    path = Path(output)
    if is_stream(output) or path.is_file() or format_suffix(path) in (".npz", ".arpa"):
        raise UsageError(f"A neural model is a folder, and {output} names a file.")
    if init and path.resolve() == Path(init).resolve():
        raise UsageError(f"{output} is both an input and an output; write to another folder.")
    if checkpoint and Path(checkpoint).resolve().is_relative_to(path.resolve()):
        raise UsageError(f"The model replaces {output} whole, so keep the --checkpoint outside it.")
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
        folder, old = Path(scratch, "new"), Path(scratch, "old")
        folder.mkdir()
        yield folder
        files = sorted(file.name for file in folder.iterdir())
        # The weights' format has no checksum of its own. The other files are text, which users may edit.
        checksums = {name: _checksum(folder / name) for name in files if name.endswith(".safetensors")}
        manifest = {"kind": kind, "format_version": FORMAT_VERSION, "nlpkit_version": __version__}
        text = json.dumps(
            {**manifest, "files": files, "checksums": checksums, "settings": settings}, indent=2
        )
        (folder / MANIFEST).write_text(text + "\n")
        for name in files:  # safetensors makes its files private
            shutil.copymode(folder / MANIFEST, folder / name)
        check_folder(output)
        try:
            if target.exists():
                shutil.copymode(target, folder)
                target.rename(old)
            folder.rename(target)
        finally:
            if old.exists() and not target.exists():  # stopped between the two steps
                old.rename(target)
