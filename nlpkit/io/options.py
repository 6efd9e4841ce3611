"""The options that say how files become documents."""

import codecs
from dataclasses import dataclass
from typing import Literal

from nlpkit.runtime.settings import Settings, setting


def _codec_name(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"{name!r} is not a known text encoding; try utf-8, cp1252 or latin-1.") from None
    return codecs.lookup(name).name


@dataclass(frozen=True)
class ReadOptions(Settings):
    document: Literal["line", "paragraph", "file"] | None = setting(
        None, "What one document is. [default: a line of plain text]"
    )
    encoding: str | None = setting(
        None, "Encoding of text with no byte-order mark. [default: utf-8]", parse=_codec_name, metavar="NAME"
    )
