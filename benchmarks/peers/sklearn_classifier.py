"""svm|naive-bayes TRAINING FILE, or apply MODEL FILE. TRAINING has fastText's lines.

A FILE that ends in .pickle gets the model. Any other is text, and a label is printed for each line.
"""

import pickle
import sys
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


def lines(path):
    return path.read_bytes().decode().split("\n")[:-1]


method, (source, target) = sys.argv[1], map(Path, sys.argv[2:])
if method == "apply":
    pipeline = pickle.loads(source.read_bytes())
else:
    labels, _, texts = zip(*(line.partition(" ") for line in lines(source)), strict=True)
    # The default pattern takes a clause of Japanese for one term, which no other document would share.
    terms = {"token_pattern": r"[ぁ-ヿ一-龥]|[^\Wぁ-ヿ一-龥]{2,}"} if "japanese" in source.name else {}
    svm = TfidfVectorizer(sublinear_tf=True, **terms), LinearSVC()
    bayes = CountVectorizer(**terms), MultinomialNB()
    pipeline = make_pipeline(*(svm if method == "svm" else bayes)).fit(texts, labels)
if target.suffix == ".pickle":
    target.write_bytes(pickle.dumps(pipeline))
else:
    print("\n".join(pipeline.predict(lines(target))))
