import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Kernels check no bounds in use, so every test runs with the checks on.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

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
