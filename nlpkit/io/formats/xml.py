"""The text of an XML file."""

from collections.abc import Iterator
from html.entities import entitydefs
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

from nlpkit.io.formats.html import INLINE_TAGS
from nlpkit.io.streams import LineError
from nlpkit.runtime.errors import NlpkitError

_INLINE_TAGS = (INLINE_TAGS - {"a", "data", "q", "s", "time"}) | {"bold", "emph", "emphasis", "hi", "italic"}


def xml_text(markup: str, name: str) -> str:
    """Blocks with blank lines between them. The parser loads no outside entity or DTD."""
    parser = ElementTree.XMLParser()
    parser.entity.update(entitydefs)
    try:
        text = "".join(_pieces(ElementTree.fromstring(markup.lstrip(), parser)))
    except ElementTree.ParseError as error:
        raise LineError(name, error.position[0], f"not well-formed XML: {ErrorString(error.code)}.") from None
    except RecursionError:
        raise NlpkitError(f"{name} nests its elements too deeply.") from None
    return "\n\n".join(filter(None, (" ".join(block.split()) for block in text.split("\0"))))


def _pieces(element: ElementTree.Element) -> Iterator[str]:
    """The text, with a NUL between blocks. Elements amid text belong to its block."""
    holds_text = any(
        text and not text.isspace() for text in [element.text, *(child.tail for child in element)]
    )
    yield element.text or ""
    for child in element:
        tag = child.tag.rpartition("}")[2]
        is_block = not holds_text or tag in ("p", "div")
        separator = "\0" if is_block else "" if tag in _INLINE_TAGS else " "
        yield separator
        yield from _pieces(child)
        yield separator + (child.tail or "")
