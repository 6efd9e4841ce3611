"""The visible text of a web page, or only its main text."""

import re
import warnings
from itertools import accumulate
from typing import Any

from nlpkit.runtime.errors import NlpkitError, import_extra

# These style part of a word or sentence. Every other element separates its text from its neighbours'.
INLINE_TAGS = frozenset(
    """
    a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q rb ruby s samp small
    span strike strong sub sup time tt u var wbr
    """.split()  # noqa: SIM905
)
_UNSEEN = "script, style, noscript, template, iframe, noembed, noframes, svg, rt, rp, annotation"
_HIDDEN = "[hidden]:not(html, body, [hidden=until-found])"
_CELL_TAGS = ("td", "th")
_CHARSET = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w.:-]+)""",
    re.I | re.S,
)
# XHTML may close these at once. An HTML parser would take the rest of the page for their content.
_SELF_CLOSED = re.compile(r"(<(script|style|title|iframe|textarea|noscript)(?:\s[^<>]*)?)/>(?!\s*</\2)", re.I)
_LAYOUT = re.compile(r"^ *- |^[|-]+$|(?<!\S)\|(?!\S)")  # the bullets and table rules that trafilatura draws
_CONTAINER = re.compile(
    r"<(/?)(?:div|span|section|article|blockquote|center|[uod]l|table|font|strong|em|[biu])[\s>]", re.I
)
MAX_DEPTH = 20_000
_HEAD_BYTES = 1 << 16
_LINE_BREAK, _BLOCK_BREAK = "\x01", "\x02"


def declared_encoding(page: bytes) -> str | None:
    """The codec that a browser would use for the charset that the page names."""
    import webencodings

    label = next(filter(None, _CHARSET.findall(page[:_HEAD_BYTES])), b"")
    encoding = webencodings.lookup(label.decode())
    # A declaration that reads as ASCII is not in UTF-16, whatever it says.
    return None if encoding is None or encoding.name.startswith("utf-16") else encoding.codec_info.name


def check_nesting(page: str, name: str) -> None:
    """The parser's time grows with the square of the depth."""
    if page.count("<") > MAX_DEPTH:
        depths = accumulate(-1 if closing else 1 for closing in _CONTAINER.findall(page))
        if max(depths, default=0) > MAX_DEPTH:
            raise NlpkitError(f"{name} nests its elements deeper than the limit of {MAX_DEPTH:,}.")


def visible_text(page: str) -> str:
    """Blocks with blank lines between them."""
    from selectolax.lexbor import LexborHTMLParser

    page = _SELF_CLOSED.sub(r"\1></\2>", page).replace(_LINE_BREAK, "").replace(_BLOCK_BREAK, "")
    tree = LexborHTMLParser(page, scripting=True)
    for link in tree.css("a + a"):  # style sheets set the links of a menu apart
        if link.prev is not None and link.prev.tag == "a":
            link.insert_before(" ")
    for node in reversed(tree.css(f"{_UNSEEN}, {_HIDDEN}")):
        node.decompose()
    for block in tree.css("pre"):
        for node in list(block.traverse(include_text=True)):
            if node.is_text_node and "\n" in (content := node.text()):
                node.replace_with(content.replace("\n", _LINE_BREAK))
    for node in tree.css(f":not(html, head, body, {', '.join(INLINE_TAGS)})"):
        separator = _LINE_BREAK if node.tag == "br" else " " if node.tag in _CELL_TAGS else _BLOCK_BREAK
        node.insert_before(separator)
        node.insert_after("" if node.tag == "br" else separator)
    text = re.sub(r"[ \t\n\r\f]+", " ", tree.root.text() if tree.root else "")
    blocks = (
        "\n".join(map(str.strip, block.split(_LINE_BREAK))).strip() for block in text.split(_BLOCK_BREAK)
    )
    return "\n\n".join(filter(None, blocks))


def main_text(page: str) -> str:
    """The article's body, without headline, menus, footers and comments; all the text if there is none."""
    from selectolax.lexbor import LexborHTMLParser

    warnings.filterwarnings("ignore", module="urllib3")  # it warns of download features that we never use
    trafilatura = import_extra("trafilatura", "documents", "--main-content")
    if not (article := trafilatura.extract(page, include_comments=False, fast=True)):
        return visible_text(page)
    tree = LexborHTMLParser(page)
    lines = [_squeezed(_LAYOUT.sub(" ", line)) for line in article.split("\n")]
    if len(lines) > 1 and lines[0] in [_squeezed(heading.text()) for heading in tree.css("h1")]:
        del lines[0]
    teasers = {_squeezed(block.text()) for block in tree.css("p, li") if _is_teaser(block)}
    return "\n\n".join([line for line in lines if line and line not in teasers] or lines)


def _is_teaser(block: Any) -> bool:
    """Whether a block is little more than a link with a headline for its text."""
    if (link := block.css_first("a[href]")) is None or len(words := link.text().split()) < 4:
        return False
    return len(" ".join(words)) >= 0.8 * len(_squeezed(block.text()))


def _squeezed(text: str) -> str:
    return " ".join(text.split())
