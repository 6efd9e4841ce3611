"""What holds whether or not the neural extra is installed."""

import sys

import pytest

import nlpkit
from nlpkit.neural.hub import is_hub_name
from nlpkit.runtime.errors import MissingExtraError


@pytest.mark.parametrize(
    "job",
    [
        lambda: nlpkit.embed(["a"], model="model"),
        lambda: nlpkit.classify("model", ["a"]),
        lambda: nlpkit.tag("model", ["a"]),
        lambda: nlpkit.generate("model"),
        lambda: nlpkit.translate("model", ["a"]),
        lambda: nlpkit.evaluate("model", [("a", "b")]),
        lambda: nlpkit.train_lm(["a"], "new", method="lstm"),
        lambda: nlpkit.train_seq2seq([("a", "b")], "new"),
        lambda: nlpkit.fine_tune("model", ["a"], "new", ["x"]),
    ],
)
def test_the_missing_extra_is_named(cli, monkeypatch, job):
    monkeypatch.chdir(cli.folder)
    monkeypatch.setitem(sys.modules, "torch", None)
    cli.write("model/config.json", '{"is_encoder_decoder": true}')
    with pytest.raises(MissingExtraError, match="'neural' extra"):
        job()
    assert nlpkit.info("model")["kind"] == "translator"


def test_a_mistyped_path_is_not_sent_to_the_hub(tmp_path):
    (tmp_path / "build").mkdir()
    assert all(is_hub_name(name, tmp_path) for name in ("gpt2", "owner/model-1.5"))
    paths = ("build/modle", "spam.npz", "out/vectors.txt.gz", "./model", "/model", "a/b/c", "-")
    assert not any(is_hub_name(path, tmp_path) for path in paths)
