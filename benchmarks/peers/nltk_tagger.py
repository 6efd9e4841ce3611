"""NLTK's perceptron: train MODEL COLUMNS [TEST], which prints the accuracy on TEST; or tag MODEL TOKENS."""

import json
import random
import sys
from pathlib import Path

from nltk.tag.perceptron import PerceptronTagger


def sentences(path):
    blocks = filter(str.strip, path.read_bytes().decode().split("\n\n"))
    return [[tuple(row.split("\t")) for row in block.strip("\n").split("\n")] for block in blocks]


action, (model, source, *tests) = sys.argv[1], map(Path, sys.argv[2:])
tagger = PerceptronTagger(load=False)
if action == "train":
    random.seed(0)
    tagger.train(sentences(source))
    model.write_text(json.dumps([tagger.model.weights, tagger.tagdict, sorted(tagger.classes)]))
    for test in tests:
        print(tagger.accuracy(sentences(test)))
else:
    tagger.model.weights, tagger.tagdict, classes = json.loads(model.read_text())
    tagger.classes = tagger.model.classes = set(classes)
    with source.open(encoding="utf-8") as lines:
        for line in lines:
            print("".join(f"{word}\t{tag}\n" for word, tag in tagger.tag(line.split())))
