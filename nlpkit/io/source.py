"""The one reader: files, folders, stdin or Python strings in, shards of documents out."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from nlpkit.io.formats.detect import TABLES, format_by_suffix
from nlpkit.io.options import ReadOptions
from nlpkit.io.reader import Reader, extraction_weight, is_regular_file, skip_file
from nlpkit.io.shards import INNER_BREAK, Batch, Block, Shard, Traced, blocks_of
from nlpkit.io.streams import BLOCK_BYTES, STDIN, display_name, lines_of
from nlpkit.io.tally import Tally
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.progress import progress
from nlpkit.runtime.resources import Resources

__all__ = ["INNER_BREAK", "Block", "Shard", "Source", "list_files"]

_WORTH_PROCESSES = 32 << 20  # less extraction than this is done before processes would have started

Result = TypeVar("Result")


@dataclass(frozen=True)
class Source:
    """Where documents come from: paths ("-" is stdin), or else `texts`."""

    paths: tuple[str, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    exclude: tuple[str, ...] = ()  # the job's own outputs, which a folder walk leaves out
    texts: Iterable[str] | None = None
    escapes_markup: bool = False  # for a reader that strips tags: text from a parser is not markup again
    document_files: list[str] | None = None  # if given, a whole pass leaves each document's file here

    @property
    def name(self) -> str:
        if self.texts is not None:
            return "the given texts"
        return ", ".join(map(display_name, self.paths[:3])) + (", ..." if len(self.paths) > 3 else "")

    def files(self) -> list[str]:
        """Every file to read, in order."""
        files = [file for path in self.paths for file in list_files(path, self.exclude)]
        if self.paths and not files:
            raise NlpkitError(f"There are no files to read in {self.name}.")
        if STDIN in files and (sys.stdin is None or sys.stdin.isatty()):
            raise UsageError("No input. Name files or folders, or pipe text in.")
        return files

    def map(
        self, task: Callable[[bytes], Result], resources: Resources, processes: bool = False
    ) -> Iterator[Result]:
        """Run `task` on each shard's lines, in parallel, and yield the results in order."""
        from nlpkit.runtime.workers import run_shards

        files, total = self.files(), Tally()
        shards = self._batches(files, total)
        if not processes and resources.scheduler is None and self._extraction_cost(files) > _WORTH_PROCESSES:
            # Extraction holds the GIL, so it gets processes even if the task wants threads.
            shards = map(Block, _counted(run_shards(partial(_run, bytes), shards, resources, True), total))
        with progress("Reading", None, "B") as advance:
            results = run_shards(partial(_run, task), shards, resources, processes)
            yield from _counted(results, total, advance)
        self._report(files, total)

    def shards(self) -> Iterator[Shard]:
        """The shards, already read. `map` is faster, because its workers do the reading."""
        files, total = self.files(), Tally()
        yield from (_loaded(shard, total) for shard in self._batches(files, total))
        self._report(files, total)

    def shards_by_file(self, label_field: str | None = None) -> Iterator[tuple[str, Block]]:
        """Each shard, already read, with the file that it came from."""
        files, total = self.files(), Tally()
        reader = self._reader(files, label_field)
        for path in files:
            yield from ((path, _loaded(shard, total)) for shard in _file_shards(reader, path, total))
        self._report(files, total)

    def labelled(self, label_field: str) -> Iterator[tuple[bytes, list[str]]]:
        """Each shard's lines, with a label for each line from a table's column; "" for an empty cell."""
        if self.texts is not None:
            raise UsageError(f"The given texts are not a table, so they have no column {label_field!r}.")
        for _, block in self.shards_by_file(str(label_field)):
            yield block.lines, block.labels or []

    def documents(self) -> Iterator[str]:
        for shard in self.shards():
            yield from lines_of(shard.read())

    def list_document_files(self, resources: Resources) -> list[str]:
        """The file that each document comes from."""
        files: list[str] = []
        sum(replace(self, document_files=files).map(len, resources))
        return files

    def _reader(self, files: list[str], label_field: str | None = None) -> Reader:
        has_fields = bool(self.options.field) or label_field is not None or self.options.header is not None
        # Beside named tables, the other files are what they seem; alone, they must be the tables meant.
        wants_table = has_fields and not any(format_by_suffix(path) in (*TABLES, "xml") for path in files)
        return Reader(self.options, label_field, wants_table, self.escapes_markup)

    def _extraction_cost(self, files: list[str]) -> int:
        weights = (
            extraction_weight(self.options.format or format_by_suffix(path), self.options) for path in files
        )
        return sum(
            weight * Path(path).stat().st_size
            for path, weight in zip(files, weights, strict=True)
            if weight and is_regular_file(path)
        )

    def _batches(self, files: list[str], total: Tally) -> Iterator[Shard]:
        """Shards of a useful size: small files are gathered, but a pipe's text never waits."""
        if self.texts is not None:
            yield from blocks_of(self.texts)
        reader = self._reader(files)
        held: list[Shard] = []
        cost = 0
        for path in files:
            may_wait = is_regular_file(path)
            for shard in _file_shards(reader, path, total):
                held.append(shard if self.document_files is None else Traced(shard, display_name(path)))
                cost += shard.cost
                if cost >= BLOCK_BYTES or not may_wait:
                    yield Batch(held)
                    held, cost = [], 0
        if held:
            yield Batch(held)

    def _report(self, files: list[str], total: Tally) -> None:
        if files and total.skipped_files == len(files):
            raise NlpkitError(f"Nothing in {self.name} could be read.")
        if self.document_files is not None:
            self.document_files[:] = total.document_files
        total.report()


