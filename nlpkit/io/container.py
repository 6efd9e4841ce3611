"""The `.npz` container of every artifact: plain arrays, and one JSON member that says what they are.

Members are stored uncompressed and aligned, so they can be memory-mapped. Nothing is ever unpickled.
"""

import io
import json
import math
import mmap
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike

from nlpkit import __version__
from nlpkit.io.output import PathLike, is_stream, open_output
from nlpkit.io.streams import display_name, lines_of, open_input
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.settings import Settings

FORMAT_VERSION = 1
MANIFEST = "nlpkit.json"
ZIP_MAGIC = b"PK\x03\x04"
_ALIGNMENT = 64
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and the extra field
_ZIP64_EXTRA_BYTES = 20
_PADDING_FIELD = struct.Struct("<HH")
_PADDING_ID = 0xD935
_MAX_MANIFEST_BYTES = 64 << 20
_WRITE_BYTES = 4 << 20
# A compressed container may unpack to the larger of these.
MAX_EXPANSION, ALWAYS_UNPACKED_BYTES = 200, 1 << 30

Group = TypeVar("Group", bound=Settings)


@dataclass(frozen=True)
class ChunkedArray:
    """An array to save that is never whole in memory: its consecutive parts, made as they are written."""

    shape: tuple[int, ...]
    dtype: DTypeLike
    chunks: Iterable[np.ndarray]


def is_zip(stream: Any) -> bool:
    """Whether an opened input begins as an `.npz` does. Nothing is taken from it."""
    return stream.peek(len(ZIP_MAGIC)).startswith(ZIP_MAGIC)


def pack_words(words: Iterable[str]) -> np.ndarray:
    """Words as uint8: UTF-8, each followed by a newline."""
    return np.frombuffer("\n".join([*words, ""]).encode(), np.uint8)


def save(
    path: PathLike, kind: str, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray | ChunkedArray]
) -> None:
    """Write an artifact. Equal content gives equal bytes."""
    manifest = {"kind": kind, "format_version": FORMAT_VERSION, "nlpkit_version": __version__}
    with open_output(path) as file:
        rewritable = not is_stream(path) and isinstance(getattr(file, "raw", None), io.FileIO)
        with zipfile.ZipFile(file if rewritable else _ForwardOnly(file), "w") as archive:
            archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps({**manifest, "settings": settings}))
            for name, array in arrays.items():
                _write_member(archive, name, array)


