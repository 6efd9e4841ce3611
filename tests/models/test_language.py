import gzip
import itertools
import json
import math
from collections import Counter
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nlpkit
from nlpkit import NlpkitError, UsageError

TEXTS = ["the cat sat .", "the cat ran .", "the dog sat .", "a cat sat down ."]
ARPA = """\
\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-1	<unk>
-99	<s>	-0.5
-0.7	</s>
-0.4	a	-0.25
-0.6	b

\\2-grams:
-0.2	a b
-0.1	<s> a	-0.125
-0.3	b </s>

\\3-grams:
-0.05	<s> a a

\\end\\
"""


def zipf_texts(count, seed=0):
    random = np.random.default_rng(seed)
    return [" ".join(f"w{n}" for n in random.zipf(1.4, random.integers(1, 9)) % 500) for _ in range(count)]


def scores(model, texts, **options):
    return [row["log10_probability"] for row in nlpkit.evaluate(model, texts, per_document=True, **options)]


def textbook_kneser_ney(texts, order):
    """P(word | context), straight from Chen and Goodman's formulas."""
    lines = [("<s>", *text.split(), "</s>") for text in texts]
    seen = Counter(
        line[i : i + n] for line in lines for n in range(1, order + 1) for i in range(len(line) - n + 1)
    )
    del seen["<s>",]
    preceded = Counter(ngram[1:] for ngram in seen)
    counts = {ngram: preceded[ngram] or seen[ngram] for ngram in seen}

    @cache
    def discount(length, count):
        n = Counter(each for ngram, each in counts.items() if len(ngram) == length)
        k = min(count, 3)
        return k and k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]

    def probability(context, word):
        lower = (
            probability(context[1:], word) if context else 1 / (1 + sum(len(each) == 1 for each in counts))
        )
        following = [each for ngram, each in counts.items() if ngram[:-1] == context]
        if not following:
            return lower
        count, length = counts.get((*context, word), 0), len(context) + 1
        saved = sum(discount(length, each) for each in following)
        return (count - discount(length, count) + saved * lower) / sum(following)

    return probability


@pytest.mark.parametrize("order", [1, 2, 3])
def test_scores_follow_the_textbook(order):
    texts, new = zipf_texts(600), [*zipf_texts(8, seed=1), "w1 unseen w2"]
    probability = textbook_kneser_ney(texts, order)
    lines = [("<s>", *text.split(), "</s>") for text in new]
    expected = [
        sum(math.log10(probability(line[max(0, i - order + 1) : i], line[i])) for i in range(1, len(line)))
        for line in lines
    ]
    assert scores(nlpkit.train_lm(texts, order=order), new) == pytest.approx(expected, abs=1e-4)


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.sampled_from(["a", "b", "c", "<s>", "</s>", "<unk>"]), max_size=6), max_size=6),
    st.integers(1, 4),
    st.sampled_from(["kneser-ney", "none"]),
    st.integers(1, 2),
)
def test_every_distribution_sums_to_one(tmp_path_factory, lines, order, smoothing, min_count):
    options = {"order": order, "smoothing": smoothing, "min_count": min_count, "tokenized": True}
    trained = nlpkit.train_lm(["a a", *map(" ".join, lines)], threads=1, **options)
    trained.save(path := tmp_path_factory.getbasetemp() / "sums.arpa")
    for model in (trained, nlpkit.load_language_model(path)):
        for history in itertools.product(range(len(model.words)), repeat=order - 1):
            assert model.distribution(history).sum() == pytest.approx(1, abs=1e-5)


def test_plain_counts():
    model = nlpkit.train_lm(TEXTS, order=2, smoothing="none")
    assert dict(nlpkit.next_words(model, "the")) == pytest.approx({"cat": 2 / 3, "dog": 1 / 3})
    assert nlpkit.perplexity(model, ["the sat"])["perplexity"] == math.inf


def test_an_arpa_file_scored_by_hand(cli):
    path = cli.write("m.arpa", ARPA)
    assert scores(path, ["a b", "a a", "", "z"]) == pytest.approx([-0.725, -1.1, 0, -2.2])
    row = nlpkit.perplexity(path, ["z"])
    assert (row["tokens"], row["unknown"]) == (2, 1)
    assert (row["perplexity"], row["perplexity_known"]) == pytest.approx((10**1.1, 10**0.7))


def test_a_foreign_model_s_case_is_matched_only_for_raw_text(cli):
    path = cli.write("m.arpa", ARPA)
    assert [nlpkit.perplexity(path, ["A"], tokenized=given)["unknown"] for given in (False, True)] == [0, 1]


@pytest.mark.parametrize(
    "content",
    [
        ARPA.replace("\n", "\r\n").encode("utf-8-sig"),
        ARPA.encode("utf-16"),
        ARPA.replace("\t", "  ").rstrip(),
        "Made by another tool\n\n" + ARPA.replace("1=", " 1=   "),
        ARPA.replace("<unk>", "<UNK>"),
        ARPA.upper(),
        gzip.compress(ARPA.encode()),
    ],
    ids=range(7),
)
def test_arpa_files_as_tools_write_them(cli, content):
    assert scores(cli.write("m.arpa", content), ["a b", "z"]) == pytest.approx([-0.725, -2.2])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\", "", "cut short"),
        ("2=3", "2=4", "declares 4 2-grams, but holds 3"),
        ("-0.2\ta b", "x\ta b", "line 14: expected a log probability, 2 words"),
        ("-0.2\ta b", "0.2\ta b", "line 14: the log probability is above 0"),
        ("a b", "a z", "line 14: one of its words is not among the 1-grams"),
        ("<s> a a", "b a a", "line 19: its first 2 words are not among the 2-grams"),
        ("b </s>", "a b", "2-grams twice"),
        ("2=3", "2=9999999999", "limits"),
        ("\\data\\", "", "not a language model"),
    ],
)
def test_faults_in_arpa_files_are_named(cli, old, new, message):
    with pytest.raises(NlpkitError, match=message):
        nlpkit.load_language_model(cli.write("m.arpa", ARPA.replace(old, new)))


