import gzip
import lzma
import pickle
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import nlpkit
from nlpkit import NlpkitError, UsageError, WordVectors, load_vectors, save_vectors
from nlpkit.embeddings.formats import load, rows
from nlpkit.embeddings.ngram_hash import ngram_buckets
from nlpkit.embeddings.subwords import Subwords
from nlpkit.io import container
from nlpkit.runtime.strings import Strings
from nlpkit.text.options import TextOptions

FORMATS = ("text", "glove", "binary", "npz", "fasttext")
FOX, HEN = np.float32([1, 0]).tobytes(), np.float32([0, 1]).tobytes()
letters = st.characters(exclude_categories=("Cs", "Cc", "Zs"), exclude_characters="\ufeff")
words = st.text(letters, min_size=1, max_size=9)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "v").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_vectors(tmp_path / "v", **options)

    return read


def subword_model(vocabulary=("fox", "hen", "éclair", "</s>"), buckets=500):
    random = np.random.default_rng(0)
    used = np.unique(ngram_buckets(Strings.from_list(vocabulary), 3, 6, buckets)[0])
    subwords = Subwords(3, 6, buckets, used, random.normal(size=(len(used), 4)).astype(np.float32))
    matrix = random.normal(size=(len(vocabulary), 4)).astype(np.float32)
    counts = np.arange(len(vocabulary), 0, -1) * 10
    training = {"method": "fasttext", "losses": [2.0, 1.0]}
    return WordVectors(list(vocabulary), matrix, counts, TextOptions(lowercase=True), subwords, training)


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=40)
@given(st.data())
def test_words_and_values_survive_every_format(tmp_path, format, data):
    finite = st.floats(width=32, allow_nan=False, allow_infinity=False)
    matrix = data.draw(arrays(np.float32, array_shapes(min_dims=2, max_dims=2, min_side=2), elements=finite))
    matrix[0, 0] = 0.5  # a binary row whose bytes are all printable is refused, as a faulty row of text
    vocabulary = data.draw(st.lists(words, min_size=len(matrix), max_size=len(matrix), unique=True))
    save_vectors(WordVectors(vocabulary, matrix), tmp_path / "v", format)
    loaded = load_vectors(tmp_path / "v")
    assert loaded.words == vocabulary
    assert loaded.matrix.tobytes() == matrix.tobytes()


def test_written_decimals_restore_any_float32_in_python_too(tmp_path):
    values = np.random.default_rng(0).integers(0, 2**32, 200_000, np.uint32).view(np.float32)
    edges = np.concatenate([2.0 ** np.arange(-149, 128), 10.0 ** np.arange(-45, 39)]).astype(np.float32)
    values = np.concatenate(
        [values[np.isfinite(values)], edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf)]
    )
    save_vectors(WordVectors([f"w{i}" for i in range(len(values))], values[:, None]), tmp_path / "v.txt")
    numbers = (tmp_path / "v.txt").read_text().split()[3::2]
    assert np.float32([float(each) for each in numbers]).tobytes() == values.tobytes()
    assert load_vectors(tmp_path / "v.txt").matrix.tobytes() == values.tobytes()


