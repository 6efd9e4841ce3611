"""TRAINING TEST METHOD: fit a pipeline on fastText's lines, and print a label for each test line."""

import sys
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

training, test = (Path(path).read_bytes().decode().split("\n")[:-1] for path in sys.argv[1:3])
labels, _, texts = zip(*(line.partition(" ") for line in training), strict=True)
if sys.argv[3] == "svm":
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())
else:
    pipeline = make_pipeline(CountVectorizer(), MultinomialNB())
print("\n".join(pipeline.fit(texts, labels).predict(test)))
