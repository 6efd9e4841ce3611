"""The visible text of a web page, or only its main text."""

import re

from nlpkit.runtime.errors import import_extra

# These style part of a word or sentence. Every other element separates its text from its neighbours'.
INLINE_TAGS = frozenset(
    """
    a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q rb ruby s samp small
    span strike strong sub sup time tt u var wbr
    """.split()  # noqa: SIM905
)
_UNSEEN = "script, style, noscript, template, iframe, noembed, noframes, svg, rt, rp, annotation, [hidden]"
_CELL_TAGS = ("td", "th")
_CHARSET = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w.:-]+)""",
    re.I | re.S,
)
_HEAD_BYTES = 1 << 16
_LINE_BREAK, _BLOCK_BREAK = "\x01", "\x02"


def declared_encoding(page: bytes) -> str | None:
    """The codec that a browser would use for the charset that the page names."""
    import webencodings

    label = next(filter(None, _CHARSET.findall(page[:_HEAD_BYTES])), b"")
    encoding = webencodings.lookup(label.decode())
    # A declaration that reads as ASCII is not in UTF-16, whatever it says.
    return None if encoding is None or encoding.name.startswith("utf-16") else encoding.codec_info.name


def visible_text(page: str) -> str:
    """Blocks with blank lines between them."""
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(page.replace(_LINE_BREAK, "").replace(_BLOCK_BREAK, ""), scripting=True)
    for node in reversed(tree.css(_UNSEEN)):
        node.decompose()
    for node in tree.css("pre, pre *"):
        for child in list(node.iter(include_text=True)):
            if child.is_text_node:
                child.replace_with(child.text().replace("\n", _LINE_BREAK))
    for node in tree.css(f"title, body :not({', '.join(INLINE_TAGS)})"):
        separator = _LINE_BREAK if node.tag == "br" else " " if node.tag in _CELL_TAGS else _BLOCK_BREAK
        node.insert_before(separator)
        node.insert_after("" if node.tag == "br" else separator)
    text = re.sub(r"[ \t\n\r\f]+", " ", tree.root.text() if tree.root else "")
    blocks = (
        "\n".join(map(str.strip, block.split(_LINE_BREAK))).strip() for block in text.split(_BLOCK_BREAK)
    )
    return "\n\n".join(filter(None, blocks))


def main_text(page: str) -> str:
    """The article without menus, footers and comments; all the text if the page has no article."""
    trafilatura = import_extra("trafilatura", "documents", "--main-content")
    article = trafilatura.extract(page, include_comments=False)
    return article.replace("\n", "\n\n") if article else visible_text(page)
