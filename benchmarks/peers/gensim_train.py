"""Train with gensim in its fastest mode: METHOD CORPUS OUTPUT [KEYWORD=VALUE...]."""

import ast
import sys

from gensim.models import FastText, Word2Vec

method, corpus, output, *pairs = sys.argv[1:]
keywords = {name: ast.literal_eval(value) for name, value in (pair.split("=") for pair in pairs)}
model = (FastText if method == "fasttext" else Word2Vec)(corpus_file=corpus, sg=method != "cbow", **keywords)
model.wv.save_word2vec_format(output)
