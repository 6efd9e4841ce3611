import bz2
import gzip
import logging
import lzma
import math
import signal
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import nlpkit
from nlpkit import NlpkitError, UsageError, train_embeddings
from nlpkit.embeddings.training import hot_rows, word2vec
from nlpkit.embeddings.training.checkpoint import Checkpoint
from nlpkit.embeddings.training.defaults import choose
from nlpkit.embeddings.training.options import TrainOptions
from tests.conftest import wait_until

SYNTHETIC = Path(__file__).parents[3] / "sample_corpora/synthetic.txt"
ITERATIVE = ["skipgram", "cbow", "fasttext", "glove"]
TOPICS = [[f"{letter * 3}{other}" for other in "abcdefghij"] for letter in "wxyz"]
_random = np.random.default_rng(0)
# Each line has one stray word, because GloVe learns nothing from pairs that never meet.
LINES = [
    " ".join([*_random.choice(TOPICS[line % 4], 9), _random.choice(np.ravel(TOPICS))]) for line in range(2400)
]
SMALL = {"dim": 12, "seed": 7, "threads": 1}


@pytest.fixture(autouse=True)
def fixed_draws(monkeypatch):
    """With no seed the threads still race, but from the same start."""
    monkeypatch.setattr("nlpkit.embeddings.training.train.os", SimpleNamespace(urandom=bytes))


def train(method="skipgram", lines=LINES, **options):
    epochs = {} if method == "svd" else {"epochs": 4}
    sample = {} if method in ("svd", "glove") else {"sample": 0}
    return train_embeddings(lines, method=method, **SMALL | epochs | sample | options)


def assert_knows_the_topics(vectors):
    rows = np.array([vectors[word] for topic in TOPICS for word in topic])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    cosines, same = rows @ rows.T, np.kron(np.eye(4), np.ones((10, 10))) > 0
    assert cosines[same].min() > cosines[~same].max()


@pytest.mark.parametrize(
    "options",
    [{"method": method} for method in [*ITERATIVE, "svd"]]
    + [{"method": "fasttext-cbow", "loss": "hierarchical"}, {"loss": "softmax"}],
    ids=str,
)
@pytest.mark.parametrize("threads", [1, 3])
def test_a_seed_gives_the_same_good_vectors_every_time(options, threads):
    options = options | ({"dim": 4} if options.get("method") == "svd" else {})
    first, second = (train(**options, threads=threads) for _ in range(2))
    assert first.matrix.tobytes() == second.matrix.tobytes()
    assert_knows_the_topics(first)


@pytest.mark.parametrize("method", ITERATIVE)
def test_the_loss_is_a_falling_mean_on_one_scale_for_any_threads(method):
    one, two = (train(method, seed=None, threads=threads).training["losses"] for threads in (1, 2))
    assert len(one) == 4
    assert 0 < one[-1] < one[0] < 12 * math.log(2)
    assert two[-1] == pytest.approx(one[-1], rel=0.2)


@pytest.mark.parametrize("method", ["skipgram", "cbow", "fasttext"])
@pytest.mark.parametrize("threads", [2, 12])
def test_threads_with_no_seed_learn_as_well(monkeypatch, method, threads):
    monkeypatch.setattr(hot_rows, "HOT_PARTS", 100)
    monkeypatch.setattr(hot_rows, "HOT_WORDS", 25)
    assert_knows_the_topics(train(method, seed=None, threads=threads))


def test_the_defaults_solve_an_analogy():
    vectors = train_embeddings(SYNTHETIC, epochs=4, seed=1, threads=2)
    assert nlpkit.analogy(vectors, "man", "king", "woman")[0][0] == "queen"


def test_a_smaller_corpus_gets_more_epochs_and_less_subsampling():
    tiny, novel, wiki, web = (choose(TrainOptions(), tokens) for tokens in (50, 10**5, 10**7, 10**10))
    assert tiny.epochs >= novel.epochs > wiki.epochs > web.epochs > 1
    assert novel.sample > wiki.sample > web.sample > tiny.sample == 0


def test_compressed_files_pipes_and_hash_order_change_nothing(cli):
    text = "\n".join(LINES).encode()
    options = ["--seed=7", "--threads=2", "--dim=8", "--epochs=3", "--method=fasttext"]
    result = cli.run("train-embeddings", *options, "-o", "piped.txt", stdin=text, env={"PYTHONHASHSEED": "1"})
    assert "--epochs 3" in result.stderr
    assert "Epoch 3 of 3: loss" in result.stderr
    piped = nlpkit.load_vectors(cli.folder / "piped.txt")
    for compress in (bytes, gzip.compress, bz2.compress, lzma.compress):
        path = cli.write("corpus", compress(text))
        vectors = train_embeddings(path, seed=7, threads=2, dim=8, epochs=3, method="fasttext")
        assert vectors.words == piped.words
        np.testing.assert_allclose(vectors.matrix, piped.matrix, rtol=1e-5)


def test_the_end_of_a_long_line_is_trained():
    lines = ["a " * 10_000 + "b c " * 5]
    trained, untouched = train(lines=lines, threads=2), train(lines=lines, learning_rate=1e-12)
    assert all(abs(trained[word] - untouched[word]).max() > 0.01 for word in "bc")


@pytest.mark.parametrize("method", ITERATIVE)
def test_divergence_is_an_error(method):
    with pytest.raises(NlpkitError, match=r"diverged in epoch \d, at a learning rate of 1e\+06"):
        train(method, ["x y x z"] * 1000, learning_rate=1e6)


