"""Index raw text and print the ten best documents for each query. Usage: TEXT QUERIES"""

import sys
from pathlib import Path

import bm25s

documents, queries = (Path(name).read_bytes().decode().split("\n")[:-1] for name in sys.argv[1:])
index = bm25s.BM25()
index.index(bm25s.tokenize(documents, stopwords=None, show_progress=False), show_progress=False)
tokens = bm25s.tokenize(queries, stopwords=None, show_progress=False)
found, scores = index.retrieve(tokens, k=min(10, len(documents)), n_threads=-1, show_progress=False)
for query, rows, values in zip(queries, found, scores, strict=True):
    for row, value in zip(rows, values, strict=True):
        print(query, row + 1, f"{value:.4f}", sep="\t")
