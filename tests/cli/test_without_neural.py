"""What holds whether or not the neural extra is installed."""

import sys

import pytest

import nlpkit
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
