"""Tokenizers for models that are trained from scratch."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast

from nlpkit.io.source import Source
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import SubwordOptions, TextOptions
from nlpkit.text.subword_training import train_subwords
from nlpkit.text.tokenizer import tokenizer_for

_MOST_WORDS = 20_000
_SPECIAL = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>"}


def learn_subwords(
    texts: Sequence[str], size: int | None, template: str, resources: Resources, **special: str
) -> Any:
    """A BPE tokenizer that frames each text by `template`, such as "$A </s>"."""
    special = _SPECIAL | special
    options = SubwordOptions(vocab_size=size or _fitting_size(texts), special_token=tuple(special.values()))
    tokenizer = Tokenizer.from_str(train_subwords(Source(texts=texts), options, resources))
    return _framing(tokenizer, template, special)


def _fitting_size(texts: Sequence[str]) -> int:
    """Grows with the root of the text's length, as its vocabulary does, and has room for its alphabet."""
    alphabet = set().union(*texts)
    return max(min(2 * int(sum(map(len, texts)) ** 0.5), 32_000), 2 * len(alphabet) + 300)


def learn_words(
    texts: Sequence[str], text: TextOptions, size: int | None, min_count: int
) -> tuple[Any, float]:
    """A tokenizer for text that nlpkit has cut into words; and the first id of a word seen once."""
    counts = Counter(chain.from_iterable(map(tokenizer_for(text).tokens, texts)))
    special = ["<unk>", *_SPECIAL.values()]
    frequent = [word for word, times in counts.most_common() if times >= min_count and word not in special]
    words = special + frequent[: max(1, (size or _MOST_WORDS) - len(special))]
    unknown = 1 - sum(counts[word] for word in words) / max(1, counts.total())
    log.info(f"The vocabulary has {count(len(words), 'word')}; {unknown:.1%} of the tokens are outside it.")
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(" ", "removed")
    first_rare = next(
        (at for at, word in enumerate(words) if counts[word] == 1 and word not in special), math.inf
    )
    return _framing(tokenizer, "<s> $A </s>", _SPECIAL), first_rare


def _framing(tokenizer: Tokenizer, template: str, special: dict[str, str]) -> Any:
    ids = [(token, tokenizer.token_to_id(token)) for token in ("<s>", "</s>")]
    tokenizer.post_processor = processors.TemplateProcessing(template, f"{template} $B:1 </s>:1", ids)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="<unk>", **special)
