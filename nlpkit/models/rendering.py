"""Lines of text from columns of string numbers, with no Python object for each cell."""

from collections.abc import Sequence

import numpy as np

from nlpkit.runtime.strings import Strings, as_bytes


def join_cells(columns: Sequence[tuple[Strings, np.ndarray]], separators: str | np.ndarray) -> bytes:
    """Row i holds `strings[numbers[i]]` of each column, followed by that column's separator.

    Separators are one character for each column, or bytes of the shape (rows, columns).
    """
    distinct = list({id(strings): strings for strings, _ in columns}.values())
    firsts = dict(zip(map(id, distinct), np.cumsum([0, *map(len, distinct)]), strict=False))
    ends = np.concatenate([[0], *(np.diff(strings.offsets) for strings in distinct)]).cumsum()
    pool = Strings(as_bytes(np.concatenate([strings.data for strings in distinct])), ends)
    cells = pool.take(np.stack([numbers + firsts[id(strings)] for strings, numbers in columns], 1).ravel())
    text = cells.data.copy()
    after = as_bytes(separators.encode()) if isinstance(separators, str) else separators
    text[cells.offsets[1:].reshape(-1, len(columns)) - 1] = after
    return text.tobytes()