class _ForwardOnly(io.RawIOBase):
    """Hides `seek`, which compressed and appending streams offer but cannot honour."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def write(self, data: Any) -> int:
        return self.stream.write(data)


def _write_member(archive: zipfile.ZipFile, name: str, array: np.ndarray | ChunkedArray) -> None:
    if not isinstance(array, ChunkedArray):
        rows = np.atleast_1d(array)
        step = max(1, _WRITE_BYTES // max(1, rows[:1].nbytes))
        array = ChunkedArray(
            array.shape, array.dtype, (rows[i : i + step] for i in range(0, len(rows), step))
        )
    member = zipfile.ZipInfo(f"{name}.npy")
    header_bytes = _LOCAL_HEADER.size + len(member.filename) + _ZIP64_EXTRA_BYTES + _PADDING_FIELD.size
    padding = -(archive.start_dir + header_bytes) % _ALIGNMENT
    member.extra = _PADDING_FIELD.pack(_PADDING_ID, padding) + bytes(padding)
    with archive.open(member, "w", force_zip64=True) as stream:
        description, shape = npy.dtype_to_descr(np.dtype(array.dtype)), tuple(map(int, array.shape))
        npy.write_array_header_1_0(stream, {"descr": description, "fortran_order": False, "shape": shape})
        for chunk in array.chunks:
            stream.write(np.ascontiguousarray(chunk, array.dtype).reshape(-1).view(np.uint8).data)


@contextmanager
def _unpacked(stream: BinaryIO, path: PathLike) -> Iterator[BinaryIO]:
    """A pipe's or a compressed file's content, in a private file that can be memory-mapped."""
    import tempfile

    packed_bytes = Path(path).stat().st_size if Path(path).is_file() else math.inf
    with tempfile.TemporaryFile(prefix="nlpkit-") as file:
        while block := stream.read(_WRITE_BYTES):
            file.write(block)
            if file.tell() > max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed_bytes):
                raise NlpkitError(
                    f"{path} unpacks to over {MAX_EXPANSION} times its size. If it should, unpack it first."
                )
        file.flush()
        yield file


class Artifact:
    """An opened container. Its arrays are read-only views of the file, checked as they are asked for."""

    def __init__(self, path: PathLike, *kinds: str, stream: BinaryIO | None = None) -> None:
        """Open `path`, which must hold one of `kinds` if any is given.

        A caller that has peeked at the file passes its `stream`, since a pipe cannot be opened twice.
        """
        self.name = display_name(path)
        with ExitStack() as opened:
            stream = stream or opened.enter_context(open_input(path))
            if not is_zip(stream):
                raise NlpkitError(f"{self.name} is not an .npz file.")
            if not (type(stream) is io.BufferedReader and Path(path).is_file()):
                stream = opened.enter_context(_unpacked(stream, path))
            self._content = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
            with self.reading():
                with zipfile.ZipFile(stream) as archive:
                    self._members = {member.filename: member for member in archive.infolist()}
                if MANIFEST not in self._members:
                    raise NlpkitError(f"{self.name} was not written by nlpkit: it has no {MANIFEST}.")
                manifest = json.loads(bytes(self._member(MANIFEST, verify=True)[:_MAX_MANIFEST_BYTES]))
                self.kind = str(manifest["kind"])
                self.format_version = int(manifest["format_version"])
                self.nlpkit_version = str(manifest["nlpkit_version"])
                self.settings: dict[str, Any] = dict(manifest["settings"])
        if self.format_version > FORMAT_VERSION:
            raise NlpkitError(f"{self.name} is from nlpkit {self.nlpkit_version}; upgrade to open it.")
        if kinds and self.kind not in kinds:
            raise NlpkitError(f"{self.name} is of kind '{self.kind}', but '{' or '.join(kinds)}' is needed.")

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self._members

    def __iter__(self) -> Iterator[str]:
        return (name.removesuffix(".npy") for name in self._members if name.endswith(".npy"))

    def array(
        self, name: str, dtype: DTypeLike, shape: tuple[int | None, ...] | None = (None,), lazy: bool = False
    ) -> np.ndarray:
        """A member of this type (which may be abstract, such as `np.integer`) and shape (None: any length).

        `lazy` skips the checksum, so that only the parts in use are ever read.
        """
        with self.reading():
            content = self._member(f"{name}.npy", verify=not lazy)
            header = io.BytesIO(content[:4096])
            npy.read_magic(header)
            found_shape, fortran_order, found_type = npy.read_array_header_1_0(header)
            shape = (None,) * len(found_shape) if shape is None else shape
            fits = len(found_shape) == len(shape) and all(
                found >= 0 and wanted in (None, found)
                for wanted, found in zip(shape, found_shape, strict=True)
            )
            if not (fits and np.issubdtype(found_type, dtype) and found_type.isnative) or fortran_order:
                raise ValueError(f"'{name}' is {found_type} of shape {found_shape}")
            return np.frombuffer(content, found_type, math.prod(found_shape), header.tell()).reshape(
                found_shape
            )

    def words(self, name: str) -> list[str]:
        """A member written by `pack_words`."""
        with self.reading():
            return lines_of(self.array(name, np.uint8).data)

    def options(self, name: str, group: type[Group]) -> Group:
        """The settings that are stored under this name."""
        with self.reading():
            return group.from_json(self.settings[name])

    def damaged(self, problem: object) -> NlpkitError:
        """The error for content that a loader finds inconsistent."""
        return NlpkitError(f"{self.name} is damaged or incomplete: {str(problem).rstrip('.')}.")

    def _member(self, filename: str, verify: bool) -> memoryview:
        member = self._members[filename]
        if member.compress_type != zipfile.ZIP_STORED:
            raise ValueError(f"{filename} was compressed by another tool")
        start = member.header_offset + _LOCAL_HEADER.size
        start += sum(_LOCAL_HEADER.unpack_from(self._content, member.header_offset))
        content = memoryview(self._content)[start : start + member.file_size]
        if verify and zlib.crc32(content) != member.CRC:
            raise ValueError(f"{filename} fails its checksum")
        return content

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Report missing or ill-typed content, in `settings` too, as damage."""
        try:
            yield
        except KeyError as error:
            raise self.damaged(f"{error} is missing") from error
        except (
            zipfile.BadZipFile,
            struct.error,
            ValueError,
            TypeError,
            AttributeError,
            IndexError,
            OverflowError,
            NotImplementedError,
            RecursionError,
            SyntaxError,
            TokenError,
            UsageError,
        ) as error:
            raise self.damaged(error) from error
