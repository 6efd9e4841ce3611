"""Plain text, folders, pipes and Python strings."""

import bz2
import gzip
import lzma
import os
import random
import re
import select
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nlpkit
from nlpkit.io.options import ReadOptions
from nlpkit.io.source import Source
from nlpkit.runtime.resources import Resources


def read(input, **options):
    return list(nlpkit.read_documents(input, **options))


@contextmanager
def blocks_of(size):
    with ExitStack() as stack:
        for module in ("streams", "shards", "reader", "source"):
            stack.enter_context(mock.patch(f"nlpkit.io.{module}.BLOCK_BYTES", size))
        yield


@given(
    st.lists(st.sampled_from(["\n", "\n", "\r\n", " ", "a", "é", "猫", "\ufeff", "\u2028", "word"])).map(
        "".join
    ),
    st.integers(4, 20),
    st.sampled_from([bytes, gzip.compress]),
    st.sampled_from(["utf-8-sig", "utf-16"]),
)
def test_documents_do_not_depend_on_block_boundaries(text, size, compress, encoding):
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    marked = "\n".join(line if line.strip(" ") else "" for line in lines)
    with tempfile.TemporaryDirectory() as folder, blocks_of(size):
        path = Path(folder, "a.txt")
        path.write_bytes(compress(text.encode(encoding)))
        assert read(path) == lines
        assert read(path, document="paragraph") == [
            each for each in re.split("\n\n+", marked.strip("\n")) if each
        ]
        assert read(path, document="file") == ["\n".join(lines)]


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_recognised_by_content_and_a_cut_file_is_named(cli, compress):
    packed = compress(b"".join(b"red fox %d\n" % i for i in range(2000)))
    assert read(cli.write("corpus.txt", packed)) == [f"red fox {i}" for i in range(2000)]
    assert cli("clean", stdin=packed).count("\n") == 2000
    with pytest.raises(nlpkit.NlpkitError, match="cut is a damaged or incomplete"):
        read(cli.write("cut", packed[:-40]))


@pytest.mark.parametrize("size", [8, 1000])
def test_an_undecodable_byte_is_named_with_its_line(cli, size):
    path = cli.write("a.txt", b"good\n" * 9 + b"ba\xffd\nfine\n")
    with blocks_of(size), pytest.raises(nlpkit.NlpkitError, match=r"a.txt, line 10: byte 0xff .* --encoding"):
        read(path)
    assert read(path, encoding="cp1252")[9] == "baÿd"


@pytest.mark.parametrize(("errors", "expected"), [("replace", "ba\ufffd\ufffdd"), ("skip", "bad")])
def test_undecodable_bytes_are_mended_on_request_and_counted(cli, errors, expected):
    cli.write("a.txt", b"good \xef\xbf\xbd\nba\xff\xffd\nfine\nnu\0l\ncut \xc3")
    result = cli.run("clean", "a.txt", "--encoding-errors", errors)
    assert result.stdout.split("\n")[:3] == ["good \ufffd", expected, "fine"]
    assert "3 lines held bytes" in result.stderr


def test_byte_order_mark_and_locale(cli):
    assert cli("clean", stdin="\ufeffnaïve tea\r\n", env={"LC_ALL": "C", "PYTHONUTF8": "0"}) == "naïve tea\n"


def test_utf_16_without_a_mark_needs_its_byte_order(cli):
    path = cli.write("a.txt", "чай\n".encode("utf-16-le"))
    assert read(path, encoding="utf-16-le") == ["чай"]
    with pytest.raises(nlpkit.NlpkitError, match="byte order"):
        read(path, encoding="utf-16")


def test_a_line_past_the_limit_is_refused(cli, monkeypatch):
    monkeypatch.setattr("nlpkit.io.streams.MAX_LINE_BYTES", 100)
    with blocks_of(16), pytest.raises(nlpkit.NlpkitError, match="line 2: the line is longer than the limit"):
        read(cli.write("a.gz", gzip.compress(b"a\n" + b"b" * 1000)))


def test_only_a_newline_ends_a_line(cli):
    assert read(cli.write("a.txt", "a\u2028b\x85c\x0cd\n\ne\n")) == ["a\u2028b\x85c\x0cd", "", "e"]
    with pytest.raises(nlpkit.NlpkitError, match=r"mac.txt has only \\r"):
        read(cli.write("mac.txt", "a\rb\r"))


