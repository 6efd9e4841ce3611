"""Only a full name reaches the Hugging Face Hub. Here the hub is a mock."""

import pytest

from nlpkit.io.hub import is_hub_name
from tests.conftest import run_in_process

LINES = [
    "classify {} in.txt",
    "tag --model {} in.txt",
    "generate {}",
    "evaluate {} in.txt",
    "info {}",
    "convert {} -o out.txt",
    "tokenize --model {} in.txt",
]


@pytest.fixture
def asked(cli, monkeypatch):
    """The names that the hub was asked for."""
    names = []

    def download(name, *_, **__):
        names.append(name)
        raise OSError("404")

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.chdir(cli.folder)
    cli.write("in.txt", "a b\n")
    cli.write("mine/notes.txt", "")
    return names


@pytest.mark.parametrize("line", LINES)
@pytest.mark.parametrize("model", ["spam", "mine/spam", "models/spam", "./other/spam", "other/spam.npz"])
def test_a_mistyped_path_stays_on_the_machine(asked, line, model):
    result = run_in_process(*line.format(model).split())
    assert (result.returncode, asked) == (1, [])
    assert "spam" in result.stderr
    assert ("needs its full name" in result.stderr) == (model == "spam")


@pytest.mark.parametrize("line", ["info {}", "tokenize --model {} in.txt"])
def test_a_full_name_is_looked_up(asked, line):
    result = run_in_process(*line.format("someone/model-1.5").split())
    assert (result.returncode, asked) == (1, ["someone/model-1.5"])
    assert "of that name: 404" in result.stderr


def test_what_counts_as_a_name(tmp_path):
    assert all(is_hub_name(name, tmp_path) for name in ("openai-community/gpt2", "modelers/a", "datalab/b"))
    paths = ("gpt2", "Build/m", "saved_models/m", "a/vectors.txt.gz", "/model", "a/b/c", "-", tmp_path / "m")
    assert not any(is_hub_name(path, tmp_path) for path in paths)
