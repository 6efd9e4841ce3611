import importlib.util
import random
import shlex
from pathlib import Path

import pytest

import nlpkit
from nlpkit.cli.app import app

collect_ignore_glob = [] if importlib.util.find_spec("transformers") else ["test_*.py"]

TOPICS = [
    "red green blue pink",
    "dog cat cow hen",
    "oak elm fir ash",
    "rain snow hail fog",
    "tea milk wine beer",
    "gold iron tin lead",
]


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """Threads only slow such small models down."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("nlpkit.runtime.resources.Resources.cores", 1)
        yield


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs a command line in this process, which has imported PyTorch already, and gives its stdout."""
    monkeypatch.chdir(tmp_path)

    def run_line(line):
        capfd.readouterr()
        assert not app(shlex.split(line), standalone_mode=False)
        return capfd.readouterr().out

    return run_line


@pytest.fixture(scope="session")
def topical():
    """Makes texts of two sentences, each of which cycles through the words of the text's topic."""

    def texts(size, seed=0):
        draw = random.Random(seed)

        def sentence(opening, words):
            start = draw.randrange(len(words))
            return " ".join([opening, *(words * 3)[start : start + 5]]) + "."

        topics = (draw.choice(TOPICS).split() for _ in range(size))
        return [f"{sentence('First', words)} {sentence('Then', words)}" for words in topics]

    return texts


@pytest.fixture(scope="session")
def language_model(tmp_path_factory, topical):
    """Gives the folder of a tiny model of each method, trained on first use."""
    folder = tmp_path_factory.mktemp("language-models")

    def trained(method):
        if not (folder / method).exists():
            rate = 0.004 if method in ("bert", "albert", "electra", "xlnet") else 0.008
            shape = {"dim": 32, "dropout": 0, "context": 24, "batch_tokens": 400, "learning_rate": rate}
            epochs = {"bert": 12, "albert": 6, "electra": 6}.get(method, 3)
            nlpkit.train_lm(topical(600), folder / method, method=method, epochs=epochs, patience=9, **shape)
        return folder / method

    return trained


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[2] / "sample_corpora"
