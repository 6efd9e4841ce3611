"""Read and write ARPA files, the text format of KenLM, SRILM and speech recognisers."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np

from nlpkit.embeddings.formats.decimals import MAX_NUMBER_BYTES, SLACK_BYTES, format_rows
from nlpkit.io.output import PathLike, write_blocks
from nlpkit.io.streams import LineError, decode_lines, display_name, read_chunks
from nlpkit.models.language.model import END, MARKERS, START, UNKNOWN, LanguageModel
from nlpkit.models.language.options import MAX_ORDER, NgramOptions
from nlpkit.models.rendering import join_cells
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.strings import Strings, StringTable, as_bytes
from nlpkit.text.options import TextOptions
from nlpkit.text.scan import scan

SUFFIXES = (".arpa", ".lm")
_LOG_ZERO = -99  # how the format writes a probability of 0
_SETTINGS_COMMENT = b"# nlpkit "  # other tools skip comments before \data\
_LINES_A_BLOCK = 1 << 18
_MAX_HEADER_BYTES = 16 << 20
_HEADING = re.compile(rb"\n[ \t]*+(\\[^\n]*+)")
_DECLARATION = re.compile(rb"ngram\s+(\d{1,3})\s*=\s*(\d{1,18})", re.IGNORECASE)


def write_arpa(model: LanguageModel, path: PathLike) -> None:
    def blocks() -> Iterator[bytes]:
        yield _SETTINGS_COMMENT + json.dumps(model.settings()).encode() + b"\n\n\\data\\\n"
        for length, size in enumerate(np.diff(model.starts), 1):
            yield f"ngram {length}={size}\n".encode()
        for length in range(1, model.order + 1):
            yield f"\n\\{length}-grams:\n".encode()
            for first in range(model.starts[length - 1], model.starts[length], _LINES_A_BLOCK):
                yield _lines(model, length, slice(first, min(first + _LINES_A_BLOCK, model.starts[length])))
        yield b"\n\\end\\\n"

    write_blocks(path, blocks())


def _lines(model: LanguageModel, length: int, run: slice) -> bytes:
    ngrams, rows = np.arange(run.start, run.stop, dtype=np.int32), np.arange(run.stop - run.start)
    words: list[np.ndarray] = []
    for _ in range(length):
        words.insert(0, model.last_words[ngrams])
        # Searching only between the first and the last prefix keeps to the processor's cache.
        low, high = model.children.searchsorted(ngrams[[0, -1]], "right")
        ngrams = (low - 1 + model.children[low:high].searchsorted(ngrams, "right")).astype(np.int32)
    columns = [(_decimals(model.log_probabilities[run]), rows), *((model.words, each) for each in words)]
    separators = "\t" + " " * (length - 1)
    if length < model.order:
        columns.append((_decimals(model.backoffs[run]), rows))
        separators += "\t"
    return join_cells(columns, separators + "\n")


def _decimals(values: np.ndarray) -> Strings:
    column = np.maximum(values, np.float32(_LOG_ZERO)).reshape(-1, 1)
    text = np.empty(len(column) * MAX_NUMBER_BYTES + SLACK_BYTES, np.uint8)
    return Strings.from_lines(text[: format_rows(as_bytes(b""), column, column.view(np.int32), 32, text)])


def read_arpa(stream: BinaryIO, path: PathLike) -> LanguageModel:
    reader = _Reader(display_name(path))
    for block in decode_lines(read_chunks(stream), reader.name):
        taken = 0
        for heading in _HEADING.finditer(b"\n" + block):
            reader.take_lines(block[taken : heading.start()])
            if reader.take_heading(heading[1].strip().lower()):
                return reader.model()
            taken = heading.end()
        reader.take_lines(block[taken:])
    if reader.length < 0:
        raise reader.not_arpa()
    raise NlpkitError(f"{reader.name} is cut short: it has no \\end\\ line.")


@dataclass
class _Reader:
    name: str
    line: int = 1  # of the next line
    length: int = -1  # of the section's n-grams; 0 after \data\
    preamble: bytearray = field(default_factory=bytearray)
    declared: dict[int, int] = field(default_factory=dict)
    spellings: dict[bytes, bytes] = field(default_factory=dict)  # of the markers
    vocabulary: StringTable = field(default_factory=StringTable)
    # Keys (prefix << 32 | last word), log probabilities and backoffs: of this section's blocks, and sorted
    # for each finished section. A prefix is numbered within its own section.
    parts: list[tuple[np.ndarray, ...]] = field(default_factory=list)
    sections: list[tuple[np.ndarray, ...]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.vocabulary.add(Strings.from_list(MARKERS))

    def not_arpa(self) -> NlpkitError:
        return NlpkitError(
            f"{self.name} is not a language model: it is no .npz, and has no ARPA \\data\\ line."
        )

    def take_heading(self, heading: bytes) -> bool:
        """Whether it ends the file."""
        if self.length >= 0 or heading == b"\\data\\":
            if self.length > 0:
                self._finish_section()
            self.length += 1
            ended = self.length > len(self.declared) > 0
            expected = "\\end\\" if ended else f"\\{self.length}-grams:"
            if self.length and not self.declared:
                raise LineError(self.name, self.line, "expected lines such as 'ngram 1=100' before this.")
            if self.length and heading != expected.encode():
                raise LineError(self.name, self.line, f"expected {expected}")
            if ended:
                return True
        self.line += 1
        return False

    def take_lines(self, lines: bytes) -> None:
        if self.length > 0:
            self._take_ngrams(lines)
        elif self.length == 0:
            self._take_declarations(lines)
        else:
            self.preamble += lines
            if len(self.preamble) > _MAX_HEADER_BYTES:
                raise self.not_arpa()
        self.line += lines.count(b"\n")

    def _take_declarations(self, lines: bytes) -> None:
        for number, line in enumerate(map(bytes.strip, lines.split(b"\n")), self.line):
            if line:
                match, length = _DECLARATION.fullmatch(line), len(self.declared) + 1
                if not match or int(match[1]) != length:
                    raise LineError(self.name, number, f"expected 'ngram {length}=' and a count.")
                self.declared[length] = int(match[2])
                if length > MAX_ORDER or sum(self.declared.values()) >= 2**31 - 1:
                    problem = f"the limits are {MAX_ORDER}-grams and 2^31 n-grams."
                    raise LineError(self.name, number, problem)

    def _with_usual_markers(self, lines: bytes) -> bytes:
        """Some tools write <UNK>, <S> and </S>."""
        for marker in map(str.encode, MARKERS):
            for spelling in (marker, marker.upper()):
                if self.length == 1 and spelling in lines:
                    self.spellings.setdefault(marker, spelling)
            if self.spellings.get(marker, marker) != marker:
                lines = lines.replace(marker.upper(), marker)
        return lines

    def _take_ngrams(self, lines: bytes) -> None:
        fields = scan(self._with_usual_markers(lines))
        rows = np.flatnonzero(np.diff(fields.offsets))
        firsts, widths = fields.offsets[rows], np.diff(fields.offsets)[rows]

        def refuse(wrong: np.ndarray, problem: str) -> None:
            if wrong.any():
                raise LineError(self.name, self.line + int(rows[wrong.argmax()]), problem)

        shape = f"expected a log probability, {count(self.length, 'word')} and perhaps a backoff."
        refuse((widths <= self.length) | (widths > self.length + 2), shape)
        probabilities = _numbers(fields.words.take(fields.ids[firsts]))
        backoffs, backed = np.zeros(len(rows), np.float32), widths == self.length + 2
        backoffs[backed] = _numbers(fields.words.take(fields.ids[firsts[backed] + self.length + 1]))
        refuse(np.isnan(probabilities) | ~(backoffs < 100), shape)
        refuse(probabilities > 0, "the log probability is above 0.")
        if self.length == 1:
            keys = self.vocabulary.add(fields.words.take(fields.ids[firsts + 1])).astype(np.int64)
        else:
            words = self.vocabulary.find(fields.words)[
                fields.ids[firsts[:, None] + 1 + np.arange(self.length)]
            ]
            refuse((words < 0).any(1), "one of its words is not among the 1-grams.")
            keys = words[:, 0].astype(np.int64)
            for place, (shorter, _, _) in enumerate(self.sections, 1):
                prefixes = shorter.searchsorted(keys)
                absent = shorter.take(prefixes, mode="clip") != keys if len(shorter) else keys >= 0
                refuse(absent, f"its first {count(place, 'word')} are not among the {place}-grams.")
                keys = prefixes << 32 | words[:, place]
        self.parts.append((keys, probabilities, backoffs))

    def _finish_section(self) -> None:
        found, declared = sum(len(part[0]) for part in self.parts), self.declared[self.length]
        if found != declared:
            raise NlpkitError(f"{self.name} declares {declared:,} {self.length}-grams, but holds {found:,}.")
        if self.length == 1:
            missing = np.setdiff1d([UNKNOWN, START, END], np.concatenate([part[0] for part in self.parts]))
            for marker in set(missing.tolist()) - {START}:
                log.warning(f"{self.name} has no {MARKERS[marker]}, so its probability is taken to be 0.")
            self.parts.append((missing, *np.full((2, len(missing)), [[-np.inf], [0]], np.float32)))
        keys, probabilities, backoffs = map(np.concatenate, zip(*self.parts, strict=True))
        self.parts = []
        order = np.argsort(keys, kind="stable")
        self.sections.append((keys := keys[order], probabilities[order], backoffs[order]))
        if (keys[1:] == keys[:-1]).any():
            raise NlpkitError(f"{self.name} lists one of its {self.length}-grams twice.")

    def model(self) -> LanguageModel:
        keys, probabilities, backoffs = zip(*self.sections, strict=True)
        starts = np.cumsum([0, *map(len, keys)]).tolist()
        families = (np.bincount(keys[n] >> 32, minlength=len(keys[n - 1])) for n in range(1, len(keys)))
        options, text = self._settings()
        return LanguageModel(
            options.replace(order=len(keys)),
            text,
            self.vocabulary.strings(),
            starts,
            np.concatenate([each.astype(np.int32) for each in keys]),
            np.concatenate([starts[1:2], *families], dtype=np.int32).cumsum(dtype=np.int32),
            np.concatenate(probabilities),
            np.concatenate(backoffs)[: starts[-2]],
        )

    def _settings(self) -> tuple[NgramOptions, TextOptions | None]:
        if not self.preamble.startswith(_SETTINGS_COMMENT):
            return NgramOptions(), None
        try:
            stored = json.loads(self.preamble[len(_SETTINGS_COMMENT) : self.preamble.index(b"\n")])
            text = stored["text"] and TextOptions.from_json(stored["text"])
            return NgramOptions.from_json(stored["ngram"]), text or None
        except (ValueError, KeyError, TypeError, RecursionError, UsageError) as error:
            raise LineError(self.name, 1, f"the settings in this comment are damaged ({error}).") from error


def _numbers(texts: Strings) -> np.ndarray:
    """NaN from the first text that is not a number."""
    values, parsed = np.full(len(texts), np.nan), list[float]()
    with suppress(ValueError):
        parsed.extend(map(float, texts.tolist()))
    values[: len(parsed)] = parsed
    return np.where(values <= _LOG_ZERO, -np.inf, np.minimum(values, 100)).astype(np.float32)
