"""Whatever goes wrong, a neural command gives one message and leaves its old output as it was."""

import gzip
import resource
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.conftest import run_in_process, wait_until
from tests.neural.stored.cases import FOLDER

_TINY = "--dim 8 --epochs 1"
# Each reads the folder `model`, a copy of the stored one that is named first.
USES = {
    "embed": ("bert", "embed in.tsv --model model -o out.npy"),
    "classify": ("classifier", "classify model in.tsv -o out.txt"),
    "generate": ("lstm", "generate model one -o out.txt"),
    "translate": ("attention", "translate model in.tsv --beams 1 --max-tokens 3 -o out.txt"),
    "evaluate": ("electra", "evaluate model in.tsv -o out.txt"),
    "adapt": ("gpt", "train-lm in.tsv --method gpt --init model --epochs 1 -o out"),
    "tune": ("bert", "train-classifier in.tsv --label-field 2 --init model --epochs 1 -o out"),
}
JOBS = USES | {
    "train-lm": ("lstm", f"train-lm in.tsv --method lstm {_TINY} -o out"),
    "train-seq2seq": ("rnn", f"train-seq2seq in.tsv --target-field 2 {_TINY} -o out"),
}
TRAINERS = [name for name, (_, line) in JOBS.items() if line.endswith("-o out")]
READERS = [name for name, (_, line) in JOBS.items() if "in.tsv" in line]


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@contextmanager
def changing_nothing():
    before = contents()
    yield
    assert contents() == before


def message(line, status=1):
    with changing_nothing():
        result = run_in_process(*line.split())
    assert result.returncode == status, result.stderr
    assert result.stderr.count("Error: ") == 1
    return result.stderr


@pytest.fixture
def line(request, cli, monkeypatch):
    """A job's command line, with its inputs and its old outputs in the current folder."""
    monkeypatch.chdir(cli.folder)
    model, line = JOBS[request.param]
    shutil.copytree(FOLDER / model, "model")
    shutil.copytree(FOLDER / "rnn", "out")
    cli.write("in.tsv", "one and two\tyes\nthree or four\tno\n" * 10)
    for name in ("out.txt", "out.npy"):
        cli.write(name, "old")
    return line.replace("in.tsv", "in.tsv --no-header --field 1")


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[-8] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("line", USES, indirect=True)
def test_a_damaged_model(line):
    for path in sorted(Path("model").iterdir()):
        whole, damages = path.read_bytes(), [cut]
        if path.suffix == ".safetensors":
            damages.append(flip_a_bit)
        if path.name != "nlpkit.json" or line.startswith("generate"):  # the others are then plain folders
            damages.append(Path.unlink)
        for damage in damages:
            damage(path)
            assert "model" in message(line), (path, damage)
            path.write_bytes(whole)


@pytest.mark.parametrize("line", READERS, indirect=True)
def test_a_missing_or_cut_input(line):
    assert "absent.tsv" in message(line.replace("in.tsv", "absent.tsv"))
    Path("in.tsv.gz").write_bytes(gzip.compress(Path("in.tsv").read_bytes())[:-12])
    assert "in.tsv.gz is a damaged" in message(line.replace("in.tsv", "in.tsv.gz"))


@pytest.mark.parametrize("line", USES, indirect=True)
def test_an_output_that_is_the_model(line):
    Path("link").symlink_to("model" if line.endswith("-o out") else "model/model.safetensors")
    assert "both an input and an output" in message(f"{line} -o link".replace(" -o out ", " "), status=2)


@pytest.mark.parametrize("line", READERS, indirect=True)
def test_an_output_that_is_the_input(line):
    assert "both an input and an output" in message(line.rpartition(" ")[0] + " in.tsv", status=2)


@pytest.mark.parametrize("line", TRAINERS, indirect=True)
def test_a_checkpoint_in_the_output_is_refused_before_training(line):
    assert message(f"{line} --checkpoint out/state", status=2).startswith("Error: The model replaces out")


@pytest.mark.parametrize("line", JOBS, indirect=True)
def test_a_full_disk(line):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000 if line.endswith("-o out") else 3, limits[1]))
    try:
        found = message(line)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "Cannot write" in found


@pytest.mark.parametrize("line", ["train-lm"], indirect=True)
def test_an_interruption_while_the_folders_change_places(line, monkeypatch):
    rename = Path.rename

    def interrupted(path, target):
        if path.name == "new":
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with changing_nothing():
        assert run_in_process(*line.split()).returncode == 130


@pytest.mark.parametrize(
    ("line", "number"), [("train-seq2seq", signal.SIGINT), ("train-lm", signal.SIGKILL)], indirect=["line"]
)
def test_a_stopped_run_keeps_the_old_model_and_resumes(line, number, cli):
    words = f"{line} --epochs 100000 --patience 100000 --checkpoint state --threads 1".split()
    before = contents()
    with subprocess.Popen(
        [*cli.program, *words],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_until(lambda: process.poll() is not None or Path("state").exists())
        finally:
            process.send_signal(number)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode in (128 + number, -signal.SIGKILL)
    assert before.items() <= contents().items()
    assert "Resuming after" in run_in_process(*words, "--max-minutes", 1e-9).stderr
    assert contents()[Path("out/config.json")] != before[Path("out/config.json")]
