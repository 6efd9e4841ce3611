"""Print each document's ten terms with the highest TF-IDF. Usage: TEXT"""

import sys
from itertools import pairwise
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

vectorizer = TfidfVectorizer(sublinear_tf=True)
with Path(sys.argv[1]).open(encoding="utf-8", newline="\n") as lines:
    matrix = vectorizer.fit_transform(lines)
terms = vectorizer.get_feature_names_out()
for number, (start, end) in enumerate(pairwise(matrix.indptr.tolist()), 1):
    best = start + (-matrix.data[start:end]).argsort()[:10]
    rows = zip(terms[matrix.indices[best]], matrix.data[best].tolist(), strict=True)
    sys.stdout.write("".join(f"{number}\t{term}\t{score:.4f}\n" for term, score in rows))
