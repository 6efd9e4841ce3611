import random

import numpy as np
import pytest
import transformers

import nlpkit
from nlpkit import NlpkitError
from nlpkit.neural.translation import attention
from nlpkit.runtime.resources import Resources

WORDS = {"one": "eins", "two": "zwei", "three": "drei", "four": "vier", "five": "fünf", "six": "sechs"}


def pairs(size, seed=0):
    draw = random.Random(seed)
    rows = (draw.sample(list(WORDS), draw.randint(2, 5)) for _ in range(size))
    return [(" ".join(row), " ".join(map(WORDS.get, row))) for row in rows]


@pytest.fixture(scope="module")
def translator(tmp_path_factory):
    folder = tmp_path_factory.mktemp("translators")

    def trained(method):
        if not (folder / method).exists():
            shape = {"dim": 32, "layers": 1, "dropout": 0, "batch_tokens": 200, "learning_rate": 0.012}
            nlpkit.train_seq2seq(
                pairs(1000),
                folder / method,
                method=method,
                epochs=12 if method == "transformer" else 8,
                **shape,
            )
        return folder / method

    return trained


@pytest.mark.parametrize("method", ["rnn", "attention", "transformer"])
def test_each_method_learns_to_translate(translator, method):
    (row,) = nlpkit.evaluate(translator(method), pairs(50, seed=1))
    assert row["bleu"] > 80
    assert row["chrf"] > 80
    texts = ["two one", " ", "six five four three"]
    for beams in (1, 3):
        assert list(nlpkit.translate(translator(method), texts, beams=beams)) == [
            "zwei eins",
            "",
            "sechs fünf vier drei",
        ]


@pytest.mark.parametrize("method", ["rnn", "attention"])
def test_the_search_keeps_each_beams_own_state(translator, method):
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(translator(method))
    tokenizer = transformers.AutoTokenizer.from_pretrained(translator(method))
    inputs = tokenizer(["one one one two", "six"], padding=True, return_tensors="pt")
    search = {"num_beams": 4, "num_return_sequences": 4, "max_new_tokens": 8}
    cached, afresh = (model.generate(**inputs, **search, use_cache=flag).tolist() for flag in (True, False))
    assert cached == afresh


@pytest.mark.parametrize("method", ["attention", "transformer"])
def test_attention_is_drawn(translator, run, tmp_path, method):
    rows, columns, weights = attention(translator(method), "two one six", Resources())
    assert (rows, columns) == (["zwei", "eins", "sechs", "</s>"], ["two", "one", "six", "</s>"])
    assert weights.sum(1) == pytest.approx(np.ones(4), abs=1e-4)
    run(f"plot {translator(method)} --translate 'two one six' -o a.svg")
    assert ">sechs<" in (tmp_path / "a.svg").read_text()


def test_a_model_without_attention_has_only_its_losses_to_draw(translator, run, tmp_path):
    with pytest.raises(NlpkitError, match="no attention"):
        run(f"plot {translator('rnn')} --translate two -o a.svg")
    run(f"plot {translator('rnn')} -o a.svg")
    assert "held out" in (tmp_path / "a.svg").read_text()
    assert nlpkit.info(translator("rnn"))["options"]["method"] == "rnn"


def test_parallel_files_and_a_table_give_one_model(run, cli):
    data = pairs(30)
    for name, lines in [
        ("en", (a for a, _ in data)),
        ("t.tsv", map("\t".join, data)),
    ]:
        cli.write(name, "\n".join(lines))
    cli.write("de", "".join(b.replace(" ", "\xa0") + " \r\n" for _, b in data) + "\r\n \r\n")
    run("train-seq2seq en --target de --dim 8 --epochs 1 -o a")
    run("train-seq2seq t.tsv --no-header --dim 8 --epochs 1 -o b/")
    assert len({(cli.folder / name / "model.safetensors").read_bytes() for name in "ab"}) == 1
    cli.write("de", "eins\n")
    with pytest.raises(NlpkitError, match="30 documents in en but 1 in de"):
        run("train-seq2seq en --target de -o a")


def test_nothing_is_cut_silently(translator, caplog):
    with pytest.raises(NlpkitError, match="Document 2 has 2,001 tokens"):
        list(nlpkit.translate(translator("rnn"), ["one", "one " * 2000]))
    list(nlpkit.translate(translator("rnn"), ["one two three four"], max_tokens=2))
    assert "cut 1 output short" in caplog.text


def test_a_pipeline_trains_and_then_skips(cli):
    cli.write("p/t.tsv", "en\tde\n" + "".join(f"{a}\t{b}\n" for a, b in pairs(30)))
    steps = """steps:
      - {run: translate, model: build/m, input: t.tsv, field: en, beams: 1, output: out.txt}
      - {run: train-seq2seq, input: t.tsv, header: true, dim: 8, epochs: 1, output: build/m}
    """
    path = cli.write("p/p.yaml", steps)
    assert [each.status for each in nlpkit.run(path)] == ["ran", "ran"]
    assert (cli.folder / "p/out.txt").read_text().count("\n") == 30
    assert [each.status for each in nlpkit.run(path)] == ["skipped", "skipped"]
