"""Entities from tags in the BIO, IOB1, BIOES or BILOU schemes."""

import re
from collections.abc import Iterator, Sequence

OUTSIDE = "O"
_ENTITY_TAG = re.compile(r"[BIESLU](?:-.+)?")


def marks_entities(tag_names: Sequence[str]) -> bool:
    inside = [name for name in tag_names if name != OUTSIDE]
    return any(name[0] in "BI" for name in inside) and all(map(_ENTITY_TAG.fullmatch, inside))


def entity_spans(tags: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """The first token, the token after the last, and the type of each entity of one sentence.

    As in the CoNLL shared tasks' scoring, an I- tag that continues nothing starts an entity.
    """
    start, open_type = 0, None
    for place, tag in enumerate([*tags, OUTSIDE]):
        mark, entity_type = tag[0], tag[2:]
        if open_type is not None and (mark not in "IEL" or entity_type != open_type):
            yield start, place, open_type
            open_type = None
        if open_type is None and tag != OUTSIDE:
            start, open_type = place, entity_type
        if open_type is not None and mark in "ESLU":
            yield start, place + 1, open_type
            open_type = None
