"""TRAINING TEST N: fit a Kneser-Ney trigram model, score N test sentences, and print tokens and seconds."""

import sys
import time
from pathlib import Path

from nltk.lm import KneserNeyInterpolated
from nltk.lm.preprocessing import padded_everygram_pipeline
from nltk.util import trigrams

training, test = (
    [line.split() for line in Path(path).read_text("utf-8").split("\n")[:-1]] for path in sys.argv[1:3]
)
model = KneserNeyInterpolated(3)
model.fit(*padded_everygram_pipeline(3, training))
sample = test[:: len(test) // int(sys.argv[3])]
ngrams = [each for sentence in sample for each in trigrams(["<s>", "<s>", *sentence, "</s>"])]
start = time.perf_counter()
model.perplexity(ngrams)
print(len(ngrams), time.perf_counter() - start)
