import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from nlpkit.runtime import cluster as cluster_module
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.workers import open_workers, run_shards
from tests.conftest import wait_until


def on(address, task, items):
    return run_shards(task, items, Resources(scheduler=address))


def test_results_come_in_order_from_all_workers(scheduler):
    results = list(on(scheduler, lambda n: (time.sleep(0.02 * (n % 3)), n, os.getpid())[1:], range(30)))
    assert [n for n, _ in results] == list(range(30))
    assert len({pid for _, pid in results} - {os.getpid()}) == 2


def test_data_is_never_taken_for_a_dask_task(scheduler):
    assert list(on(scheduler, lambda item: item, [(len, "abc"), None])) == [(len, "abc"), None]


def test_a_file_that_workers_lack_is_named(scheduler, tmp_path):
    with pytest.raises(NlpkitError, match=r"cannot open .*private\.txt.*all workers see"):
        list(on(scheduler, Path.read_bytes, [tmp_path / "private.txt"]))


def test_another_version_on_the_workers_is_refused(scheduler, monkeypatch):
    monkeypatch.setattr(cluster_module, "__version__", "0.0.1")
    with pytest.raises(NlpkitError, match=r"tcp://127.0.0.1:\d+ has nlpkit .* but this machine has 0.0.1"):
        list(on(scheduler, abs, [1]))


def test_unreachable_scheduler_is_one_clear_error(cli):
    with socket.socket() as reserved:  # bound but not listening
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        message = cli.fails("tokenize", "--scheduler", address, "-o", "out.txt", stdin="some text\n")
    assert message.startswith(f"Error: Cannot reach a Dask scheduler at {address}")
    assert message.count("\n") == 1
    assert not list(cli.folder.iterdir())


def test_ctrl_c_ends_a_cluster_job_quietly(cli, scheduler):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*cli.program, "tokenize", "--scheduler", scheduler], **pipes) as process:
        process.stdin.write(b"one, two\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"one , two\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


def test_workers_may_die_until_none_is_left(cluster, monkeypatch, capfd):
    monkeypatch.setattr(cluster_module, "WORKER_SECONDS", 0.2)
    with pytest.raises(NlpkitError, match="has no workers"):
        list(on(cluster.address, abs, [1]))

    first, second = cluster.add_workers(2)
    with open_workers(Resources(scheduler=cluster.address)) as workers:
        # Results are fetched as soon as they exist. To catch one on its worker, have it die handing it over.
        def task(number, doomed=first.pid):
            class Fatal:
                def __reduce__(self):
                    os.kill(os.getpid(), signal.SIGKILL)

            time.sleep(0.02)
            return Fatal() if os.getpid() == doomed else number

        assert list(workers.map(task, range(20))) == list(range(20))
        assert wait_until(first.poll) == -signal.SIGKILL

        second.kill()
        with pytest.raises(NlpkitError, match="has no workers"):
            list(workers.map(abs, range(20)))
    assert capfd.readouterr().err == ""


def test_worker_without_nlpkit_then_a_lost_scheduler(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 2)
    (tmp_path / "nlpkit.py").write_text("raise ModuleNotFoundError('nlpkit')")
    cluster.add_workers(1, env={"PYTHONPATH": str(tmp_path)})
    with open_workers(Resources(scheduler=cluster.address)) as workers:
        with pytest.raises(NlpkitError, match="has no nlpkit"):
            list(workers.map(abs, [1]))
        cluster.client.close()
        cluster.scheduler.kill()
        with pytest.raises(NlpkitError, match="Lost the connection"):
            list(workers.map(abs, [1]))
