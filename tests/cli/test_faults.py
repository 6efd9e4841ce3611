"""Whatever goes wrong, every command gives one message and leaves its old output as it was."""

import gzip
import os
import resource
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from nlpkit.cli.app import SUMMARIES
from tests.conftest import run_in_process, wait_until
from tests.stored.cases import FOLDER, SAMPLES

# Each command's arguments, with its main input at {}; that input; and its output's name.
JOBS = {
    "clean": ("{}", "food.txt", "out.txt"),
    "tokenize": ("{}", "food.txt", "out.txt"),
    "train-tokenizer": ("{} --vocab-size 300", "food.txt", "out.json"),
    "phrases": ("{} --min-count 2", "food.txt", "out.txt"),
    "vectorize": ("{}", "food.txt", "out.npz"),
    "stats": ("{}", "food.txt", "out.tsv"),
    "keywords": ("{}", "food.txt", "out.tsv"),
    "search": ("{} water", "food.txt", "out.tsv"),
    "cluster": ("{} -k 2", "food.txt", "out.txt"),
    "plot": ("{}", "food.txt", "out.png"),
    "train-embeddings": ("{} --dim 8 --epochs 1", "food.txt", "out.vec"),
    "similar": ("{} water", "skipgram.npz", "out.tsv"),
    "analogy": ("{} water oil bread", "skipgram.npz", "out.tsv"),
    "similarity": ("{} water oil", "skipgram.npz", "out.tsv"),
    "odd-one-out": ("{} water oil bread", "skipgram.npz", "out.tsv"),
    "embed": ("{} --vectors skipgram.npz", "food.txt", "out.npz"),
    "train-classifier": (
        "{} --field text --label-field label --method naive-bayes",
        "messages.tsv",
        "out.npz",
    ),
    "classify": ("classifier.npz {}", "food.txt", "out.tsv"),
    "train-tagger": ("{} --method hmm", "tagged.conll", "out.npz"),
    "tag": ("--model hmm.npz {}", "food.txt", "out.conll"),
    "train-lm": ("{}", "food.txt", "out.arpa"),
    "generate": ("{} the --suggest 3", "ngrams.npz", "out.txt"),
    "evaluate": ("ngrams.npz {}", "food.txt", "out.tsv"),
    "convert": ("{}", "skipgram.npz", "out.bin"),
    "info": ("{}", "skipgram.npz", "out.tsv"),
}


class Job:
    def __init__(self, command):
        line, self.input, self.output = JOBS[command]
        self.words = [command, *line.split(), "--quiet"]
        Path(self.output).write_text("old")

    def arguments(self, input=None, output=None):
        words = [input or self.input if word == "{}" else word for word in self.words]
        return [*words, "-o", output or self.output]

    @contextmanager
    def changing_nothing(self):
        before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
        yield
        assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before

    def message(self, input=None, output=None, status=1):
        with self.changing_nothing():
            result = run_in_process(*self.arguments(input, output))
        assert result.returncode == status, result.stderr
        assert result.stderr.count("Error: ") == 1
        return result.stderr


@pytest.fixture(params=JOBS)
def job(request, tmp_path, monkeypatch):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    for name in ("messages.tsv", "tagged.conll"):
        shutil.copy(FOLDER / SAMPLES / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    return Job(request.param)


def test_every_command_is_tried():
    # The others need the neural extra, or are tried in tests/pipeline.
    assert SUMMARIES.keys() - JOBS.keys() <= {"run", "train-seq2seq", "translate"}


def test_a_missing_input(job):
    assert f"absent-{job.input}" in job.message(f"absent-{job.input}")


def test_a_cut_input(job):
    content, name = Path(job.input).read_bytes(), job.input
    if not name.endswith(".npz"):  # plain text that is cut is still text
        content, name = gzip.compress(content), f"{name}.gz"
    Path(name).write_bytes(content[: len(content) * 3 // 4])
    assert f"{name} is " in (message := job.message(name))
    assert "damaged or incomplete" in message


def test_an_output_that_is_the_input(job):
    Path(f"link-{job.output}").symlink_to(job.input)
    assert "both an input and an output" in job.message(output=f"link-{job.output}", status=2)


def test_a_full_disk(job):
    assert run_in_process(*job.arguments(output=f"whole-{job.output}")).returncode == 0
    size, limits = Path(f"whole-{job.output}").stat().st_size, resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size * 3 // 4, limits[1]))
    try:
        message = job.message()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "Cannot write" in message


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_failing_device(job):
    Path(f"full-{job.output}").symlink_to("/dev/full")
    assert "No space left on device" in job.message(output=f"full-{job.output}")


def test_a_signal_while_reading(job, cli):
    number = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)[list(JOBS).index(job.words[0]) % 3]
    os.mkfifo(pipe := f"slow-{job.input}")

    def opened():
        assert process.poll() is None, process.stderr.read()
        with suppress(OSError):
            return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)

    with (
        job.changing_nothing(),
        subprocess.Popen(
            [*cli.program, *job.arguments(pipe)],
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        ) as process,
        os.fdopen(wait_until(opened), "wb", 0) as writer,
    ):
        writer.write(Path(job.input).read_bytes()[:1000])
        process.send_signal(number)
        assert (process.wait(60), process.stderr.read()) == (128 + number, b"")
