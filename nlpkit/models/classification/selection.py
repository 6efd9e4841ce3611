"""Choose the terms, their weighting, the method and its cost, by validation inside the training data.

Every candidate's held-out scores are first scaled to give calibrated probabilities. The lowest Brier score
wins: it agrees with accuracy, and is far less noisy.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.features.matrix import Rows
from nlpkit.features.options import VectorizeOptions
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.models.classification.examples import Examples, fold_numbers
from nlpkit.models.classification.options import ClassifierOptions
from nlpkit.models.classification.solvers import fit_linear, linear_scores
from nlpkit.runtime.progress import progress
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.workers import local_workers
from nlpkit.text.options import TextOptions

# The first of each is used where there are too few documents to choose.
_COSTS = {
    "svm": (1.0, 0.25, 4.0),
    "naive-bayes": (10.0, 2.5),
    "logistic": (10.0, 100.0),
    "regression": (0.5, 0.1, 2.5, 12.0),
}
_FOLDS = 5
_FEWEST_DOCUMENTS = 20
_SAMPLE_DOCUMENTS, _SAMPLE_TOKENS = 20_000, 1_500_000
_ENOUGH_HELD_OUT = 4000  # further folds are skipped
_MIN_DF_DOCUMENTS = 500
_MAX_TOKENS_FOR_CHARACTERS = 500_000
_SCALES = (0.02, 50.0)


@dataclass(frozen=True)
class Part:
    method: str
    cost: float
    scale: float = 1.0


@dataclass(frozen=True)
class Recipe:
    """The model's weights are the sum of its parts' scaled weights."""

    terms: VectorizeOptions | None  # None for ready-made rows
    parts: tuple[Part, ...]
    error: float = math.nan  # the held-out Brier score, or mean squared error
    accuracy: float = math.nan

    @property
    def method(self) -> str:
        return self.parts[0].method if len(self.parts) == 1 else "ensemble"


def softmax(scores: np.ndarray) -> np.ndarray:
    shares = np.exp(scores.astype(np.float64) - scores.max(1, keepdims=True))
    return shares / shares.sum(1, keepdims=True)


def choose_recipe(
    examples: Examples, width: int, text: TextOptions, options: ClassifierOptions, resources: Resources
) -> Recipe:
    """`examples` must be shuffled."""
    term_sets = _term_sets(examples, options)
    parts = [Part(method, cost) for method in _methods(options) for cost in _costs(method, options)]
    needs_no_scale = len(parts) == 1 and options.method in ("logistic", "regression")
    is_settled = len(term_sets) == 1 and (term_sets[0] is None or options.weighting is not None)
    if len(examples) < _FEWEST_DOCUMENTS or (needs_no_scale and is_settled):
        first = (
            parts[:1]
            if options.method != "ensemble"
            else [Part(name, _COSTS[name][0]) for name in _methods(options)]
        )
        return Recipe(term_sets[0], tuple(first))

    folds = list(_folds(examples))
    gold = np.concatenate([held_out.targets for _, held_out in folds])

    def score_fold(job: tuple[VectorizeOptions | None, tuple[Examples, Examples]]) -> list[np.ndarray]:
        terms, (training, held_out) = job
        rows, transform = _rows(training.documents, text, terms, resources.replace(threads=1))
        fits = (
            fit_linear(part.method, rows, training.targets, width, part.cost, options.seed) for part in parts
        )
        new_rows = transform(held_out.documents)
        return [linear_scores(new_rows, weights) for weights in fits]

    def best_of(candidates: list[VectorizeOptions | None]) -> Iterator[Recipe]:
        with local_workers(resources.cores) as workers, progress("Choosing", len(candidates)) as advance:
            results = workers.map(score_fold, product(candidates, folds))
            for terms in candidates:
                scores = map(np.concatenate, zip(*(next(results) for _ in folds), strict=True))
                yield _best_recipe(terms, dict(zip(parts, scores, strict=True)), gold, options)
                advance(1)

    best = min(best_of(term_sets), key=lambda recipe: recipe.error)
    if best.terms is not None and options.weighting is None:
        others: list[VectorizeOptions | None] = [
            _weighted(best.terms, name, options) for name in ("binary", "count")
        ]
        best = min([best, *best_of(others)], key=lambda recipe: recipe.error)
    return best


def _rows(
    documents: Corpus | Rows, text: TextOptions, terms: VectorizeOptions | None, resources: Resources
) -> tuple[Rows, Callable[..., Rows]]:
    """The documents' rows, and a function that gives those of others."""
    if not isinstance(documents, Corpus):
        return documents, lambda rows: rows
    assert terms is not None
    vectorizer, rows = Vectorizer.fit_transform(documents, text, terms, resources)
    return rows, lambda others: vectorizer.transform(others, resources)


