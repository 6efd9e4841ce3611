import json
import re
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nlpkit
from nlpkit import NlpkitError, WordVectors
from nlpkit.embeddings import neighbours
from nlpkit.embeddings.ngram_hash import ngram_buckets
from nlpkit.embeddings.subwords import Subwords
from nlpkit.runtime.strings import Strings
from nlpkit.text.options import TextOptions

PETS = "cat 1 0 0\ncats 1 0 1\ndog 0 1 0\ndogs 0 1 1\nmud 1 1 -1\n"


def random_vectors(words, dim=8, **details):
    words = [f"w{i}" for i in range(words)] if isinstance(words, int) else words.split()
    return WordVectors(
        words, np.random.default_rng(0).normal(size=(len(words), dim)).astype(np.float32), **details
    )


@pytest.fixture(scope="module")
def pair(gensim):
    vectors = random_vectors(3000, 20)
    peer = gensim.models.KeyedVectors(20)
    peer.add_vectors(vectors.words, vectors.matrix)
    return vectors, peer


def assert_same(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert [score for _, score in ours] == pytest.approx([score for _, score in theirs], abs=1e-5)


def test_neighbours_match_gensim(pair):
    vectors, peer = pair
    queries = vectors.words[::5]
    for query, answer in zip(queries, nlpkit.similar(vectors, queries, top=4), strict=True):
        assert_same(answer, peer.most_similar(query, topn=4))
    assert_same(
        nlpkit.similar(vectors, "w1", plus="w2", minus=["w3", "w4"]),
        peer.most_similar(["w1", "w2"], ["w3", "w4"]),
    )
    assert_same(nlpkit.similar(vectors, "w1 w2"), peer.most_similar(["w1", "w2"]))
    assert_same(nlpkit.similar(vectors, "w900", restrict=50), peer.most_similar("w900", restrict_vocab=50))
    assert_same(nlpkit.similar(vectors, vectors["w7"] * 3), peer.similar_by_vector(vectors["w7"]))


@pytest.mark.filterwarnings("ignore:Call to deprecated")
@pytest.mark.parametrize("distinct_words", [6, 3000])
def test_analogies_match_gensim(pair, distinct_words):
    vectors, peer = pair
    random = np.random.default_rng(0)
    triples = [[f"w{i}" for i in random.choice(distinct_words, 3, replace=False)] for _ in range(40)]
    for method, ask in (("add", peer.most_similar), ("mul", peer.most_similar_cosmul)):
        for (a, b, c), answer in zip(triples, nlpkit.analogies(vectors, triples, method=method), strict=True):
            assert_same(answer, ask([b, c], [a]))


def test_pairs_and_the_odd_one_match_gensim(pair):
    vectors, peer = pair
    assert nlpkit.similarity(vectors, "w1", "w2") == pytest.approx(peer.similarity("w1", "w2"), abs=1e-6)
    for first in range(20):
        group = vectors.words[first : first + 4]
        assert nlpkit.odd_one_out(vectors, group) == peer.doesnt_match(group)


@given(st.lists(st.integers(0, 4), min_size=1, max_size=60), st.integers(1, 70), st.integers(1, 9))
def test_tiles_give_a_stable_sort(monkeypatch, kinds, top, tile):
    monkeypatch.setattr(neighbours, "_TILE_WORDS", tile)
    matrix = np.float32([[1, 0], [0, 2], [-4, 0], [0, -1], [0, 0]])[kinds]
    ranker = neighbours.Neighbours(WordVectors(list(map(str, range(len(kinds)))), matrix))
    rows, _ = ranker.nearest(np.eye(2, dtype=np.float32), top)
    assert rows.tolist() == np.argsort(-np.sign(matrix.T), kind="stable")[:, :top].tolist()


def test_answers_can_be_held_to_a_list_or_a_score(pair, tmp_path, caplog):
    vectors, _ = pair
    everything = nlpkit.similar(vectors, "w1", top=10**9)
    assert len(everything) == 2999
    (tmp_path / "list").write_bytes(b"\xef\xbb\xbfW5\r\n\r\nw1\r\nw2999\r\nnope\r\n")
    expected = [each for each in everything if each[0] in ("w5", "w2999")]
    assert_same(nlpkit.similar(vectors, "w1", within=tmp_path / "list"), expected)
    assert_same(nlpkit.similar(vectors, "w1", within={"w5", "w2999"}), expected)
    (tmp_path / "counted").write_text("w5 120\nw2999\t7\n")
    assert_same(nlpkit.similar(vectors, "w1", within=tmp_path / "counted"), expected)
    assert "lacks 1 word, such as 'nope'" in caplog.text
    assert_same(
        nlpkit.similar(vectors, "w1", top=99, min_score=0.6), [each for each in everything if each[1] >= 0.6]
    )
    with pytest.raises(NlpkitError, match="no word of the list"):
        nlpkit.similar(vectors, "w1", within=["nope"])


def test_zero_and_extreme_vectors_give_no_nan():
    vectors = WordVectors(
        ["a", "zero", "huge", "tiny"], np.float32([[1, 0], [0, 0], [3e30, 4e30], [4e-30, 3e-30]])
    )
    assert_same(nlpkit.similar(vectors, "a"), [("tiny", 0.8), ("huge", 0.6), ("zero", 0)])
    with pytest.raises(NlpkitError, match="all zeros"):
        nlpkit.similar(vectors, "zero")
    with pytest.raises(NlpkitError, match="cancel out"):
        nlpkit.similar(vectors, "a", minus="a")


@pytest.mark.parametrize(
    ("text", "typed", "found"),
    [
        (None, "Apple", "Apple"),
        (None, "OSLO", "oslo"),
        (None, "New York", "new_york"),
        (TextOptions(lowercase=True, drop_punct=True), "Oslo!", "oslo"),
        (TextOptions(lowercase=True, stem=True), "Running", "run"),
    ],
)
def test_a_query_is_normalised_as_in_training(text, typed, found):
    vectors = random_vectors("apple Apple oslo new_york run", text=text)
    assert np.array_equal(vectors[typed], vectors.matrix[vectors.index[found]])


def test_a_cased_model_suggests_the_other_case_and_a_dropped_word_is_explained():
    with pytest.raises(NlpkitError, match="Did you mean 'oslo'"):
        random_vectors("oslo", text=TextOptions())["Oslo"]
    with pytest.raises(NlpkitError, match="left out by the text options"):
        random_vectors("oslo", text=TextOptions(remove_stopwords=True))["the"]
    with pytest.raises(NlpkitError, match="Did you mean 'necessary'"):
        random_vectors("necessary")["neccesary"]


def test_an_unknown_word_gets_suggestions_and_the_batch_goes_on(cli):
    nlpkit.save_vectors(
        random_vectors("also oslo bergen", text=TextOptions(lowercase=True)), cli.folder / "v.npz"
    )
    result = cli.run("similar", "v.npz", "-n", 1, stdin="Oslo\nolso\n\nbergen\n")
    assert result.returncode == 1
    assert [line.split("\t")[0] for line in result.stdout.splitlines()] == ["Oslo", "bergen"]
    assert "Reading 'Oslo' as 'oslo'" in result.stderr
    assert "Did you mean 'oslo'" in result.stderr
    assert "1 of 3 queries" in result.stderr


def test_a_batch_with_no_answer_leaves_the_output_alone(cli):
    cli.write("v.txt", PETS)
    old = cli.write("out.tsv", "old")
    assert "three words" in cli.fails("analogy", "v.txt", "-o", "out.tsv", stdin="cat cats\ncat cats owl\n")
    assert old.read_text() == "old"
    cli.fails("analogy", "v.txt", "cat", "cats", status=2)


def test_subword_answers_are_marked_and_noise_is_refused(cli):
    vectors = random_vectors("walk talk")
    used = np.unique(ngram_buckets(Strings.from_list(vectors.words), 3, 6, 2_000_000)[0])
    vectors.subwords = Subwords(3, 6, 2_000_000, used, random_vectors(len(used)).matrix)
    nlpkit.save_vectors(vectors, cli.folder / "v.npz")
    result = cli.run("similar", "v.npz", "walk", "walking", "žžžž", "--json", "-q", "-n", 1)
    assert [json.loads(line)["out_of_vocabulary"] for line in result.stdout.splitlines()] == [False, True]
    assert "'walking' is out of vocabulary" in result.stderr
    assert "none of its n-grams was trained" in result.stderr
    assert result.returncode == 1


def test_the_random_rows_of_an_outside_model_are_no_answer(tmp_path):
    vectors = random_vectors("walk talk")
    vectors.subwords = Subwords(
        3, 6, 50_000, np.arange(50_000, dtype=np.int32), random_vectors(50_000).matrix
    )
    nlpkit.save_vectors(vectors, tmp_path / "m.bin", "fasttext")
    nlpkit.convert(tmp_path / "m.bin", tmp_path / "m.npz")
    for name in ("m.bin", "m.npz"):
        assert nlpkit.similar(tmp_path / name, "walking")
        with pytest.raises(NlpkitError, match="none of its n-grams"):
            nlpkit.similar(tmp_path / name, "žžžž")


def test_analogies_on_stdin_give_only_results_and_end(cli):
    cli.write("v.txt", PETS)
    result = cli.run("analogy", "v.txt", stdin="cat cats dog\n")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines()[0] == "cat\tcats\tdog\tdogs\t0.9586"
    assert [line.split("\t")[3] for line in result.stdout.splitlines()] == ["dogs", "mud"]


def test_pair_and_odd_one_commands(cli):
    cli.write("v.txt", PETS)
    assert cli("similarity", "v.txt", "cat", "cats") == "cat\tcats\t0.7071\n"
    cli.write("groups.txt", "cat cats dog\n")
    assert cli("odd-one-out", "v.txt", "--queries", "groups.txt").split("\t")[:2] == ["cat cats dog", "dog"]


def test_a_slow_pipe_is_answered_line_by_line(cli):
    command = [*cli.program, "similar", cli.write("v.txt", PETS), "-n", "1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for word in (b"cat", b"dog"):
            process.stdin.write(word + b"\n")
            assert process.stdout.readline().split()[:2] == [word, word + b"s"]
    assert process.returncode == 0


def test_querying_an_npz_loads_no_compiler(cli):
    vectors = random_vectors("oslo bergen", text=TextOptions(lowercase=True, drop_punct=True))
    nlpkit.save_vectors(vectors, cli.folder / "v.npz")
    result = cli.run("similar", "v.npz", "Oslo", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.stdout.startswith("Oslo\tbergen")
    assert set(re.findall(r"\| +(numpy|numba|scipy)$", result.stderr, re.MULTILINE)) == {"numpy"}
