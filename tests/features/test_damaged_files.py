"""Whatever a file holds, it is refused or safe for every command that takes it. Kernels check bounds here."""

import contextlib
import io
import json

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import nlpkit
from nlpkit import NlpkitError, WordVectors
from nlpkit.embeddings.ngram_hash import ngram_buckets
from nlpkit.embeddings.subwords import Subwords
from nlpkit.io import container
from nlpkit.runtime.strings import Strings
from nlpkit.text.options import TextOptions

pytestmark = pytest.mark.filterwarnings("ignore:Casting complex", "ignore:Reading `.npy`")

DOCUMENTS = ["red fox runs", "", "red hen zoo", "fox fox hen"]
NUMBERS = [-1, 0, 1, 2, 3, 7, 2**31 - 1]
JUNK = st.binary(max_size=3) | st.sampled_from(
    [b"\n", b" ", b":", b",", b"-", b"0", b"e9", b'"', b"nan", b"9" * 12, b"\xff\xff\xff\x7f"]
)
VALUES = st.sampled_from([None, True, "", "x", "lsa", "index", 0.5, 10**30, [], [1], {}, -1, 0, 1, 7])


def subword_vectors():
    words, random = ["red", "fox", "hen", "zoo"], np.random.default_rng(0)
    used = np.unique(ngram_buckets(Strings.from_list(words), 3, 4, 9)[0])
    subwords = Subwords(3, 4, 9, used, random.random((len(used), 3), np.float32), used > 1)
    matrix, training = random.random((4, 3), np.float32), {"window": 5, "sample": 0.1, "loss": "negative"}
    return WordVectors(words, matrix, np.arange(4, 0, -1), TextOptions(), subwords, training)


def changed_array(draw, array):
    change = draw(st.sampled_from(["cell", "cut", "type", "shape"]))
    if change == "cell" and array.size and array.dtype.kind in "iuf":
        array = array.copy()
        value = draw(st.sampled_from(NUMBERS + [np.nan] * (array.dtype.kind == "f")))
        array.flat[draw(st.integers(0, array.size - 1))] = np.array(value).astype(array.dtype)
        return array
    if change == "cut" and array.ndim:
        return np.delete(
            array, draw(st.sampled_from([slice(1), slice(None)])), draw(st.sampled_from([0, -1]))
        )
    if change == "type" and array.dtype.kind != "S":
        return array.astype(draw(st.sampled_from(["f2", "f8", "i1", "i8", "u8", "c8", "?", "S3"])))
    return draw(st.sampled_from([array[None], array.ravel()]))


def damage_members(draw, path):
    """Rewrite a container with one wrong array or setting, and checksums that fit."""
    artifact = container.Artifact(path)
    arrays = {name: artifact.array(name, np.generic, None).copy() for name in artifact}
    stored = json.loads(json.dumps(artifact.settings))
    name = draw(st.sampled_from([*arrays, *["settings"] * 3]))
    if name == "settings":
        level, key = stored, draw(st.sampled_from(sorted(stored)))
        if isinstance(level[key], dict) and draw(st.integers(0, 5)):
            level, key = level[key], draw(st.sampled_from(sorted(level[key])))
        level[key] = draw(VALUES)
    elif draw(st.integers(0, 7)):
        arrays[name] = changed_array(draw, arrays[name])
    else:
        del arrays[name]
    container.save(path, artifact.kind, stored, arrays)


def try_each(*jobs):
    for job in jobs:
        with contextlib.suppress(NlpkitError):
            job()


def use_matrix(path):
    limits = {"memory": "200M", "threads": 1}
    try_each(
        lambda: nlpkit.info(path),
        lambda: nlpkit.load_matrix(path).topics(),
        lambda: nlpkit.convert(path, path.with_name("out.svm")),
        lambda: nlpkit.convert(path, path.with_name("out.csv")),
        lambda: nlpkit.search(path, similar_to=1, **limits),
        lambda: nlpkit.search(path, "red fox", **limits),
        lambda: nlpkit.cluster(path, k=2, restarts=1, **limits),
    )


