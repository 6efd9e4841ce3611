"""Tokens to saved LSA coordinates. Usage: TOKENS OUTPUT DIMENSIONS"""

import sys
from pathlib import Path

import numpy as np
from gensim.corpora import Dictionary
from gensim.matutils import corpus2csc
from gensim.models import LsiModel, TfidfModel

tokens, output, dimensions = sys.argv[1:]
dictionary = Dictionary(prune_at=None)
with Path(tokens).open(encoding="utf-8", newline="\n") as lines:
    counts = [dictionary.doc2bow(line.split(), allow_update=True) for line in lines]
tfidf = TfidfModel(dictionary=dictionary, wglobal=lambda df, total: np.log((1 + total) / (1 + df)) + 1)
matrix = corpus2csc(tfidf[counts], len(dictionary), np.float32)
projection = LsiModel(matrix, int(dimensions), dictionary, dtype=np.float32, random_seed=0).projection
np.savez(output, rows=matrix.T @ projection.u, components=projection.u, singular_values=projection.s)
