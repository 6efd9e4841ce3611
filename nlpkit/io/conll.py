"""Read tagged sentences: CoNLL-U, or any file with a token a line and a blank line after each sentence."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from nlpkit.io.source import Source
from nlpkit.io.streams import LineError, display_name, read_lines
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count

CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
SUFFIXES = (".conllu", ".conll", ".bio", ".iob", ".iob2")
NO_TAGS = "1"  # as the tag column, for a caller that wants only the words: every file has it

Sentence = tuple[list[str], list[str]]  # words, and a tag for each

_COMMENT = re.compile(r"# (?:[\w.:-]+ ){1,3}=|# (?:newdoc|newpar)\b")
_HEADER = re.compile(r"(?:word|token|form)s?\s+(?:\S+\s+){0,8}(?:tag|label|u?pos|ner)s?", re.IGNORECASE)
_SPAN_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")


@dataclass(frozen=True)
class _Layout:
    separator: str | None
    width: int
    numbered: bool  # the first column counts the tokens, and the second holds them

    @property
    def is_conllu(self) -> bool:
        return self.numbered and self.width == len(CONLLU_COLUMNS)

    def index_of(self, tag_column: str | None, name: str) -> int:
        if tag_column is None:
            return CONLLU_COLUMNS.index("upos") if self.is_conllu else self.width - 1
        if self.is_conllu and tag_column in CONLLU_COLUMNS:
            return CONLLU_COLUMNS.index(tag_column)
        if tag_column in map(str, range(1, self.width + 1)):
            return int(tag_column) - 1
        raise NlpkitError(
            f"{name} has no column {tag_column!r}. Give --tag-column a number from 1 to {self.width}."
        )


def conllu_cells(tag: str, column: str) -> str:
    """What follows a token's form on its line of CoNLL-U. MISC holds pairs of a key and a value."""
    cell = f"NER={tag}" if column == "misc" and "=" not in tag else tag
    return "\t".join(cell if name == column else "_" for name in CONLLU_COLUMNS[2:])


def read_conll(source: Source, tag_column: str | None = None) -> Iterator[Sentence]:
    """The sentences of every file of the source, or of its texts, each of which is some lines."""
    if source.texts is not None:
        lines = (line for text in source.texts for line in text.removesuffix("\n").split("\n"))
        yield from parse_conll(lines, source.name, tag_column)
    for path in source.files():
        yield from parse_conll(read_lines(path, source.options), display_name(path), tag_column)


def parse_conll(lines: Iterable[str], name: str, tag_column: str | None = None) -> Iterator[Sentence]:
    rows = ((number, line.strip(" \t\r")) for number, line in enumerate(lines, 1))
    rows = (row for row in rows if not _COMMENT.match(row[1]) and not row[1].startswith("-DOCSTART-"))
    layout, opening = _find_layout(rows)
    if layout is None:
        return
    if layout.width < 2 and tag_column != NO_TAGS:
        raise LineError(name, opening[-1][0], "expected a token and its tag, separated by a tab or spaces.")
    word_index, tag_index = int(layout.numbered), layout.index_of(tag_column, name)
    words: list[str] = []
    tags: list[str] = []
    for number, line in itertools.chain(opening, rows, [(0, "")]):
        cells = line.split(layout.separator) if line else []
        if not cells:
            if words:
                yield words, tags
                words, tags = [], []
        elif line[0] == "#" and (layout.numbered or len(cells) != layout.width):
            continue  # a comment; a hashtag is a token, and has the columns of one
        elif len(cells) != layout.width:
            problem = f"has {count(len(cells), 'column')}, but the first token's line has {layout.width}."
            raise LineError(name, number, problem)
        elif not (layout.numbered and _SPAN_OR_EMPTY_NODE.fullmatch(cells[0])):
            word, tag = cells[word_index].strip(" "), cells[tag_index].strip(" ")
            if not word or not tag:
                raise LineError(name, number, f"the {'tag' if word else 'token'} is empty.")
            words.append(word)
            tags.append(tag)


def _find_layout(rows: Iterator[tuple[int, str]]) -> tuple[_Layout | None, list[tuple[int, str]]]:
    """The layout of the first token's line, and the rows that were read to find it."""
    opening = []
    for number, line in rows:
        if _HEADER.fullmatch(line):
            continue
        opening.append((number, line))
        if line.strip() and line[0] != "#":
            break
    else:
        opening = [row for row in opening if "\t" in row[1]]
        if not opening:
            return None, []
        line = opening[0][1]
    separator = "\t" if "\t" in line else None
    cells = line.split(separator)
    numbered = len(cells) > 2 and re.fullmatch(r"1|1-\d+|0\.1", cells[0]) is not None
    # "1 CD B-NP O" may also be the token "1". A count goes on with 2, or starts again in the next sentence.
    if numbered and len(cells) != len(CONLLU_COLUMNS):
        opening += itertools.islice(rows, 20)
        firsts = [row[1].split()[0] for row in opening if row[1].strip() and row[1][0] != "#"]
        numbered = all(first[0].isdecimal() for first in firsts)
    return _Layout(separator, len(cells), numbered), opening
