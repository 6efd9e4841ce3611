import csv
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nlpkit
from nlpkit import NlpkitError, UsageError

TEXTS = ["win cash now", "see you at lunch", "free cash prize", "lunch at noon"]
LABELS = ["spam", "ham", "spam", "ham"]
PAIRS = list(zip(LABELS, TEXTS, strict=True))


def labels_of(model, texts, **options):
    return [row["label"] for row in nlpkit.classify(model, texts, **options)]


def overall(table):
    return next(row["f1"] for row in table if row["label"] == "accuracy")


@pytest.fixture(scope="module")
def messages(samples):
    labels, texts = zip(
        *(line.split("\t") for line in (samples / "messages.tsv").read_text().splitlines()[1:]), strict=True
    )
    return list(texts), list(labels)


def test_every_source_of_labels_gives_the_same_model(cli):
    table = cli.write("t.csv", "label,text\n" + "".join(f"{label},{text}\n" for label, text in PAIRS))
    records = cli.write("t.jsonl", "".join(json.dumps({"y": y, "text": text}) + "\n" for y, text in PAIRS))
    fasttext = cli.write("t.txt", "".join(f"__label__{label} {text}\n" for label, text in PAIRS))
    trailing = cli.write("u.txt", "".join(f"{text} __label__{label}\n\n" for label, text in PAIRS))
    models = [
        nlpkit.train_classifier(table, label_field="label"),
        nlpkit.train_classifier(records, label_field="y"),
        nlpkit.train_classifier(fasttext),
        nlpkit.train_classifier(trailing),
        nlpkit.train_classifier(cli.write("x.txt", "\n".join(TEXTS)), cli.write("y.txt", "\n".join(LABELS))),
    ]
    expected = nlpkit.train_classifier(TEXTS, LABELS)
    assert labels_of(expected, ["cash", "lunch"]) == ["spam", "ham"]
    for model in models:
        assert model.classes == ["ham", "spam"]
        np.testing.assert_array_equal(model.weights, expected.weights)


def test_in_class_folders_a_file_is_one_document(cli):
    for number, (label, text) in enumerate(PAIRS):
        cli.write(f"mail/{label}/{number}.txt", text.replace(" ", "\n"))
    cli.write("mail/README", "not a message")
    for input in (cli.folder / "mail", [cli.folder / "mail/spam", cli.folder / "mail/ham"]):
        model = nlpkit.train_classifier(input)
        assert (model.classes, model.training["documents"]) == (["ham", "spam"], 4)
    assert overall(nlpkit.evaluate(model, cli.folder / "mail")) == 1


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (TEXTS, LABELS[:3], "3 labels, but there are 4 documents"),
        (TEXTS, ["label", *LABELS], "5 labels, but there are 4 documents.*header"),
        (TEXTS, ["ham"] * 4, "Every document has the label 'ham'"),
        (TEXTS, ["spam", None, "spam", "ham"], "Document 2 .* has no label"),
        (TEXTS, None, "There are no labels"),
        (["__label__a __label__b x"], None, "several labels"),
        (["", " "], ["a", "b"], "no words"),
        ([], [], "no labelled documents"),
        (["a"] * 50, range(50), "50 different labels. Use --method regression"),
    ],
)
def test_bad_labels_are_named(texts, labels, message):
    with pytest.raises(NlpkitError, match=message):
        nlpkit.train_classifier(texts, labels)


def test_spellings_of_one_label_are_one_class():
    assert nlpkit.train_classifier(TEXTS, ["spam", "ham", "Spam", "ham "]).classes == ["ham", "spam"]
    assert nlpkit.train_classifier(TEXTS, ["10", "2", "10.0", "2"]).classes == ["2", "10"]
    assert nlpkit.train_classifier(TEXTS, ["é", "ham", "e\u0301", "ham."]).classes == ["ham", "é"]
    assert nlpkit.train_classifier(["__label__a\xa0x y", "__label__b z"]).classes == ["a", "b"]


def test_a_stray_label_is_pointed_out(caplog):
    nlpkit.train_classifier([*TEXTS * 2, "8"], [*LABELS * 2, "Total"])
    assert "only one document: 'Total'" in caplog.text


