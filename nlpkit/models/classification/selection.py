"""Choose the terms, their weighting, the method and its cost, by validation inside the training data.

Every candidate's held-out scores are first scaled to give calibrated probabilities. The lowest Brier score
wins: it agrees with accuracy, and is far less noisy.
"""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.features.options import VectorizeOptions
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.models.classification.examples import Examples, fold_numbers
from nlpkit.models.classification.options import ClassifierOptions
from nlpkit.models.classification.solvers import fit_linear, linear_scores, require_room, softmax
from nlpkit.models.classification.terms import candidate_terms, counting, weigh_fold, weighted
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import log, progress
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.workers import Workers, local_workers
from nlpkit.text.options import TextOptions

# The first of each is used where there are too few documents to choose.
_COSTS = {
    "svm": (2.0, 0.4),
    "naive-bayes": (25.0, 4.0, 1.0),
    "logistic": (10.0, 100.0),
    "regression": (0.5, 0.1, 2.5, 12.0),
}
_METHODS = {"auto": ("svm", "naive-bayes", "logistic"), "ensemble": ("svm", "naive-bayes")}
_UNSCALED = ("logistic", "regression")  # their outputs mean something as they are
_FOLDS = 5
_CLEAR_LEAD = 1.5  # standard errors
_FEWEST_DOCUMENTS = 20
_SAMPLE_DOCUMENTS, _SAMPLE_TOKENS = 20_000, 1_500_000
_ENOUGH_HELD_OUT = 4000  # further folds are skipped
_WORK = 10_000_000  # tokens times classes, over all folds
_SCALES = (0.02, 50.0)

Terms = VectorizeOptions | None  # None for ready-made rows


@dataclass(frozen=True)
class Part:
    method: str
    cost: float
    scale: float = 1.0


@dataclass(frozen=True)
class Recipe:
    """The model's weights are the sum of its parts' scaled weights."""

    terms: Terms
    parts: tuple[Part, ...]
    error: float = math.nan  # the held-out Brier score, or mean squared error
    accuracy: float = math.nan
    sample: int = 0  # the documents that it was chosen on

    @property
    def method(self) -> str:
        return self.parts[0].method if len(self.parts) == 1 else "ensemble"


Judged = tuple[Recipe, np.ndarray]  # with each held-out document's error


def choose_recipe(
    examples: Examples, width: int, text: TextOptions, options: ClassifierOptions, resources: Resources
) -> Recipe:
    """`examples` must be shuffled."""
    candidates: Sequence[Terms] = [None]
    weightings: tuple[str, ...] = ()
    if isinstance(examples.documents, Corpus):
        candidates = candidate_terms(examples.documents, width, options)
        if options.weighting is None:
            weightings = ("binary", "count") if options.method == "naive-bayes" else ("binary",)
    methods = _METHODS.get(options.method, (options.method,))
    parts = [
        Part(name, cost) for name in methods for cost in ([options.cost] if options.cost else _COSTS[name])
    ]
    if options.method == "auto":
        parts.pop()  # a logistic regression of high cost is by far the slowest to fit, and rarely wins
    needs_no_scale = options.method in _UNSCALED
    if len(examples) < _FEWEST_DOCUMENTS or (
        needs_no_scale and len(parts) == len(candidates) == 1 and not weightings
    ):
        firsts = [next(part for part in parts if part.method == name) for name in methods]
        return Recipe(candidates[0], tuple(firsts if options.method == "ensemble" else firsts[:1]))

    with (
        local_workers(resources.cores) as workers,
        progress("Choosing", None, " folds") as advance,
        no_notes(),
    ):
        sample, folds = _folds(examples, width)
        trials = _Trials(sample, folds, parts, width, text, options, resources, workers, advance)
        best = trials.race(candidates)
        if best.terms is not None and weightings:
            best = trials.race([best.terms, *(weighted(best.terms, name, options) for name in weightings)])
    return replace(best, sample=len(sample))


@contextmanager
def no_notes() -> Iterator[None]:
    """Keep what is said about each fold from the user. Warnings still show."""
    level = log.level
    log.setLevel(max(log.getEffectiveLevel(), logging.WARNING))
    try:
        yield
    finally:
        log.setLevel(level)


