"""Apply a subword tokenizer in the `tokenizer.json` format."""

import json
import os
import re
from pathlib import Path
from typing import Any

import tokenizers

from nlpkit.io.hub import downloading, is_hub_name, refuse_bare_name
from nlpkit.io.streams import open_input
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import Strings
from nlpkit.text.languages import lower_case
from nlpkit.text.options import Span, TextOptions
from nlpkit.text.scan import Memo, scan

_SPACE = re.compile(r"\s")
_BATCH = 4096  # texts; the library's results are many times their size
_SPLITS_AT_SPACES = ("WhitespaceSplit", "Whitespace", "BertPreTokenizer")
_WORDWISE_NORMALIZERS = ("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "BertNormalizer")


def limit_threads(resources: Resources) -> None:
    """The library sizes its pool once in a process, and only by this variable."""
    os.environ.setdefault("RAYON_NUM_THREADS", str(resources.cores))


def load_definition(model: str) -> str:
    """The JSON of a tokenizer: a file, a folder that holds one, or a model on the Hugging Face Hub."""
    path = Path(model, "tokenizer.json") if Path(model).is_dir() else Path(model)
    refuse_bare_name(model)
    if is_hub_name(model):
        path = _download(model)
    with open_input(path) as file:
        content = file.read()
    try:
        definition = content.decode("utf-8-sig")
        tokenizers.Tokenizer.from_str(definition)
    except BaseException as error:  # the library raises a bare Exception, or a Rust panic
        if isinstance(error, KeyboardInterrupt | SystemExit):
            raise
        raise NlpkitError(f"{model} is not a tokenizer.json file: {error}") from error
    return definition


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    with downloading(name, "tokenizer.json"):
        return Path(hf_hub_download(name, "tokenizer.json"))


def _steps(component: dict[str, Any] | None, key: str) -> list[dict[str, Any]]:
    return [] if component is None else component.get(key, [component])


def _works_word_by_word(definition: dict[str, Any]) -> bool:
    """Whether a word gets the same subwords wherever it stands, so that each needs cutting only once."""
    cuts = _steps(definition.get("pre_tokenizer"), "pretokenizers")
    normalizers = _steps(definition.get("normalizer"), "normalizers")
    return (
        bool(cuts)
        and cuts[0]["type"] in _SPLITS_AT_SPACES
        and all(step.get("prepend_scheme") != "first" for step in cuts)
        and all(step.get("type") in _WORDWISE_NORMALIZERS for step in normalizers)
        and not any(_SPACE.search(token["content"]) for token in definition.get("added_tokens", []))
    )


class Subwords:
    """Cuts text into subwords. It adds no special tokens, and never truncates. Threads may share it."""

    def __init__(self, definition: str, options: TextOptions) -> None:
        self._options = options
        self._tokenizer = tokenizers.Tokenizer.from_str(definition)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        if getattr(self._tokenizer.model, "dropout", None):
            self._tokenizer.model.dropout = None
        vocabulary = self._tokenizer.get_vocab()
        self._tokens = {number: _SPACE.sub("▁", token) for token, number in vocabulary.items()}
        self._subwords_of = Memo(self._cut) if _works_word_by_word(json.loads(definition)) else None

    def text(self, lines: bytes) -> bytes:
        if self._subwords_of is None:
            return self._cut(Strings.from_lines(lines)).data.tobytes()
        pieces = scan(lines)
        return pieces.join(self._subwords_of(pieces.words))

    def spans(self, text: str) -> list[Span]:
        (encoding,) = self._encode([text], self._tokenizer.encode_batch)
        return [(self._tokens[i], *span) for i, span in zip(encoding.ids, encoding.offsets, strict=True)]

    def _cut(self, strings: Strings) -> Strings:
        texts, token_of = strings.tolist(), self._tokens.__getitem__
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        encodings = (
            each for batch in batches for each in self._encode(batch, self._tokenizer.encode_batch_fast)
        )
        return Strings.from_list(" ".join(map(token_of, encoding.ids)) for encoding in encodings)

    def _encode(self, texts: list[str], encode_batch: Any) -> list[tokenizers.Encoding]:
        # BERT's normalizer would delete these, and glue the words around them.
        texts = [text.replace("\v", "\n").replace("\f", " ") for text in texts]
        if self._options.lowercase:
            texts = [lower_case(text, self._options.lang) for text in texts]
        try:
            return encode_batch(texts, add_special_tokens=False)
        except Exception as error:
            raise NlpkitError(f"The tokenizer given with --model cannot cut this text: {error}") from error
