"""Remove tags and decode entities in text that may be markup, prose or a mix of both.

An HTML parser would take "a<b and c>d" or "List<String>" for tags, so a tag here needs evidence.
"""

import html
import re
from functools import partial
from html.entities import html5

from nlpkit.io.formats.html import INLINE_TAGS

# Follows a "<" or "&" that was escaped, so that no later pass reads it as markup. No document holds it.
GUARD = "\0"

# Nobody writes these in angle brackets as placeholders, the way they do <input>, <title> or <time>.
_UNMISTAKABLE = re.compile(
    "html|head|body|div|span|p|br|hr|wbr|h[1-6]|[uod]l|li|d[td]|table|t[rdh]|tbody|thead|tfoot|blockquote|pre"
    "|[biu]|em|strong|su[bp]|small|big|tt|font|center|img|nav|article|aside|footer|figure|figcaption|nowiki"
    "|o:p"
)
_FLAGS = (
    "allowfullscreen|async|autofocus|autoplay|checked|controls|crossorigin|defer|disabled|download|hidden"
    r"|itemscope|loop|multiple|muted|noshade|novalidate|nowrap|open|readonly|required|selected|alt|\w++-[\w-]++"
)
# Nothing reads past the start of the next tag, which keeps the time linear.
_VALUE = r"""(?:"(?>(?:[^"<]++|<(?![A-Za-z]))*)"|'(?>(?:[^'<]++|<(?![A-Za-z]))*)'|[^\s"'<>]++)"""
_NAME = r"[A-Za-z][A-Za-z0-9]*+(?>(?:[:_-][A-Za-z0-9]++)*)"
# Any bare word may follow a quoted value; elsewhere it must be a known flag, or the tag is prose.
_ATTRIBUTE = rf"""[A-Za-z_:@][\w:.-]*+\s*+=\s*+{_VALUE}|(?:{_FLAGS})\b|(?<=["']\s)[a-z]++"""
_ATTRIBUTES = rf"""(?>(?:(?:\s++|(?<=["']))(?:{_ATTRIBUTE}))*)"""
_TAG = re.compile(rf"<(?P<closing>/?)(?P<name>{_NAME})(?P<attributes>{_ATTRIBUTES})\s*+(?P<empty>/?)>")
_CLOSING_TAG = re.compile(rf"</({_NAME})\s*+>")
_KNOWN_ATTRIBUTE = re.compile(
    r"""=\s*["']|\b(?:href|src|class|id|style|name|type|color|size|align|width)=""", re.I
)
_UNSEEN = re.compile(
    r"<(?:!--(?:(?!<!--).)*?-->|(script|style)\b[^<>]*+>(?:(?!<\1\b).)*?</\1\s*+>"
    r"|!doctype\s[^<>]*+>|\?xml[\s:][^<>]*+>|!\[(?:if\s|endif)[^<>]*+>)",
    re.I | re.S,
)
_CDATA = re.compile(r"<!\[CDATA\[((?:(?!<!\[CDATA\[).)*?)\]\]>", re.S)
# The semicolon is required: without it "?a=1&copy=2" would lose its "&copy".
_ENTITY = re.compile(r"&((?:amp;)*)(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};|(?<=;))")


def strip_tags(text: str) -> str:
    if "<" not in text or ">" not in text:
        return text
    text = _UNSEEN.sub(" ", _CDATA.sub(r"\1", text) if "]]>" in text else text)
    return _TAG.sub(partial(_replace_tag, set(_CLOSING_TAG.findall(text))), text)


def _replace_tag(closed: set[str], tag: re.Match[str]) -> str:
    if not (tag["closing"] or tag["empty"] or tag["name"] in closed or _is_evident_opening(tag)):
        return tag[0]
    return "" if tag["name"].lower() in INLINE_TAGS else " "


def _is_evident_opening(tag: re.Match[str]) -> bool:
    if tag["attributes"]:
        return _KNOWN_ATTRIBUTE.search(tag["attributes"]) is not None or (
            len(tag["name"]) > 1 and _UNMISTAKABLE.fullmatch(tag["name"].lower()) is not None
        )
    name = tag["name"]
    is_type_argument = name in "biuBIU" and tag.string[tag.start() - 1 : tag.start()].isalnum()  # Box<U>
    return (
        not is_type_argument and _UNMISTAKABLE.fullmatch(name.lower() if name.isupper() else name) is not None
    )


def decode_entities(text: str) -> str:
    return _ENTITY.sub(_replace_entity, text) if "&" in text else text


def _replace_entity(entity: re.Match[str]) -> str:
    escapes, name = entity.groups()
    if not name.startswith("#") and name not in html5:
        return "&" + name
    character = html.unescape("&" + name)
    if escapes and character in ("<", ">"):  # text about markup loses one level of escaping
        return "&" + GUARD + escapes.removeprefix("amp;") + name
    return character.replace("<", "<" + GUARD)
