"""A small file of each kind that nlpkit stores, the command that made it, and a command that uses it.

Later versions must open these files and give the recorded answers, so never make one again. After a change
of format, add a case under a new name and run `python tests/stored/cases.py`, which makes what is missing.
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
SAMPLES = "../../sample_corpora"
ANSWERS = FOLDER / "answers.json"

_TRAIN = "train-embeddings food.txt --dim 8 --min-count 2 --epochs 20 --seed 1 --threads 1"
# Given in full, so that a change of defaults does not make the checkpoint another run's.
_TRAIN += " --window 5 --learning-rate 0.05 --sample 0 --negative 5 --negative-power 0.5"
_GLOVE = "--method glove --dim 8 --epochs 5 --seed 1 --threads 1"
_SPAM = f"train-classifier {SAMPLES}/messages.tsv --field text --label-field label --max-features 200"
_TAGGER = f"train-tagger {SAMPLES}/tagged.conll"

# In each pair of commands, {} is the stored file.
CASES = {
    "tfidf.npz": ("vectorize food.txt --ngrams 1-2 --min-df 2 --stem -o {}", "search {} 'boiling water'"),
    "lsa.npz": ("vectorize food.txt --method lsa --dim 3 --min-df 2 -o {}", "search {} 'olive oil'"),
    "skipgram.npz": (f"{_TRAIN} -o {{}}", "similar {} Water -n 3"),
    "fasttext.npz": (f"{_TRAIN} --method fasttext --min-n 4 --max-n 4 -o {{}}", "similar {} waters -n 3"),
    "embedded.npz": (
        "embed food.txt --vectors skipgram.npz --method sif -o {}",
        "search {} 'olive oil' --vectors skipgram.npz",
    ),
    "checkpoint.npz": (
        f"{_TRAIN} --checkpoint {{}} -o /dev/null",
        f"{_TRAIN} --checkpoint {{}} -o -",
    ),
    "cooccurrence.npz": (
        f"train-embeddings food.txt {_GLOVE} --min-count 4 --counts-output {{}} -o /dev/null",
        "train-embeddings {} --method svd --dim 2 --threads 1 -o -",
    ),
    "classifier.npz": (f"{_SPAM} -o {{}}", "classify {} new.txt"),
    "regression.npz": (
        f"train-classifier {SAMPLES}/reviews.csv --field text --label-field stars --method regression "
        "--max-features 200 -o {}",
        "classify {} new.txt",
    ),
    "crf.npz": (f"{_TAGGER} -o {{}}", "tag --model {} new.txt"),
    "hmm.npz": (f"{_TAGGER} --method hmm --tag-column 2 -o {{}}", "tag --model {} new.txt"),
    "ngrams.npz": ("train-lm food.txt --order 3 --min-count 2 -o {}", "evaluate {} new.txt"),
    "tokenizer.json": ("train-tokenizer food.txt --vocab-size 320 -o {}", "tokenize new.txt --model {}"),
}


def arguments(line, path):
    return [str(path) if word == "{}" else word for word in shlex.split(line)]


def _run(line, name):
    command = [sys.executable, "-m", "nlpkit", *arguments(line, name), "--quiet"]
    return subprocess.run(command, cwd=FOLDER, stdout=subprocess.PIPE, check=True).stdout.decode()


if __name__ == "__main__":
    answers = json.loads(ANSWERS.read_text()) if ANSWERS.exists() else {}
    for name, (make, use) in CASES.items():
        if not (FOLDER / name).exists():
            _run(make, name)
            answers[name] = _run(use, name).splitlines()[:20]
            ANSWERS.write_text(json.dumps(answers, indent=1, ensure_ascii=False) + "\n")
