"""Continue prompts, and suggest next words."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from nlpkit.models.language.model import END, START, UNKNOWN, LanguageModel
from nlpkit.models.language.options import SamplingOptions
from nlpkit.runtime.progress import log
from nlpkit.runtime.strings import Strings
from nlpkit.text.stored import text_for_model
from nlpkit.text.tokenizer import tokenizer_for

_JOINS_PREVIOUS = re.compile(r"[.,;:!?%)\]}”’»…]+|n['’]t|['’](?:s|re|ve|ll|d|m)|-", re.IGNORECASE)
_JOINS_NEXT = re.compile(r"[(\[{“‘«$£€¿¡-]")


def continuations(
    model: LanguageModel, prompts: Iterable[str], tokenized: bool, options: SamplingOptions
) -> Iterator[str]:
    """Each prompt with new words after it, `options.samples` times."""
    random = np.random.default_rng(options.seed)
    as_tokens = tokenized or (model.text is not None and model.text.tokenized)
    for prompt in prompts:
        opening = _history(model, prompt, tokenized)
        for _ in range(options.samples):
            history = list(opening)
            for _ in range(options.max_words):
                if (word := _draw(model.distribution(history), options, random)) == END:
                    break
                history.append(word)
            words = [model.words[word] for word in history[len(opening) :]]
            start = " ".join(prompt.split())
            yield " ".join([start, *words]).lstrip() if as_tokens else as_prose(start, words)


def suggestions(model: LanguageModel, prompt: str, tokenized: bool, top: int) -> list[tuple[str, float]]:
    """The likeliest next words, with their probabilities. `</s>` is the end of the text."""
    probabilities = model.distribution(_history(model, prompt, tokenized))
    probabilities[UNKNOWN] = 0
    return [(model.words[word], float(probabilities[word])) for word in _likeliest(probabilities, top)]


def _history(model: LanguageModel, prompt: str, tokenized: bool) -> list[int]:
    prompt = prompt.encode(errors="replace").decode()  # an argument may hold bytes that are not UTF-8
    tokens = tokenizer_for(text_for_model(model.text, tokenized)).tokens(prompt) if prompt else []
    numbers = model.number(Strings.from_list(tokens), tokenized).tolist()
    if unknown := [token for token, number in zip(tokens, numbers, strict=True) if number == UNKNOWN]:
        log.info(f"The model does not know {', '.join(map(repr, unknown[:5]))}.")
    return [START, *numbers]


def _likeliest(weights: np.ndarray, top: int) -> np.ndarray:
    """Up to `top` words of non-zero weight, heaviest first; ties go to the lower number."""
    lowest = np.partition(weights, -top)[-top] if top < len(weights) else 0
    words = np.flatnonzero((weights >= lowest) & (weights > 0))
    return words[np.argsort(-weights[words], kind="stable")[:top]]


def _draw(weights: np.ndarray, options: SamplingOptions, random: np.random.Generator) -> int:
    weights[UNKNOWN] = 0
    if not 0 < weights.max() < np.inf:
        return END
    if options.temperature == 0:
        return int(weights.argmax())
    if options.temperature != 1:
        weights = (weights / weights.max()) ** (1 / options.temperature)
    if options.top_k is None and options.top_p == 1:
        return _pick(np.cumsum(weights), random)
    words = _likeliest(weights, options.top_k or len(weights))
    totals = np.cumsum(weights[words])
    return int(words[_pick(totals[: totals.searchsorted(options.top_p * totals[-1]) + 1], random)])


def _pick(totals: np.ndarray, random: np.random.Generator) -> int:
    return int(totals.searchsorted((1 - random.random()) * totals[-1]))


def as_prose(text: str, words: list[str]) -> str:
    """Add words, with spaces where a writer would put them."""
    pieces, quoted = [text], text.count('"') % 2 == 1
    joined = not text or bool(_JOINS_NEXT.fullmatch(text[-1])) or (quoted and text[-1] == '"')
    for word in words:
        closes = word == '"' and quoted
        pieces.append(word if joined or closes or _JOINS_PREVIOUS.fullmatch(word) else " " + word)
        quoted ^= word == '"'
        joined = bool(_JOINS_NEXT.fullmatch(word)) or (word == '"' and quoted)
    return "".join(pieces)
