import itertools
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nlpkit
from nlpkit import NlpkitError, UsageError
from nlpkit.io.conll import read_conll
from nlpkit.io.source import Source
from nlpkit.models.tagging.chain import expect, viterbi
from nlpkit.models.tagging.spans import entity_spans


def sentences(*texts):
    return [tuple(zip(*(token.split("/") for token in text.split()), strict=True)) for text in texts]


@pytest.fixture(scope="module")
def entities(samples):
    return nlpkit.train_tagger(samples / "tagged.conll")


@given(st.integers(1, 4), st.integers(0, 99))
def test_viterbi_and_forward_backward_match_a_list_of_all_paths(length, seed):
    random = np.random.default_rng(seed)
    scores, transitions = (random.normal(0, 2, shape).astype(np.float32) for shape in [(length, 3), (4, 4)])
    paths = np.array(list(itertools.product(range(3), repeat=length)))
    edged = np.pad(paths, ((0, 0), (1, 1)), constant_values=3)
    totals = scores[range(length), paths].sum(1) + transitions[edged[:, :-1], edged[:, 1:]].sum(1)
    best = np.empty(length, np.int32)
    viterbi(scores.copy(), np.array([0, length]), transitions, best)
    assert best.tolist() == paths[totals.argmax()].tolist()

    shares = np.exp(totals) / np.exp(totals).sum()
    pairs, expected_pairs = np.empty((4, 4), np.float32), np.zeros((4, 4))
    np.add.at(expected_pairs, (edged[:, :-1], edged[:, 1:]), shares[:, None])
    expect(scores, transitions, pairs)
    np.testing.assert_allclose(scores, [np.bincount(tags, shares) for tags in paths.T], atol=1e-4)
    np.testing.assert_allclose(pairs, expected_pairs, atol=1e-4)


@pytest.mark.parametrize("method", ["hmm", "crf"])
def test_context_and_suffixes_decide(tmp_path, method):
    training = sentences(
        *("the/D run/N", "we/P run/V", "the/D walk/N", "we/P walk/V", "slowly/R", "gladly/R", "kindness/N"),
        *("sadly/R", "darkness/N", "fitness/N"),
    )
    nlpkit.train_tagger(training, method=method).save(tmp_path / "m.npz")
    tags = nlpkit.load_tagger(tmp_path / "m.npz").tag(
        [["the", "run"], ["we", "run"], [], ["oddly"], ["oddness"]]
    )
    assert tags == [["D", "N"], ["P", "V"], [], ["R"], ["N"]]


def test_word_vectors_reach_words_that_training_lacked(cli):
    vectors = cli.write("v.txt", "abc 1 0\ndef 1 0.1\nghi 0 1\njkl 0.1 1\nmno 1 0\npqr 0 1\n")
    nlpkit.train_tagger(sentences("abc/X", "def/X", "ghi/Y", "jkl/Y"), vectors=vectors).save(
        cli.folder / "m.npz"
    )
    vectors.unlink()
    assert nlpkit.load_tagger(cli.folder / "m.npz").tag([["Mno"], ["pqr"]]) == [["X"], ["Y"]]


def test_raw_text_gives_sentences_and_entities(entities):
    _, text = texts = ["", "Ça marche. Marie Curie moved to Paris."]
    empty, document = nlpkit.tag(entities, texts)
    assert (empty["tokens"], document["document"], document["sentences"]) == ([], 2, [[0, 3], [3, 9]])
    found = [row for row in nlpkit.find_entities(texts, entities) if row["start"] > 10]
    assert [(row["document"], row["type"], text[row["start"] : row["end"]]) for row in found] == [
        (2, "PER", "Marie Curie"),
        (2, "LOC", "Paris"),
    ]
    assert document["entities"][-1] == {"start": 32, "end": 37, "type": "LOC", "text": "Paris"}


ODD_TEXT = st.text(
    st.sampled_from("aA.n't’ \t\xa0\u2028\u200b\u200d\u0301\xad猫。🍵-$3\x1c\x85\ufeff"), max_size=25
)


@given(st.lists(ODD_TEXT, max_size=3), st.booleans())
def test_each_token_is_the_text_at_its_offsets(entities, texts, tokenized):
    for text, document in zip(
        texts, nlpkit.tag(entities, texts, tokenized=tokenized, threads=1), strict=True
    ):
        assert [text[start:end] for start, end in document["offsets"]] == document["tokens"]
        assert len(document["tags"]) == len(document["tokens"])


def test_an_endless_sentence_is_tagged_to_its_end(entities):
    tags = entities.tag([["moved", "to", "Paris", "in"] * 3000])[0]
    assert tags[2::4] == ["B-LOC"] * 3000