@dataclass
class _Trials:
    sample: Examples
    folds: list[np.ndarray]  # for each, which documents are held out
    parts: list[Part]
    width: int
    text: TextOptions
    options: ClassifierOptions
    resources: Resources
    workers: Workers
    advance: Callable[[float], object]
    scores: dict[tuple[Terms, int], dict[Part, np.ndarray]] = field(default_factory=dict)
    counted: dict[VectorizeOptions, tuple[Vectorizer, Examples] | None] = field(default_factory=dict)

    def race(self, candidates: Sequence[Terms]) -> Recipe:
        """The best recipe. Terms that are clearly behind on the first fold are spared the others."""
        new = [*{counting(terms) for terms in candidates if terms} - self.counted.keys()]
        self.counted.update(zip(new, self.workers.map(self._count, new), strict=True))
        results = self._judge(candidates, 1)
        if len(self.folds) > 1:
            lead = min((errors for _, errors in results), key=np.mean)
            close = [recipe for recipe, errors in results if not _is_clearly_positive(errors - lead)]
            if all(recipe.method != "logistic" for recipe in close):  # the slowest, and in no ensemble
                self.parts = [part for part in self.parts if part.method != "logistic"]
            results = self._judge([recipe.terms for recipe in close], len(self.folds))
        return min((recipe for recipe, _ in results), key=lambda recipe: recipe.error)

    def _judge(self, candidates: Sequence[Terms], folds: int) -> list[Judged]:
        jobs = [job for job in product(candidates, range(folds)) if job not in self.scores]
        score_fold = partial(self._score_fold, math.ceil(self.workers.count / max(1, len(jobs))))
        for job, scores in zip(jobs, self.workers.map(score_fold, jobs), strict=True):
            self.scores[job] = scores
            self.advance(1)
        gold = np.concatenate([self.sample.targets[is_held_out] for is_held_out in self.folds[:folds]])
        results = []
        for terms in candidates:
            scored = [self.scores[terms, fold] for fold in range(folds)]
            by_part = {part: np.concatenate([each[part] for each in scored]) for part in self.parts}
            results.append(_best_recipe(terms, by_part, gold, self.options))
        return results

    def _count(self, terms: VectorizeOptions) -> tuple[Vectorizer, Examples] | None:
        """The sample's counts, which serve every fold and weighting."""
        corpus = self.sample.documents
        assert isinstance(corpus, Corpus)
        try:
            counter, counts = Vectorizer.fit_transform(corpus, self.text, terms, self.resources)
        except NlpkitError:  # the sample has no terms; if the whole has none, fitting it will say so
            return None
        return counter, Examples(counts, self.sample.targets)

    def _score_fold(self, threads: int, job: tuple[Terms, int]) -> dict[Part, np.ndarray]:
        terms, is_held_out = job[0], self.folds[job[1]]
        counted: Any = (None, self.sample) if terms is None else self.counted[counting(terms)]
        if counted is None:
            return dict.fromkeys(self.parts, np.zeros((is_held_out.sum(), self.width)))
        counter, sample = counted
        training, held_out = (sample.take(np.flatnonzero(is_held_out == out)) for out in (False, True))
        rows, new_rows = training.documents, held_out.documents
        if terms is not None:
            rows, new_rows = weigh_fold(counter, terms, rows, new_rows)
        require_room(rows, self.width, self.workers.count, self.resources)

        def score(part: Part) -> np.ndarray:
            weights = fit_linear(
                part.method, rows, training.targets, self.width, part.cost, self.options.seed
            )
            return linear_scores(new_rows, weights)

        with local_workers(threads) as workers:
            return dict(zip(self.parts, workers.map(score, self.parts), strict=True))


def _is_clearly_positive(differences: np.ndarray) -> bool:
    return bool(differences.mean() > _CLEAR_LEAD * differences.std() / len(differences) ** 0.5)


def _folds(examples: Examples, width: int) -> tuple[Examples, list[np.ndarray]]:
    """A sample of the documents, and which of them each fold holds out."""
    tokens = np.cumsum(examples.sizes()[:_SAMPLE_DOCUMENTS])
    size = min(len(examples), max(int(tokens.searchsorted(_SAMPLE_TOKENS)), 25 * _FEWEST_DOCUMENTS))
    numbers = fold_numbers(examples.targets[:size], _FOLDS)
    useful, affordable = _ENOUGH_HELD_OUT * _FOLDS / size, _WORK / (1 + width * tokens[size - 1])
    folds = math.ceil(min(_FOLDS, useful, affordable))
    return examples.take(np.arange(size)), [numbers == fold for fold in range(folds)]


def _best_recipe(
    terms: Terms, scores: dict[Part, np.ndarray], gold: np.ndarray, options: ClassifierOptions
) -> Judged:
    def judged(*members: tuple[Part, np.ndarray]) -> Judged:
        total: Any = sum(part.scale * each for part, each in members)
        factor = _calibration(total, gold) if len(members) > 1 else 1.0
        if options.method == "regression":
            misses = total - gold[:, None]
        else:
            misses = softmax(total * factor)
            misses[np.arange(len(gold)), gold] -= 1
        errors = np.square(misses).sum(1)
        parts = tuple(replace(part, scale=part.scale * factor) for part, _ in members)
        return Recipe(terms, parts, float(errors.mean()), float(np.mean(total.argmax(1) == gold))), errors

    # NumPy sums over a few classes many times faster if each class's scores lie together.
    scores = {part: np.asfortranarray(each) for part, each in scores.items()}
    scaled = [
        (part if part.method in _UNSCALED else replace(part, scale=_calibration(each, gold)), each)
        for part, each in scores.items()
    ]
    recipes = [] if options.method == "ensemble" else [judged(member) for member in scaled]
    svms, bayes = ([each for each in scaled if each[0].method == name] for name in ("svm", "naive-bayes"))
    recipes += [judged(*pair) for pair in product(svms, bayes)]
    return min(recipes, key=lambda result: result[0].error)


def _calibration(scores: np.ndarray, gold: np.ndarray) -> float:
    """The factor under which the scores' softmax fits best, by Newton's method.

    As in Platt's scaling, the labels are doubted a little, so a faultless fold does not give certainty.
    """
    centred = scores.astype(np.float64) - scores.mean(1, keepdims=True)
    spread = float(centred.std()) or 1.0
    centred /= spread
    wanted = centred[np.arange(len(gold)), gold].mean() * len(gold) / (len(gold) + 2)
    factor = 0.0
    for _ in range(30):
        weighted = softmax(factor * centred) * centred
        means = weighted.sum(1)
        variance = ((weighted * centred).sum(1) - means**2).mean()
        previous, factor = (
            factor,
            float(np.clip(factor + (wanted - means.mean()) / (variance + 1e-9), *_SCALES)),
        )
        if abs(factor - previous) < 0.01 * factor:
            break
    return factor / spread