def test_short_decimals_stay_short(read, tmp_path):
    text = "1 8\nfox 0 -1 0.1 0.418 120.5 -0.00025 1e-05 3e+20\n"
    save_vectors(read(text), tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == text


@given(
    st.lists(
        st.from_regex(
            r"[+-]?([0-9]{1,12}(\.[0-9]{0,30})?|\.[0-9]{1,20})([eE][+-]?[01]?[0-9])?", fullmatch=True
        ),
        min_size=1,
    )
)
def test_numbers_are_read_as_python_reads_them(read, numbers):
    assert read("w " + " ".join(numbers)).matrix[0].tolist() == np.float32(list(map(float, numbers))).tolist()


@pytest.mark.parametrize(
    "content",
    [
        b"fox 1 0\nhen 0 1\n",
        b"2 2\nfox 1 0\nhen 0 1",
        b"\xef\xbb\xbf2 2\r\nfox 1.0 0.0 \r\n\r\nhen\t0\t1e0\r\n\r\n",
        b"\n  fox  1  0\nhen 0 +1\n",
        "2 2\r\nfox 1 0\r\nhen 0 1\r\n".encode("utf-16"),
        b"2 2\nfox " + FOX + b"hen " + HEN,
        b"2 2\nfox " + FOX + b"\nhen " + HEN + b"\n",
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_no_option_names_the_format(read, content, pack):
    vectors = read(pack(content))
    assert (vectors.words, vectors.matrix.tolist()) == (["fox", "hen"], [[1, 0], [0, 1]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"0 2\n", "no vectors"),
        (b"2 3\nfox 1 0 0\nhen 0.5\n", "line 3: expected 3 numbers after 'hen', but found 1"),
        (b"2 3\nfox 1\n\xc3\xa9 0 1 0\n", "line 2: expected 3 numbers"),
        (b"fox 1 0\n\nhen 0 1 5\n", "line 3: expected 2 numbers after 'hen', but found 3"),
        (b"3 2\nfox 1 0\n", "declares 3 rows, but found 1"),
        (b"999999999999999 2\nfox 1 0\n", "but found 1"),
        (b"1 999999999\nfox 1 0\n", "999,999,999 dimensions"),
        (b"1 2\nfox nan 0\n", "line 2: 'nan', in the row of 'fox', is not a finite"),
        (b"1 2\nfox 1 1e39\n", "'1e39'.* is not a finite"),
        (b"1 2\nfox 0,5 1\n", "'0,5', in the row of 'fox', is not a number"),
        (b"1 2\nfox 1-2 1\n", "'1-2'.* is not a number"),
        (b"fox,1,0\n", "spaces or tabs"),
        (b"0.5\t1\t0\n-1e-2\t0\t1\n", "numbers with no words"),
        (b"fox 1 0\rhen 0 1\r", r"only \\r"),
        (b"2 2\nfox " + FOX + b"hen " + HEN[:5], "ends inside row 2 of the 2"),
        (b"1 2\nfox " + np.float32([0, np.inf]).tobytes(), "row 1: 'fox' has non-finite"),
        (b"2 1\nfox " + FOX + b"hen " + HEN, "row 2: expected a word"),
        (pickle.dumps({"fox": [1, 0]}), "pickle"),
        (bytes(range(256)), "none of the vector formats"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(NlpkitError, match=message):
        read(content)


def test_rows_beyond_the_header_load_with_a_warning(read, caplog):
    assert read("1 2\nfox 1 0\nhen 0 1\n").words == ["fox", "hen"]
    assert "declares 1 row, but found 2" in caplog.text


def test_duplicates_and_cut_characters_load_with_a_warning(read, caplog):
    vectors = read(b"4 1\nfox 1\nfox 2\ncaf\xc3 3\na\xc2\xa0b\xc2\x85 4\n")
    assert (vectors.words, vectors.matrix.tolist()) == (["fox", "caf\\xc3", "a\xa0b\x85"], [[1], [3], [4]])
    assert "1 duplicate word" in caplog.text
    assert "not UTF-8" in caplog.text


def test_a_word_with_a_space_is_read_and_visibly_mapped(read, tmp_path, caplog):
    vectors = read("1 2\nice tea 1 0\n")
    assert vectors.words == ["ice tea"]
    assert "spaces inside" in caplog.text
    for name, word in (("v.txt", "ice_tea"), ("v.bin", "ice_tea"), ("v.npz", "ice tea")):
        save_vectors(vectors, tmp_path / name)
        assert load_vectors(tmp_path / name).words == [word]
    assert "'ice tea' to 'ice_tea'" in caplog.text
    with pytest.raises(NlpkitError, match="another word"):
        save_vectors(read("ice tea 1 0\nice_tea 0 1\n"), tmp_path / "v.txt")
    assert load_vectors(tmp_path / "v.txt").words == ["ice_tea"]


@pytest.mark.parametrize("format", FORMATS)
def test_chunk_edges_growth_and_limit_change_nothing(tmp_path, monkeypatch, format):
    matrix = np.random.default_rng(0).normal(size=(300, 7)).astype(np.float32)
    vectors = WordVectors([f"wörd{i}" for i in range(300)], matrix)
    monkeypatch.setattr(load, "_CHUNK_BYTES", 211)
    monkeypatch.setattr(rows, "CHUNK_VALUES", 50)
    monkeypatch.setattr(rows, "_FIRST_CAPACITY_BYTES", 100)
    save_vectors(vectors, tmp_path / "v.gz", format)
    for limit in (None, 1, 123, 999):
        loaded = load_vectors(tmp_path / "v.gz", limit)
        assert loaded.words == vectors.words[:limit]
        assert np.array_equal(loaded.matrix, matrix[:limit])


def test_a_fault_far_down_has_the_right_line(read, monkeypatch):
    monkeypatch.setattr(load, "_CHUNK_BYTES", 64)
    content = "".join(f"w{i} 1 2\n\n" for i in range(500)) + "bad 1\n"
    with pytest.raises(NlpkitError, match="line 1001:"):
        read(content)
    assert len(read(content, limit=500)) == 500


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=150)
@given(st.data())
def test_damage_gives_an_error_or_finite_vectors(tmp_path, read, format, data):
    save_vectors(subword_model(buckets=8), tmp_path / "sound", format)
    content = (tmp_path / "sound").read_bytes()
    junk = st.binary(max_size=4) | st.sampled_from(
        [b"\n", b" ", b"-", b"e", b".", b"\xff\xff\xff\x7f", b"9" * 40]
    )
    for _ in range(data.draw(st.integers(1, 3))):
        at, new = data.draw(st.integers(0, len(content))), data.draw(junk)
        content = content[:at] + new + content[at + data.draw(st.sampled_from([0, len(new), 10**6])) :]
    try:
        vectors = read(content)
    except NlpkitError:
        return
    assert len(vectors.matrix) == len(set(vectors.words)) == len(vectors) > 0
    assert np.isfinite(vectors.matrix).all()


def test_npz_keeps_everything_and_holds_no_pickle(tmp_path):
    vectors = subword_model()
    save_vectors(vectors, tmp_path / "v.npz")
    loaded = load_vectors(tmp_path / "v.npz")
    assert (loaded.text, loaded.training) == (vectors.text, vectors.training)
    assert loaded.counts.tolist() == vectors.counts.tolist()
    assert np.array_equal(loaded["foxes"], vectors["foxes"])
    assert not loaded.matrix.flags.owndata
    assert np.array_equal(np.load(tmp_path / "v.npz", allow_pickle=False)["vectors"], vectors.matrix)
    assert b'"format_version": 1' in zipfile.ZipFile(tmp_path / "v.npz").read("nlpkit.json")


def test_an_inconsistent_npz_is_refused(tmp_path):
    members = {"words": container.pack_words(["fox", "fox"]), "vectors": np.float32([[1, 0], [0, 1]])}
    container.save(tmp_path / "v.npz", "vectors", {"text": {"stem": "very"}, "training": {}}, members)
    with pytest.raises(NlpkitError, match="damaged"):
        load_vectors(tmp_path / "v.npz")


@pytest.mark.parametrize(
    ("vocabulary", "value"), [(["fox"], np.nan), (["f\nx"], 1), ([""], 1), (["fox", "hen"], 1)]
)
def test_nothing_unreadable_is_written(tmp_path, vocabulary, value):
    with pytest.raises(NlpkitError, match="Cannot write"):
        save_vectors(WordVectors(vocabulary, np.float32([[value]])), tmp_path / "v.txt")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("ngram", "bucket"), [("a", 2220), ("é", 1043777), ("<é>", 806231), ("猫", 1579279)])
def test_the_hash_extends_signs_as_fasttext_does(ngram, bucket):
    numbers, _ = ngram_buckets(Strings.from_list([ngram.strip("<>")]), len(ngram), len(ngram), 2_000_000)
    assert numbers.tolist() == [bucket]


@given(st.lists(words, max_size=5), st.integers(1, 4), st.integers(1, 7))
def test_ngram_buckets_match_gensim(gensim, vocabulary, min_n, max_n):
    numbers, offsets = ngram_buckets(Strings.from_list(vocabulary), min_n, max_n, 99_991)
    found = [sorted(numbers[offsets[i] : offsets[i + 1]].tolist()) for i in range(len(vocabulary))]
    assert found == [
        sorted(gensim.models.fasttext.ft_ngram_hashes(word, min_n, max_n, 99_991)) for word in vocabulary
    ]


@pytest.mark.parametrize(
    "name",
    [
        "euclidean_vectors.bin",
        "poincare_vectors.bin",
        "high_precision.kv.bin",
        "high_precision.kv.txt",
        "word2vec_pre_kv_c",
        "EN.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt",
        "test_glove.txt",
        "lee_fasttext.vec",
        "crime-and-punishment.vec",
        "toy-model.vec",
        "pang_lee_polarity_fasttext.vec",
    ],
)
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_real_files_load_as_in_gensim(gensim, data, name):
    path = data / "vectors" / name
    peer = gensim.models.KeyedVectors.load_word2vec_format(
        path, binary=name.endswith(".bin"), no_header="glove" in name, unicode_errors="backslashreplace"
    )
    vectors = load_vectors(path)
    assert vectors.words == peer.index_to_key
    assert np.array_equal(vectors.matrix, peer.vectors)


@pytest.mark.parametrize(
    "name", ["lee_fasttext", "lee_fasttext_new", "non_ascii_fasttext", "crime-and-punishment"]
)
def test_real_fasttext_models_give_gensims_vectors_for_any_word(gensim, data, name):
    path = data / "vectors" / f"{name}.bin"
    vectors, peer = load_vectors(path), gensim.models.fasttext.load_facebook_vectors(path)
    assert vectors.words == peer.index_to_key
    # gensim gives "</s>" n-grams, and fastText does not.
    for word in [
        *(vectors.index.keys() - {"</s>"}),
        *(word + "ыs" for word in vectors.words[1:20] if word[1:]),
    ]:
        np.testing.assert_allclose(vectors[word], peer[word], atol=1e-5)


@pytest.mark.parametrize(
    "name", ["lee_fasttext", "crime-and-punishment", "toy-model", "pang_lee_polarity_fasttext"]
)
def test_real_fasttext_models_match_their_own_vec_files(data, name):
    model, text = (load_vectors(data / "vectors" / f"{name}.{suffix}") for suffix in ("bin", "vec"))
    assert model.words == text.words
    np.testing.assert_allclose(model.matrix, text.matrix, rtol=1e-4, atol=1e-6)


def test_words_that_are_not_utf8_are_hashed_as_their_bytes(data):
    vectors = load_vectors(data / "vectors/cp852_fasttext.bin")
    assert "kter\\xec" in vectors
    assert len(vectors) == 171


def test_a_quantised_model_is_refused_by_name(tmp_path, read):
    save_vectors(subword_model(["fox"]), tmp_path / "m", "fasttext")
    content = bytearray((tmp_path / "m").read_bytes())
    content[content.index(b"fox\0") + 13] = 1
    with pytest.raises(NlpkitError, match="quantised"):
        read(content)


def test_gensim_loads_what_we_write(gensim, tmp_path):
    vectors = subword_model()
    for name in ("v.txt.gz", "v.bin"):
        save_vectors(vectors, tmp_path / name)
        peer = gensim.models.KeyedVectors.load_word2vec_format(tmp_path / name, binary=name == "v.bin")
        assert peer.index_to_key == vectors.words
        assert np.array_equal(peer.vectors, vectors.matrix)
    save_vectors(vectors, tmp_path / "m.bin", "fasttext")
    peer, again = (
        gensim.models.fasttext.load_facebook_vectors(tmp_path / "m.bin"),
        load_vectors(tmp_path / "m.bin"),
    )
    assert again.subwords.used.tolist() == vectors.subwords.used.tolist()
    for word in ("fox", "éclair", "éclairs"):
        np.testing.assert_allclose(peer[word], vectors[word], atol=1e-5)
        np.testing.assert_allclose(again[word], vectors[word], atol=1e-5)


@pytest.mark.skipif(not shutil.which("fasttext"), reason="the fasttext program is not installed")
@pytest.mark.parametrize("has_subwords", [True, False])
def test_fasttext_loads_what_we_write(tmp_path, has_subwords):
    vectors = subword_model() if has_subwords else WordVectors(["fox", "hen"], np.float32([[1, 2], [3, 4]]))
    save_vectors(vectors, tmp_path / "m.bin", "fasttext")
    asked = [*vectors.words, *["éclairs"] * has_subwords]
    command = ["fasttext", "print-word-vectors", tmp_path / "m.bin"]
    printed = subprocess.run(command, input=" ".join(asked).encode(), capture_output=True, check=True).stdout
    values = [list(map(float, line.split()[1:])) for line in printed.splitlines()]
    np.testing.assert_allclose(values, [vectors[word] for word in asked], atol=1e-3)


def test_convert_writes_projector_files_without_a_header(cli):
    cli.write("v.txt", "fox 1 0.5\nhen 0 1\nowl 1 1\n")
    cli("convert", "v.txt", "-o", "p.tsv", "--limit", 2)
    assert (cli.folder / "p.tsv").read_text() == "1\t0.5\n0\t1\n"
    assert (cli.folder / "p.metadata.tsv").read_text() == "fox\nhen\n"


def test_convert_reads_and_writes_pipes(cli):
    save_vectors(WordVectors(["fox"], np.float32([[1, 2]])), cli.folder / "v.npz")
    assert cli("convert", "-", "-o", "-", stdin=(cli.folder / "v.npz").read_bytes()) == "1 2\nfox 1 2\n"


def test_convert_refuses_before_it_reads(tmp_path):
    (tmp_path / "v.txt").write_text("not vectors")
    with pytest.raises(UsageError, match=r"\.vec"):
        nlpkit.convert(tmp_path / "v.txt", tmp_path / "v.xlsx")
    with pytest.raises(UsageError, match="both an input and an output"):
        nlpkit.convert(tmp_path / "v.txt", tmp_path / "v.txt")


@pytest.mark.parametrize("suffix", ["mtx", "npy", "csv", "svm", "mtx.gz"])
def test_convert_takes_matrices_there_and_back(tmp_path, suffix):
    matrix = nlpkit.vectorize(["red fox", "red hen"])
    matrix.save(tmp_path / "x.npz")
    nlpkit.convert(tmp_path / "x.npz", tmp_path / f"x.{suffix}")
    nlpkit.convert(tmp_path / f"x.{suffix}", tmp_path / "y.npz")
    np.testing.assert_allclose(nlpkit.load_matrix(tmp_path / "y.npz").toarray(), matrix.toarray(), rtol=1e-6)
    assert nlpkit.info(tmp_path / f"x.{suffix}")["kind"] == "matrix"


def test_info_describes_vectors_and_unknown_kinds(cli):
    save_vectors(subword_model(), cli.folder / "v.npz")
    lines = cli("info", "v.npz").splitlines()
    assert {"kind\tvectors", "words\t4", "dim\t4", "subwords.buckets\t500", "training.losses\t2 1"} <= set(
        lines
    )
    container.save(cli.folder / "x.npz", "novelty", {"size": 3}, {})
    assert nlpkit.info(cli.folder / "x.npz")["size"] == 3
