import numpy as np
import pytest
import torch
import transformers

import nlpkit
from nlpkit import NlpkitError, UsageError
from nlpkit.neural.objectives import OBJECTIVES
from nlpkit.neural.storage import load

PREDICTS = {
    **{method: ["next_token"] for method in ("rnn", "lstm", "gru", "gpt")},
    "elmo": ["next_token", "previous_token"],
    "bert": ["masked_token", "next_sentence"],
    "albert": ["masked_token", "sentence_order"],
    "electra": ["replaced_token", "masked_token"],
    "xlnet": ["permuted_token"],
}


@pytest.mark.parametrize("method", PREDICTS)
def test_each_objective_is_learnt(language_model, topical, method):
    rows = nlpkit.evaluate(language_model(method), topical(300, seed=1))
    assert [row["objective"] for row in rows] == PREDICTS[method]
    assert all(row["loss"] < 0.9 * row["baseline_loss"] for row in rows), rows


@pytest.mark.parametrize("method", ["bert", "electra"])
@pytest.mark.parametrize(("dim", "heads"), [(2, 1), (8, 4), (24, 3), (32, 8)])
def test_any_shape_starts_from_any_text(tmp_path, method, dim, heads):
    record = nlpkit.train_lm(["a"] * 3, tmp_path / "m", method=method, dim=dim, heads=heads, epochs=1)
    assert np.isfinite(record["losses"]).all()


def test_a_false_pair_draws_on_the_whole_text(language_model, topical):
    """In a text that is sorted by topic, the next document would make a false pair look true."""
    rows = nlpkit.evaluate(language_model("bert"), sorted(topical(1000, seed=1)))
    assert rows[1]["loss"] < 0.9 * rows[1]["baseline_loss"]


@pytest.mark.parametrize("method", PREDICTS)
def test_no_model_sees_its_answers(language_model, topical, method):
    """Words in random order cannot be predicted, unless the answer leaks into the input."""
    words, random = " ".join(topical(50)).replace(".", "").split(), np.random.default_rng(0)
    rows = nlpkit.evaluate(language_model(method), [" ".join(random.choice(words, 12)) for _ in range(100)])
    assert all(row["loss"] > 0.9 * row["baseline_loss"] for row in rows if "sentence" not in row["objective"])


@pytest.mark.parametrize("method", PREDICTS)
def test_each_model_embeds_whatever_the_batch(language_model, method):
    texts = ["dog cat cow", "First tea milk wine beer tea. Then unheard-of milk", "", "oak elm " * 40]
    together = nlpkit.embed(texts, model=language_model(method)).values
    assert together[0] == pytest.approx(
        nlpkit.embed(texts[:1], model=language_model(method)).values[0], abs=1e-4
    )
    assert together.any(1).tolist() == [True, True, False, True]


@pytest.mark.parametrize("method", ["gpt", "bert", "albert", "electra", "xlnet"])
def test_transformers_loads_what_we_save(language_model, method):
    folder = language_model(method)
    model, report = transformers.AutoModelForPreTraining.from_pretrained(folder, output_loading_info=True)
    assert not report["missing_keys"]
    inputs = transformers.AutoTokenizer.from_pretrained(folder)("dog cat cow", return_tensors="pt")
    theirs = model.base_model(**inputs).last_hidden_state[0].mean(0).detach().numpy()
    assert nlpkit.embed(["dog cat cow"], model=folder).values[0] == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("method", ["gpt", "bert", "albert", "electra", "xlnet"])
def test_training_goes_on_from_a_model(language_model, tmp_path, method):
    texts, start = ["hen oak tin fog hen oak tin fog. Then tea red ash."] * 60, language_model(method)
    options = {"method": method, "epochs": 2, "learning_rate": 0.005, "batch_tokens": 100}
    nlpkit.train_lm(texts, tmp_path / "m", init=start, **options)
    before, after = (nlpkit.perplexity(each, texts)["loss"] for each in (start, tmp_path / "m"))
    assert after < 0.8 * before


def test_elmo_has_two_separate_directions_and_reads_characters(language_model):
    loaded = load(language_model("elmo"), OBJECTIVES["elmo"].loader, torch.device("cpu"))
    assert len(loaded.model.forwards) == len(loaded.model.backwards) == 2
    texts = ["dog cat cow", "dog cat tea", "doggy", "teapot"]
    a, b, c, d = (each["vectors"] for each in nlpkit.embed_tokens(texts, language_model("elmo")))
    assert a[0, :32] == pytest.approx(b[0, :32], abs=1e-5)  # the forward half has not seen the last word
    assert not np.allclose(a[0, 32:], b[0, 32:], atol=1e-3)
    assert not np.allclose(c, d, atol=1e-3)  # both are outside the vocabulary