@pytest.mark.parametrize(
    ("tags", "spans"),
    [
        ("B-X I-X B-X O | O", [(0, 1, "X"), (2, 2, "X")]),
        ("I-X I-Y I-Y | I-Y", [(0, 0, "X"), (1, 2, "Y"), (3, 3, "Y")]),
        ("B-X E-X I-X S-X | U-X", [(0, 1, "X"), (2, 2, "X"), (3, 3, "X"), (4, 4, "X")]),
        ("B I O | B_X L_X", [(0, 1, ""), (3, 4, "X")]),
    ],
)
def test_entity_schemes(tags, spans):
    first, second = map(str.split, tags.split("|"))
    names, numbers = np.unique(first + second, return_inverse=True)
    assert entity_spans(numbers, np.array([0, len(first), len(numbers)]), names.tolist()) == spans


def test_entities_are_scored_by_exact_spans(entities):
    gold = "Marie B-PER\nCurie O\nmoved O\nto O\nParis B-LOC\nin O\n1891 O\n. O\n"
    scores = {row["label"]: row["f1"] for row in nlpkit.evaluate(entities, [gold])}
    assert scores == {"LOC": 1, "PER": 0, "all entities": 0.5, "macro average": 0.5}


@pytest.mark.parametrize(
    ("input", "message"),
    [
        (sentences("a/X b/X"), "only 'X'"),
        ([(["a", "b"], ["X"])], "Sentence 1 is not"),
        ([([], [])], "no tagged sentences"),
    ],
)
def test_bad_sentences_are_named(input, message):
    with pytest.raises(NlpkitError, match=message):
        nlpkit.train_tagger(input)


def test_threads_learn_alike_and_a_seed_fixes_the_bytes(tmp_path):
    sentences = [
        ([f"w{n % 97}", "can", f"v{n % 89}"], ["N", "M", "V"]) if n % 2 else (["the", "can"], ["D", "N"])
        for n in range(2000)
    ]
    tagger = nlpkit.train_tagger(sentences, epochs=2, threads=4)
    assert tagger.tag([["w3", "can", "v5"], ["the", "can"]]) == [["N", "M", "V"], ["D", "N"]]
    for threads in (1, 4):
        nlpkit.train_tagger(sentences, epochs=2, threads=threads, seed=3).save(tmp_path / f"{threads}.npz")
    assert (tmp_path / "1.npz").read_bytes() == (tmp_path / "4.npz").read_bytes()


def test_the_commands(cli, samples):
    gold = samples / "tagged.conll"
    cli("train-tagger", gold, "--tag-column", 2, "-o", "pos.npz")
    nlpkit.train_tagger(gold, tag_column=2).save(cli.folder / "again.npz")
    assert (cli.folder / "pos.npz").read_bytes() == (cli.folder / "again.npz").read_bytes()
    assert cli("tag", "pos.npz", stdin="Marie moved.\n\n") == "Marie\tPROPN\nmoved\tVERB\n.\tPUNCT\n\n"
    assert json.loads(cli("tag", "--model", "pos.npz", "--json", stdin="to Paris"))["offsets"] == [
        [0, 2],
        [3, 8],
    ]
    cli("tag", "pos.npz", gold, "-o", "tagged.conllu")
    assert list(read_conll(Source((str(cli.folder / "tagged.conllu"),)))) == list(
        read_conll(Source((str(gold),)), "2")
    )
    assert cli("tag", stdin="none\nup 4%\n") == "2\t3\t5\tPERCENT\t4%\n"
    assert "PROPN" in nlpkit.info(cli.folder / "pos.npz")["tags"]
    with pytest.raises(UsageError, match="BIO"):
        nlpkit.find_entities(["a"], cli.folder / "pos.npz")


@pytest.fixture(scope="module", params=["hmm", "crf"])
def stored(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    (folder / "v.txt").write_text("a 1 0\nb 0 1\n")
    options = {"vectors": folder / "v.txt"} if request.param == "crf" else {"method": "hmm"}
    nlpkit.train_tagger(sentences("a/B-X b/O"), **options).save(folder / "m.npz")
    return folder / "m.npz"


@given(st.data())
def test_a_tampered_model_works_or_is_refused(stored, tamper, data):
    path = tamper(stored, data.draw)
    with suppress(NlpkitError):
        nlpkit.info(path)
        assert len(next(nlpkit.tag(path, ["a b c"], threads=1))["tags"]) == 3
        nlpkit.evaluate(path, ["a B-X\nb O"])


@pytest.mark.parametrize(("method", "floor"), [("hmm", 0.92), ("crf", 0.955)])
def test_parts_of_speech_on_real_data(data, method, floor):
    model = nlpkit.train_tagger(data / "ud/en_ewt-ud-train.conllu.xz", method=method)
    assert nlpkit.evaluate(model, data / "ud/en_ewt-ud-test.conllu.xz")[-2]["f1"] >= floor


def test_entities_on_real_data(data):
    model = nlpkit.train_tagger(data / "labelled/wnut17/wnut17train.conll")
    row = nlpkit.evaluate(model, data / "labelled/wnut17/emerging.test.annotated")[-2]
    assert (row["support"], row["f1"] >= 0.2) == (1079, True)
