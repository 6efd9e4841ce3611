"""Score word vectors on analogies and rated word pairs, by gensim's rules."""

import unicodedata
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from nlpkit.embeddings.formats import opened
from nlpkit.embeddings.gold_sets import Analogies, WordPairs, read_gold_set
from nlpkit.embeddings.lookup import find_row
from nlpkit.embeddings.neighbours import Neighbours, limit_threads
from nlpkit.embeddings.options import ScoringOptions
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.io.output import PathLike
from nlpkit.io.streams import display_name
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources

if TYPE_CHECKING:
    from nlpkit.io.source import Source

WHOLE_SET = "all"


@dataclass(frozen=True)
class Score:
    section: str
    measure: str  # accuracy, spearman or pearson
    score: float | None  # on the covered items; None if they are too few
    covered: int  # items whose words are all known
    total: int
    correct: int | None = None
    overall: float | None = None  # accuracy if uncovered questions count as wrong


class Scorer:
    """The most frequent words of some vectors, ready to be scored on any number of sets."""

    def __init__(self, vectors: WordVectors, options: ScoringOptions) -> None:
        self._vectors, self._options = vectors, options
        # Words that differ only in case are one word, which the most frequent spelling stands for.
        self._rows: dict[str, int] = {}
        keys = map(self._key, vectors.words[: options.restrict])
        self._standing_for = np.array([self._rows.setdefault(key, row) for row, key in enumerate(keys)])
        self._spellings = np.bincount(self._standing_for)

    def score(self, gold: Analogies | WordPairs) -> list[Score]:
        return list(self._analogies(gold) if isinstance(gold, Analogies) else self._pairs(gold))

    def _key(self, word: str) -> str:
        return word if self._options.case_sensitive else word.upper()

    def _row(self, word: str) -> int:
        row = self._rows.get(self._key(word), self._rows.get(self._key(unicodedata.normalize("NFC", word))))
        text = self._vectors.text
        if row is None and text is not None and (text.stem or text.lemmatize):
            row = find_row(self._vectors, word)
        return -1 if row is None or row >= self._options.restrict else int(self._standing_for[row])

    def _look_up(self, items: list[Any]) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the items whose words are all known, and which items those are."""
        row_of = {word: self._row(word) for word in {word for item in items for word in item}}
        rows = np.array([[row_of[word] for word in item] for item in items])
        covered = rows.min(axis=1) >= 0
        return rows[covered], covered

    def _directions(self, rows: np.ndarray) -> np.ndarray:
        return self._vectors.matrix[rows] * self._vectors.inverse_norms[rows, None]

    def _analogies(self, gold: Analogies) -> Iterator[Score]:
        rows, covered = self._look_up([question for each in gold.sections.values() for question in each])
        correct = covered.copy()
        if len(rows):
            correct[covered] = self._answers_rightly(rows)
        first = 0
        for section, questions in gold.sections.items():
            part = slice(first, first := first + len(questions))
            if section:
                yield _accuracy(section, correct[part], covered[part])
        yield _accuracy(WHOLE_SET, correct, covered)

    def _answers_rightly(self, questions: np.ndarray) -> np.ndarray:
        options, given = self._options, questions[:, :3]
        used, triples = np.unique(given, return_inverse=True)
        depth = options.top + int(self._spellings[given].sum(axis=1).max())
        neighbours = Neighbours(self._vectors, options.restrict)
        ranked, _ = neighbours.analogies(
            self._directions(used), triples.reshape(-1, 3), options.method, depth
        )
        answers = self._standing_for[ranked]
        allowed = (answers[:, :, None] != given[:, None, :]).all(axis=2)
        counted = allowed & (allowed.cumsum(axis=1) <= options.top)
        return (counted & (answers == questions[:, 3:])).any(axis=1)

    def _pairs(self, gold: WordPairs) -> Iterator[Score]:
        rows, covered = self._look_up(gold.pairs)
        cosines = np.vecdot(self._directions(rows[:, 0]), self._directions(rows[:, 1]))
        ratings = np.array(gold.ratings)[covered]
        sizes = len(rows), len(covered)
        yield Score(WHOLE_SET, "spearman", _correlation(_ranks(cosines), _ranks(ratings)), *sizes)
        yield Score(WHOLE_SET, "pearson", _correlation(cosines, ratings), *sizes)


def _accuracy(section: str, correct: np.ndarray, covered: np.ndarray) -> Score:
    right, answered, total = int(correct.sum()), int(covered.sum()), len(covered)
    return Score(
        section, "accuracy", right / answered if answered else None, answered, total, right, right / total
    )


def _ranks(values: np.ndarray) -> np.ndarray:
    """Tied values share their mean rank. Importing SciPy for this would double the command's time."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[groups]


def _correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    if len(first) < 2 or not np.ptp(first) or not np.ptp(second):
        return None
    return float(np.corrcoef(first, second)[0, 1])


def _headline(scores: list[Score]) -> Score:
    return scores[-1] if scores[-1].measure == "accuracy" else scores[0]


def evaluate_vectors(
    model: PathLike | WordVectors, source: "Source", options: ScoringOptions, resources: Resources
) -> list[dict[str, Any]]:
    """The table of scores on each of the source's files."""
    sets = [(display_name(path), read_gold_set(path, source.options)) for path in source.files()]
    if not sets:
        raise NlpkitError("There is nothing to evaluate on. Name files of analogies or of word pairs.")
    vectors = opened(model, options.restrict, resources.threads)
    scorer = Scorer(vectors, options)
    log.info(
        f"Using the {count(min(len(vectors), options.restrict), 'most frequent word')} "
        f"(--restrict {options.restrict}), {'matching' if options.case_sensitive else 'ignoring'} case."
    )
    table = []
    for name, gold in sets:
        with limit_threads(resources):
            scores = scorer.score(gold)
        log.info(f"{name}: {_summary(_headline(scores))}")
        table += [{"data": name, **asdict(score)} for score in scores]
    if not any(row["covered"] for row in table):
        raise NlpkitError(
            f"Nothing in {source.name} can be scored: every item has a word that the vectors lack."
        )
    return table


def _summary(score: Score) -> str:
    if score.correct is None:
        return f"{score.covered:,} of {count(score.total, 'pair')} are covered."
    return (
        f"{score.correct:,} of {score.covered:,} answered questions are right, "
        f"which is {score.correct:,} of {score.total:,} overall."
    )