def _file_shards(reader: Reader, path: str, total: Tally) -> Iterator[Shard]:
    tally = Tally()
    try:
        shards = reader.shards(path, tally)
        if reader.options.skip_errors and is_regular_file(path):
            shards = _if_sound(shards, partial(reader.shards, path, Tally()))
        for shard in shards:
            total.absorb(tally)
            yield shard
    except NlpkitError as error:
        if path == STDIN or Path(path).is_fifo():
            raise  # what a pipe gave before its fault cannot be taken back
        tally = Tally()
        skip_file(error, reader.options, tally)
    total.absorb(tally)


def _if_sound(shards: Iterator[Shard], read_again: Callable[[], Iterator[Shard]]) -> Iterator[Shard]:
    """A file is skipped whole or not at all, so one of several shards is first read through."""
    first = next(shards, None)
    second = next(shards, None)
    if second is not None:
        for shard in read_again():
            shard.read()
    return chain(filter(None, [first, second]), shards)


def _run(task: Callable[[bytes], Result], shard: Shard) -> tuple[Result, int, Tally]:
    tally = Tally()
    lines = shard.load(tally)
    return task(lines), len(lines), tally


def _counted(
    results: Iterable[tuple[Result, int, Tally]], total: Tally, advance: Callable[[int], object] = int
) -> Iterator[Result]:
    for result, size, tally in results:
        total.absorb(tally)
        advance(size)
        yield result


def _loaded(shard: Shard, total: Tally) -> Block:
    if isinstance(shard, Block):
        return shard
    lines, _, tally = _run(bytes, shard)
    total.absorb(tally)
    return Block(lines)


def list_files(path: str, exclude: Iterable[str] = ()) -> list[str]:
    """A file itself, or a folder's files in sorted order, without hidden and excluded ones."""
    if path == STDIN or not Path(path).is_dir():
        if path != STDIN and not Path(path).exists():
            raise NlpkitError(f"Cannot read {path}: there is no such file or folder.")
        return [path]
    excluded = {os.path.realpath(each) for each in exclude}

    def walk(folder: str, real_folder: str, ancestors: frozenset[str]) -> Iterator[str]:
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            real = os.path.realpath(entry) if entry.is_symlink() else real_folder + os.sep + entry.name
            if _is_hidden(entry.name) or real in excluded or real in ancestors:
                continue
            if entry.is_dir():
                yield from walk(entry.path, real, ancestors | {real})
            elif entry.is_file() or not Path(real).exists():
                yield entry.path  # a FIFO would wait forever; a dead link gets its error

    root = os.path.realpath(path)
    return list(walk(path, root, frozenset([root])))


def _is_hidden(name: str) -> bool:
    """Dot files, and what Windows, macOS and Office hide: lock files and folder settings."""
    return name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini", "__macosx")
