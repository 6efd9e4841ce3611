"""The whole job of `tag`: raw text in; tagged tokens, or entities with offsets, out."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from nlpkit.io import conll
from nlpkit.io.output import format_suffix
from nlpkit.io.source import INNER_BREAK, Source
from nlpkit.models.stored import text_for_model
from nlpkit.models.tagging.patterns import find_patterns
from nlpkit.models.tagging.spans import entity_spans, marks_entities
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.workers import run_shards
from nlpkit.text.options import Span, TextOptions, UnitOptions
from nlpkit.text.sentences import sentence_spans
from nlpkit.text.units import Tokenization

if TYPE_CHECKING:
    from nlpkit.models.tagging.tagger import Tagger

ENTITY_COLUMNS = ("document", "start", "end", "type", "text")
Entity = tuple[int, int, int, str, str]


def pattern_entities(source: Source, resources: Resources) -> Iterator[list[Entity]]:
    """Batches of rows of `ENTITY_COLUMNS`. Documents count from 1, and offsets are characters from 0."""
    before = 0
    for documents, found in source.map(_match_patterns, resources, processes=True):
        yield [(before + row[0], *row[1:]) for row in found]
        before += documents


def _match_patterns(lines: bytes) -> tuple[int, list[Entity]]:
    documents = lines.decode().split("\n")[:-1]
    return len(documents), [
        (number, start, end, name, _excerpt(document, start, end))
        for number, document in enumerate(documents, 1)
        for start, end, name in find_patterns(document)
    ]


def _excerpt(document: str, start: int, end: int) -> str:
    return document[start:end].replace(INNER_BREAK, "\n")


def tagged_columns(
    tagger: "Tagger", source: Source, tokenized: bool, resources: Resources
) -> Iterator[bytes]:
    """Blocks of lines of a token, a tab and its tag, with a blank line after each sentence."""
    source, text = _input(tagger, source, tokenized)
    sentences = Tokenization.of(UnitOptions(split_sentences=not text.tokenized), text, resources).text(source)
    return run_shards(partial(_columns, tagger), sentences, resources)


def _columns(tagger: "Tagger", lines: bytes) -> bytes:
    import numpy as np

    from nlpkit.models.rendering import join_cells
    from nlpkit.runtime.strings import Strings
    from nlpkit.text.scan import scan

    text = scan(lines)
    ends = np.unique(text.offsets)[1:]
    # A sentence's last tag is spelt with a newline of its own.
    names = Strings.from_list([*tagger.tag_names, *(name + "\t" for name in tagger.tag_names)])
    data = names.data.copy()
    data[names.offsets[len(tagger.tag_names) + 1 :] - 2] = ord("\n")
    tags = tagger.tag_ids(text)
    tags[ends - 1] += len(tagger.tag_names)
    return join_cells([(text.words, text.ids), (Strings(data, names.offsets), tags)], "\t\n")


def tagged_documents(
    tagger: "Tagger", source: Source, tokenized: bool, resources: Resources
) -> Iterator[list[dict[str, Any]]]:
    """Batches of a dict for each document: its tokens, tags, offsets, sentences and perhaps entities."""
    source, text = _input(tagger, source, tokenized)
    numbers = itertools.count(1)
    for batch in source.map(partial(_annotate, tagger, text), resources):
        yield [{"document": next(numbers), **document} for document in batch]


def tagged_entities(
    tagger: "Tagger", source: Source, tokenized: bool, resources: Resources
) -> Iterator[list[Entity]]:
    if not marks_entities(tagger.tag_names):
        raise UsageError("--entities needs a model that was trained on BIO tags, such as B-PER and I-PER.")
    return (
        [(document["document"], *entity.values()) for document in batch for entity in document["entities"]]
        for batch in tagged_documents(tagger, source, tokenized, resources)
    )


def _annotate(tagger: "Tagger", text: TextOptions, lines: bytes) -> list[dict[str, Any]]:
    documents = lines.decode().split("\n")[:-1]
    by_document = [list(filter(None, _sentences(document, text))) for document in documents]
    tagged = iter(
        tagger.tag([[span[0] for span in spans] for sentences in by_document for spans in sentences])
    )
    has_entities, results = marks_entities(tagger.tag_names), []
    for document, sentences in zip(documents, by_document, strict=True):
        result: dict[str, list[Any]] = {"tokens": [], "tags": [], "offsets": [], "sentences": []}
        entities = []
        for spans, tags in zip(sentences, tagged, strict=False):
            result["sentences"].append((len(result["tokens"]), len(result["tokens"]) + len(spans)))
            result["tokens"] += [span[0] for span in spans]
            result["tags"] += tags
            result["offsets"] += [span[1:] for span in spans]
            for first, last, name in entity_spans(tags) if has_entities else ():
                start, end = spans[first][1], spans[last - 1][2]
                entities.append(
                    {"start": start, "end": end, "type": name, "text": _excerpt(document, start, end)}
                )
        results.append(result | {"entities": entities} if has_entities else result)
    return results


def _sentences(document: str, text: TextOptions) -> Iterator[list[Span]]:
    from nlpkit.text.tokenizer import tokenizer_for

    whole = [(0, len(document))]
    for at, stop in whole if text.tokenized else sentence_spans(document, text.lang, text.abbreviations):
        yield [
            (token, at + start, at + end)
            for token, start, end in tokenizer_for(text).spans(document[at:stop])
        ]


def _input(tagger: "Tagger", source: Source, tokenized: bool) -> tuple[Source, TextOptions]:
    """CoNLL files keep their own sentences and tokens. A line of `--tokenized` text is one sentence."""
    if source.paths and all(format_suffix(path) in conll.SUFFIXES for path in source.paths):
        sentences = (
            " ".join(word.replace(" ", "\xa0") for word in words) for words, _ in conll.read_conll(source)
        )
        source, tokenized = replace(source, paths=(), texts=sentences), True
    return source, text_for_model(tagger.text, tokenized)