def _methods(options: ClassifierOptions) -> tuple[str, ...]:
    several = {"auto": ("svm", "naive-bayes", "logistic"), "ensemble": ("svm", "naive-bayes")}
    return several.get(options.method, (options.method,))


def _costs(method: str, options: ClassifierOptions) -> tuple[float, ...]:
    return _COSTS[method] if options.cost is None else (options.cost,)


def _term_sets(examples: Examples, options: ClassifierOptions) -> list[VectorizeOptions | None]:
    if not isinstance(examples.documents, Corpus):
        return [None]
    choices = {"word": ["1-2", "1-1"], "char": ["2-5"]}
    if options.analyzer is not None:
        choices = {options.analyzer: choices[options.analyzer]}
    elif options.ngrams is not None or len(examples.documents.ids) > _MAX_TOKENS_FOR_CHARACTERS:
        del choices["char"]
    term_sets: list[VectorizeOptions | None] = []
    for analyzer, ranges in choices.items():
        for ngrams in [options.ngrams] if options.ngrams else ranges:
            # N-grams that occur once teach nothing, and dilute the other terms of their document.
            min_df = options.min_df or (
                "2" if ngrams != "1-1" and len(examples) >= _MIN_DF_DOCUMENTS else "1"
            )
            terms = VectorizeOptions(
                ngrams, min_df=min_df, max_features=options.max_features, analyzer=analyzer
            )  # type: ignore[arg-type]
            term_sets.append(_weighted(terms, options.weighting or "tfidf", options))
    return term_sets


def _weighted(terms: VectorizeOptions, weighting: str, options: ClassifierOptions) -> VectorizeOptions:
    # Textbook Naive Bayes takes plain counts. The other solvers need rows of one length.
    plain = options.method == "naive-bayes" and weighting != "tfidf"
    return terms.replace(
        method=weighting, tf="log" if weighting == "tfidf" else None, norm="none" if plain else "l2"
    )


def _folds(examples: Examples) -> Iterator[tuple[Examples, Examples]]:
    """Training and held-out parts of a sample of the documents."""
    affordable = int(np.cumsum(examples.sizes()[:_SAMPLE_DOCUMENTS]).searchsorted(_SAMPLE_TOKENS))
    size = min(len(examples), max(affordable, 25 * _FEWEST_DOCUMENTS))
    numbers = fold_numbers(examples.targets[:size], _FOLDS)
    for fold in range(min(_FOLDS, math.ceil(_ENOUGH_HELD_OUT * _FOLDS / size))):
        yield examples.take(np.flatnonzero(numbers != fold)), examples.take(np.flatnonzero(numbers == fold))


def _best_recipe(
    terms: VectorizeOptions | None,
    scores: dict[Part, np.ndarray],
    gold: np.ndarray,
    options: ClassifierOptions,
) -> Recipe:
    if options.method == "regression":
        errors = {part: float(np.square(each[:, 0] - gold).mean()) for part, each in scores.items()}
        return Recipe(terms, (best := min(errors, key=errors.__getitem__),), errors[best])

    def judged(*members: tuple[Part, np.ndarray]) -> Recipe:
        total = sum(part.scale * each for part, each in members)
        assert isinstance(total, np.ndarray)
        factor = _calibration(total, gold) if len(members) > 1 else 1.0
        misses = softmax(total * factor)
        misses[np.arange(len(gold)), gold] -= 1
        parts = tuple(replace(part, scale=part.scale * factor) for part, _ in members)
        return Recipe(
            terms, parts, float(np.square(misses).sum(1).mean()), float(np.mean(total.argmax(1) == gold))
        )

    # Logistic regression gives probabilities as it is.
    scaled = [
        (part if part.method == "logistic" else replace(part, scale=_calibration(each, gold)), each)
        for part, each in scores.items()
    ]
    recipes = [] if options.method == "ensemble" else [judged(member) for member in scaled]
    svms, bayes = ([each for each in scaled if each[0].method == name] for name in ("svm", "naive-bayes"))
    recipes += [judged(*pair) for pair in product(svms, bayes)]
    return min(recipes, key=lambda recipe: recipe.error)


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
