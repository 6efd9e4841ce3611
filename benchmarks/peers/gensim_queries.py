"""Load vectors with gensim, and do the job of the command that is named. Usage: VECTORS COMMAND [FILE...]"""

import sys
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

path, job, *files = sys.argv[1:]
if path.endswith(".kv"):
    vectors = KeyedVectors.load(path, mmap="r")
else:
    vectors = KeyedVectors.load_word2vec_format(path, binary=path.endswith(".bin"))

if job in ("similar", "analogy", "similarity", "odd-one-out"):
    for words in map(str.split, Path(files[0]).read_text().splitlines()):
        if job == "similarity":
            print(*words, vectors.similarity(*words))
        elif job == "odd-one-out":
            print(*words, vectors.doesnt_match(words))
        else:
            for word, score in vectors.most_similar(words[-2:], words[:-2]):
                print(*words, word, f"{score:.4f}", sep="\t")
elif job == "evaluate":
    print(len(vectors.evaluate_word_analogies(files[0], restrict_vocab=30_000)[1][-1]["correct"]))
elif job == "convert":
    vectors.save_word2vec_format(files[0])
elif job == "save":
    vectors.save(files[0], separately=["vectors"])
elif job == "info":
    print(vectors)
else:
    with Path(files[0]).open() as lines:
        means = [vectors.get_mean_vector(line.split() or [""], pre_normalize=False) for line in lines]
    np.save(files[1], means)
