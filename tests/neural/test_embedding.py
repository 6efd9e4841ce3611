import json
import shutil
import socket

import numpy as np
import pytest

import nlpkit
from nlpkit import NlpkitError


def test_the_matrix_feeds_the_other_commands(language_model, topical, run, cli):
    texts = topical(60)
    cli.write("a/t.txt", "".join(f"{text}\n" for text in texts))
    cli.write("labels", "".join(f"{'dog' in text}\n" for text in texts))
    shutil.copytree(language_model("bert"), "a/model")
    run("embed a/t.txt --model a/model --layer 1 -o a/e.npz")
    (cli.folder / "a").rename("b")
    assert "dog" in texts[int(run("search b/e.npz 'cat cow hen' -n 1").split("\t")[1]) - 1]
    run("embed b/t.txt --like b/e.npz -o again.npy")
    assert np.array_equal(np.load("again.npy"), nlpkit.load_matrix("b/e.npz").values)
    assert len(run("cluster b/e.npz -k 6").splitlines()) == 60
    run("plot b/e.npz -o e.png")
    run("train-classifier b/e.npz --labels labels -o c.npz")
    assert "accuracy\t1.0000" in run("evaluate c.npz b/e.npz --labels labels")

    shutil.copytree(language_model("albert"), "b/model", dirs_exist_ok=True)
    with pytest.raises(NlpkitError, match="has changed since"):
        run("search b/e.npz cat")


def test_the_end_of_a_long_document_counts(language_model):
    start = "dog cat cow hen " * 50
    a, b = nlpkit.embed([start + "tea milk wine", start + "oak elm fir"], model=language_model("bert")).values
    assert not np.allclose(a, b, atol=1e-3)


def test_every_token_gets_a_row(language_model, run, cli):
    cli.write("t.txt", "Dog, café!\n\n" + "oak elm " * 50 + "\n")
    run(f"embed t.txt --model {language_model('bert')} --per-token tokens.tsv -o e.npy")
    lines, rows = (cli.folder / "tokens.tsv").read_text().splitlines(), np.load("e.npy")
    assert lines[:3] == ["1\t0\t3\tDog", "1\t5\t9\tcafé", "3\t0\t3\toak"]
    assert len(lines) == len(rows) == 102
    assert rows.any(1).all()


def test_pooling(language_model):
    model = language_model("gpt")
    (document,) = nlpkit.embed_tokens(["dog cat cow"], model)
    rows = {
        each: nlpkit.embed(["dog cat cow"], model=model, pooling=each).values[0]
        for each in ("first", "last", "max", "mean")
    }
    # Its tokens lie between <s> and </s>.
    states = np.vstack([rows["first"], document["vectors"], rows["last"]])
    assert rows["mean"] == pytest.approx(states.mean(0), abs=1e-5)
    assert rows["max"] == pytest.approx(states.max(0), abs=1e-5)


def test_the_modules_of_a_sentence_transformer_apply(language_model, tmp_path):
    library = pytest.importorskip("sentence_transformers")
    modules = pytest.importorskip("sentence_transformers.sentence_transformer.modules")
    steps = [
        modules.Transformer(str(language_model("bert"))),
        modules.Pooling(32, "cls"),
        modules.Dense(32, 5),
    ]
    peer = library.SentenceTransformer(modules=[*steps, modules.Normalize()])
    peer.save(str(tmp_path), create_model_card=False)
    texts = ["dog cat", "First tea milk wine."]
    assert nlpkit.embed(texts, model=tmp_path).values == pytest.approx(peer.encode(texts), abs=1e-4)


def with_code(folder):
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "other", "auto_map": {"AutoConfig": "code.Config", "AutoModel": "code.Model"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "code.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "does not exist"),
        (lambda folder: (folder / "config.json").unlink(), "has no config.json"),
        (lambda folder: (folder / "config.json").write_text("[]"), "config.json is damaged"),
        (lambda folder: (folder / "nlpkit.json").write_text("{}"), "nlpkit.json is damaged"),
        (lambda folder: (folder / "model.safetensors").write_text("cut"), "not as nlpkit wrote it"),
        (
            lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"),
            "no safetensors",
        ),
        (lambda folder: [each.unlink() for each in folder.glob("tokenizer*")], "tokenizer"),
        (with_code, "Cannot load"),
    ],
)
def test_a_bad_folder_is_a_clear_error(language_model, tmp_path, damage, message):
    damage(folder := shutil.copytree(language_model("bert"), tmp_path / "m"))
    with pytest.raises(NlpkitError, match=message):
        nlpkit.embed(["dog"], model=folder)
    assert not (folder / "ran").exists()


def test_an_unreachable_hub_is_a_clear_error(cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "HF_HOME": str(cli.folder),
            "NO_PROXY": "*",
        }
        assert "Hub gave no model of that name" in cli.fails("info", "someone/model", env=env)
