"""Entities from tags in the BIO, IOB1, BIOES or BILOU schemes."""

import re
from collections.abc import Sequence

import numpy as np

OUTSIDE = "O"
_ENTITY_TAG = re.compile(r"[BIESLU](?:[-_].+)?")


def marks_entities(tag_names: Sequence[str]) -> bool:
    inside = [name for name in tag_names if name != OUTSIDE]
    return any(name[0] in "BI" for name in inside) and all(map(_ENTITY_TAG.fullmatch, inside))


def entity_spans(
    tags: np.ndarray, offsets: np.ndarray, tag_names: Sequence[str]
) -> list[tuple[int, int, str]]:
    """The first token, the last token and the type of each entity, given the offsets of the sentences.

    As in the CoNLL shared tasks' scoring, an I- tag that continues nothing starts an entity.
    """
    type_names = [name[2:] for name in tag_names]
    types = np.unique(type_names, return_inverse=True)[1][tags]
    inside, continues, stays_open = (
        np.array([name[0] in marks and bool(_ENTITY_TAG.fullmatch(name)) for name in tag_names])[tags]
        for marks in ("BIESLU", "IEL", "BI")
    )
    joined = np.zeros(len(tags) + 1, bool)  # to the token before
    joined[1:-1] = stays_open[:-1] & continues[1:] & (types[:-1] == types[1:])
    joined[offsets] = False
    firsts, lasts = np.flatnonzero(inside & ~joined[:-1]), np.flatnonzero(inside & ~joined[1:])
    names = (type_names[tag] for tag in tags[firsts].tolist())
    return list(zip(firsts.tolist(), lasts.tolist(), names, strict=True))
