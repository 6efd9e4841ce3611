"""Clean a whole source on all cores, and drop the documents that the filters reject."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from nlpkit.io.source import Source
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources
from nlpkit.text.clean_options import CleanOptions
from nlpkit.text.cleaner import cleaner_for, repair_lines

_WORTH_A_PROCESS = 1 << 20  # bytes to repair in one shard
_DIGEST_BYTES = 15  # the most that fits a small Python object; chance matches stay out of reach
_UNSPACED_WORD = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,4}"
)


@dataclass(frozen=True)
class Sifted:
    """A shard's documents of the right length."""

    documents: list[bytes]
    digests: list[bytes]  # one for each document, if repeats are to go
    dropped: Counter[str]


def clean_source(source: Source, options: CleanOptions, resources: Resources) -> Iterator[bytes]:
    """Blocks of clean lines, in order."""
    source = replace(source, escapes_markup=True)
    if options.fix_ocr and source.options.document is None and source.texts is None:
        log.info("In plain text each line is a document. To join wrapped lines, add --document paragraph.")
    processes = 0 if resources.scheduler else resources.cores
    if options.dedupe or options.min_words is not None or options.max_words is not None:
        return _kept(source.map(partial(_clean_and_sift, options, processes), resources), options)
    return source.map(partial(_clean, options, processes), resources)


def _clean(options: CleanOptions, processes: int, lines: bytes) -> bytes:
    return cleaner_for(options).clean_lines(lines, partial(_repair, processes))


def _repair(processes: int, options: CleanOptions, is_first_pass: bool, lines: bytes) -> bytes:
    """Repairs hold the GIL, so a thread with many of them hands them to a process."""
    if processes < 2 or len(lines) < _WORTH_A_PROCESS:
        return repair_lines(options, is_first_pass, lines)
    from nlpkit.runtime.workers import run_in_process

    return run_in_process(processes, partial(repair_lines, options, is_first_pass, lines))


def _clean_and_sift(options: CleanOptions, processes: int, lines: bytes) -> Sifted:
    documents = _clean(options, processes, lines).split(b"\n")[:-1]
    dropped: Counter[str] = Counter()
    if options.min_words is not None or options.max_words is not None:
        lengths = list(map(_word_count, documents))
        fewest, most = options.min_words or 0, options.max_words or len(lines)
        dropped["too short"] = sum(length < fewest for length in lengths)
        dropped["too long"] = sum(length > most for length in lengths)
        documents = [
            each for each, length in zip(documents, lengths, strict=True) if fewest <= length <= most
        ]
    digests = [hashlib.sha256(each).digest()[:_DIGEST_BYTES] for each in documents if options.dedupe]
    return Sifted(documents, digests, dropped)


def _word_count(document: bytes) -> int:
    """In scripts without spaces, a word is taken to be of the script's usual length."""
    spaced = document.count(b" ") + bool(document)
    if document.isascii() or not any(lead in document for lead in b"\xe0\xe1\xe3\xe4\xe5\xe6\xe7\xe8\xe9"):
        return spaced
    return max(spaced, len(_UNSPACED_WORD.findall(document.decode())))


def _kept(shards: Iterable[Sifted], options: CleanOptions) -> Iterator[bytes]:
    seen: set[bytes] = set()
    dropped: Counter[str] = Counter()
    kept = 0
    for shard in shards:
        documents = shard.documents
        dropped += shard.dropped
        if options.dedupe:
            fresh = []
            for document, digest in zip(documents, shard.digests, strict=True):
                if digest not in seen:
                    seen.add(digest)
                    fresh.append(document)
            dropped["repeated"] += len(documents) - len(fresh)
            documents = fresh
        kept += len(documents)
        yield b"\n".join([*documents, b""])
    reasons = ", ".join(f"{number:,} {reason}" for reason, number in sorted(dropped.items()) if number)
    log.info(f"Kept {kept:,} of {count(kept + dropped.total(), 'document')}; dropped {reasons or 'none'}.")
