import json
import random
import re

import pytest
import tokenizers

import nlpkit

METHODS = ["bpe", "wordpiece", "unigram"]
SAMPLES = ["The lower newest bakers, walking.", "", "née\tcafe\u0301 猫  \vdone"]


@pytest.fixture(scope="module")
def texts():
    """Made-up words, many of them equally frequent, so that ties abound."""
    rng = random.Random(0)
    syllables = [first + second for first in "bdklmnrstwT" for second in ("a", "e", "i", "ow", "é")]
    words = ["".join(rng.choices(syllables, k=rng.randint(1, 4))) for _ in range(1500)]
    return [" ".join(rng.choices(words, k=12)) + "." for _ in range(600)]


@pytest.mark.parametrize("size", [150, 1200])
@pytest.mark.parametrize("method", METHODS)
def test_training_gives_the_same_bytes_and_the_librarys_tokens(tmp_path, texts, method, size):
    paths = [tmp_path / f"{run}.json" for run in range(3)]
    for path in paths:
        nlpkit.train_tokenizer(texts, path, method=method, vocab_size=size)
    assert len({path.read_bytes() for path in paths}) == 1

    library = tokenizers.Tokenizer.from_file(str(paths[0]))
    assert size / 2 < library.get_vocab_size() <= size
    samples = SAMPLES + texts[:20]
    encodings = library.encode_batch(samples, add_special_tokens=False)
    expected = [[library.id_to_token(i) for i in encoding.ids] for encoding in encodings]
    assert list(nlpkit.tokenize(samples, model=paths[0])) == expected
    assert [[span[0] for span in spans] for spans in nlpkit.token_spans(samples, model=paths[0])] == expected
    assert sum(map(len, expected[3:])) < sum(map(len, texts[:20])) * 0.65


@pytest.mark.parametrize("method", ["bpe", "wordpiece"])
def test_the_librarys_trainer_learns_the_same_tokens(tmp_path, texts, method):
    rng = random.Random(1)
    marks = "aab▁É1²猫#$,«\u0301\u200d\xa0\x1c\x85\u3000 "
    texts = texts + ["".join(rng.choices(marks, k=30)) for _ in range(300)]
    nlpkit.train_tokenizer(texts, tmp_path / "t.json", method=method, vocab_size=2000, min_count=3)
    library = tokenizers.Tokenizer.from_file(str(tmp_path / "t.json"))
    ours = [token for token, _ in sorted(library.get_vocab().items(), key=lambda item: item[1])]
    ours = [token for token in ours if not re.fullmatch(r"<.+>|\[.+\]", token)]
    alphabet = [token for token in ours if len(token.removeprefix("##")) == 1]
    prefix = {"continuing_subword_prefix": "##"} if method == "wordpiece" else {}
    learner = tokenizers.Tokenizer(tokenizers.models.BPE())
    learner.normalizer, learner.pre_tokenizer = library.normalizer, library.pre_tokenizer
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=len(ours), min_frequency=3, special_tokens=alphabet, show_progress=False, **prefix
    )
    learner.train_from_iterator(texts, trainer)
    assert len(ours) > 1000 and ours == list(map(learner.id_to_token, range(learner.get_vocab_size())))


@pytest.mark.parametrize("method", ["bpe", "unigram"])
def test_unseen_characters_survive_as_bytes(tmp_path, texts, method):
    nlpkit.train_tokenizer(texts, tmp_path / "t.json", method=method, vocab_size=1000)
    library = tokenizers.Tokenizer.from_file(str(tmp_path / "t.json"))
    assert library.decode(library.encode("猫 bake 🍵!").ids) == "猫 bake 🍵!"


def test_lowercase_and_special_tokens_are_in_the_file(tmp_path, texts):
    nlpkit.train_tokenizer(texts, tmp_path / "tokenizer.json", lowercase=True, special_token=["<URL>"])
    upper, lower = nlpkit.tokenize(["BAKE <URL>", "bake <URL>"], model=tmp_path)
    assert upper == lower and upper[-1] == "<URL>"


def test_a_model_that_sees_spaces_gets_whole_lines_and_never_truncates(tmp_path, texts):
    library = tokenizers.ByteLevelBPETokenizer()
    library.train_from_iterator(texts, vocab_size=300, show_progress=False)
    expected = [library.encode(text).tokens for text in texts[:5]]
    library.enable_truncation(3)
    library.save(str(tmp_path / "t.json"))
    assert list(nlpkit.tokenize(texts[:5], model=tmp_path / "t.json")) == expected


@pytest.mark.parametrize(
    "documents, options, message",
    [(["", " "], {}, "no words"), (["abcdefgh"], {"vocab_size": 5}, "too small.*need 10")],
)
def test_training_that_cannot_work_is_refused(tmp_path, documents, options, message):
    with pytest.raises(nlpkit.NlpkitError, match=message):
        nlpkit.train_tokenizer(documents, tmp_path / "t.json", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("method", METHODS)
def test_a_tiny_text_and_a_huge_word_train(tmp_path, method):
    for text in ("a", "ab" * 20_000):
        nlpkit.train_tokenizer([text], tmp_path / "t.json", method=method)
        assert next(nlpkit.tokenize(["a"], model=tmp_path / "t.json"))[-1].endswith("a")


@pytest.mark.parametrize("content", [b"", b"\xff\xfe", json.dumps({"model": 1}).encode()])
def test_a_file_that_is_no_tokenizer_is_named(tmp_path, content):
    (tmp_path / "t.json").write_bytes(content)
    with pytest.raises(nlpkit.NlpkitError, match=r"t\.json is not a tokenizer"):
        nlpkit.tokenize(["a"], model=tmp_path / "t.json")


def test_a_pretrained_name():
    try:
        tokens = nlpkit.tokenize(["Unaffable\vcats"], model="google-bert/bert-base-uncased")
    except nlpkit.NlpkitError as error:
        pytest.skip(f"the hub cannot be reached: {error}")
    assert list(tokens) == [["una", "##ffa", "##ble", "cats"]]
