"""The text of an XML file, or its records. The parser loads no outside entity or DTD."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from html.entities import entitydefs
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers.expat import ErrorString, errors

from nlpkit.io.formats.columns import Record, Table, name_key
from nlpkit.io.formats.html import INLINE_TAGS, visible_text
from nlpkit.io.streams import LineError
from nlpkit.runtime.errors import NlpkitError, did_you_mean

_INLINE_TAGS = (INLINE_TAGS - {"a", "data", "q", "s", "time"}) | {"bold", "emph", "emphasis", "hi", "italic"}
_FEEDS = ("rss", "feed")  # their texts are HTML
_PROBLEMS = {
    errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT: "there is more than one root element; try --format html",
    errors.XML_ERROR_AMPLIFICATION_LIMIT_BREACH: "its entities expand past the limit of 100 times its size",
}
MAX_DEPTH = 500
_STEP = 1 << 18  # characters parsed ahead, which bounds the elements that wait to be dropped


def xml_text(markup: str, name: str) -> str:
    """Blocks with blank lines between them."""
    ((root, _),) = deque(_finished_elements([markup.lstrip()], name), maxlen=1)
    text = _text_of(root)
    if not text and (names := {key for element in root.iter() for key in element.attrib}):
        raise NlpkitError(f"{name} has text only in attributes. Choose with --field: {_listed(names)}.")
    return text


def xml_records(table: Table, blocks: Iterator[bytes]) -> Iterator[Record]:
    """A record is a smallest element that holds every field, as an element or an attribute, or its like."""
    fields = [*table.options.field, *filter(None, [table.label_field])]
    keys = list(map(_key, fields))
    record_tags: set[str] = set()
    names: set[str] = set()
    held: dict[Element, set[str]] = {}  # the fields seen so far in each open element
    for element, ancestors in _finished_elements(map(bytes.decode, blocks), table.name):
        own = [element.tag, *element.attrib]
        found = held.pop(element, set()).union(key for key in map(_key, own) if key in keys)
        records = [element] if element.tag in record_tags else []
        if not records and found.issuperset(keys):
            record_tags.add(element.tag)
            alike = list([*ancestors, element][0].iter(element.tag))  # earlier ones lacked a field
            records = [each for each in alike[: alike.index(element) + 1] if each not in ancestors]
        for record in records:
            values = [_field(record, key) for key in keys]
            label = values.pop() if table.label_field else ""
            yield " ".join(filter(None, values)), label
            record.text, record[:] = None, []
        if not record_tags:
            names.update(own)
        if ancestors and found and not records:
            held.setdefault(ancestors[-1], set()).update(found)
        elif ancestors and record_tags and all(_key(each.tag) not in keys for each in ancestors):
            ancestors[-1].remove(element)  # keeps the memory flat
    if not record_tags:
        missing = next(field for field in fields if _key(field) not in map(_key, names))
        hint = did_you_mean(missing, map(_local, names))
        raise NlpkitError(
            f"{table.name} has no element or attribute {missing!r}.{hint} It has: {_listed(names)}."
        )


def _finished_elements(texts: Iterable[str], name: str) -> Iterator[tuple[Element, list[Element]]]:
    """Each element as it ends, with its ancestors."""
    builder = ElementTree.XMLParser()
    builder.entity.update(entitydefs)
    parser = ElementTree.XMLPullParser(["start", "end"], _parser=builder)
    ancestors: list[Element] = []
    with _parsing(name):
        for part in (text[at : at + _STEP] for text in texts for at in range(0, len(text), _STEP)):
            parser.feed(part)
            for event, element in parser.read_events():  # type: ignore[misc]
                assert isinstance(element, Element)
                if event == "start":
                    ancestors.append(element)
                    if len(ancestors) > MAX_DEPTH:
                        raise NlpkitError(f"{name} nests its elements deeper than the limit of {MAX_DEPTH}.")
                    continue
                ancestors.pop()
                is_html = ancestors and _local(ancestors[0].tag) in _FEEDS and "<" in (element.text or "")
                element.text = visible_text(element.text or "") if is_html else element.text
                yield element, ancestors
        parser.close()


@contextmanager
def _parsing(name: str) -> Iterator[None]:
    try:
        yield
    except ElementTree.ParseError as error:
        problem = str(ErrorString(error.code))
        raise LineError(
            name, error.position[0], f"not well-formed XML: {_PROBLEMS.get(problem, problem)}."
        ) from None


def _field(record: Element, key: str) -> str:
    """The text of the outermost attribute or elements with this name."""
    level = [record]
    while level:
        values = [_text_of(each) for each in level if _key(each.tag) == key]
        values += [text for each in level for name, text in each.items() if _key(name) == key]
        if values:
            return " ".join(filter(None, values)).strip()
        level = [child for each in level for child in each]
    return ""


def _text_of(element: Element) -> str:
    blocks = "".join(_pieces(element)).split("\0")
    return "\n\n".join(filter(None, (" ".join(block.split()) for block in blocks)))


def _pieces(element: Element) -> Iterator[str]:
    """The text, with a NUL between blocks. Elements amid text belong to its block."""
    texts = [element.text, *(child.tail for child in element)]
    holds_text = any(text and not text.isspace() for text in texts)
    yield element.text or ""
    for child in element:
        tag = _local(child.tag)
        is_block = not holds_text or tag in ("p", "div")
        separator = "\0" if is_block else "" if tag in _INLINE_TAGS else " "
        yield separator
        yield from _pieces(child)
        yield separator + (child.tail or "")


def _local(name: str) -> str:
    """A name without its namespace."""
    return name.rpartition("}")[2].rpartition(":")[2]


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    return name_key(_local(name))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(set(map(_local, names)))[:50])
