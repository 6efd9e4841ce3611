"""Pairs of a text and its translation, from parallel files or a table."""

from dataclasses import replace
from typing import Any

from nlpkit.io.source import Source
from nlpkit.neural.batches import documents_in
from nlpkit.neural.options import TargetOptions
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.progress import count

Pair = tuple[str, str]


def read_pairs(source: Source, options: TargetOptions) -> list[Pair]:
    if options.target:
        other = replace(source, paths=options.target, texts=None)
        texts, targets = list(source.documents()), list(other.documents())
        if len(texts) != len(targets):  # editors leave blank lines at the end
            for side in (texts, targets):
                while side and not side[-1].strip():
                    side.pop()
        if len(texts) != len(targets):
            raise NlpkitError(
                f"There are {count(len(texts), 'document')} in {source.name} but {len(targets):,} in "
                f"{other.name}. Parallel files must match line for line."
            )
        return list(zip(texts, targets, strict=True))
    if source.texts is not None:
        pairs: list[Any] = list(source.texts)
        if any(isinstance(pair, str) or list(map(type, pair)) != [str, str] for pair in pairs):
            raise UsageError("Give pairs of strings, or name a file of targets with `target`.")
        return list(map(tuple, pairs))
    if options.target_field is None:
        if source.options.field:
            raise UsageError("With --field, name the column of translations too, with --target-field.")
        source = replace(source, options=source.options.replace(field=("1",)))
    return [
        pair
        for lines, targets in source.labelled(options.target_field or "2")
        for pair in zip(documents_in(lines), targets, strict=True)
    ]
