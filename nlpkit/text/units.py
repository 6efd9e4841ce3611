"""The work of `tokenize`: words, subwords, characters or sentences, as text or with offsets."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

from nlpkit.io.streams import lines_of
from nlpkit.runtime.resources import Resources
from nlpkit.text.languages import SEGMENTED_LANGUAGES, lower_case
from nlpkit.text.options import Span, TextOptions, UnitOptions
from nlpkit.text.tokenizer import SMALL_BYTES, tokenizer_for

if TYPE_CHECKING:
    from nlpkit.io.source import Source


class Cutter(Protocol):
    def text(self, lines: bytes) -> bytes: ...

    def spans(self, text: str) -> list[Span]: ...


@lru_cache(maxsize=4)
def _cutter_for(unit: str, options: TextOptions, subwords: str | None) -> Cutter:
    if subwords is not None:
        from nlpkit.text.subwords import Subwords

        return Subwords(subwords, options)
    if unit == "char":
        from nlpkit.text.characters import Characters

        return Characters(options)
    return tokenizer_for(options)


@dataclass(frozen=True)
class Tokenization:
    """One job. Its private methods are the tasks that workers run on shards."""

    units: UnitOptions
    options: TextOptions
    subwords: str | None  # the model's JSON, because workers may not see its file
    resources: Resources

    @classmethod
    def of(cls, units: UnitOptions, options: TextOptions, resources: Resources) -> "Tokenization":
        units.check_with(options)
        subwords = None
        if units.model is not None:
            from nlpkit.text.subwords import limit_threads, load_definition

            limit_threads(resources)
            subwords = load_definition(units.model)
        job = cls(units, options, subwords, resources)
        if units.unit != "sentence":
            job._cutter()  # so that a missing extra or language shows before any input is read
        return job

    def text(self, source: "Source") -> Iterator[bytes]:
        """Blocks of lines: a document's or a sentence's tokens joined by spaces, or a sentence."""
        return source.map(self._text_of, self.resources, processes=self._is_mostly_python)

    def spans(self, source: "Source") -> Iterator[list[Span]]:
        """The spans of each document, or of each sentence. Offsets count from the document's start."""
        for documents in source.map(self._spans_of, self.resources):
            for groups in documents:
                yield from groups

    def json_lines(self, source: "Source") -> Iterator[bytes]:
        first = 1
        for documents in source.map(self._json_of, self.resources, processes=not self._has_compiled_offsets):
            numbered = enumerate(documents, first)
            yield b"".join(b'{"document": %d, %b\n' % (i, rest) for i, groups in numbered for rest in groups)
            first += len(documents)

    @property
    def _by_sentence(self) -> bool:
        return self.units.split_sentences or self.units.unit == "sentence"

    @property
    def _is_mostly_python(self) -> bool:
        return self._by_sentence or self.options.lang in SEGMENTED_LANGUAGES

    @property
    def _has_compiled_offsets(self) -> bool:
        return self.units.unit == "word" and self.subwords is None and not self._is_mostly_python

    def _cutter(self) -> Cutter:
        return _cutter_for(self.units.unit, self.options, self.subwords)

    def _sentences(self, document: str) -> list[Span]:
        from nlpkit.text.sentences import sentence_spans

        places = sentence_spans(document, self.options.lang, self.options.abbreviations)
        return [(document[start:end], start, end) for start, end in places]

    def _as_line(self, sentence: str) -> str:
        line = sentence if sentence.isprintable() and "  " not in sentence else " ".join(sentence.split())
        return lower_case(line, self.options.lang) if self.options.lowercase else line

    def _text_of(self, lines: bytes) -> bytes:
        if self._by_sentence:
            sentences = [span[0] for document in lines_of(lines) for span in self._sentences(document)]
            if self.units.unit == "sentence":
                return "\n".join([*map(self._as_line, sentences), ""]).encode()
            lines = "\n".join([*sentences, ""]).encode()
        return self._cutter().text(lines)

    def _document_spans(self, document: str) -> list[list[Span]]:
        if self.units.unit == "sentence":
            return [[(self._as_line(text), start, end) for text, start, end in self._sentences(document)]]
        spans = self._cutter().spans
        if not self.units.split_sentences:
            return [spans(document)]
        return [
            [(token, at + start, at + end) for token, start, end in spans(sentence)]
            for sentence, at, _ in self._sentences(document)
        ]

    def _spans_of(self, lines: bytes) -> list[list[list[Span]]]:
        return list(map(self._document_spans, lines_of(lines)))

    def _json_of(self, lines: bytes) -> list[list[bytes]]:
        if self._has_compiled_offsets and len(lines) >= SMALL_BYTES:
            arrays = tokenizer_for(self.options).json_spans(lines)
            return [[b'"tokens": [%b], "offsets": [%b]}' % each] for each in arrays]
        return [list(map(_json_fields, self._document_spans(document))) for document in lines_of(lines)]


def _json_fields(spans: list[Span]) -> bytes:
    """An object without its opening brace, because only the caller knows the document's number."""
    fields = {"tokens": [span[0] for span in spans], "offsets": [span[1:] for span in spans]}
    return json.dumps(fields, ensure_ascii=False, check_circular=False)[1:].encode()
