"""Rows of entities, from rules or from a model. It imports nothing heavy, so the rules start quickly."""

from collections.abc import Iterable, Iterator

from nlpkit.io.source import INNER_BREAK, Source
from nlpkit.io.streams import lines_of
from nlpkit.models.tagging.patterns import find_patterns
from nlpkit.runtime.resources import Resources

ENTITY_COLUMNS = ("document", "start", "end", "type", "text")
Entity = tuple[int, int, int, str, str]
BlockEntities = tuple[int, list[Entity]]  # the number of documents; and entities, with documents from 0


def entity_rows(lines: bytes, found: Iterable[tuple[int, int, int, str]]) -> BlockEntities:
    documents = lines_of(lines)
    return len(documents), [
        (number, start, end, name, documents[number][start:end].replace(INNER_BREAK, "\n"))
        for number, start, end, name in found
    ]


def numbered(blocks: Iterable[BlockEntities]) -> Iterator[list[Entity]]:
    """Batches of rows of `ENTITY_COLUMNS`. Documents count from 1, and offsets are characters from 0."""
    first = 1
    for documents, entities in blocks:
        yield [(first + row[0], *row[1:]) for row in entities]
        first += documents


def pattern_entities(source: Source, resources: Resources) -> Iterator[list[Entity]]:
    return numbered(source.map(_match_patterns, resources, processes=True))


def _match_patterns(lines: bytes) -> BlockEntities:
    documents = enumerate(lines.decode().split("\n"))
    return entity_rows(lines, ((number, *span) for number, text in documents for span in find_patterns(text)))
