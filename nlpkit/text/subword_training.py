"""Train BPE, WordPiece and Unigram tokenizers for the `tokenizers` library, the same on every run.

Merges are learnt from counted words, which the library's trainers do not take. Unigram is the library's own.
It walks hash tables in random order, so the alphabet and the last digits of its scores are settled here.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import regex
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from nlpkit.io.source import Source
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count, is_watched, log
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import NEWLINE, Strings, StringTable
from nlpkit.text.byte_pairs import BREAK, learn_merges
from nlpkit.text.options import SubwordOptions
from nlpkit.text.scan import scan
from nlpkit.text.subwords import limit_threads

_COVERAGE = 0.9995  # of the text's characters must be in the alphabet, as in SentencePiece
_BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
_ROOM_FOR_BYTES = 500  # a smaller vocabulary cannot spare a token for each byte
_WORD_MARK, _CONTINUATION = "▁", "##"
_BERT_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
_WORD = r"▁?(?:[\p{L}\p{M}\u200c\u200d]+|\p{N}+|[^▁\p{L}\p{M}\p{N}\u200c\u200d]+)|▁"
# What the tokenizers' own pre-tokenizers do, for many lines in one call.
_WORD_START = regex.compile(r"(?<!\S)(?=[^\s▁])")
_MARKED_WORD = regex.compile(_WORD.replace("[^", r"[^\s") + r"|\n")
_BERT_WORD = regex.compile(r"[^\s\p{P}!-/:-@\[-`{-~]+|\S|\n")
_PIECES_AT_ONCE = 1 << 14
_LONG_RUN = re.compile(r"\S{100}")  # no token is longer; Unigram's time grows with the square of a length
_MEMORY_PER_CHARACTER = {"bpe": 200, "wordpiece": 200, "unigram": 250}  # of the distinct words
_FILLER_STEP = 1e-4  # the library's spacing of the scores of characters that its model did not keep


def train_subwords(source: Source, options: SubwordOptions, resources: Resources) -> str:
    """Learn a tokenizer, and return the text of its `tokenizer.json`."""
    limit_threads(resources)
    tokenizer = _pipeline(options)
    words, counts = _count_words(source, tokenizer, options, resources)
    if not len(words):
        raise NlpkitError(f"There are no words in {source.name}.")

    is_bert = options.method == "wordpiece"
    special = list(dict.fromkeys([*(_BERT_TOKENS if is_bert else ["<unk>"]), *options.special_token]))
    spells_bytes = not is_bert and options.vocab_size >= _ROOM_FOR_BYTES
    reserved = list(dict.fromkeys(special + _BYTE_TOKENS * spells_bytes))
    alphabet = _choose_alphabet(words, counts, options, len(reserved))
    room = options.vocab_size - len(reserved)
    # Other characters become gaps.
    lines = re.sub(f"[^\n{re.escape(''.join(alphabet))}]", " ", str(words.data.data, "utf-8"))
    lines = _LONG_RUN.sub(r"\g<0> ", lines)

    if options.method == "unigram":
        learnt = _learn_unigram(lines, counts, alphabet, room)
        tokenizer.model = models.Unigram(_settled_scores(learnt, reserved, room), 0, spells_bytes)
    else:
        tokens, merges = _learn_pairs(lines, counts, alphabet, room, options)
        vocabulary = {token: number for number, token in enumerate(dict.fromkeys(reserved + tokens))}
        if is_bert:
            tokenizer.model = models.WordPiece(vocabulary, unk_token="[UNK]")
        else:
            tokenizer.model = models.BPE(vocabulary, merges, unk_token="<unk>", byte_fallback=spells_bytes)
    tokenizer.add_special_tokens(special)
    size = tokenizer.get_vocab_size()
    shortfall = " The text is too small for more." * (size < options.vocab_size)
    log.info(f"Learnt {count(size, 'token')} from {count(int(counts.sum()), 'word')}.{shortfall}")
    return tokenizer.to_str(pretty=True) + "\n"


def _pipeline(options: SubwordOptions) -> Tokenizer:
    """A tokenizer with everything but its model."""
    tokenizer = Tokenizer(models.BPE())
    steps = [normalizers.NFC(), *[normalizers.Lowercase()] * options.lowercase]
    if options.method == "wordpiece":
        # All that is left on is the spacing of Han characters.
        steps.append(normalizers.BertNormalizer(clean_text=False, strip_accents=False, lowercase=False))
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        first, last = ((token, _BERT_TOKENS.index(token)) for token in ("[CLS]", "[SEP]"))
        tokenizer.post_processor = processors.BertProcessing(last, first)
        tokenizer.decoder = decoders.WordPiece()
    else:
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [
                pre_tokenizers.WhitespaceSplit(),
                pre_tokenizers.Metaspace(),
                pre_tokenizers.Split(Regex(_WORD), "isolated"),
            ]
        )
        tokenizer.decoder = decoders.Sequence(
            [
                decoders.Replace(_WORD_MARK, " "),
                decoders.ByteFallback(),
                decoders.Fuse(),
                decoders.Strip(" ", 1),
            ]
        )
    tokenizer.normalizer = normalizers.Sequence(steps)
    return tokenizer


def _count_words(
    source: Source, tokenizer: Tokenizer, options: SubwordOptions, resources: Resources
) -> tuple[Strings, np.ndarray]:
    """The distinct words that the tokenizer's model will see, and their counts."""
    pieces, piece_counts = StringTable(), np.zeros(0, np.int64)
    for shard in source.map(scan, resources):
        numbers = pieces.add(shard.words)
        piece_counts = np.pad(piece_counts, (0, len(pieces) - len(piece_counts)))
        piece_counts[numbers] += np.bincount(shard.ids, minlength=len(numbers))
        resources.require(4 * pieces.nbytes, "Counting the words", "train on a sample of the text")

    words = scan(b"".join(_cut_pieces(pieces.strings(), tokenizer, options.method)))
    counts = np.zeros(len(words.words), np.int64)
    np.add.at(counts, words.ids, np.repeat(piece_counts, np.diff(words.offsets)))
    characters = int(np.count_nonzero(words.words.data >> 6 != 2))  # bytes that continue none
    size = characters * _MEMORY_PER_CHARACTER[options.method]
    resources.require(size, f"Learning from {len(counts):,} distinct words", "train on a sample of the text")
    return words.words, counts