@pytest.mark.parametrize("method", ["auto", "naive-bayes", "logistic", "svm", "ensemble"])
def test_each_method_learns_and_survives_saving(messages, tmp_path, method):
    texts, labels = messages
    model = nlpkit.train_classifier(texts[::2], labels[::2], method=method)
    model.save(tmp_path / "m.npz")
    rows = list(nlpkit.classify(tmp_path / "m.npz", texts[1::2], probabilities=True))
    assert rows == list(nlpkit.classify(model, texts[1::2], probabilities=True))
    assert np.mean([row["label"] == label for row, label in zip(rows, labels[1::2], strict=True)]) > 0.85
    assert all(row["p(ham)"] + row["p(spam)"] == pytest.approx(1) for row in rows)


def test_the_bytes_do_not_depend_on_threads(messages, tmp_path):
    for threads in (1, 3):
        nlpkit.train_classifier(*messages, threads=threads).save(tmp_path / f"{threads}.npz")
    assert (tmp_path / "1.npz").read_bytes() == (tmp_path / "3.npz").read_bytes()


def test_validation_finds_that_word_pairs_matter():
    phrases = {
        "not good very bad": "-",
        "not bad very good": "+",
        "very good not bad": "+",
        "very bad not good": "-",
    }
    model = nlpkit.train_classifier(list(phrases) * 10, list(phrases.values()) * 10, analyzer="word")
    assert model.training["ngrams"] == "1-2"
    assert labels_of(model, ["not good", "not bad"]) == ["-", "+"]


def test_cross_validation_learns_nothing_from_noise():
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in random.integers(2000, size=8)) for _ in range(300)]
    labels = random.integers(2, size=300)
    assert 0.4 < overall(nlpkit.cross_validate(texts, labels, folds=3, analyzer="word")) < 0.6
    model = nlpkit.train_classifier(texts, labels, analyzer="word")
    assert (
        np.mean([row["probability"] for row in nlpkit.classify(model, [f"w{i}" for i in range(99)])]) < 0.65
    )


def test_documents_keep_their_places_and_the_text_options_apply():
    model = nlpkit.train_classifier(TEXTS, LABELS, stem=True)
    assert labels_of(model, ["PRIZES", "", "lunches"])[::2] == ["spam", "ham"]
    with pytest.raises(UsageError, match="--tokenized"):
        labels_of(nlpkit.train_classifier(TEXTS, LABELS, tokenized=True, lowercase=False), ["cash"])


@pytest.mark.parametrize("analyzer", ["word", "char"])
def test_explanations_are_words(messages, analyzer):
    model = nlpkit.train_classifier(*messages, analyzer=analyzer)
    row, empty = nlpkit.classify(model, ["a prize waits", ""], explain=1)
    assert (row["label"], list(row["terms"]), empty["terms"]) == ("spam", ["prize"], {})
    assert {term for label, term, _ in model.class_terms(15) if label == "spam"} >= {"free", "claim"}


def test_regression_and_bins():
    counts = np.random.default_rng(0).integers(0, 5, 200)
    texts, values = ["good " * n + "bad " * (4 - n) for n in counts], 1000 + 10 * counts
    model = nlpkit.train_classifier(texts, values, method="regression")
    assert next(nlpkit.classify(model, ["good good good bad"]))["value"] == pytest.approx(1030, abs=2)
    assert nlpkit.cross_validate(texts, values, 2, method="regression")[0]["r2"] > 0.95
    binned = nlpkit.train_classifier(texts, values, bins="1010,1030")
    assert binned.classes == ["<1010", "[1010,1030)", ">=1030"]
    assert labels_of(binned, ["bad bad bad bad", "good good good bad"]) == ["<1010", ">=1030"]
    assert len(nlpkit.train_classifier(texts, values, bins=3).classes) == 3
    with pytest.raises(NlpkitError, match="Label 1 is 'spam'"):
        nlpkit.train_classifier(TEXTS, LABELS, method="regression")


@pytest.mark.parametrize("method", ["naive-bayes", "logistic", "svm"])
def test_word_vectors_reach_words_that_training_lacked(cli, method):
    vectors = cli.write("v.txt", "cash 1 0.1\nprize 0.9 0\nmoney 1 0\nlunch 0 1\nnoon 0.1 0.9\ndinner 0 1\n")
    nlpkit.train_classifier(TEXTS, LABELS, vectors=vectors, method=method).save(cli.folder / "m.npz")
    vectors.unlink()
    assert labels_of(cli.folder / "m.npz", ["Money", "dinner"]) == ["spam", "ham"]
    with pytest.raises(NlpkitError, match="not terms"):
        list(nlpkit.classify(cli.folder / "m.npz", ["cash"], explain=1))


