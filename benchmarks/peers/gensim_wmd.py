"""Print the ten nearest documents to each query by Word Mover's distance. Usage: TOKENS QUERIES VECTORS"""

import sys
from pathlib import Path

from gensim.models import KeyedVectors
from gensim.similarities import WmdSimilarity

documents, queries = (Path(name).read_bytes().decode().split("\n")[:-1] for name in sys.argv[1:3])
vectors = KeyedVectors.load_word2vec_format(sys.argv[3])
index = WmdSimilarity([document.split() for document in documents], vectors, num_best=10)
for query in queries:
    for row, similarity in index[query.split()]:
        print(query, row + 1, f"{1 / similarity - 1:.4f}", sep="\t")