@pytest.mark.parametrize(
    "options",
    [
        {"negative": 0},
        {"epochs": 0},
        {"threads": -1},
        {"learning_rate": 0},
        {"x_max": 10},
        {"loss": "hierarchical", "negative": 5},
        {"method": "glove", "sample": 0.1},
        {"method": "svd", "checkpoint": "c.npz"},
        {"freeze": True},
    ],
    ids=str,
)
def test_useless_settings_are_refused_before_reading(options):
    with pytest.raises(UsageError, match=list(options)[-1].replace("_", ".")):
        train_embeddings("absent.txt", **options)


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        (["one two"], {}, r"2 distinct words.*highest count is 1.*Lower --min-count"),
        (["", ""], {}, "no words"),
        (["red", "fox"] * 9, {"method": "glove"}, "no pairs"),
        (LINES, {"dim": 10_000, "memory": "1M"}, "needs about .* MB"),
    ],
)
def test_a_corpus_that_cannot_be_trained_says_why(lines, options, message):
    with pytest.raises(NlpkitError, match=message):
        train_embeddings(lines, **options)


def test_a_failure_leaves_the_old_output(cli):
    old = cli.write("v.txt", "old")
    assert "--min-count" in cli.fails("train-embeddings", "-o", old, stdin="one two\n")
    assert old.read_text() == "old"


def test_fasttext_keeps_only_the_ngrams_in_use_and_knows_unseen_words(tmp_path):
    nlpkit.save_vectors(train("fasttext"), tmp_path / "v.npz")
    assert (tmp_path / "v.npz").stat().st_size < 100_000
    assert nlpkit.similar(nlpkit.load_vectors(tmp_path / "v.npz"), "wwwk")[0][0] in TOPICS[0]


@pytest.mark.parametrize("method", ITERATIVE)
@pytest.mark.parametrize("freeze", [True, False])
def test_init_adds_words_and_can_freeze_the_old(tmp_path, caplog, method, freeze):
    caplog.set_level(logging.INFO, "nlpkit")
    old = train(method, [*LINES, *["gone away"] * 9])
    nlpkit.save_vectors(old, tmp_path / "old.npz")
    lines = [line.replace("wwwa", "owl") for line in LINES]
    new = train(method, lines, init=tmp_path / "old.npz", freeze=freeze, dim=None, threads=2)
    assert new.words == [*old.words, "owl"]
    assert (new.matrix[:-1].tobytes() == old.matrix.tobytes()) == freeze
    assert new["gone"].tobytes() == old["gone"].tobytes()
    assert {word for word, *_ in nlpkit.similar(new, "owl", top=5)} - {"gone", "away"} <= {*TOPICS[0]}
    assert "39 of the corpus's 40 words" in caplog.text


def stop_after(monkeypatch, epochs):
    offer = Checkpoint.offer

    def stopping(self, state, position, finished):
        if len(position.losses) == epochs:
            self._next_save = 0
            offer(self, state, position, finished)
            monkeypatch.undo()
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "offer", stopping)
    return pytest.raises(KeyboardInterrupt)


@pytest.mark.parametrize("method", ITERATIVE)
@pytest.mark.parametrize("threads", [1, 2])
def test_resuming_equals_not_stopping(tmp_path, monkeypatch, caplog, method, threads):
    caplog.set_level(logging.INFO, "nlpkit")
    options = {"threads": threads, "checkpoint": tmp_path / "c.npz"}
    with stop_after(monkeypatch, 2):
        train(method, **options)
    with pytest.raises(NlpkitError, match="the corpus has changed"):
        train(method, LINES[1:], **options)
    with pytest.raises(NlpkitError, match="--dim was 12 and is now 13"):
        train(method, dim=13, **options)
    resumed, whole = train(method, **options), train(method, threads=threads)
    assert "with 2 epochs done" in caplog.text
    assert resumed.matrix.tobytes() == whole.matrix.tobytes()
    assert resumed.training == whole.training


def test_a_checkpoint_survives_a_kill(cli):
    options = {"seed": 1, "threads": 1, "epochs": 60, "dim": 12, "sample": 0}
    corpus, flags = cli.write("c.txt", "\n".join(LINES)), [f"--{k}={v}" for k, v in options.items()]
    arguments = ["train-embeddings", corpus, *flags, "--checkpoint=c.npz", "-o", "v.npz"]
    with subprocess.Popen([*cli.program, *arguments, "-q"], cwd=cli.folder) as process:
        wait_until((cli.folder / "c.npz").exists)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert "Resuming" in cli.run(*arguments).stderr
    resumed = nlpkit.load_vectors(cli.folder / "v.npz")
    assert resumed.matrix.tobytes() == train_embeddings(corpus, **options).matrix.tobytes()


def test_the_cap_on_replicas_is_reported(caplog, monkeypatch):
    caplog.set_level(logging.INFO, "nlpkit")
    train(threads=5)
    assert "Using 2 of the 5 threads" in caplog.text
    monkeypatch.setattr(word2vec, "_TOKENS_PER_REPLICA", 1)
    capped, most = (train(threads=word2vec.MAX_REPLICAS + extra, epochs=9) for extra in (3, 0))
    assert "Using 8 of the 11 threads" in caplog.text
    assert capped.matrix.tobytes() == most.matrix.tobytes()
    assert_knows_the_topics(capped)


@pytest.mark.parametrize("method", ["skipgram", "fasttext", "glove"])
def test_a_cluster_gives_the_bytes_of_as_many_threads(scheduler, monkeypatch, method):
    monkeypatch.setattr(word2vec, "_MIN_ROUNDS", 8)
    remote, local = train(method, scheduler=scheduler, epochs=2), train(method, threads=2, epochs=2)
    assert remote.matrix.tobytes() == local.matrix.tobytes()