def _cut_pieces(pieces: Strings, tokenizer: Tokenizer, method: str) -> Iterator[bytes]:
    """Blocks with a line for each piece: its words, between spaces."""
    for block in np.split(pieces.data, pieces.offsets[_PIECES_AT_ONCE:-1:_PIECES_AT_ONCE]):
        text = tokenizer.normalizer.normalize_str(str(block.data, "utf-8"))
        if method != "wordpiece":
            text = _WORD_START.sub(_WORD_MARK, text, concurrent=False)
        pattern = _BERT_WORD if method == "wordpiece" else _MARKED_WORD
        yield " ".join(pattern.findall(text, concurrent=False)).encode()


def _characters(lines: str, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The code points, and for each the count of its line."""
    points = np.frombuffer(lines.encode("utf-32-le"), np.uint32)
    return points, np.repeat(counts, np.diff(np.flatnonzero(points == NEWLINE), prepend=-1))


def _choose_alphabet(words: Strings, counts: np.ndarray, options: SubwordOptions, reserved: int) -> list[str]:
    """The characters that cover the text, and rarer ones while they take under a tenth of the vocabulary."""
    totals = np.bincount(*_characters(str(words.data.data, "utf-8"), counts))
    totals[NEWLINE] = 0
    ranked = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    needed = int(np.searchsorted(np.cumsum(totals[ranked]), _COVERAGE * totals.sum())) + 1
    tokens_each = 2 if options.method == "wordpiece" else 1
    if (least := reserved + tokens_each * needed) > options.vocab_size:
        raise NlpkitError(
            f"--vocab-size {options.vocab_size} is too small: this text's characters and the special "
            f"tokens need {least}."
        )
    spare = (options.vocab_size - reserved) // (10 * tokens_each)
    return sorted(map(chr, ranked[: max(needed, spare)].tolist()))


def _learn_pairs(
    lines: str, counts: np.ndarray, alphabet: list[str], size: int, options: SubwordOptions
) -> tuple[list[str], list[tuple[str, str]]]:
    """The tokens and the merges."""
    numbers = np.full(ord(max(*alphabet, " ")) + 1, BREAK)
    numbers[list(map(ord, alphabet))] = range(len(alphabet))
    points, weights = _characters(lines, counts)
    symbols, tokens, mark = numbers[points], list(alphabet), _CONTINUATION * (options.method == "wordpiece")
    if mark:
        symbols[1:][(symbols[1:] != BREAK) & (symbols[:-1] != BREAK)] += len(alphabet)
        tokens += [mark + character for character in alphabet]
    merges = []
    for left, right in learn_merges(symbols, weights, len(tokens), size, options.min_count or 2):
        merges.append((tokens[left], tokens[right]))
        tokens.append(tokens[left] + tokens[right].removeprefix(mark))
    return tokens, merges


def _learn_unigram(lines: str, counts: np.ndarray, alphabet: list[str], size: int) -> dict[str, Any]:
    """The library's model, as JSON."""

    def repeated() -> Iterator[str]:
        for word, times in zip(lines.split("\n"), counts.tolist(), strict=False):
            yield from [f"{word} " * 256] * (times // 256)
            yield f"{word} " * (times % 256)

    learner = Tokenizer(models.Unigram())
    learner.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    trainer = trainers.UnigramTrainer(vocab_size=size, initial_alphabet=alphabet, show_progress=is_watched())
    learner.train_from_iterator(repeated(), trainer)
    return json.loads(learner.to_str())["model"]


def _settled_scores(learnt: dict[str, Any], reserved: list[str], room: int) -> list[tuple[str, float]]:
    scores = {token: score for token, score in learnt["vocab"] if token not in reserved}
    characters = sum(len(token) == 1 for token in scores)
    floor = min(scores.values()) + _FILLER_STEP * characters
    pieces = [(token, round(max(score, floor), 3)) for token, score in scores.items()]
    # The library can overshoot a small size; characters must stay.
    pieces = sorted(pieces, key=lambda piece: (len(piece[0]) > 1, -piece[1], piece[0]))[:room]
    return [(token, 0.0 if token not in _BYTE_TOKENS else round(floor, 3)) for token in reserved] + sorted(
        pieces, key=lambda piece: (-piece[1], piece[0])
    )
