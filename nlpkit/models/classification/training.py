"""The whole job of `train-classifier`: read, choose, fit and cross-validate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from nlpkit.corpus.corpus import Corpus, build_corpus, scan_lines
from nlpkit.features.coverage import Coverage
from nlpkit.features.matrix import DocumentMatrix, Rows
from nlpkit.features.options import PER_TOKEN_METHODS
from nlpkit.features.reading import matrix_in
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.io.output import PathLike
from nlpkit.io.source import Source
from nlpkit.models.classification.classifier import NO_WORDS, Classifier
from nlpkit.models.classification.examples import Examples, fold_numbers
from nlpkit.models.classification.labelled import labelled_blocks, parallel_labels, require_one_each
from nlpkit.models.classification.options import TEXT_DEFAULTS, ClassifierOptions, LabelOptions
from nlpkit.models.classification.selection import Part, Recipe, choose_recipe, no_notes
from nlpkit.models.classification.solvers import fit_linear, require_room
from nlpkit.models.classification.targets import Encoding
from nlpkit.models.classification.terms import fit_terms
from nlpkit.models.metrics import Table, label_report, regression_report
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.progress import count
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.workers import local_workers, run_shards
from nlpkit.text.options import TextOptions

if TYPE_CHECKING:
    from nlpkit.embeddings.documents import Embedder

_WORDS_A_CLASS = 250  # rarer ones, such as phone numbers, would crowd out those that tell a reader most


def read_labelled(
    source: Source,
    labelling: LabelOptions,
    text: TextOptions,
    resources: Resources,
    given: Sequence[object] | None = None,
) -> tuple[Corpus, list[str]]:
    labels: list[str] = []
    distinct: dict[str, str] = {}

    def lines() -> Iterator[bytes]:
        for block, names in labelled_blocks(source, labelling, given):
            labels.extend(map(distinct.setdefault, names, names))
            yield block

    scans = run_shards(partial(scan_lines, text), lines(), resources)
    corpus = build_corpus(scans, resources)
    if not labels:
        raise NlpkitError(f"There are no labelled documents in {source.name}.")
    return corpus, labels


def matrix_labels(
    matrix: DocumentMatrix, source: Source, labelling: LabelOptions, given: Sequence[object] | None
) -> list[str]:
    if matrix.method in PER_TOKEN_METHODS:
        raise NlpkitError(
            f"A matrix made by --method {matrix.method} does not weigh terms. Use another method."
        )
    if labelling.labels is None and given is None:
        raise UsageError("A matrix holds no labels. Give a file with one for each row, with --labels.")
    labels, name = parallel_labels(labelling, given, source)
    require_one_each(labels, name, len(matrix.rows), source)
    labels = [" ".join(label.split()) for label in labels[: len(matrix.rows)]]
    if "" in labels or not labels:
        raise NlpkitError(f"{name} has no label for row {[*labels, ''].index('') + 1:,}.")
    return labels


@dataclass(frozen=True)
class Training:
    """Labelled documents, shuffled, and how to learn from them."""

    examples: Examples
    encoding: Encoding
    features: "Vectorizer | Embedder | None"  # what made the examples' rows, if they are rows
    columns: dict[str, Any]
    text: TextOptions
    options: ClassifierOptions
    resources: Resources

    @classmethod
    def read(
        cls,
        input: Source | DocumentMatrix,
        labelling: LabelOptions,
        text: TextOptions,
        options: ClassifierOptions,
        resources: Resources,
        given: Sequence[object] | None = None,
    ) -> "Training":
        source = input if isinstance(input, Source) else Source(("the matrix",))
        documents: Corpus | Rows
        features: Vectorizer | Embedder | None = None
        if (matrix := matrix_in(input, resources)) is not None:
            for flag in options.term_flags + ["--vectors"] * (options.vectors is not None):
                raise UsageError(f"{flag} applies to text, but the input is a matrix.")
            documents, labels = matrix.rows, matrix_labels(matrix, source, labelling, given)
            features = Vectorizer.from_matrix(matrix) if matrix.method else None
        else:
            if options.vectors is not None:
                features = _embedder(options.vectors, text, resources)
                text = features.text
            documents, labels = read_labelled(source, labelling, text, resources, given)
            documents.require_words(source.name)
            if features is not None:
                documents = features.transform(documents, resources, coverage := Coverage())
                if not coverage.known:
                    raise NlpkitError(f"None of the documents' words is in {options.vectors}.")
                coverage.report("The vectors cover", "documents'")
        encoding = Encoding.fit(labels, options)
        order = np.random.default_rng(options.seed).permutation(len(labels))
        examples = Examples(documents, encoding.encode(labels)[0]).take(order)
        columns = {"field": list(source.options.field), "label_field": labelling.label_field}
        return cls(examples, encoding, features, columns, text, options, resources)

    def fit(self) -> Classifier:
        examples, width, resources = self.examples, self.encoding.width, self.resources
        recipe = choose_recipe(examples, width, self.text, self.options, resources)
        features, rows, words = self.features, examples.documents, NO_WORDS
        if isinstance(rows, Corpus):
            assert recipe.terms is not None
            if recipe.terms.analyzer == "char":
                words = rows.words.take(np.flatnonzero(rows.counts[: _WORDS_A_CLASS * width] > 1))
            with no_notes():
                features, rows = fit_terms(rows, self.text, recipe.terms, resources)
        require_room(rows, width, len(recipe.parts), resources)

        def fit_part(part: Part) -> np.ndarray:
            weights = fit_linear(part.method, rows, examples.targets, width, part.cost, self.options.seed)
            return np.multiply(weights, part.scale, out=weights)

        with local_workers(resources.cores) as workers:
            weights = np.asarray(sum(workers.map(fit_part, recipe.parts)))
        if not np.isfinite(weights).all():
            raise NlpkitError("The features or the labels are too large to fit a model to. Scale them down.")
        return Classifier(self.encoding, weights, features, self._facts(recipe), self.columns, words)

    def cross_validate(self, folds: int, confusion: PathLike | None = None) -> Table:
        """Score each document with a model that was chosen and fitted without it."""
        targets = self.examples.targets
        if not 2 <= folds <= len(targets):
            raise UsageError(f"--folds must be from 2 to the number of documents, {len(targets):,}.")
        if confusion is not None and not self.encoding.classes:
            raise UsageError("--confusion needs classes; regression has none.")
        numbers, predicted = fold_numbers(targets, folds), np.empty_like(targets)
        for fold in range(folds):
            training, held_out = (
                self.examples.take(np.flatnonzero((numbers == fold) == out)) for out in (False, True)
            )
            with no_notes():
                model = replace(self, examples=training).fit()
            outputs = model.outputs(model.rows_of(held_out.documents, self.resources))
            predicted[numbers == fold] = outputs.argmax(1) if model.classes else outputs[:, 0]
        if not self.encoding.classes:
            return regression_report(targets, predicted)
        return label_report(self.encoding.classes, targets, predicted, confusion)

    def _facts(self, recipe: Recipe) -> dict[str, Any]:
        facts: dict[str, Any] = {"documents": len(self.examples), "method": recipe.method}
        facts["cost"] = {part.method: part.cost for part in recipe.parts}
        if (terms := recipe.terms) is not None:
            facts |= {"analyzer": terms.analyzer, "ngrams": terms.ngrams, "weighting": terms.method}
            facts["min_df"] = terms.min_df
        if recipe.sample:
            score = {"accuracy": recipe.accuracy} if self.encoding.classes else {"rmse": recipe.error**0.5}
            facts["validation"] = {**score, "documents": recipe.sample}
        return facts


def summary(model: Classifier) -> str:
    facts = model.training
    chosen = " ".join(
        f"--{name} {facts[name]}" for name in ("method", "analyzer", "ngrams", "weighting") if name in facts
    )
    classes = f" in {len(model.classes):,} classes" * bool(model.classes)
    text = f"Trained on {count(facts['documents'], 'document')}{classes}, with {chosen}."
    if "validation" not in facts:
        return text
    (measure, score), (_, sample) = facts["validation"].items()
    within = f", in a sample of {sample:,}" * (sample < facts["documents"])
    return f"{text} Validation {measure}{within}: {score:.4f}."


def _embedder(path: str, text: TextOptions, resources: Resources) -> "Embedder":
    from nlpkit.embeddings.documents import Embedder, text_options_for
    from nlpkit.embeddings.formats import load_vectors
    from nlpkit.embeddings.options import EmbedOptions

    vectors = load_vectors(path, threads=resources.threads)
    text = text_options_for(vectors, None if text == TextOptions(**TEXT_DEFAULTS) else text)
    return Embedder(vectors, text, EmbedOptions(normalize=True))