@pytest.mark.parametrize("options", [{}, {"encoding": "latin-1"}, {"encoding_errors": "replace"}])
def test_binary_junk_never_becomes_text(cli, options):
    with pytest.raises(nlpkit.NlpkitError, match=r"junk\.txt is binary"):
        read(cli.write("junk.txt", random.Random(1).randbytes(3000)), **options)


def test_python_strings_keep_their_places():
    assert read(["a\nb", "", "c\ud800\0d"]) == ["a\nb", "", "c\ufffd d"]
    with pytest.raises(nlpkit.UsageError, match="must be a string, not nan"):
        read(["a", float("nan")])


def test_folder_walk(cli):
    for name in ("b.txt", "a/z.txt", ".hidden", ".git/x", "~$lock.docx", "out.txt"):
        cli.write(f"in/{name}", name)
    os.mkfifo(cli.folder / "in/pipe")
    (cli.folder / "in/a/loop").symlink_to(cli.folder / "in")
    cli("clean", "in", "-o", "in/out.txt")
    assert (cli.folder / "in/out.txt").read_text() == "a/z.txt\nb.txt\n"


def test_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(nlpkit.NlpkitError, match="no files to read"):
        read(tmp_path)


def test_small_files_share_shards_and_keep_their_paths(cli):
    paths = [str(cli.write(f"in/{i:03}.txt", f"text {i}")) for i in range(100)]
    source = Source((str(cli.folder / "in"),), ReadOptions(document="file"))
    assert len(list(source.map(len, Resources()))) == 1
    expected = [(path, b"text %d\n" % i) for i, path in enumerate(paths)]
    assert [(path, shard.read()) for path, shard in source.shards_by_file()] == expected


@pytest.mark.parametrize("processes", [False, True])
def test_skipped_files_are_left_out_whole_and_counted(cli, caplog, monkeypatch, processes):
    monkeypatch.setattr("nlpkit.runtime.progress.log.propagate", True)
    monkeypatch.setattr("nlpkit.io.source._WORTH_PROCESSES", 0)
    cli.write("in/1.txt", "one\n")
    cli.write("in/2.txt", b"sound line\n" * 50 + b"\xff\n")
    cli.write("in/3.pdf", b"%PDF-1.4 cut")
    cli.write("in/4.html", "<p>four</p>")
    cli.write("in/5.xml", "<a><b></a>")
    source = Source((str(cli.folder / "in"),), ReadOptions(skip_errors=True))
    with blocks_of(16):
        assert b"".join(source.map(bytes, Resources(threads=2), processes)) == b"one\nfour\n"
    assert all(
        text in caplog.text for text in ("2.txt, line 51", "3.pdf is damaged", "5.xml", "Skipped 3 files")
    )


def test_skipping_everything_is_an_error(cli):
    assert "Nothing in a.pdf could be read" in cli.fails(
        "clean", cli.write("a.pdf", "no").name, "--skip-errors"
    )


@pytest.mark.parametrize(
    ("options", "first", "second"),
    [
        ([], "one\n", "two\n"),
        (["--field", "text"], '{"text": "one"}\n', '{"text": "two"}\n'),
        (["--field", "text"], "id,text\n1,one\n", "2,two\n"),
    ],
)
def test_output_follows_a_slow_pipe(cli, options, first, second):
    command = [*cli.program, "clean", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for text, expected in ((first, b"one\n"), (second, b"two\n")):
            process.stdin.write(text.encode())
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline() == expected
    assert process.returncode == 0


def test_the_advice_on_a_bad_byte_works_for_the_file_that_it_names(cli):
    cli.write("tags.conll", b"caf\xe9\tNOUN\nis\tVERB\n")
    train = ("train-tagger", "tags.conll", "--method=hmm", "-o", "m.npz")
    assert "--encoding-errors replace" in cli.fails(*train)
    assert "1 line held bytes" in cli.run(*train, "--encoding-errors=replace").stderr
    message = cli.fails("tokenize", "--stopwords", "tags.conll", "--encoding=cp1252")
    assert "Save the file as UTF-8" in message and "--encoding" not in message


def test_each_document_s_file_can_be_listed(cli):
    cli.write("in/a.txt", "one\n\nthree\n")
    cli.write("in/b.pdf", "no PDF")
    cli.write("in/c.html", "<p>four</p><p>five</p>")
    assert cli("clean", "in", "--skip-errors", "--list-files").split() == ["in/a.txt"] * 3 + ["in/c.html"]
    assert "--dedupe" in cli.fails("clean", "in", "--list-files", "--dedupe", status=2)
    assert nlpkit.document_files(cli.folder / "in/a.txt", document="file") == [str(cli.folder / "in/a.txt")]
