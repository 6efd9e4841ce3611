"""The options of `run`."""

from dataclasses import dataclass

from nlpkit.runtime.settings import Settings, setting


@dataclass(frozen=True)
class RunOptions(Settings):
    dry_run: bool = setting(False, "List what would run, and why; change nothing.")
    force: bool = setting(False, "Run the steps even if they are up to date.")
    jobs: int = setting(1, "Steps to run at once, sharing the cores and the memory.", short="-j", minimum=1)
