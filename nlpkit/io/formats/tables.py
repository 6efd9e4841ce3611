"""Tables of any format, as batches of texts and labels."""

from collections.abc import Callable, Iterator

from nlpkit.io.formats.columns import Table
from nlpkit.io.formats.delimited import delimited_records
from nlpkit.io.formats.json import json_records
from nlpkit.io.formats.sheets import workbook_records
from nlpkit.io.streams import BLOCK_BYTES, LineQueue, joined


def table_batches(
    table: Table, format: str, blocks: Iterator[bytes], is_stalled: Callable[[], bool]
) -> Iterator[tuple[list[str], list[str]]]:
    """A batch ends when it is large, or when the next record would have to wait for a slow pipe."""
    lines = LineQueue(blocks)
    if format == "excel":
        records = workbook_records(table, joined(blocks, table.name))
    elif format == "xml":
        from nlpkit.io.formats.xml import xml_records

        records = xml_records(table, blocks)
    else:
        records = (json_records if format.startswith("json") else delimited_records)(table, lines, format)
    texts: list[str] = []
    labels: list[str] = []
    size = 0
    for text, label in records:
        texts.append(text)
        labels.append(label)
        size += len(text) + 16
        if size >= BLOCK_BYTES or (not lines.waiting and is_stalled()):
            yield texts, labels
            texts, labels, size = [], [], 0
    if texts:
        yield texts, labels
