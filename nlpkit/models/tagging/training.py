"""The whole jobs of `train-tagger`, and of `evaluate` for a tagger."""

from collections import Counter

import numpy as np

from nlpkit.features.coverage import Coverage
from nlpkit.io.conll import read_conll
from nlpkit.io.output import PathLike
from nlpkit.io.source import Source
from nlpkit.models.metrics import Table, label_report, score_table
from nlpkit.models.model_options import GoldOptions
from nlpkit.models.tagging.attributes import LOWER, word_attributes
from nlpkit.models.tagging.crf import train_crf
from nlpkit.models.tagging.hmm import train_hmm
from nlpkit.models.tagging.options import TaggerOptions
from nlpkit.models.tagging.sentences import TaggedSentences
from nlpkit.models.tagging.spans import entity_spans, marks_entities
from nlpkit.models.tagging.tagger import NO_VECTORS, Lookup, Tagger, load_tagger
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import Strings
from nlpkit.text.options import TextOptions

_MAX_TAGS = 2000
_VECTOR_WORDS = 300_000
_VECTOR_LENGTH = 3  # beside features that are 0 or 1


def read_tagged(source: Source, tag_column: str | None) -> TaggedSentences:
    data = TaggedSentences.collect(read_conll(source, tag_column))
    if not len(data.tags):
        raise NlpkitError(f"There are no tagged sentences in {source.name}.")
    return data


def fit_tagger(
    data: TaggedSentences, options: TaggerOptions, text: TextOptions, resources: Resources
) -> Tagger:
    size = len(data.tag_names)
    if not size:
        raise NlpkitError("There are no tagged sentences.")
    if not 2 <= size <= _MAX_TAGS:
        found = f"only {data.tag_names[0]!r}" if size == 1 else f"{size:,} different values"
        raise NlpkitError(
            f"The column of tags holds {found}, but a tagger needs 2 to {_MAX_TAGS:,}. Check --tag-column."
        )
    if options.method == "hmm":
        resources.require(64 * size * len(data.text.words), f"A model with {size:,} tags", "use fewer tags")
        tagger = train_hmm(data, options, text)
    else:
        vectors = (
            NO_VECTORS if options.vectors is None else _vector_features(options.vectors, data, resources)
        )
        # The model holds the vectors; their path would only make its bytes depend on the folder.
        tagger = train_crf(data, options.replace(vectors=None), text, vectors, resources)
    sizes = count(len(data.text.offsets) - 1, "sentence"), count(len(data.tags), "token")
    log.info(f"Trained on {sizes[0]} and {sizes[1]}, with {size:,} tags.")
    return tagger


def _vector_features(path: str, data: TaggedSentences, resources: Resources) -> Lookup:
    """Centred vectors of one length, by lower-cased word."""
    from nlpkit.embeddings.formats import load_vectors

    vectors = load_vectors(path, _VECTOR_WORDS, threads=resources.threads)
    matrix = _unit_rows(vectors.matrix)
    matrix = _VECTOR_LENGTH * _unit_rows(matrix - matrix.mean(0))
    lookup = Lookup.of(word_attributes(Strings.from_list(vectors.words))[:, LOWER], matrix.astype(np.float16))
    known = np.isin(word_attributes(data.text.words)[:, LOWER], lookup.keys)[data.text.ids]
    Coverage(int(known.sum()), len(known)).report("The vectors cover", "sentences'")
    return lookup


def _unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)


def evaluate_tagger(
    path: PathLike | Tagger, source: Source, options: GoldOptions, resources: Resources
) -> Table:
    """Entities are scored as whole spans; other tags token by token."""
    options.allow_only("a tagger", "tag_column", "confusion")
    tagger = load_tagger(path)
    data = read_tagged(
        source, options.tag_column.lower() if options.tag_column else tagger.options.tag_column
    )
    if not set(data.tag_names) & set(tagger.tag_names):
        raise NlpkitError(f"None of the tags in {source.name} is one of the model's. Check --tag-column.")
    numbers = {name: number for number, name in enumerate(dict.fromkeys(tagger.tag_names + data.tag_names))}
    names, gold = list(numbers), np.array([numbers[name] for name in data.tag_names])[data.tags]
    predicted = tagger.tag_ids(data.text)
    by_token = label_report(names, gold, predicted, options.confusion)
    if not marks_entities(tagger.tag_names):
        return by_token

    wanted, found = (set(entity_spans(tags, data.text.offsets, names)) for tags in (gold, predicted))
    tallies = [Counter(span[-1] for span in spans) for spans in (wanted & found, found, wanted)]
    types = sorted(tallies[1] | tallies[2])
    correct, guessed, support = (np.array([tally[name] for name in types], np.int64) for tally in tallies)
    return score_table(types, correct, guessed, support, "all entities")
