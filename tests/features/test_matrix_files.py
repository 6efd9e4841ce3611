import csv

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import nlpkit
from nlpkit import NlpkitError, load_matrix, vectorize
from nlpkit.features.matrix import DocumentMatrix, SparseRows, row_blocks, stack_rows

DOCUMENTS = ["", "red fox runs", "", "red hen zoo", ""]


@pytest.mark.parametrize("name", ["x.npz", "x.npy", "x.mtx", "x.mtx.gz", "x.svm", "x.csv", "X.NPZ.gz"])
@pytest.mark.parametrize("method", ["tfidf", "count", "lsa"])
def test_every_format_keeps_every_value(tmp_path, name, method):
    matrix = vectorize(DOCUMENTS, method=method)
    matrix.save(tmp_path / name)
    assert load_matrix(tmp_path / name).toarray().tolist() == matrix.toarray().tolist()


def test_other_tools_read_our_files(gensim, tmp_path):
    from sklearn.datasets import load_svmlight_file

    matrix = vectorize(DOCUMENTS, method="count")
    for name in ("x.mtx", "x.svm", "x.npy"):
        matrix.save(tmp_path / name)
    assert (scipy.io.mmread(tmp_path / "x.mtx").toarray() == matrix.toarray()).all()
    assert list(gensim.corpora.MmCorpus(str(tmp_path / "x.mtx")))[1] == [(0, 1), (2, 1), (3, 1)]
    assert (load_svmlight_file(tmp_path / "x.svm", zero_based=False)[0].toarray() == matrix.toarray()).all()
    assert (np.load(tmp_path / "x.npy") == matrix.toarray()).all()


def test_terms_cannot_become_spreadsheet_formulas(tmp_path):
    terms = ["'a", "+1", "-2", "=SUM(A1)", "@x", 'a,"b', "a;=1"]
    vectorize([" ".join(terms)], tokenized=True).save(tmp_path / "x.csv")
    header = next(csv.reader((tmp_path / "x.csv").read_text().splitlines()))
    assert header == ["document", "''a", "'+1", "'-2", "'=SUM(A1)", "'@x", 'a,"b', "a;=1"]
    assert load_matrix(tmp_path / "x.csv").vocabulary == terms


def test_a_large_matrix_is_not_written_as_csv(tmp_path):
    with pytest.raises(NlpkitError, match="--max-features"):
        vectorize(["a"] * 100, method="count", hash_buckets=1 << 20).save(tmp_path / "x.csv")
    assert not list(tmp_path.iterdir())


def test_scipys_own_files_load(tmp_path):
    values = scipy.sparse.random_array((5, 7), density=0.4, format="csc", random_state=0)
    scipy.sparse.save_npz(tmp_path / "x.npz", values)
    np.testing.assert_allclose(load_matrix(tmp_path / "x.npz").toarray(), values.toarray(), rtol=1e-6)


@pytest.mark.parametrize(
    ("indices", "indptr", "value", "message"),
    [
        ([2], [0, 1], 1, "outside"),
        ([-1], [0, 1], 1, "outside"),
        ([0], [0, 5], 1, "outside"),
        ([0], [0, 1], np.nan, "finite"),
    ],
)
def test_bad_cells_reach_no_kernel(tmp_path, indices, indptr, value, message):
    rows = SparseRows(np.float32([value]), np.int32(indices), np.int64(indptr), 2)
    DocumentMatrix(rows).save(tmp_path / "ours.npz")
    np.savez(
        tmp_path / "other.npz", format="csr", shape=(1, 2), data=rows.data, indices=indices, indptr=indptr
    )
    with pytest.raises(NlpkitError, match=message):
        load_matrix(tmp_path / "ours.npz")
    with pytest.raises(NlpkitError):
        load_matrix(tmp_path / "other.npz")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.svm", "1 1:2\n1 a:b\n", "line 2"),
        ("x.csv", "document,a\n1,x\n", "line 2"),
        ("x.csv", "document;a\n1;2\n", "comma-separated"),
        ("x.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1\n", "not a readable matrix"),
        ("x.npz", "", "not a readable matrix"),
    ],
)
def test_bad_files_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(NlpkitError, match=message):
        load_matrix(tmp_path / name)


def test_like_refuses_weights_that_do_not_fit(tmp_path):
    matrix = vectorize(DOCUMENTS)
    DocumentMatrix(matrix.rows, matrix.terms, matrix.idf[:2], matrix.settings).save(tmp_path / "x.npz")
    with pytest.raises(NlpkitError, match="damaged"):
        vectorize(DOCUMENTS, like=tmp_path / "x.npz")


@given(st.lists(st.lists(st.integers(0, 2), min_size=3, max_size=3), min_size=1), st.integers(1, 9))
def test_blocks_stack_back_into_the_rows(cells, size):
    rows = SparseRows.from_scipy(scipy.sparse.csr_array(cells))
    assert stack_rows(row_blocks(rows, size)).toarray().tolist() == cells
    assert stack_rows(row_blocks(rows, size, as_dense=True)).tolist() == cells


def test_info_describes_a_matrix(tmp_path):
    for name in ("x.npz", "x.mtx"):
        vectorize(DOCUMENTS).save(tmp_path / name)
        facts = nlpkit.info(tmp_path / name)
        assert (facts["kind"], facts["rows"], facts["columns"], facts["nonzeros"]) == ("matrix", 5, 5, 6)
