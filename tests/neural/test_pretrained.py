"""Real models from the Hugging Face Hub: the smallest of each kind."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

import nlpkit
from nlpkit.cli.app import SUMMARIES

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def test_vectors_are_those_of_sentence_transformers():
    texts = ["A dog runs.", "Zürich's café costs €5 — 東京!", "word " * 200]
    theirs = pytest.importorskip("sentence_transformers").SentenceTransformer(MINILM).encode(texts)
    assert nlpkit.embed(texts, model=MINILM).values == pytest.approx(theirs, abs=1e-5)


@pytest.mark.parametrize("model", [MINILM, "albert/albert-base-v2", "distilbert/distilgpt2"])
def test_bank_has_a_vector_for_each_sense(model):
    texts = [
        "She took the money to the bank.",
        "He got a loan from the bank.",
        "We fished from the river bank.",
    ]
    documents = nlpkit.embed_tokens(texts, model, layer=-2, normalize=True)
    money, loan, river = (each["vectors"][each["tokens"].index("bank")] for each in documents)
    assert money @ loan > max(money @ river, loan @ river) + 0.02


def test_sentiment():
    rows = nlpkit.classify(SENTIMENT, ["A wonderful film.", "A dreadful bore."])
    assert [row["label"] for row in rows] == ["POSITIVE", "NEGATIVE"]


def test_entities(cli):
    found = nlpkit.find_entities(["", "It rained. Ada Lovelace didn't leave London."], "dslim/bert-base-NER")
    assert [tuple(each.values()) for each in found] == [
        (2, 11, 23, "PER", "Ada Lovelace"),
        (2, 37, 43, "LOC", "London"),
    ]
    gold = cli.write("gold.conll", "Ada B-PER\nleft O\nLondon B-LOC\n")
    assert nlpkit.evaluate("dslim/bert-base-NER", gold)[-2]["f1"] == 1


def test_continuing_and_filling():
    assert nlpkit.generate("distilbert/distilgpt2", "The United States of ", temperature=0, max_words=1) == [
        "The United States of America"
    ]
    assert nlpkit.generate("albert/albert-base-v2", "Thank you very [MASK].") == ["Thank you very much."]


def test_translating_and_answering():
    outputs = nlpkit.translate(
        "google-t5/t5-small",
        ["translate English to German: The house is small.", "question: Who ran? context: The dog ran home."],
    )
    assert next(outputs) == "Das Haus ist klein."
    assert "dog" in next(outputs)


def test_a_pretrained_model_adapts_to_a_domain(tmp_path):
    texts, name = [f"The frobnicator hums at level {level}." for level in range(8)], "distilbert/distilgpt2"
    nlpkit.train_lm(
        texts, tmp_path / "m", method="gpt", init=name, epochs=1, batch_tokens=50, learning_rate=3e-4
    )
    before, after = (nlpkit.perplexity(each, texts[:2])["loss"] for each in (name, tmp_path / "m"))
    assert np.isfinite(before) and after < 0.9 * before


def test_the_examples_in_the_help_run(run, samples, tmp_path):
    examples_of = runpy.run_path(str(Path(__file__).parents[1] / "test_docs.py"))["examples_of"]
    shutil.copytree(samples, tmp_path / samples.name)
    for name in sorted(SUMMARIES, key=lambda name: not name.startswith("train-")):
        for line in examples_of(name, neural=True):
            echo, _, command = line.rpartition("nlpkit ")
            (tmp_path / "echoed.txt").write_text(echo.partition('"')[2].rpartition('"')[0])
            run(command + " echoed.txt" * bool(echo) + " --epochs 1" * name.startswith("train-"))
    assert nlpkit.info("build/sentiment")["labels"] == ["negative", "positive"]