@pytest.mark.parametrize("method", ["tfidf", "count", "lsa", "onehot", "embed"])
@settings(max_examples=20)
@given(st.data())
def test_a_matrix_with_wrong_members(tmp_path, method, data):
    path, vectors = tmp_path / "x.npz", subword_vectors()
    if method == "embed":
        nlpkit.embed(DOCUMENTS, vectors, method="sif").save(path)
    else:
        nlpkit.vectorize(DOCUMENTS, method=method).save(path)
    damage_members(data.draw, path)
    use_matrix(path)
    try_each(
        lambda: nlpkit.vectorize(DOCUMENTS, like=path, memory="200M"),
        lambda: nlpkit.embed(DOCUMENTS, vectors, like=path),
        lambda: nlpkit.search(path, "red", vectors=vectors, metric="soft-cosine", memory="200M"),
    )


@settings(max_examples=40)
@given(st.data())
def test_vectors_with_wrong_members(tmp_path, data):
    path = tmp_path / "v.npz"
    nlpkit.save_vectors(subword_vectors(), path)
    damage_members(data.draw, path)
    try_each(
        lambda: nlpkit.info(path),
        lambda: nlpkit.similar(path, ["fox", "foxes"]),
        lambda: nlpkit.embed([*DOCUMENTS, "foxes"], path, method="sif"),
        lambda: nlpkit.convert(path, tmp_path / "out.txt"),
        lambda: nlpkit.convert(path, tmp_path / "out.bin", output_format="fasttext"),
    )


@pytest.mark.parametrize("name", ["x.mtx", "x.svm", "x.csv", "x.npy", "scipy.npz"])
@settings(max_examples=20)
@given(st.data())
def test_an_outside_matrix_with_wrong_bytes(tmp_path, name, data):
    path, matrix = tmp_path / name, nlpkit.vectorize(DOCUMENTS, method="count")
    matrix.save(path)
    if name == "scipy.npz":
        scipy.sparse.save_npz(path, matrix.values)
    content = path.read_bytes()
    for _ in range(data.draw(st.integers(1, 2))):
        at, new = data.draw(st.sampled_from(range(len(content) + 1))), data.draw(JUNK)
        content = content[:at] + new + content[at + data.draw(st.sampled_from([0, len(new), 10**6])) :]
    path.write_bytes(content)
    use_matrix(path)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia"])
@settings(max_examples=10)
@given(st.data())
def test_scipys_file_with_wrong_members(tmp_path, layout, data):
    sound = io.BytesIO()
    scipy.sparse.save_npz(sound, nlpkit.vectorize(DOCUMENTS).values.asformat(layout))
    arrays = dict(np.load(io.BytesIO(sound.getvalue())))
    name = data.draw(st.sampled_from(sorted(arrays)))
    np.savez(tmp_path / "x.npz", **arrays | {name: changed_array(data.draw, arrays[name])})
    use_matrix(tmp_path / "x.npz")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.mtx", "%%MatrixMarket matrix coordinate real general\n2000000000 2 0\n"),
        ("x.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 90000000000\n1 1 1\n"),
        ("x.mtx", "%%MatrixMarket matrix array real general\n900000 900000\n1\n"),
        ("x.svm", "0 2000000000:1\n"),
    ],
)
def test_a_few_bytes_cannot_claim_gigabytes(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(NlpkitError, match=r"1 to 200,000,000|declares"):
        nlpkit.load_matrix(tmp_path / name)


@pytest.mark.parametrize(
    "members",
    [
        {"format": "csr", "data": [1.0], "indices": [0], "indptr": [0, 1, 0]},
        {"format": "bsr", "data": np.ones((1, 1, 0)), "indices": [0], "indptr": [0, 1, 1]},
    ],
)
def test_what_scipys_own_check_misses_is_refused(tmp_path, members):
    np.savez(tmp_path / "x.npz", shape=(2, 2), **members)
    with pytest.raises(NlpkitError, match="not a readable matrix"):
        nlpkit.load_matrix(tmp_path / "x.npz")
