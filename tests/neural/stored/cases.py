"""A tiny model of each kind that nlpkit stores, the command that made it, and commands that use it.

Later versions must open these and give the recorded answers, so never make one again. After a change of
format, add a case under a new name and run `python -m tests.neural.stored.cases` to make what is missing.
"""

import json
import os
import shlex
from pathlib import Path

from tests.conftest import run_in_process

FOLDER = Path(__file__).parent
ANSWERS = FOLDER / "answers.json"

_TINY = "--dim 8 --layers 1 --epochs 30 --learning-rate 0.02"
_LM = f"train-lm words.txt {_TINY} --context 16 -o {{}} --method"
_SEQ2SEQ = f"train-seq2seq pairs.tsv --no-header {_TINY} --batch-tokens 20 -o {{}} --method"
_TUNE = "train-classifier pairs.tsv --no-header --field 1 --init bert --learning-rate 0.02 -o {}"
_EMBED = "embed new.txt --model {} -o out.csv"
_NEXT = "generate {} 'one two' --suggest 3"
_FILL = "generate {} 'one [MASK] three' --suggest 3"
_TRANSLATE = "translate {} new.txt --max-tokens 8"

# In each command, {} is the stored folder or file. No answer rests on a random draw.
CASES = {
    "lstm": (f"{_LM} lstm", _NEXT, "evaluate {} new.txt"),
    "elmo": (f"{_LM} elmo", _EMBED, "evaluate {} new.txt"),
    "gpt": (f"{_LM} gpt --heads 1", _NEXT),
    "bert": (f"{_LM} bert --heads 1", _FILL, _EMBED),
    "albert": (f"{_LM} albert --heads 1", _FILL),
    "electra": (f"{_LM} electra --heads 1", _EMBED),
    "xlnet": (f"{_LM} xlnet --heads 1", _EMBED),
    "rnn": (f"{_SEQ2SEQ} rnn", _TRANSLATE),
    "attention": (f"{_SEQ2SEQ} attention", _TRANSLATE),
    "transformer": (f"{_SEQ2SEQ} transformer --heads 1", _TRANSLATE),
    "classifier": (f"{_TUNE} --label-field 3 --bins 3", "classify {} new.txt"),
    "regression": (f"{_TUNE} --label-field 3 --method regression", "classify {} new.txt"),
    "embedded.npz": ("embed words.txt --model bert -o {}", "search {} 'two three' -n 3"),
}


def output_of(line, name):
    """The lines that a command prints, or writes to out.csv. It runs in the current folder."""
    result = run_in_process(*(name if word == "{}" else word for word in shlex.split(line)), "--quiet")
    assert result.returncode == 0, result.stderr
    if not (table := Path("out.csv")).exists():
        return result.stdout.splitlines()
    lines = table.read_text().replace(",", " ").splitlines()
    table.unlink()
    return lines


if __name__ == "__main__":
    os.chdir(FOLDER)
    answers = json.loads(ANSWERS.read_text()) if ANSWERS.exists() else {}
    for name, (make, *uses) in CASES.items():
        if not Path(name).exists():
            output_of(f"{make} --threads 1", name)
            answers[name] = [output_of(use, name) for use in uses]
            ANSWERS.write_text(json.dumps(answers, indent=1) + "\n")
