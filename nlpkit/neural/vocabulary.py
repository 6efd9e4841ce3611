"""Tokenizers for models that are trained from scratch."""

from collections.abc import Sequence
from typing import Any

from tokenizers import Tokenizer, processors
from transformers import PreTrainedTokenizerFast

from nlpkit.io.source import Source
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import SubwordOptions
from nlpkit.text.subword_training import train_subwords

_SPECIAL = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>"}


def learn_subwords(
    texts: Sequence[str], size: int | None, template: str, resources: Resources, **special: str
) -> Any:
    """A BPE tokenizer that frames each text by `template`, such as "$A </s>"."""
    special = _SPECIAL | special
    options = SubwordOptions(vocab_size=size or _fitting_size(texts), special_token=tuple(special.values()))
    tokenizer = Tokenizer.from_str(train_subwords(Source(texts=texts), options, resources))
    ids = [(token, tokenizer.token_to_id(token)) for token in set(special.values())]
    tokenizer.post_processor = processors.TemplateProcessing(template, special_tokens=ids)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="<unk>", **special)


def _fitting_size(texts: Sequence[str]) -> int:
    """Grows with the root of the text's length, as its vocabulary does, and has room for its alphabet."""
    alphabet = set().union(*texts)
    return max(min(2 * int(sum(map(len, texts)) ** 0.5), 32_000), 2 * len(alphabet) + 300)
