"""What each step last made, and from what; and so whether it must run again.

A step's record lies in `.nlpkit/` beside its first output. It moves and goes with the outputs, and
pipelines that share an output share its record.
"""

import fcntl
import json
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from nlpkit import __version__
from nlpkit.io.output import open_output
from nlpkit.pipeline.config import RESOURCE_KEYS
from nlpkit.pipeline.digests import Digests, Stamps
from nlpkit.pipeline.steps import Step
from nlpkit.runtime.progress import log

STATE_FOLDER = ".nlpkit"
_PARTS = ("settings", "inputs", "outputs", "stamps")


class Record:
    """One step's state now, beside its state when it last succeeded."""

    def __init__(self, step: Step, digests: Digests, threads: int | None) -> None:
        self._step, self._digests = step, digests
        self._path = _record_path(step)
        self._last = _load(self._path) if self._path else None
        self._stamps: Stamps = {}
        self._inputs: dict[str, str | None] = {}
        if self._last:
            digests.known |= self._last["stamps"]

        settings = {key: step.settings[key] for key in step.settings.keys() - {*RESOURCE_KEYS, "quiet"}}
        if "seed" in step.given:  # a seed fixes the bytes only for one number of threads
            settings["threads"] = step.settings.get("threads") or threads
        for key, paths in (step.reads | step.writes).items():
            settings[key] = [self._relative(path.text) for path in paths]
        self._settings = json.loads(json.dumps({"run": step.command.name, **settings}, default=str))

    def reason_to_run(self, unsettled: Collection[str] = ()) -> str | None:
        """Why the step must run, if it must. Inputs in `unsettled` are yet to be made, and are not read."""
        step, last = self._step, self._last
        if self._path is None:
            return "it also writes to stdout or a device" if step.outputs else "it writes no file"
        if step.reads_stdin:
            return "it reads stdin or a pipe"
        if last is None:
            return "it has not run yet"
        if last.get("version") != __version__:
            return f"nlpkit changed from {last.get('version')} to {__version__}"
        if changes := _changes(last["settings"], self._settings):
            return changes
        for path in (output.text for output in step.outputs):
            if (digest := self._digests.of(path, self._stamps)) != last["outputs"].get(self._relative(path)):
                return f"the output {path} {'was changed' if digest else 'is missing'}"
        for path in (each.text for each in step.inputs if each.text not in unsettled):
            if self._input_digest(path) != last["inputs"].get(self._relative(path)):
                return f"the input {path} changed"
        return None

    def start(self) -> None:
        """Note the inputs before the step reads them, so that an edit while it runs is noticed later."""
        if self._path:
            self._stamps = {}
            paths = [path.text for path in self._step.inputs]
            self._inputs = {self._relative(path): self._input_digest(path) for path in paths}

    def finish(self) -> None:
        paths = [path.text for path in self._step.outputs]
        outputs = {self._relative(path): self._digests.of(path, self._stamps) for path in paths}
        self._save(
            {"version": __version__, "settings": self._settings, "inputs": self._inputs, "outputs": outputs}
        )

    def refresh(self) -> None:
        """After a skip: spare the next run from reading files that were touched but not changed."""
        if self._last and self._last["stamps"] != self._stamps:
            self._save(self._last)

    def _save(self, record: dict[str, Any]) -> None:
        if self._path:
            with open_output(self._path) as file:
                file.write(json.dumps({**record, "stamps": self._stamps}, indent=1).encode())

    def _input_digest(self, path: str) -> str | None:
        return self._digests.of(path, self._stamps, [output.text for output in self._step.outputs])

    def _relative(self, path: str) -> str:
        """The path from the outputs' folder, which is the same from wherever the pipeline is run."""
        if self._path is None or path == "-":
            return path
        return os.path.relpath(Path(path).parent.resolve() / Path(path).name, self._path.parent.parent)


def _record_path(step: Step) -> Path | None:
    if not step.outputs or len(step.outputs) < sum(map(len, step.writes.values())):
        return None
    first = Path(step.outputs[0].text)
    return first.parent.resolve() / STATE_FOLDER / f"{first.name}.json"


def _load(path: Path) -> dict[str, Any] | None:
    try:
        record = json.loads(path.read_bytes())
        return record if all(isinstance(record[part], dict) for part in _PARTS) else None
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        return None


def _changes(before: dict[str, Any], now: dict[str, Any]) -> str:
    if before.get("run") != now["run"]:
        return f"the command changed from {before.get('run')} to {now['run']}"
    keys = sorted(key for key in before.keys() | now.keys() if before.get(key) != now.get(key))
    return "; ".join(
        f"{key} changed from {_shown(before.get(key))} to {_shown(now.get(key))}" for key in keys
    )


def _shown(value: object) -> str:
    if isinstance(value, list):
        return " ".join([*map(_shown, value[:3]), *["..."] * (len(value) > 3)]) or "none"
    if value is None:
        return "the default"
    return str(value).lower() if isinstance(value, bool) else str(value)


@contextmanager
def exclusive(steps: Iterable[Step]) -> Iterator[None]:
    """Wait until no other run is writing in these steps' folders. The system frees a dead run's locks."""
    with ExitStack() as locks:
        # One order for all runs, so that two never wait for each other.
        for folder in sorted({path.parent for path in map(_record_path, steps) if path}):
            folder.mkdir(parents=True, exist_ok=True)
            lock = locks.enter_context((folder / "lock").open("ab"))
            with suppress(OSError):  # some network file systems have no locks
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    log.info(f"Waiting for another run that writes in {folder.parent}.")
                    fcntl.flock(lock, fcntl.LOCK_EX)
        yield
