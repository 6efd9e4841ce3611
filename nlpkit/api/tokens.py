"""Tokens, subword tokenizers and phrases from Python. Keywords are the commands' options."""

import dataclasses
import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from nlpkit.api.arguments import Input, source_and_settings
from nlpkit.corpus.phrases_options import PhraseOptions
from nlpkit.io.output import PathLike, check_outputs, write_blocks
from nlpkit.io.streams import lines_of
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import WORD_DEFAULTS, Span, SubwordOptions, TextOptions, UnitOptions
from nlpkit.text.stopwords import listed_stopwords
from nlpkit.text.units import Tokenization

if TYPE_CHECKING:
    from nlpkit.corpus.phrases import Phrase


def tokenize(input: Input, **options: Any) -> Iterator[list[str]]:
    """Yield each document's tokens, or with `split_sentences` each sentence's.

    With `unit="sentence"`, the tokens of a document are its sentences.
    """
    source, units, text, resources = source_and_settings(input, options, UnitOptions, TextOptions, Resources)
    job = Tokenization.of(units, text, resources)
    if units.unit == "sentence":
        return ([sentence for sentence, _, _ in spans] for spans in job.spans(source))
    return _token_lists(job.text(source))


def token_spans(input: Input, **options: Any) -> Iterator[list[Span]]:
    """Like `tokenize`, but each token is `(token, start, end)`, with offsets into its document."""
    source, units, text, resources = source_and_settings(input, options, UnitOptions, TextOptions, Resources)
    return Tokenization.of(units, text, resources).spans(source)


def stopwords(lang: str | None = None) -> list[str]:
    """The built-in stop words, sorted. Amend the list, and pass it on as `stopwords=`."""
    return listed_stopwords(TextOptions(lang=lang))


def train_tokenizer(input: Input, output: PathLike, **options: Any) -> None:
    """Learn a subword tokenizer and write it, for `tokenize(..., model=output)`."""
    from nlpkit.text.subword_training import train_subwords

    source, settings, resources = source_and_settings(input, options, SubwordOptions, Resources)
    check_outputs([output], source.paths)
    source = dataclasses.replace(source, exclude=(os.fspath(output),))
    write_blocks(output, [train_subwords(source, settings, resources).encode()])


def find_phrases(input: Input, **options: Any) -> list["Phrase"]:
    """The collocations as `(phrase, count, score)`, best first."""
    from nlpkit.corpus.phrases import LearnedPhrases

    source, text, settings, resources = _phrase_settings(input, options)
    return LearnedPhrases(source, text, settings, resources).phrases


def join_phrases(
    input: Input, phrases: "PathLike | Iterable[str | Phrase] | None" = None, **options: Any
) -> Iterator[list[str]]:
    """Yield each document's tokens with phrases joined: those given, or else those learnt from the input."""
    from nlpkit.corpus.phrases import LearnedPhrases, join_listed, read_phrase_list

    source, text, settings, resources = _phrase_settings(input, options)
    if phrases is None:
        return _token_lists(LearnedPhrases(source, text, settings, resources).joined_text())
    if isinstance(phrases, str | os.PathLike):
        phrases = read_phrase_list(phrases)
    listed = [each if isinstance(each, str) else each.phrase for each in phrases]
    return _token_lists(join_listed(source, listed, text, settings, resources))


def _phrase_settings(input: Input, options: dict[str, Any]) -> tuple[Any, ...]:
    return source_and_settings(input, WORD_DEFAULTS | options, TextOptions, PhraseOptions, Resources)


def _token_lists(blocks: Iterable[bytes]) -> Iterator[list[str]]:
    for block in blocks:
        for line in lines_of(block):
            yield line.split(" ") if line else []
