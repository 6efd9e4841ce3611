import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from nlpkit.io import container
from nlpkit.io.container import MANIFEST, Artifact, ChunkedArray, pack_words, save
from nlpkit.runtime.errors import NlpkitError

MATRIX = np.arange(12, dtype=np.float32).reshape(3, 4)


@pytest.fixture
def path(tmp_path):
    save(tmp_path / "a.npz", "test", {"dim": 4}, {"matrix": MATRIX, "words": pack_words(["é", "", "b c"])})
    return tmp_path / "a.npz"


def rewrite(path, name, content):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()} | {name: content}
    with zipfile.ZipFile(path, "w") as archive:
        for member, data in members.items():
            archive.writestr(member, data)


@given(
    arrays.arrays(st.sampled_from(["u1", "i8", "f4", "?"]), arrays.array_shapes(min_dims=0, min_side=0)),
    st.text("abc", min_size=1, max_size=70),
)
def test_any_array_comes_back_aligned_and_numpy_agrees(tmp_path, array, name):
    save(tmp_path / "a.npz", "test", {}, {name: array.T})
    loaded = Artifact(tmp_path / "a.npz", "test").array(name, array.dtype, array.T.shape)
    np.testing.assert_array_equal(loaded, array.T, strict=True)
    assert not loaded.size or loaded.ctypes.data % 64 == 0
    with np.load(tmp_path / "a.npz") as archive:
        np.testing.assert_array_equal(archive[name], array.T, strict=True)


def test_chunks_give_the_same_bytes_and_compressed_files_open(path):
    members = {
        "matrix": ChunkedArray((3, 4), np.float32, list(MATRIX)),
        "words": pack_words(["é", "", "b c"]),
    }
    for name in ("b.npz", "b.npz.gz"):
        save(path.with_name(name), "test", {"dim": 4}, members)
        artifact = Artifact(path.with_name(name))
        assert (artifact.settings, artifact.words("words")) == ({"dim": 4}, ["é", "", "b c"])
    assert path.with_name("b.npz").read_bytes() == path.read_bytes()


def test_a_compression_bomb_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(container, "ALWAYS_UNPACKED_BYTES", 1 << 20)
    save(tmp_path / "a.npz.bz2", "test", {}, {"zeros": np.zeros(2 << 20, np.uint8)})
    with pytest.raises(NlpkitError, match="unpacks to over 200 times"):
        Artifact(tmp_path / "a.npz.bz2")


def test_wrong_kind_type_and_shape_are_named(path):
    with pytest.raises(NlpkitError, match="is of kind 'test', but 'vectors' is needed"):
        Artifact(path, "vectors")
    for request in (("matrix", np.int32, (3, 4)), ("matrix", np.float32, (3,)), ("absent", np.float32)):
        with pytest.raises(NlpkitError, match="damaged or incomplete"):
            Artifact(path).array(*request)


def test_foreign_and_future_files_are_told_apart(path):
    manifest = {"kind": "test", "format_version": 99, "nlpkit_version": "9", "settings": {}}
    rewrite(path, MANIFEST, json.dumps(manifest))
    with pytest.raises(NlpkitError, match="from nlpkit 9; upgrade"):
        Artifact(path)
    np.savez(path, matrix=MATRIX)
    with pytest.raises(NlpkitError, match="not written by nlpkit"):
        Artifact(path)


@pytest.mark.parametrize(
    "header",
    [
        "{'descr': '|O', 'fortran_order': False, 'shape': (1,)}",
        "{'descr': '<f4', 'fortran_order': False, 'shape': (1000000000000000000000,)}",
        "{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}",
        "{'descr': '>f4', 'fortran_order': False, 'shape': (1,)}",
        "{'descr': (), 'fortran_order': False, 'shape': (1,)}",
        "[" * 500,
        "-" * 3000 + "1",
    ],
    ids=lambda header: header[:60],
)
def test_objects_and_lying_headers_are_refused(path, header):
    rewrite(path, "x.npy", b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + bytes(64))
    with pytest.raises(NlpkitError, match="damaged"):
        Artifact(path).array("x", np.generic)


@pytest.mark.parametrize("manifest", ["", "[]", "null", '{"kind": 1}', "[" * 100_000], ids=len)
def test_a_bad_manifest_is_damage(path, manifest):
    rewrite(path, MANIFEST, manifest)
    with pytest.raises(NlpkitError, match="damaged"):
        Artifact(path)


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, 1000), st.integers(0, 255)), max_size=3), st.integers(-3000, 300))
def test_damage_gives_the_right_data_or_a_clear_error(path, edits, cut):
    content = bytearray(path.read_bytes())
    for at, byte in edits:
        content[at % len(content)] = byte
    damaged = path.with_name("damaged.npz")
    damaged.unlink(missing_ok=True)
    damaged.write_bytes(content[: len(content) - max(cut, 0)])
    with suppress(NlpkitError):
        artifact = Artifact(damaged, "test")
        assert (artifact.settings, artifact.words("words")) == ({"dim": 4}, ["é", "", "b c"])
        assert np.array_equal(artifact.array("matrix", np.float32, (None, None)), MATRIX)
