"""Load vectors with gensim, then: similar WORDS | evaluate QUESTIONS | convert OUT | embed TEXT OUT."""

import sys
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

path, job, argument, *rest = sys.argv[1:]
if path.endswith(".kv"):
    vectors = KeyedVectors.load(path, mmap="r")
else:
    vectors = KeyedVectors.load_word2vec_format(path, binary=path.endswith(".bin"))

if job == "similar":
    for query in Path(argument).read_text().split():
        for word, score in vectors.most_similar(query):
            print(query, word, f"{score:.4f}", sep="\t")
elif job == "evaluate":
    print(len(vectors.evaluate_word_analogies(argument, restrict_vocab=30_000)[1][-1]["correct"]))
elif job == "convert":
    vectors.save_word2vec_format(argument)
else:
    with Path(argument).open() as lines:
        means = [vectors.get_mean_vector(line.split() or [""], pre_normalize=False) for line in lines]
    np.save(rest[0], means)
