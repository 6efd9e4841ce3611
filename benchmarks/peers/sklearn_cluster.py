"""Print each document's cluster, by k-means on normalized LSA of TF-IDF. Usage: TEXT K SEED"""

import sys
from pathlib import Path

from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

documents, k, seed = Path(sys.argv[1]).read_bytes().decode().split("\n")[:-1], *map(int, sys.argv[2:])
fewest = 1 if len(documents) < 10 else 2  # else a few lines leave no terms
matrix = TfidfVectorizer(min_df=fewest, stop_words="english", sublinear_tf=True).fit_transform(documents)
reduce = TruncatedSVD(min(100, *matrix.shape), random_state=seed)
steps = make_pipeline(reduce, Normalizer(), KMeans(k, n_init=10, random_state=seed))
print(*steps.fit_predict(matrix), sep="\n")
