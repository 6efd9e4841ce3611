"""Read documents with their labels: from a table, folders, a parallel file or fastText's lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from nlpkit.io.source import Source
from nlpkit.io.streams import display_name, open_input, read_lines
from nlpkit.models.classification.options import LabelOptions
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count, log

LabelledBlock = tuple[bytes, list[str]]  # lines, and a label for each

_PREFIX = b"__label__"
_LABEL = re.compile(rb"(?<!\S)__label__((?:(?!\xc2\xa0)\S)*)")  # a no-break space ends it too
_BATCH_BYTES = 1 << 20


def labelled_blocks(
    source: Source, options: LabelOptions, given: Sequence[object] | None = None
) -> Iterator[LabelledBlock]:
    """Documents that have a label. Blank ones without a label are passed over."""
    if given is not None or options.labels is not None:
        blocks = _beside(source, *parallel_labels(options, given, source))
    elif options.label_field is not None:
        blocks = source.labelled(options.label_field)
    elif is_class_folders(source):
        blocks = _by_folder(source)
    else:
        blocks = _fasttext_lines(source)
    before = skipped = 0
    for lines, cells in blocks:
        labels = [" ".join(cell.split()) for cell in cells]
        if not all(labels):
            documents = lines.split(b"\n")[:-1]
            missing = [i for i, label in enumerate(labels) if not label and documents[i].strip()]
            if missing and not source.options.skip_errors:
                raise NlpkitError(
                    f"Document {before + missing[0] + 1:,} of {source.name} has no label. "
                    "Add it, or leave such documents out with --skip-errors."
                )
            skipped += len(missing)
            lines = b"".join(each + b"\n" for each, label in zip(documents, labels, strict=True) if label)
        before += len(labels)
        yield lines, list(filter(None, labels))
    if skipped:
        log.warning(f"Left out {count(skipped, 'document')} with no label.")


def parallel_labels(
    options: LabelOptions, given: Sequence[object] | None, source: Source
) -> tuple[list[str], str]:
    """The labels of `--labels` or of a Python caller, and what to call them."""
    if given is not None:
        return [
            "" if label is None or label != label else str(label) for label in given
        ], "The list of labels"
    assert options.labels is not None
    lines = read_lines(options.labels, source.options)
    return [line.removeprefix(_PREFIX.decode()) for line in lines], display_name(options.labels)


def require_one_each(labels: list[str], name: str, documents: int, source: Source) -> None:
    if len(labels) < documents or any(map(str.strip, labels[documents:])):
        found = len(labels) - next((i for i, label in enumerate(reversed(labels)) if label.strip()), 0)
        advice = " Remove its header, if it has one." if found == documents + 1 else ""
        raise NlpkitError(
            f"{name} has {count(found, 'label')}, but there are {count(documents, 'document')} "
            f"in {source.name}.{advice}"
        )


def _beside(source: Source, labels: list[str], name: str) -> Iterator[LabelledBlock]:
    documents = 0
    for shard in source.shards():
        lines = shard.read()
        first, documents = documents, documents + lines.count(b"\n")
        if documents <= len(labels):
            yield lines, labels[first:documents]
    require_one_each(labels, name, documents, source)


def is_class_folders(source: Source) -> bool:
    if not source.paths or not all(Path(path).is_dir() for path in source.paths):
        return False
    with open_input(source.files()[0]) as stream:
        return _PREFIX not in stream.read(32)


def _by_folder(source: Source) -> Iterator[LabelledBlock]:
    """A named folder's subfolders are classes. One with no subfolders is a class itself."""
    classes: dict[str, str] = {}
    for folder in source.paths:
        places = {
            file: Path(file).relative_to(folder).parts for file in replace(source, paths=(folder,)).files()
        }
        nested = {file: parts[0] for file, parts in places.items() if len(parts) > 1}
        if 0 < len(nested) < len(places):
            log.info(
                f"Left out {count(len(places) - len(nested), 'file')} beside the class folders of {folder}."
            )
        classes |= nested or dict.fromkeys(places, Path(folder).resolve().name)
    held: list[bytes] = []
    labels: list[str] = []
    size = 0
    reading = source.options.replace(
        document=source.options.document or (None if source.options.field else "file")
    )
    for file, block in replace(source, paths=tuple(classes), options=reading).shards_by_file():
        held.append(block.lines)
        labels += [classes[file].encode(errors="replace").decode()] * block.lines.count(b"\n")
        if (size := size + len(block.lines)) >= _BATCH_BYTES:
            yield b"".join(held), labels
            held, labels, size = [], [], 0
    yield b"".join(held), labels


def _fasttext_lines(source: Source) -> Iterator[LabelledBlock]:
    before = 0
    for shard in source.shards():
        block = shard.read()
        if not before and block.strip() and _PREFIX not in block:
            raise NlpkitError(
                f"There are no labels in {source.name}. Name a table's column with --label-field, give a "
                "file of them with --labels, put each class in a folder, or begin lines with __label__NAME."
            )
        documents, labels = [], []
        for number, line in enumerate(block.split(b"\n")[:-1], before + 1):
            start = line.find(_PREFIX)
            label = _LABEL.search(line, start) if start >= 0 else None
            if label and _PREFIX in (rest := line[label.end() :]) and _LABEL.search(rest):
                raise NlpkitError(
                    f"Document {number:,} of {source.name} has several labels; it may have one."
                )
            documents.append(line[: label.start()] + rest if label else line)
            labels.append(label[1].decode() if label else "")
        before += len(labels)
        yield b"\n".join([*documents, b""]), labels
