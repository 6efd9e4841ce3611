"""Outputs that are checked before the work starts, and appear whole or not at all."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from nlpkit.runtime.errors import NlpkitError, UsageError

STDOUT = "-"
STDOUT_DEVICE = "/dev/stdout"  # a link to the file that stdout is redirected to
COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_OPEN_FILES = "/proc/self/fd"

PathLike = str | os.PathLike[str]


def format_suffix(path: PathLike) -> str:
    """The lower-case suffix that names the format: ".txt" for "Vectors.TXT.gz"."""
    path = Path(path)
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSION_SUFFIXES else path).suffix.lower()


def is_stream(path: PathLike) -> bool:
    """Whether the path is stdout, a device or a FIFO, which are written directly."""
    if path == STDOUT or os.fspath(path).startswith(("/dev/fd/", "/dev/std")):
        return True
    return Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir())


def _files_read(path: Path) -> list[Path]:
    """A file, or those of a neural model's folder. A walk of any other folder leaves the outputs out."""
    if (path / "model.safetensors").is_file():
        return [
            file
            for own in ("*.safetensors", "*config.json", "tokenizer.json", "nlpkit.json")
            for file in path.glob(own)
        ]
    return [path] if path.is_file() else []


def check_outputs(
    outputs: Iterable[PathLike], inputs: Iterable[PathLike] = (), folders: bool = False
) -> None:
    """Refuse outputs that cannot be written, that repeat, or that would replace an input."""
    named_inputs = [file for path in map(Path, inputs) for file in _files_read(path)]
    outputs, seen = list(outputs), set()
    for path in named_inputs if STDOUT in outputs else ():
        if os.path.realpath(path) == os.path.realpath(STDOUT_DEVICE):
            raise UsageError(f"{path} is both an input and an output; write to another file.")
    for output in (output for output in outputs if not is_stream(output)):
        target = Path(os.path.realpath(output))
        if target in seen:
            raise UsageError(f"{output} is named twice as an output.")
        seen.add(target)
        if not folders and (target.is_dir() or os.fspath(output).endswith(os.sep)):
            raise UsageError(f"The output {output} is a folder; name a file.")
        if target.exists() and any(target.samefile(path) for path in named_inputs):
            raise UsageError(f"{output} is both an input and an output; write to another file.")
        folder = next(parent for parent in target.parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
            raise NlpkitError(f"Cannot write {output}: {folder} is not a folder that you may write to.")
        if target.exists() and not os.access(target, os.W_OK):
            raise NlpkitError(f"Cannot write {output}: the file is read-only.")


@contextmanager
def open_output(path: PathLike | None) -> Iterator[BinaryIO]:
    """Open a file, or stdout for None or "-". The suffix picks the compression; folders are made."""
    if path is None or path == STDOUT:
        if sys.stdout is None:
            raise NlpkitError("Cannot write to stdout: it is closed.")
        sys.stdout.flush()  # what a Python caller has printed comes first
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        with Path(path).open("ab") if is_stream(path) else _replacing(Path(os.path.realpath(path))) as file:
            suffix = Path(path).suffix.lower()
            with (
                _compressing(file, suffix) if suffix in COMPRESSION_SUFFIXES else nullcontext(file) as stream
            ):
                yield stream
    except OSError as error:
        if isinstance(error, BrokenPipeError) or error.filename is not None:
            raise
        raise NlpkitError(f"Cannot write {path}: {error.strerror or error}.") from error


def _compressing(file: BinaryIO, suffix: str) -> Any:
    from xopen import xopen

    return xopen(file, "wb", format=suffix[1:], threads=0)


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    target.parent.mkdir(parents=True, exist_ok=True)
    # Hidden, so that folder walks and globs never take it for a result.
    temporary = target.with_name(f".{target.name[:48]}.{os.urandom(6).hex()}.tmp")
    try:
        nameless = _nameless_file(target.parent)
        with nameless or temporary.open("xb") as file:
            if target.exists():
                os.fchmod(file.fileno(), stat.S_IMODE(target.stat().st_mode))
            yield file
            if nameless:
                # Any `src_dir_fd` makes Python call linkat, which alone can follow this link.
                os.link(f"{_OPEN_FILES}/{file.fileno()}", temporary, src_dir_fd=file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _nameless_file(folder: Path) -> BinaryIO | None:
    """A file that vanishes even if the process is killed outright, where the system offers one."""
    if hasattr(os, "O_TMPFILE") and Path(_OPEN_FILES).is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def discard(stream: TextIO) -> None:
    """Once stdout or stderr has failed: let later writes, and the flush at exit, succeed."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def write_blocks(path: PathLike | None, blocks: Iterable[bytes]) -> None:
    """Write a filter's output, passing each block on as soon as it is ready."""
    with open_output(path) as stream:
        follows_input = path is None or is_stream(path)
        for block in blocks:
            # An unbuffered stdout may take only part of a block.
            rest = memoryview(block)
            while rest:
                rest = rest[stream.write(rest) :]
            if follows_input:
                stream.flush()
