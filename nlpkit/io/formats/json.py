"""The records of JSON and JSON Lines files."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from nlpkit.io.formats.columns import Record, Table, name_key
from nlpkit.io.streams import LineError, LineQueue, joined
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count

_SAMPLE_RECORDS = 1000
_MAX_DEPTH = 6
_MAX_KEYS = 200  # offered as columns
_NON_SPACE = re.compile(r"\S")
# Numbers are wanted as they were written.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda name: None, strict=False)

Numbered = Iterator[tuple[int, Any]]  # values, each with its line or position


def json_records(table: Table, lines: LineQueue, format: str) -> Iterator[Record]:
    try:
        lines.put_back(first := list(islice(lines, 1)))
        is_array = "".join(first).lstrip().startswith("[")
        values = (_line_values if format == "jsonl" and not is_array else _file_values)(table, lines)
        head = list(islice(values, 1))
        values = chain(head, values)
        if head and isinstance(head[0][1], list):
            rows = ((line, row if isinstance(row, list) else [row]) for line, row in values)
            yield from table.records((line, list(map(_text, row))) for line, row in rows)
        elif head:
            yield from _keyed_records(table, values)
    except RecursionError:
        raise NlpkitError(f"{table.name} nests its values too deeply.") from None


def _line_values(table: Table, lines: LineQueue) -> Numbered:
    for number, line in enumerate(lines, 1):
        try:
            yield number, _DECODER.decode(line)
        except json.JSONDecodeError as error:
            if line.strip():
                table.reject(number, _problem(error))


def _problem(error: json.JSONDecodeError) -> str:
    return f"not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}."


def _file_values(table: Table, lines: LineQueue) -> Numbered:
    """Many .json files are really JSON Lines, which stream."""
    first = next(lines, "")
    with suppress(json.JSONDecodeError):
        value = _DECODER.decode(first)
        if (records := _unwrapped(table, value)) is None:
            lines.put_back([first])
            return _line_values(table, lines)
        if (second := next(filter(str.strip, lines), None)) is None:
            return enumerate(records, 1)
        lines.put_back([first, second])
        return _line_values(table, lines)
    text = joined((line.encode() + b"\n" for line in chain([first], lines)), table.name).decode()
    try:
        values = list(_consecutive_values(text))
    except json.JSONDecodeError as error:
        raise LineError(table.name, error.lineno, _problem(error)) from None
    records = _unwrapped(table, values[0]) if len(values) == 1 else None
    return enumerate(values if records is None else records, 1)


def _consecutive_values(text: str) -> Iterator[Any]:
    """Tools such as jq write one indented value after another."""
    end = 0
    while start := _NON_SPACE.search(text, end):
        value, end = _DECODER.raw_decode(text, start.start())
        yield value


def _unwrapped(table: Table, value: Any) -> list[Any] | None:
    """The records that a file's one value holds; None if it is a single record."""
    if not isinstance(value, dict) or not value:
        return value if isinstance(value, list) else None
    parts, wanted = list(value.values()), table.wanted_names or ["text"]
    if {"columns", "data"} <= value.keys() <= {"columns", "index", "data"} and _are(list, parts):
        return [value["columns"], *value["data"]]  # pandas, split
    if all(isinstance(part, dict) and part and all(map(str.isdecimal, part)) for part in parts):
        return [{key: column.get(row) for key, column in value.items()} for row in parts[0]]  # pandas
    tables = {key: part for key, part in value.items() if isinstance(part, list) and _are(dict, part[:1])}
    if _are(list, parts) and not tables and len(set(map(len, parts))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    for key, records in tables.items():
        if all(name_key(name).startswith(name_key(key) + ".") for name in wanted):
            return [{key: record} for record in records]
    if all(_find(value, name) is not None for name in wanted):
        return None
    fitting = [records for records in tables.values() if len(tables) == 1 or _find(records, wanted[0])]
    if fitting:
        return list(chain.from_iterable(fitting))
    is_keyed_by_id = len(parts) > 1 and _are(dict, parts) and parts[0].keys() & parts[1].keys()
    return parts if is_keyed_by_id else None


def _are(kind: type, values: list[Any]) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _keyed_records(table: Table, values: Numbered) -> Iterator[Record]:
    sample: list[tuple[int, Any]] = []
    for line, record in islice(values, _SAMPLE_RECORDS):
        sample.append((line, record))
        names = table.wanted_names if table.options.field else [*table.wanted_names, "text"]
        if all(_find(record, name) is not None for name in names) and set(table.options.field) <= set(names):
            break  # nothing is left to learn, and a slow pipe should not wait
    paths = list(dict.fromkeys(path for _, record in sample for path in _paths(record)))
    if len(paths) > _MAX_KEYS:  # the keys are data, as in counts of words
        wanted = set(map(name_key, table.wanted_names or ["text"]))
        paths = [path for i, path in enumerate(paths) if i < _MAX_KEYS or name_key(path) in wanted]
    rows = [[_text(_find(record, path)) for path in paths] for _, record in sample[:100]]
    texts, label = table.choose(paths, rows)
    keys, label_key = [paths[i] for i in texts], None if label is None else paths[label]
    missing = 0
    for _, record in chain(sample, values):
        text = record.get(keys[0]) if len(keys) == 1 and type(record) is dict else None
        if type(text) is not str:
            found = [_find(record, key) for key in keys]
            missing += all(value is None for value in found)
            text = _text(found)
        yield text, "" if label_key is None else _text(_find(record, label_key)).strip()
    if missing:
        empty = count(missing, "record")
        table.tally.warnings.append(f"{table.name}: {empty} had no {keys[0]!r}, and gave empty documents.")


def _paths(value: Any, prefix: str = "", depth: int = 0) -> Iterator[str]:
    """The dotted keys that lead to text or numbers."""
    if isinstance(value, dict) and depth < _MAX_DEPTH:
        for key, inner in value.items():
            yield from _paths(inner, f"{prefix}.{key}" if prefix else key, depth + 1)
    elif isinstance(value, list) and value:
        yield from _paths(value[0], prefix, depth)
    elif prefix or value is not None:
        yield prefix


def _find(value: Any, path: str) -> Any:
    """What a dotted key leads to, through lists too; None if nothing."""
    if not path:
        return value
    if isinstance(value, list):
        return [found for item in value if (found := _find(item, path)) is not None] or None
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    first, _, rest = path.partition(".")
    if first in value:
        return _find(value[first], rest)
    wanted = name_key(first)
    return next((_find(inner, rest) for key, inner in value.items() if name_key(key) == wanted), None)


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        return " ".join(filter(None, map(_text, value.values() if isinstance(value, dict) else value)))
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else value
