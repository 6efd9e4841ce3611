import itertools
import os
import subprocess
import sys
import time

import pytest

from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.workers import local_workers, run_shards


@pytest.mark.parametrize("processes", [False, True])
def test_results_keep_their_order(processes):
    def task(number):
        time.sleep(0.002 * (number % 4))
        return number, os.getpid()

    results = list(run_shards(task, range(30), Resources(threads=2), processes))
    assert [number for number, _ in results] == list(range(30))
    assert ({pid for _, pid in results} != {os.getpid()}) == processes


def test_only_a_few_items_are_drawn_ahead():
    drawn = itertools.count()
    with local_workers(2) as workers:
        results = workers.map(abs, drawn)
        assert next(results) == 0
        time.sleep(0.05)
        results.close()
    assert next(drawn) <= 8


def test_errors_arrive_in_their_place():
    def items():
        yield from (4, 2)
        raise NlpkitError("unreadable")

    for source, error in ((items(), NlpkitError), ([4, 2, 0, 1], ZeroDivisionError)):
        results = run_shards(lambda number: 4 // number, source, Resources(threads=3))
        assert [next(results), next(results)] == [1, 2]
        with pytest.raises(error):
            next(results)


def test_a_dead_process_is_a_clear_error():
    with pytest.raises(NlpkitError, match="worker process died"), local_workers(2, processes=True) as workers:
        list(workers.map(os._exit, [1]))


def test_the_first_worker_processes_start_with_ctrl_c_blocked():
    script = """
import signal
from nlpkit.runtime.workers import local_workers
with local_workers(2, processes=True) as workers:
    masks = workers.map(lambda _: signal.pthread_sigmask(signal.SIG_BLOCK, []), range(4))
    assert all(signal.SIGINT in mask for mask in masks)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