def exercise(path):
    with suppress(NlpkitError):
        model = nlpkit.load_language_model(path)
        nlpkit.perplexity(model, ["a a b z the cat sat"], threads=1)
        nlpkit.generate(model, "a", seed=0, max_words=5)
        nlpkit.next_words(model, "the cat")
        model.save(path.with_name("copy.arpa"))


PIECES = [
    "",
    "\n",
    "\t",
    "a",
    "b",
    "<s>",
    "0",
    "99",
    "nan",
    "-inf",
    "1e999",
    "\\2-grams:",
    "\\end\\",
    "ngram 1=0",
]


@given(
    st.lists(st.tuples(st.integers(0, len(ARPA)), st.integers(0, 20), st.sampled_from(PIECES)), max_size=3)
)
def test_an_edited_arpa_file_works_or_is_refused(tmp_path_factory, edits):
    text = ARPA
    for start, length, piece in edits:
        text = text[:start] + piece + text[start + length :]
    (path := tmp_path_factory.getbasetemp() / "edited.arpa").write_text(text)
    exercise(path)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    nlpkit.train_lm(TEXTS).save(path := tmp_path_factory.mktemp("language") / "m.npz")
    return path


@given(st.data())
def test_a_tampered_model_works_or_is_refused(stored, tamper, data):
    exercise(tamper(stored, data.draw))


@pytest.mark.parametrize("name", ["m.npz", "m.arpa", "m.arpa.gz"])
def test_saving_keeps_the_scores_and_the_text_options(tmp_path, name):
    model = nlpkit.train_lm(zipf_texts(300), order=4, lowercase=True, split_sentences=True)
    model.save(tmp_path / name)
    new = ["W1 w2. W3 w1", *zipf_texts(20, seed=1)]
    assert scores(tmp_path / name, new) == scores(model, new)
    assert nlpkit.perplexity(tmp_path / name, ["W1! W2"])["tokens"] == 5
    assert nlpkit.info(tmp_path / name)["order"] == 4


@pytest.mark.parametrize(("order", "min_count"), [(2, 1), (3, 2), (5, 1)])
def test_kenlm_scores_our_arpa_file_as_we_do(tmp_path, order, min_count):
    kenlm = pytest.importorskip("kenlm")
    model = nlpkit.train_lm(
        [*zipf_texts(2000), "naïve 猫 \\ #"], order=order, min_count=min_count, tokenized=True
    )
    model.save(tmp_path / "m.arpa")
    peer, new = kenlm.Model(str(tmp_path / "m.arpa")), [*zipf_texts(300, seed=1), "w1 unseen naïve 猫"]
    assert scores(model, new, tokenized=True) == pytest.approx(list(map(peer.score, new)), abs=1e-4)


def test_sampling_follows_the_distribution_and_the_seed():
    model = nlpkit.train_lm(TEXTS, tokenized=True)
    options = {"samples": 3000, "max_words": 1, "seed": 1, "tokenized": True}
    texts = nlpkit.generate(model, "the", **options)
    assert texts == nlpkit.generate(model, "the", **options)
    expected, drawn = dict(nlpkit.next_words(model, "the", 99, tokenized=True)), Counter(texts)
    for word, probability in expected.items():
        share = drawn["the" if word == "</s>" else f"the {word}"] / len(texts)
        assert share == pytest.approx(probability / sum(expected.values()), abs=0.03)
    assert set(nlpkit.generate(model, "the", top_k=2, **options)) == {"the cat", "the dog"}
    assert set(nlpkit.generate(model, "the", top_p=0.1, **options)) == {"the cat"}


def test_generated_text_is_spaced_as_prose():
    text = 'He said, "I don\'t know (yet)."'
    assert nlpkit.generate(nlpkit.train_lm([text] * 3), "He", temperature=0) == [text]


def test_bad_training_input_is_named():
    with pytest.raises(NlpkitError, match="no words"):
        nlpkit.train_lm(["", " "])
    with pytest.raises(NlpkitError, match="Lower --min-count"):
        nlpkit.train_lm(TEXTS, min_count=9)
    with pytest.raises(UsageError, match="each line is a sequence"):
        nlpkit.train_lm(TEXTS, tokenized=True, split_sentences=True)


def test_the_commands(cli):
    cli("train-lm", "-o", "m.npz", "-o", "m.arpa", stdin="\n".join(TEXTS))
    assert cli("generate", "m.arpa", "the", "--temperature", 0) == "the cat sat.\n"
    model = (cli.folder / "m.npz").read_bytes()
    assert cli("generate", "-", "the", "--suggest", 1, stdin=model).startswith("the\tcat\t0.")
    assert json.loads(cli("evaluate", "m.arpa", "--json", stdin="the owl sat."))["unknown"] == 1
