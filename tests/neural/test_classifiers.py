import random

import pytest
import transformers

import nlpkit
from nlpkit import NlpkitError, UsageError

QUICK = {"epochs": 6, "learning_rate": 0.004, "batch_tokens": 200, "patience": 6}


def is_animal(text):
    return "yes" if "dog" in text else "no"


@pytest.mark.parametrize("method", ["bert", "albert", "electra", "xlnet", "gpt"])
def test_each_encoder_can_be_tuned(language_model, topical, tmp_path, method):
    texts, new = topical(150), topical(30, seed=1)
    nlpkit.fine_tune(language_model(method), texts, tmp_path / "m", map(is_animal, texts), **QUICK)
    rows = list(
        nlpkit.classify(tmp_path / "m", [*new, "", "First dog cat cow hen dog. " * 30], probabilities=True)
    )
    assert [row["label"] for row in rows[:30]] == list(map(is_animal, new))
    assert rows[-1]["label"] == "yes"
    assert rows[0]["p(yes)"] + rows[0]["p(no)"] == pytest.approx(1)
    (theirs,) = transformers.pipeline("text-classification", str(tmp_path / "m"))(new[0])
    assert (theirs["label"], theirs["score"]) == (
        rows[0]["label"],
        pytest.approx(rows[0]["probability"], abs=1e-4),
    )


def test_pairs_from_a_table(language_model, run, cli):
    """The label says which side has the animals, so the model must tell the sides apart."""
    draw, rows = random.Random(0), []
    for _ in range(200):
        sides, label = ["dog cat cow", draw.choice(["oak elm", "tea milk wine", "red"])], draw.choice("LR")
        rows.append([label, *(sides if label == "L" else sides[::-1])])
    cli.write("t.csv", "label,a,b\n" + "".join(",".join(row) + "\n" for row in rows))
    options = f"--init {language_model('bert')} --epochs 4 --learning-rate 0.004 --batch-tokens 200"
    run(f"train-classifier t.csv --field a --pair-field b --label-field label {options} -o m")
    assert [line[0] for line in run("classify m t.csv").splitlines()] == [row[0] for row in rows]
    assert "accuracy\t1.0000" in run("evaluate m t.csv")
    found = nlpkit.classify("m", [("dog cat cow", "red"), ("red", "dog cat cow"), ("dog " * 50, "oak " * 50)])
    assert [row["label"] for row in found][:2] == ["L", "R"]
    with pytest.raises(UsageError, match="reads pairs"):
        list(nlpkit.classify("m", ["dog"]))


def test_regression_keeps_the_labels_units(language_model, topical, tmp_path):
    texts = topical(200)
    prices = [5000 + 1000 * ("dog" in text) for text in texts]
    nlpkit.fine_tune(language_model("bert"), texts, tmp_path / "m", prices, method="regression", **QUICK)
    assert [row["value"] for row in nlpkit.classify(tmp_path / "m", texts)] == pytest.approx(prices, abs=250)


def test_a_model_of_the_wrong_kind_is_named(language_model):
    model = language_model("bert")
    for job, wanted in [
        (nlpkit.classify, "a classifier"),
        (nlpkit.tag, "a tagger"),
        (nlpkit.translate, "an encoder-decoder"),
    ]:
        with pytest.raises(NlpkitError, match=f"is a language model, but {wanted} is needed"):
            job(model, ["dog"])
