"""Commands give the same bytes on a Dask cluster as on one machine."""

import gzip
import os
import random
import signal
import subprocess

import pytest

from nlpkit.cli.app import app
from nlpkit.io.streams import BLOCK_BYTES
from tests.conftest import wait_until


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One file of several shards, whose rarer words pass --min-df only when shards are counted together."""
    folder, draw = tmp_path_factory.mktemp("shared"), random.Random(0)
    words = [f"Word{n}" for n in range(3000)] + ["the"] * 300 + ["<b>café</b>,", "don't", "piÃ±a."]
    lines = [" ".join(draw.choices(words, k=draw.randrange(12))) for _ in range(3000)]
    size, parts = 0, []
    while size < 2.2 * BLOCK_BYTES:
        parts.append("\n".join([*draw.sample(lines, 1000), f"rare{len(parts) % 70} word\n"]))
        size += len(parts[-1])
    (folder / "big.txt").write_text("".join(parts))
    (folder / "small.gz").write_bytes(gzip.compress(parts[0].encode()))
    (folder / "stop.txt").write_text("the\n")
    return folder


@pytest.mark.parametrize(
    ("line", "suffix"),
    [
        ("clean big.txt small.gz --dedupe", "txt"),
        ("tokenize big.txt small.gz --lowercase --stopwords stop.txt", "txt"),
        ("stats big.txt --ngrams 1-2", "tsv"),
        ("vectorize big.txt --ngrams 1-2 --min-df 3", "npz"),
    ],
)
def test_equal_to_the_local_result(folder, scheduler, monkeypatch, line, suffix):
    monkeypatch.chdir(folder)  # the workers are in another folder
    app([*line.split(), "-o", f"local.{suffix}"], standalone_mode=False)
    app([*line.split(), "-o", f"remote.{suffix}", "--scheduler", scheduler], standalone_mode=False)
    assert (folder / f"remote.{suffix}").read_bytes() == (folder / f"local.{suffix}").read_bytes() != b""


def test_bad_data_is_reported_as_it_is_locally(cli, folder, scheduler):
    cli.write("bad.txt", (folder / "big.txt").read_bytes() + b"ba\xffd\n")
    arguments = ("tokenize", "bad.txt", "-o", "out.txt")
    assert cli.fails(*arguments, "--scheduler", scheduler) == cli.fails(*arguments)


def test_a_worker_killed_mid_job_changes_nothing(cli, folder, cluster):
    arguments = ["vectorize", str(folder / "big.txt"), "--min-df", "3", "-q"]
    (doomed,) = cluster.add_workers(1)
    (address,) = cluster.client.nthreads()
    cluster.add_workers(1)
    os.kill(doomed.pid, signal.SIGSTOP)  # it will be given shards, and never finish them
    command = [*cli.program, *arguments, "-o", "remote.npz", "--scheduler", cluster.address]
    with subprocess.Popen(command, cwd=cli.folder, stderr=subprocess.PIPE) as job:
        try:
            wait_until(lambda: cluster.client.processing()[address])
        finally:
            doomed.kill()
        assert (job.wait(300), job.stderr.read()) == (0, b"")
    cli(*arguments, "-o", "local.npz")
    assert (cli.folder / "remote.npz").read_bytes() == (cli.folder / "local.npz").read_bytes()
