import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from nlpkit.cli.app import app
from nlpkit.runtime.errors import USER_ERRORS, describe

# Kernels check no bounds in use, so every test runs with the checks on.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
# With this set, as in many containers, each command that a test starts would compile its imports again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Cli:
    """Runs the real command in a fresh folder."""

    program = (sys.executable, "-m", "nlpkit")

    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments, stdin="", env=None):
        result = subprocess.run(
            [*self.program, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            timeout=600,
        )
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def __call__(self, *arguments, **keywords):
        """The stdout of a run that must succeed."""
        result = self.run(*arguments, **keywords)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def fails(self, *arguments, status=1, **keywords):
        """The stderr of a run that must fail with this status."""
        result = self.run(*arguments, **keywords)
        assert result.returncode == status, result.stderr
        return result.stderr

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


def run_in_process(*arguments):
    """Like `Cli.run`, in the current folder and without stdin, but spared the start of a process.

    An exception that would have been a traceback is raised.
    """
    result = CliRunner().invoke(app, list(map(str, arguments)))
    status, notes = result.exit_code, result.stderr
    if isinstance(error := result.exception, USER_ERRORS):
        status, notes = getattr(error, "exit_status", 1), f"{notes}Error: {describe(error)}\n"
    elif not isinstance(error, SystemExit | None):
        raise error
    return subprocess.CompletedProcess(arguments, status, result.stdout, notes)


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora and gold sets."""
    folder = os.environ.get("NLPKIT_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("NLPKIT_DATA does not name a folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def gensim():
    """The peer, which the newest Pythons lack."""
    return pytest.importorskip("gensim")


def wait_until(condition, seconds=120):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return value


class Cluster:
    """`dask scheduler` and `dask worker`s on loopback, in a folder of their own."""

    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def __enter__(self):
        import distributed

        found = self.folder / "scheduler.json"
        try:
            self.scheduler = self._start("scheduler", "--port=0", f"--scheduler-file={found}")
            wait_until(lambda: found.exists() and found.read_text().rstrip().endswith("\n}"))
            self.address = json.loads(found.read_text())["address"]
            self.client = distributed.Client(self.address, set_as_default=False)
        except BaseException:
            self._kill()
            raise
        return self

    def add_workers(self, count, env=None):
        """Start workers of one thread, with no nanny to restart them, and return their processes."""
        wanted = len(self.client.nthreads()) + count
        options = ["--nthreads=1", "--no-nanny", "--memory-limit=0", f"--local-directory={self.folder}"]
        workers = [self._start("worker", self.address, *options, env=env) for _ in range(count)]
        wait_until(lambda: len(self.client.nthreads()) >= wanted)
        return workers

    def __exit__(self, *error):
        self.client.close()
        self._kill()

    def _start(self, role, *options, env=None):
        # Even with no dashboard, Dask serves its health check at the dashboard's address.
        loopback = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", role, *loopback, *options]
        with (self.folder / "log.txt").open("ab") as log:
            # By default the scheduler keeps calling a dead worker for 30 seconds.
            environment = {**os.environ, "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s", **(env or {})}
            process = subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log)
        self.processes.append(process)
        return process

    def _kill(self):
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory):
    """The address of a cluster of two workers, which tests share and must leave alive."""
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_workers(2)
        yield cluster.address


@pytest.fixture
def cluster(tmp_path_factory):
    """A cluster with no workers yet, for one test to use up."""
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster
