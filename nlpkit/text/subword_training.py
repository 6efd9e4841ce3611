"""Train BPE, WordPiece and Unigram tokenizers with the `tokenizers` library, the same on every run.

The library walks hash tables in random order. Everything that order would decide is settled here:
the alphabet, the ids of WordPiece's first tokens, and the last digits of Unigram's scores.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from nlpkit.io.source import Source
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count, is_watched, log
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import StringTable
from nlpkit.text.options import SubwordOptions
from nlpkit.text.scan import scan
from nlpkit.text.subwords import limit_threads

_COVERAGE = 0.9995  # of the text's characters must be in the alphabet, as in SentencePiece
_BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
_ROOM_FOR_BYTES = 500  # a smaller vocabulary cannot spare a token for each byte
_WORD_MARK, _CONTINUATION = "▁", "##"
_BERT_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
_WORD = r"▁?(?:[\p{L}\p{M}\u200c\u200d]+|\p{N}+|[^▁\p{L}\p{M}\p{N}\u200c\u200d]+)|▁"
_LONG_RUN = re.compile(r"\S{100}")  # training time grows with the square of a word's length
_MEMORY_PER_CHARACTER = {"bpe": 150, "wordpiece": 150, "unigram": 250}  # of the distinct words
_FILLER_STEP = 1e-4  # the library's spacing of the scores of characters that its model did not keep


def train_subwords(source: Source, options: SubwordOptions, resources: Resources) -> str:
    """Learn a tokenizer, and return the text of its `tokenizer.json`."""
    limit_threads(resources)
    tokenizer = _pipeline(options)
    words, counts = _count_words(source, tokenizer, options, resources)
    if not words:
        raise NlpkitError(f"There are no words in {source.name}.")

    is_bert = options.method == "wordpiece"
    special = list(dict.fromkeys([*(_BERT_TOKENS if is_bert else ["<unk>"]), *options.special_token]))
    spells_bytes = not is_bert and options.vocab_size >= _ROOM_FOR_BYTES
    reserved = list(dict.fromkeys(special + _BYTE_TOKENS * spells_bytes))
    alphabet = _choose_alphabet(words, counts, options, len(reserved))
    room = options.vocab_size - len(reserved)
    learnt = _learn(_repeated(words, counts, alphabet), alphabet, room, options)

    if options.method == "unigram":
        tokenizer.model = models.Unigram(_settled_scores(learnt, reserved, room), 0, spells_bytes)
    else:
        tokens = dict.fromkeys(reserved + sorted(learnt["vocab"], key=learnt["vocab"].get))
        vocabulary = {token: number for number, token in enumerate(tokens)}
        if is_bert:
            tokenizer.model = models.WordPiece(vocabulary, unk_token="[UNK]")
        else:
            merges = list(map(tuple, learnt["merges"]))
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
) -> tuple[list[str], np.ndarray]:
    """The distinct words that the tokenizer's model will see, and their counts."""
    pieces, piece_counts = StringTable(), np.zeros(0, np.int64)
    for shard in source.map(scan, resources):
        numbers = pieces.add(shard.words)
        piece_counts = np.pad(piece_counts, (0, len(pieces) - len(piece_counts)))
        piece_counts[numbers] += np.bincount(shard.ids, minlength=len(numbers))
        resources.require(4 * pieces.nbytes, "Counting the words", "train on a sample of the text")

    counts: dict[str, int] = {}
    normalize, split = tokenizer.normalizer.normalize_str, tokenizer.pre_tokenizer.pre_tokenize_str
    for piece, times in zip(pieces.strings().tolist(), piece_counts.tolist(), strict=True):
        for word, _ in split(normalize(piece)):
            counts[word] = counts.get(word, 0) + times
    size = sum(map(len, counts)) * _MEMORY_PER_CHARACTER[options.method]
    resources.require(size, f"Learning from {len(counts):,} distinct words", "train on a sample of the text")
    return list(counts), np.array(list(counts.values()), np.int64)


def _choose_alphabet(
    words: list[str], counts: np.ndarray, options: SubwordOptions, reserved: int
) -> list[str]:
    """The characters that cover the text, and rarer ones while they take under a tenth of the vocabulary."""
    points = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)
    totals = np.bincount(points, np.repeat(counts, list(map(len, words))))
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


def _repeated(words: list[str], counts: np.ndarray, alphabet: list[str]) -> Iterator[str]:
    """Each word as often as it occurs, because the library takes no counts. Other characters become gaps."""
    outside = re.compile(f"[^{re.escape(''.join(alphabet))}]")
    for word, times in zip(words, counts.tolist(), strict=True):
        word = _LONG_RUN.sub(r"\g<0> ", outside.sub(" ", word)) + " "
        yield from [word * 256] * (times // 256)
        yield word * (times % 256)


def _learn(texts: Iterator[str], alphabet: list[str], size: int, options: SubwordOptions) -> dict[str, Any]:
    """The library's model, as JSON."""
    common: dict[str, Any] = {"vocab_size": size, "initial_alphabet": alphabet, "show_progress": is_watched()}
    trainer: trainers.Trainer
    if options.method == "unigram":
        learner, trainer = Tokenizer(models.Unigram()), trainers.UnigramTrainer(**common)
    else:
        if options.method == "wordpiece":
            common["continuing_subword_prefix"] = _CONTINUATION
            common["special_tokens"] = alphabet + [_CONTINUATION + character for character in alphabet]
        learner = Tokenizer(models.BPE())
        trainer = trainers.BpeTrainer(min_frequency=options.min_count or 2, **common)
    learner.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    learner.train_from_iterator(texts, trainer)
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
