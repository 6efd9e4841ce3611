"""Weighing a sample's counts for a fold gives the rows of a vectorizer fitted on that fold alone."""

import random

import numpy as np
import pytest

from nlpkit.corpus.corpus import read_corpus
from nlpkit.features.options import VectorizeOptions
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.io.source import Source
from nlpkit.models.classification.examples import Examples
from nlpkit.models.classification.options import ClassifierOptions
from nlpkit.models.classification.terms import counting, fit_terms, weigh_fold, weighted
from nlpkit.runtime.resources import Resources
from nlpkit.text.options import TextOptions


@pytest.mark.parametrize("min_df", [1, 2])
@pytest.mark.parametrize(
    ("method", "weighting"), [("svm", "tfidf"), ("svm", "binary"), ("naive-bayes", "count")]
)
def test_held_out_documents_have_no_say(method, weighting, min_df):
    rng, text, resources = random.Random(0), TextOptions(), Resources()
    lines = [" ".join(f"w{rng.randrange(25)}" for _ in range(rng.randint(5, 12))) for _ in range(40)]
    corpus = read_corpus(Source(texts=lines), text, resources)
    terms = VectorizeOptions().replace(ngrams="1-2", min_df=min_df)
    terms = weighted(terms, weighting, ClassifierOptions(method=method))
    counter, counts = Vectorizer.fit_transform(corpus, text, counting(terms), resources)

    def parts(documents):
        return [
            Examples(documents, np.zeros(40)).take(each).documents for each in np.split(np.arange(40), [30])
        ]

    training, held_out = parts(corpus)
    alone, rows = fit_terms(training, text, terms, resources)
    expected = np.vstack([rows.toarray(), alone.transform(held_out).toarray()])
    found = np.vstack([each.toarray() for each in weigh_fold(counter, terms, *parts(counts))])
    np.testing.assert_allclose(found[:, found.any(0)], expected[:, expected.any(0)], rtol=1e-5)
