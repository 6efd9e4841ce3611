"""Inputs, measurement and reporting, shared by the suites."""

import lzma
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

HERE = Path(__file__).parent
NLPKIT = Path(sys.executable).with_name("nlpkit")
# These would handicap whichever tool they touch.
UNSET = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE", "NUMBA_BOUNDSCHECK")
QUICK_SHARE = 20


@dataclass
class Run:
    tool: str
    seconds: float
    megabytes: float  # of the largest process
    stdout: str
    stderr: str
    quality: str = ""


class Bench:
    def __init__(self, data, work, quick, only):
        self.data = data.resolve()
        self.work = work.resolve() / ("quick" if quick else "full")
        self.quick = quick
        self.only = only
        self.work.mkdir(parents=True, exist_ok=True)

    def wants(self, job):
        return re.search(self.only, job, re.IGNORECASE) is not None

    def prepared(self, name, make):
        """A file in the work folder, written from `make()`'s bytes unless it is there."""
        path = self.work / name
        if not path.exists():
            unfinished = path.with_name(f".{name}.{os.getpid()}")
            unfinished.write_bytes(make())
            unfinished.rename(path)
        return path

    @cached_property
    def corpus(self):
        """Raw Wikipedia text, a paragraph a line."""

        def unpack():
            text = lzma.decompress((self.data / "corpus/wiki.txt.xz").read_bytes())
            return text[: text.index(b"\n", len(text) // QUICK_SHARE) + 1] if self.quick else text

        return self.prepared("wiki.txt", unpack)

    @cached_property
    def tokens(self):
        """The corpus as lower-case runs of letters, so that every trainer sees the same tokens."""

        def cut():
            lines = self.corpus.read_bytes().decode().lower().split("\n")[:-1]
            return "".join(" ".join(re.findall(r"[^\W\d_]+", line)) + "\n" for line in lines).encode()

        return self.prepared("tokens.txt", cut)

    def measure(self, tool, *command, env=None, repeat=1, limit=0):
        """Run a whole process in the work folder, and keep the fastest of `repeat` runs.

        A `limit` in seconds stops the process, which must then have none of its own.
        """
        environment = {name: value for name, value in os.environ.items() if name not in UNSET} | (env or {})
        runs = []
        for _ in range(repeat):
            launcher = [sys.executable, "-S", HERE / "measure.py", *map(str, (limit, *command))]
            result = subprocess.run(launcher, cwd=self.work, env=environment, capture_output=True, text=True)
            if result.returncode:
                sys.exit(f"{tool} failed:\n{result.stderr}")
            stderr, _, figures = result.stderr.rstrip().rpartition("\n")
            runs.append(Run(tool, *map(float, figures.split()), result.stdout, stderr))
            runs[-1].quality = "stopped" if 0 < limit <= runs[-1].seconds else ""
        return min(runs, key=lambda run: run.seconds)

    def ours(self, *arguments, **keywords):
        return self.measure("nlpkit", NLPKIT, *arguments, **keywords)

    def peer(self, tool, script, *arguments, **keywords):
        """Run `peers/<script>.py`."""
        return self.measure(tool, sys.executable, HERE / "peers" / f"{script}.py", *arguments, **keywords)

    def report(self, job, ours, *peers):
        for run in (ours, *peers):
            ratio = "" if run is ours else f"{run.seconds / ours.seconds:.1f}x"
            cells = [
                job if run is ours else "",
                run.tool,
                f"{run.seconds:.2f}",
                f"{run.megabytes:.0f}",
                ratio,
            ]
            print("| " + " | ".join([*cells, run.quality]) + " |", flush=True)
