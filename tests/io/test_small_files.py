"""A small plain file skips the decoder, and must read as it does through it."""

import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import nlpkit

PARTS = [b"a", b" ", b"\n", b"\r", b"\0", b"\xff", "é".encode(), "\ufeff".encode(), b"%PDF-1", b"<html>"]


@pytest.mark.parametrize("document", [None, "paragraph", "file"])
@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(content=st.lists(st.sampled_from(PARTS[:3] * 4 + PARTS), max_size=8).map(b"".join))
def test_it_reads_as_its_compressed_copy_does(tmp_path, document, content):
    def read(data):
        (tmp_path / "a.txt").write_bytes(data)
        try:
            return list(nlpkit.read_documents(tmp_path / "a.txt", document=document))
        except nlpkit.NlpkitError as error:
            return str(error)

    assert read(content) == read(gzip.compress(content))
