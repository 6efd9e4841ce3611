"""The whole job of `tag` with a model: raw text in; tagged tokens, or entities with offsets, out."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from nlpkit.io import conll
from nlpkit.io.output import format_suffix
from nlpkit.io.source import Source
from nlpkit.models.rendering import join_cells
from nlpkit.models.sequences import scan_sequences
from nlpkit.models.tagging.attributes import starts_character
from nlpkit.models.tagging.entities import ENTITY_COLUMNS, BlockEntities, Entity, entity_rows, numbered
from nlpkit.models.tagging.spans import entity_spans, marks_entities
from nlpkit.models.tagging.tagger import Tagger
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import NEWLINE, Strings, as_bytes
from nlpkit.text.scan import Scan
from nlpkit.text.stored import text_for_model

Result = TypeVar("Result")

_ROWS_AT_ONCE = 1 << 20


def tagged_columns(
    tagger: Tagger, source: Source, tokenized: bool, resources: Resources, conllu: bool = False
) -> Iterator[bytes]:
    """Blocks of lines of a token, a tab and its tag, or of CoNLL-U, with a blank line after each sentence."""
    return _map_tagged(lambda block: block.columns(conllu), tagger, source, tokenized, resources)


def tagged_documents(
    tagger: Tagger, source: Source, tokenized: bool, resources: Resources
) -> Iterator[Iterator[dict[str, Any]]]:
    """Batches of a dict for each document: its tokens, tags, offsets, sentences and perhaps entities."""
    first = 1
    for block in _map_tagged(lambda block: block, tagger, source, tokenized, resources):
        yield block.documents(first)
        first += len(block.sentence_offsets) - 1


def tagged_entities(
    tagger: Tagger, source: Source, tokenized: bool, resources: Resources
) -> Iterator[list[Entity]]:
    if not marks_entities(tagger.tag_names):
        raise UsageError("--entities needs a model that was trained on BIO tags, such as B-PER and I-PER.")
    return numbered(_map_tagged(_TaggedBlock.entities, tagger, source, tokenized, resources))


@dataclass(frozen=True)
class _TaggedBlock:
    tagger: Tagger
    lines: bytes
    tokens: Scan  # a line for each sentence
    sentence_offsets: np.ndarray  # of each document
    tags: np.ndarray

    def columns(self, conllu: bool) -> bytes:
        tokens, cells = self.tokens, self.tagger.tag_names
        sizes = np.diff(tokens.offsets)
        columns = [(tokens.words, tokens.ids)]
        if conllu:
            cells = [conll.conllu_cells(tag, self._conllu_column) for tag in cells]
            places = np.arange(len(tokens.ids)) - np.repeat(tokens.offsets[:-1], sizes)
            columns.insert(0, (Strings.from_list(map(str, range(1, sizes.max(initial=0) + 1))), places))
        # A sentence's last tag is spelt with a newline of its own.
        endings = [cell.encode() + end for end in (b"\n", b"\n\n") for cell in cells]
        tags = self.tags.copy()
        tags[tokens.offsets[1:][sizes > 0] - 1] += len(cells)
        columns.append((Strings(as_bytes(b"".join(endings)), np.cumsum([0, *map(len, endings)])), tags))
        return b"".join(
            join_cells(
                [(strings, numbers[first : first + _ROWS_AT_ONCE]) for strings, numbers in columns],
                "\t" * (len(columns) - 1) + "\n",
            )
            for first in range(0, len(tags), _ROWS_AT_ONCE)
        )

    def entities(self) -> BlockEntities:
        spans = entity_spans(self.tags, self.tokens.offsets, self.tagger.tag_names)
        documents, starts = self._places[[first for first, _, _ in spans], :2].T.tolist()
        ends = self._places[[last for _, last, _ in spans], 2].tolist()
        types = [name for _, _, name in spans]
        return entity_rows(self.lines, zip(documents, starts, ends, types, strict=True))

    def documents(self, first: int) -> Iterator[dict[str, Any]]:
        words, names = np.array(self.tokens.words.tolist(), object), np.array(self.tagger.tag_names, object)
        has_entities = marks_entities(self.tagger.tag_names)
        entities: dict[int, list[dict[str, Any]]] = {}
        for document, *cells in self.entities()[1] if has_entities else ():
            entities.setdefault(document, []).append(dict(zip(ENTITY_COLUMNS[1:], cells, strict=True)))
        edges = self.tokens.offsets.tolist()
        for number, (low, high) in enumerate(itertools.pairwise(self.sentence_offsets.tolist())):
            start, end = edges[low], edges[high]
            sentences = itertools.pairwise(edges[low : high + 1])
            yield {
                "document": first + number,
                "tokens": words[self.tokens.ids[start:end]].tolist(),
                "tags": names[self.tags[start:end]].tolist(),
                "offsets": self._places[start:end, 1:].tolist(),
                "sentences": [[a - start, b - start] for a, b in sentences if a < b],
                **({"entities": entities.get(number, [])} if has_entities else {}),
            }

    @property
    def _conllu_column(self) -> str:
        trained_on = self.tagger.options.tag_column
        if trained_on in conll.CONLLU_COLUMNS[2:]:
            return trained_on
        return "misc" if marks_entities(self.tagger.tag_names) else "upos"

    @cached_property
    def _places(self) -> np.ndarray:
        places, words = np.empty((len(self.tags), 3), np.int64), self.tokens.words
        _locate(as_bytes(self.lines), self.tokens.ids, words.data, words.offsets, places)
        return places


def _map_tagged(
    task: Callable[[_TaggedBlock], Result],
    tagger: Tagger,
    source: Source,
    tokenized: bool,
    resources: Resources,
) -> Iterator[Result]:
    """CoNLL files keep their own sentences and tokens. A line of `--tokenized` text is one sentence."""
    if source.paths and all(format_suffix(path) in conll.SUFFIXES for path in source.paths):
        given = conll.read_conll(source, conll.NO_TAGS)
        texts = (" ".join(word.replace(" ", "\xa0") for word in words) for words, _ in given)
        source, tokenized = replace(source, paths=(), texts=texts), True
    text = text_for_model(tagger.text, tokenized)

    def tag_block(lines: bytes) -> Result:
        tokens, offsets = scan_sequences(text, True, lines)
        return task(_TaggedBlock(tagger, lines, tokens, offsets, tagger.tag_ids(tokens)))

    return source.map(tag_block, resources)


@kernel
def _locate(
    text: np.ndarray, ids: np.ndarray, data: np.ndarray, offsets: np.ndarray, places: np.ndarray
) -> None:
    """Give each token its line, start and end in characters. The tokens are slices of `text`, in order."""
    at = line = column = 0
    for token in range(len(ids)):
        first = offsets[ids[token]]
        size, matched = offsets[ids[token] + 1] - 1 - first, 0
        while matched < size and at + size < len(text):
            if text[at + matched] == data[first + matched]:
                matched += 1
            else:
                line += text[at] == NEWLINE
                column = 0 if text[at] == NEWLINE else column + starts_character(text[at])
                at, matched = at + 1, 0
        places[token, 0], places[token, 1] = line, column
        for i in range(first, first + size):
            column += starts_character(data[i])
        places[token, 2] = column
        at += size
