"""Order steps by their files, and choose those that a run needs."""

import graphlib
import os
from collections.abc import Sequence
from pathlib import Path

from nlpkit.pipeline.steps import Step
from nlpkit.runtime.errors import NlpkitError, UsageError, did_you_mean


class Plan:
    """The wanted steps (all, if none is named) and what they need, each after the makers of its inputs."""

    def __init__(self, steps: Sequence[Step], wanted: Sequence[str] = ()) -> None:
        _check_sweeps(steps)
        makers = _makers(steps)
        # For each step, its inputs that other steps write, with those steps' names.
        self.made_inputs = {
            step.name: {path.text: _names(makers, path.text, step) for path in step.inputs} for step in steps
        }
        self.needs = {name: set().union(*inputs.values()) for name, inputs in self.made_inputs.items()}
        ordered = self._ordered(steps)
        chosen = _named(steps, wanted)
        for step in reversed(ordered):
            if step.name in chosen:
                chosen |= self.needs[step.name]
        self.steps = [step for step in ordered if step.name in chosen]
        for step in self.steps:
            self._check_inputs(step, makers)

    def _ordered(self, steps: Sequence[Step]) -> list[Step]:
        """The file's own order, as far as the dependencies allow."""
        positions = {step.name: position for position, step in enumerate(steps)}
        sorter = graphlib.TopologicalSorter(self.needs)
        try:
            sorter.prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1]
            raise steps[positions[cycle[0]]].where.error(
                f"these steps wait for each other's files: {' -> '.join(cycle)}. "
                "(A step that reads a folder waits for all that is written into it.)"
            ) from None
        ordered: list[Step] = []
        ready: list[int] = []
        while sorter.is_active():
            ready = sorted([*ready, *(positions[name] for name in sorter.get_ready())])
            ordered.append(steps[ready.pop(0)])
            sorter.done(ordered[-1].name)
        return ordered

    def _check_inputs(self, step: Step, makers: dict[Path, list[Step]]) -> None:
        written = {_real(path.text) for path in step.outputs}
        for path in step.inputs:
            if _real(path.text) in written:
                raise path.error(f"{path.text} is both an input and an output; write to another file.")
            if not self.made_inputs[step.name][path.text] and not os.path.exists(path.text):  # noqa: PTH110
                siblings = (made.name for made in makers if made.parent == _real(path.text).parent)
                hint = did_you_mean(Path(path.text).name, siblings)
                raise NlpkitError(f"{path.place}: {path.text} does not exist, and no step writes it.{hint}")


def _real(path: str) -> Path:
    return Path(os.path.realpath(path))


def _names(makers: dict[Path, list[Step]], path: str, reader: Step) -> set[str]:
    return {step.name for step in makers.get(_real(path), []) if step is not reader}


def _makers(steps: Sequence[Step]) -> dict[Path, list[Step]]:
    """The steps that write each file, and each folder whose walk would come upon such a file."""
    makers: dict[Path, list[Step]] = {}
    files: dict[Path, Step] = {}
    for step in steps:
        for output in step.outputs:
            path = _real(output.text)
            for taken in (path, *path.parents):
                if other := files.get(taken) or (taken == path and makers.get(path, [None])[0]):
                    hint = " Put each sweep variable in its name." if other.family == step.family else ""
                    raise output.error(f"{output.text} clashes with an output of {other.name!r}.{hint}")
            files[path] = step
            for reached in (path, *path.parents):
                makers.setdefault(reached, []).append(step)
                if reached.name.startswith("."):
                    break
    return makers


def _check_sweeps(steps: Sequence[Step]) -> None:
    """Refuse a sweep that would do the same work under several names."""
    seen: dict[str, Step] = {}
    for step in steps:
        work = repr((step.family, step.settings, [path.text for path in step.inputs]))
        if (first := seen.setdefault(work, step)) is not step:
            raise step.where.error(
                f"{first.name} and {step.name} have the same inputs and settings. "
                "Pass each sweep variable to an option, as in 'dim: ${dim}'."
            )


def _named(steps: Sequence[Step], wanted: Sequence[str]) -> set[str]:
    names = dict.fromkeys(name for step in steps for name in (step.family, step.name))
    for name in wanted:
        if name not in names:
            hint = did_you_mean(name, names) or f" The steps are {', '.join(names)}."
            raise UsageError(f"There is no step named {name!r}.{hint}")
    return {step.name for step in steps if not wanted or step.name in wanted or step.family in wanted}
