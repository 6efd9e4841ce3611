"""`train TRAINING TEST` saves NLTK's perceptron and prints its accuracy; `tag TOKENS OUTPUT` uses it."""

import json
import random
import sys
from pathlib import Path

from nltk.tag.perceptron import PerceptronTagger

SAVED = Path("nltk-tagger")
action, first, second = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
tagger = PerceptronTagger(load=False)
if action == "train":
    training, test = (
        [list(zip(*pair, strict=True)) for pair in json.loads(path.read_text())] for path in (first, second)
    )
    random.seed(0)
    tagger.train(training)
    SAVED.write_text(json.dumps([tagger.model.weights, tagger.tagdict, sorted(tagger.classes)]))
    print(tagger.accuracy(test))
else:
    tagger.model.weights, tagger.tagdict, classes = json.loads(SAVED.read_text())
    tagger.classes = tagger.model.classes = set(classes)
    with first.open(encoding="utf-8") as lines, second.open("w", encoding="utf-8") as output:
        for line in lines:
            output.write("".join(f"{word}\t{tag}\n" for word, tag in tagger.tag(line.split())) + "\n")
