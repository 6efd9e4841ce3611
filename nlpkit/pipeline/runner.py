"""Check a pipeline whole, then run the steps that are out of date."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from queue import SimpleQueue
from typing import TYPE_CHECKING, Literal

import click

from nlpkit.pipeline.config import Config
from nlpkit.pipeline.digests import Digests
from nlpkit.pipeline.formats import check_formats
from nlpkit.pipeline.options import RunOptions
from nlpkit.pipeline.plan import Plan
from nlpkit.pipeline.records import Record, exclusive
from nlpkit.pipeline.steps import Step, check_steps
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import log
from nlpkit.runtime.resources import Resources

if TYPE_CHECKING:
    from nlpkit.pipeline.launch import Job

UP_TO_DATE = "it is up to date"


@dataclass(frozen=True)
class Outcome:
    """What became of a step. A dry run gives "run", "skip" or "maybe"."""

    step: str
    status: Literal["ran", "skipped", "failed", "not run", "run", "skip", "maybe"]
    reason: str
    seconds: float = 0.0


def run_pipeline(
    path: str,
    commands: click.Group,
    wanted: Sequence[str],
    overrides: Mapping[str, Sequence[str]],
    options: RunOptions,
    resources: Resources,
) -> list[Outcome]:
    config = Config(path, overrides)
    plan = Plan(check_steps(config.drafts, commands), wanted)
    given = {key: value for key, value in resources.to_json().items() if value is not None}
    resources = config.resources.replace(**given)
    if options.dry_run:
        return _Run(plan, options, resources).predict()
    with exclusive(plan.steps):
        return _Run(plan, options, resources).execute()


class _Run:
    def __init__(self, plan: Plan, options: RunOptions, resources: Resources) -> None:
        self.plan, self.options, self.resources = plan, options, resources
        digests = Digests()
        self.records = {step.name: Record(step, digests, resources.threads) for step in plan.steps}
        self.outcomes: dict[str, Outcome] = {}
        self.reasons: dict[str, str] = {}  # of the steps found to be out of date
        self.started: dict[str, float] = {}
        self.running: dict[Job, int] = {}  # with each one's share of the cores
        self.ended: SimpleQueue[Job] = SimpleQueue()
        self.failures: list[str] = []

    def reason(self, step: Step, unsettled: Sequence[str] = ()) -> str | None:
        return "--force was given" if self.options.force else self.records[step.name].reason_to_run(unsettled)

    def predict(self) -> list[Outcome]:
        """A step whose inputs will be made again is a "maybe", for they may come out the same."""
        outcomes: list[Outcome] = []
        changing: set[str] = set()
        for step in self.plan.steps:
            made = self.plan.made_inputs[step.name]
            unsettled = [path for path, makers in made.items() if makers & changing]
            if reason := self.reason(step, unsettled):
                outcomes.append(Outcome(step.name, "run", reason))
            elif unsettled:
                reason = f"it runs if {min(made[unsettled[0]] & changing)} changes {unsettled[0]}"
                outcomes.append(Outcome(step.name, "maybe", reason))
            else:
                outcomes.append(Outcome(step.name, "skip", UP_TO_DATE))
                continue
            changing.add(step.name)
        check_formats(step for step in self.plan.steps if step.name in changing)
        return outcomes

    def execute(self) -> list[Outcome]:
        start = time.perf_counter()
        try:
            while (ready := self.next_steps()) or self.running:
                if len(ready) == 1 and not self.running:
                    self.run_alone(ready[0])
                else:
                    for position, step in enumerate(ready):
                        self.spawn(step, sharing=len(ready) - position)
                    job = self.ended.get()
                    del self.running[job]
                    self.end(job.step, job.result())
        finally:
            for job in self.running:
                job.stop()
        outcomes = [
            self.outcomes.get(step.name) or Outcome(step.name, "not run", "a step failed")
            for step in self.plan.steps
        ]
        log.info(_summary(outcomes, time.perf_counter() - start))
        if self.failures:
            raise NlpkitError("\n".join(self.failures))
        return outcomes

    def next_steps(self) -> list[Step]:
        """The steps to start now. Those found up to date on the way are marked as skipped."""
        ready: list[Step] = []
        for step in self.plan.steps:
            if self.failures or len(ready) + len(self.running) == self.options.jobs:
                break
            if step.name in self.reasons or step.name in self.outcomes:
                continue
            if self.plan.needs[step.name] <= self.outcomes.keys():
                if reason := self.reason(step):
                    self.reasons[step.name] = reason
                    ready.append(step)
                else:
                    self.records[step.name].refresh()
                    self.outcomes[step.name] = Outcome(step.name, "skipped", UP_TO_DATE)
        return ready

    def run_alone(self, step: Step) -> None:
        """No other step can start before this one ends, so it is spared the start of a process."""
        from nlpkit.pipeline.launch import run_here

        self.begin(step)
        self.end(step, run_here(step, step.command_line(self.resources.to_json())))

    def spawn(self, step: Step, sharing: int) -> None:
        """Start a step with its part of the free cores, which `sharing` steps are about to take."""
        from nlpkit.pipeline.launch import Job

        cores = self.resources.cores
        threads = step.settings.get("threads") or max(1, (cores - sum(self.running.values())) // sharing)
        share = self.resources.replace(
            # A seeded step's bytes may depend on its threads, and must not depend on --jobs.
            threads=cores if "seed" in step.given else threads,
            memory=self.resources.budget * min(threads, cores) // max(cores, len(self.running) + sharing),
        )
        self.begin(step)
        self.running[Job(step, step.command_line(share.to_json()), self.ended.put)] = threads

    def begin(self, step: Step) -> None:
        if not self.started:
            check_formats(each for each in self.plan.steps if each.name not in self.outcomes)
        log.info(f"Running {step.name}: {self.reasons[step.name]}.")
        self.started[step.name] = time.perf_counter()
        self.records[step.name].start()

    def end(self, step: Step, problem: str | None) -> None:
        if problem is None:
            self.records[step.name].finish()
        else:
            self.failures.append(f"{step.where.place}: step {step.name!r} failed: {problem}")
        seconds = time.perf_counter() - self.started[step.name]
        status: Literal["ran", "failed"] = "ran" if problem is None else "failed"
        self.outcomes[step.name] = Outcome(step.name, status, self.reasons[step.name], seconds)


def _summary(outcomes: list[Outcome], seconds: float) -> str:
    rows: list[tuple[str, str, str]] = [
        (each.step, each.status, f"{each.seconds:7.2f} s" if each.seconds else each.reason)
        for each in outcomes
    ]
    rows.append(("total", "", f"{seconds:7.2f} s"))
    width = max(len(name) for name, _, _ in rows)
    return "\n".join(f"{name:{width}}  {status:7}  {note}" for name, status, note in rows)
