"""Raw text to a saved TF-IDF or LSA matrix. Usage: TEXT OUTPUT LONGEST_NGRAM [DIMENSIONS]

If its name ends in "tokens.txt", TEXT is split on spaces, so that the values can be compared.
"""

import sys
from pathlib import Path

import numpy as np
import scipy.sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

text, output, longest, *dimensions = sys.argv[1:]
splitting = {"tokenizer": str.split, "token_pattern": None, "lowercase": False}
vectorizer = TfidfVectorizer(
    ngram_range=(1, int(longest)), dtype=np.float32, **(splitting if text.endswith("tokens.txt") else {})
)
with Path(text).open(encoding="utf-8", newline="\n") as lines:
    matrix = vectorizer.fit_transform(lines)
terms = "\n".join(vectorizer.get_feature_names_out()).encode()
if dimensions:
    svd = TruncatedSVD(int(dimensions[0]), random_state=0)
    rows = svd.fit_transform(matrix)
    np.savez(output, rows=rows, components=svd.components_, singular_values=svd.singular_values_)
else:
    scipy.sparse.save_npz(output, matrix, compressed=False)
Path(output).with_suffix(".terms").write_bytes(terms)