@pytest.mark.parametrize("options", [{}, {"method": "lsa", "dim": 2}, {"hash_buckets": 64}])
def test_a_model_of_a_matrix_takes_matrices_and_text(options):
    matrix = nlpkit.vectorize(TEXTS, **options)
    model = nlpkit.train_classifier(matrix, LABELS)
    assert labels_of(model, matrix) == labels_of(model, TEXTS) == LABELS
    with pytest.raises(NlpkitError, match=r"other terms|columns"):
        labels_of(model, nlpkit.vectorize(["a b c"]))


def test_a_matrix_weighted_otherwise_is_refused():
    model = nlpkit.train_classifier(nlpkit.vectorize(TEXTS), LABELS)
    with pytest.raises(NlpkitError, match="weighted"):
        labels_of(model, nlpkit.vectorize(TEXTS, method="count"))


def test_the_commands(cli, samples):
    table = samples / "messages.tsv"
    arguments = ("--label-field", "label", "--folds", 2, "--confusion", "c.tsv", "-o", "m.npz")
    scores = [line.split("\t") for line in cli("train-classifier", table, *arguments).splitlines()]
    assert [row[0] for row in scores] == ["ham", "spam", "accuracy", "macro average"]
    confusion = [line.split("\t") for line in (cli.folder / "c.tsv").read_text().splitlines()]
    assert [sum(map(int, row[1:])) for row in confusion[1:]] == [int(row[-1]) for row in scores[:2]]
    label, probability, terms = cli("classify", "m.npz", "--explain", 1, stdin="free prize\n").split("\t")
    assert (label, float(probability) > 0.9, "(+" in terms) == ("spam", True, True)
    assert "accuracy\t1.0000" in cli("evaluate", "m.npz", table)
    assert nlpkit.info(cli.folder / "m.npz")["classes"] == ["ham", "spam"]


def test_the_confusion_matrix_as_a_plot(tmp_path):
    pytest.importorskip("matplotlib")
    nlpkit.cross_validate(TEXTS, LABELS, folds=2, confusion=tmp_path / "c.png")
    assert (tmp_path / "c.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture(scope="module", params=["word", "char", "vectors", "lsa"])
def stored(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("classifier")
    (folder / "v.txt").write_text("cash 1 0\nlunch 0 1\n")
    options = {"vectors": {"vectors": folder / "v.txt"}, "lsa": {}}.get(
        request.param, {"analyzer": request.param}
    )
    input = nlpkit.vectorize(TEXTS, method="lsa", dim=2) if request.param == "lsa" else TEXTS
    nlpkit.train_classifier(input, [1, 2, 1, 2], bins=2, **options).save(folder / "m.npz")
    return folder / "m.npz"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=50)
@given(st.data())
def test_a_tampered_model_works_or_is_refused(stored, tamper, data):
    path = tamper(stored, data.draw)
    with suppress(NlpkitError):
        nlpkit.info(path)
        assert len(labels_of(path, TEXTS, threads=1)) == 4
        list(nlpkit.classify(path, TEXTS, explain=2, threads=1))
        nlpkit.load_classifier(path).class_terms()


def sms_rows(data):
    lines = (data / "labelled/sms_spam/SMSSpamCollection").read_bytes().decode().split("\n")[:-1]
    return [line.split("\t", 1) for line in lines]


def news_rows(data):
    with (data / "labelled/ag_news/test.csv").open(encoding="utf-8", newline="") as file:
        return [(label, f"{title} {description}") for label, title, description in csv.reader(file)]


@pytest.mark.parametrize(("read", "floor"), [(sms_rows, 0.979), (news_rows, 0.895)])
def test_default_accuracy_and_calibration_on_real_data(data, read, floor):
    rows = read(data)
    labels, texts = zip(*(row for i, row in enumerate(rows) if i % 5 != 4), strict=True)
    gold, new = zip(*rows[4::5], strict=True)
    answers = list(nlpkit.classify(nlpkit.train_classifier(texts, labels), new))
    accuracy = np.mean([row["label"] == label for row, label in zip(answers, gold, strict=True)])
    assert accuracy >= floor
    assert np.mean([row["probability"] for row in answers]) == pytest.approx(accuracy, abs=0.03)