def test_layers_mix_and_join_static_vectors(language_model):
    def embedded(**options):
        return nlpkit.embed(["dog cat"], model=language_model("elmo"), **options).values[0]

    layers = np.array([embedded(layer=layer) for layer in range(3)])
    assert embedded() == pytest.approx(layers.mean(0), abs=1e-5)
    assert embedded(mix=[0, 1, 3]) == pytest.approx([0, 0.25, 0.75] @ layers, abs=1e-5)
    vectors = nlpkit.WordVectors(["dog", "cat"], np.float32([[1, 0], [0, 3]]))
    assert embedded(vectors=vectors) == pytest.approx([*layers.mean(0), 0.5, 1.5], abs=1e-5)
    (document,) = nlpkit.embed_tokens(["cat zebra"], language_model("elmo"), vectors)
    assert document["vectors"][:, -2:].tolist() == [[0, 3], [0, 0]]
    with pytest.raises(NlpkitError, match="layers 0 to 2"):
        embedded(layer=3)


def test_a_recurrent_model_starts_from_word_vectors(tmp_path, topical):
    words = ["dog", "cat", "first"]
    matrix = np.float32([[1, 0, 0, 0], [0, 1, 0, 0], [-1, -1, 0, 0]])
    nlpkit.save_vectors(nlpkit.WordVectors(words, matrix), tmp_path / "v.npz")
    options = {"method": "lstm", "vectors": tmp_path / "v.npz", "epochs": 1, "learning_rate": 1e-9}
    nlpkit.train_lm(topical(40), tmp_path / "m", **options)
    (document,) = nlpkit.embed_tokens(["dog cat"], tmp_path / "m", layer=0, normalize=True)
    assert document["vectors"] == pytest.approx(matrix[:2], abs=1e-4)


def test_it_scores_the_tokens_that_an_ngram_model_does(language_model, topical):
    texts = [*topical(5, seed=2), "zebra " * 100]
    ngrams = nlpkit.perplexity(nlpkit.train_lm(topical(50)), texts)
    assert nlpkit.perplexity(language_model("lstm"), texts)["predictions"] == ngrams["tokens"]


@pytest.mark.parametrize("method", ["rnn", "lstm", "gru", "gpt"])
def test_generation(language_model, method):
    model = language_model(method)
    assert nlpkit.generate(model, "First dog cat", temperature=0, max_words=2) == ["First dog cat cow hen"]
    assert nlpkit.next_words(model, "First oak elm", 2)[0][0] == "fir"
    texts = nlpkit.generate(model, samples=6, seed=1)
    assert texts == nlpkit.generate(model, samples=6, seed=1)
    assert len(set(texts)) > 1


def test_masks_are_filled(language_model, run):
    prompt = "First dog cat [MASK] hen dog. Then cat cow hen <mask> cat."
    assert (
        run(f"generate {language_model('bert')} '{prompt}'")
        == "First dog cat cow hen dog. Then cat cow hen dog cat.\n"
    )
    with pytest.raises(NlpkitError, match=r"Put \[MASK\]"):
        nlpkit.generate(language_model("bert"), "First dog")
    with pytest.raises(NlpkitError, match="not text"):
        nlpkit.generate(language_model("electra"), "First dog")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "lstm", "order": 4}, "--order does not apply"),
        ({"method": "bert", "stem": True}, "--stem does not apply"),
        ({"method": "gpt", "vectors": "v.npz"}, "--vectors does not apply"),
        ({"method": "gpt", "dim": 30}, "multiple of 8"),
        ({"epochs": 2}, "--epochs does not apply to an n-gram"),
    ],
)
def test_moot_options_are_refused(tmp_path, options, message):
    with pytest.raises(UsageError, match=message):
        nlpkit.train_lm(["a b", "b c"], tmp_path / "m", **options)


def test_a_model_of_another_method_is_refused(language_model, tmp_path):
    with pytest.raises(NlpkitError, match="trained by --method gpt, not bert"):
        nlpkit.train_lm(["a b", "b c"], tmp_path / "m", method="bert", init=language_model("gpt"))
