"""Print each document's cluster, by k-means on normalized LSA of TF-IDF. Usage: TEXT K SEED"""

import sys
from pathlib import Path

from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

documents, k, seed = Path(sys.argv[1]).read_bytes().decode().split("\n")[:-1], *map(int, sys.argv[2:])
steps = make_pipeline(
    TfidfVectorizer(min_df=2, stop_words="english", sublinear_tf=True),
    TruncatedSVD(100, random_state=seed),
    Normalizer(),
    KMeans(k, n_init=10, random_state=seed),
)
print(*steps.fit_predict(documents), sep="\n")
