"""A trigram model: train TOKENS | save TOKENS MODEL | generate MODEL PROMPTS | score TOKENS TEST N.

`score` scores N of the test sentences, and prints their tokens and the seconds. The saved model is
unsmoothed, since Kneser-Ney takes NLTK seconds for each word that it generates.
"""

import pickle
import sys
import time
from pathlib import Path

from nltk.lm import MLE, KneserNeyInterpolated
from nltk.lm.preprocessing import padded_everygram_pipeline
from nltk.util import trigrams


def sentences(path):
    return [line.split() for line in Path(path).read_bytes().decode().split("\n")[:-1]]


action, source, *rest = sys.argv[1:]
if action == "generate":
    model = pickle.loads(Path(source).read_bytes())
    for prompt in sentences(rest[0]):
        print(*prompt, *model.generate(10, prompt))
    sys.exit()
model = MLE(3) if action == "save" else KneserNeyInterpolated(3)
model.fit(*padded_everygram_pipeline(3, sentences(source)))
if action == "save":
    Path(rest[0]).write_bytes(pickle.dumps(model))
elif action == "score":
    test = sentences(rest[0])
    sample = test[:: len(test) // int(rest[1])]
    ngrams = [each for sentence in sample for each in trigrams(["<s>", "<s>", *sentence, "</s>"])]
    start = time.perf_counter()
    model.perplexity(ngrams)
    print(len(ngrams), time.perf_counter() - start)
