"""Read a pipeline file: fill in its variables and overrides, and unroll its sweeps."""

import dataclasses
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import yaml

from nlpkit.pipeline.document import Document, Text
from nlpkit.runtime.errors import UsageError, did_you_mean
from nlpkit.runtime.resources import Resources

MAX_STEPS = 1000
MAX_VALUES = 100_000  # in the whole pipeline, once variables and sweeps are filled in
MAX_VALUE_LENGTH = 4096
RESOURCE_KEYS = tuple(field.name for field in dataclasses.fields(Resources))
STEP_KEYS = ("run", "name", "sweep")
_TOP_KEYS = ("steps", "vars", *RESOURCE_KEYS)
_VARIABLE = re.compile(r"\$(\$?)\{([^${}]*)\}")

Variables = Mapping[str, list[Text]]


@dataclass(frozen=True)
class Entry:
    key: Text
    values: list[Text]  # empty if the key is left at its default
    overrides: bool = False


@dataclass(frozen=True)
class Draft:
    """A step as written, not yet checked against its command."""

    name: str
    family: str  # the name that all steps of a sweep share
    command: Text
    entries: list[Entry]


class Config:
    """The steps and resources of a file. `overrides` are variables, resources or `STEP.KEY`s."""

    def __init__(self, path: str, overrides: Mapping[str, Sequence[str]]) -> None:
        self._document = Document(path)
        self._overrides = {
            key: [Text(value, f"--set {key}") for value in values] for key, values in overrides.items()
        }
        self._settable = set(RESOURCE_KEYS)
        self._values_made = 0
        self.drafts: list[Draft] = []
        self.resources = Resources()
        try:
            self._read()
        except RecursionError:
            raise UsageError(f"{path} has too long a chain of merges.") from None
        for key in self._overrides.keys() - self._settable:
            hint = did_you_mean(key, self._settable)
            raise UsageError(f"--set {key}: {path} has no such variable or step.{hint}")

    def _read(self) -> None:
        document = self._document
        top = document.mapping(document.root, "a pipeline")
        for key, _ in top.values():
            if key.text not in _TOP_KEYS:
                hint = did_you_mean(key.text, _TOP_KEYS) or f" The keys are {', '.join(_TOP_KEYS)}."
                raise key.error(f"unknown key {key.text!r}.{hint}")

        variables: dict[str, list[Text]] = {}
        for name, (_, node) in (document.mapping(top["vars"][1], "'vars'") if "vars" in top else {}).items():
            variables[name] = self._overrides.get(name) or self._values(node, repr(name), variables)
            self._settable.add(name)

        for name in RESOURCE_KEYS:
            written = self._values(top[name][1], repr(name), variables) if name in top else []
            for value in self._overrides.get(name, written)[-1:]:
                self._set_resource(name, value)

        steps = top["steps"][1] if "steps" in top else document.root
        if not (isinstance(steps, yaml.SequenceNode) and steps.value):
            raise document.at(steps).error("a pipeline needs 'steps': a list, each item with a 'run' key.")
        uses: Counter[str] = Counter()
        for node in steps.value:
            self.drafts += self._drafts(node, variables, uses)

    def _set_resource(self, name: str, value: Text) -> None:
        typed = int(value.text) if name == "threads" and value.text.isdecimal() else value.text
        try:
            self.resources = self.resources.replace(**{name: None if typed == "" else typed})
        except UsageError as error:
            raise value.error(str(error).removeprefix("--")) from None

    def _drafts(self, node: yaml.Node, variables: Variables, uses: Counter[str]) -> Iterator[Draft]:
        keys = self._document.mapping(node, "a step")
        if "run" not in keys:
            raise self._document.at(node).error("this step has no 'run' key to name its command.")
        command = self._single(keys["run"][1], "'run'", variables)
        name = self._single(keys["name"][1], "'name'", variables) if "name" in keys else command
        uses[name.text] += 1
        family = name.text if uses[name.text] == 1 else f"{name.text}-{uses[name.text]}"
        if ("name" in keys and family != name.text) or any(family == each.family for each in self.drafts):
            raise name.error(f"an earlier step is named {name.text!r} too. Give this one another 'name'.")

        overridden = []
        for override, values in self._overrides.items():
            step, _, key = override.rpartition(".")
            if step == family:
                self._settable.add(override)
                given = [value for value in values if value.text]
                overridden.append(Entry(Text(key, f"--set {override}"), given, overrides=True))
        self._settable.add(f"{family}.KEY")

        for point in self._sweep(keys["sweep"][1] if "sweep" in keys else None, command, variables):
            scope = {**variables, **{variable: [value] for variable, value in point.items()}}
            entries = [
                Entry(key, [value for value in self._values(node, repr(key.text), scope) if value.text])
                for key, node in keys.values()
                if key.text not in STEP_KEYS
            ]
            label = ",".join(f"{variable}={value.text}" for variable, value in point.items())
            yield Draft(f"{family}[{label}]" if point else family, family, command, entries + overridden)

    def _sweep(self, node: yaml.Node | None, step: Text, variables: Variables) -> list[dict[str, Text]]:
        """Every combination of the sweep's values; one empty combination if there is no sweep."""
        axes = {}
        for name, (key, values) in (self._document.mapping(node, "'sweep'") if node else {}).items():
            listed = self._overrides.get(name) or self._values(values, repr(name), variables)
            axes[name] = [value for value in listed if value.text]
            self._settable.add(name)
            if not axes[name]:
                raise key.error(f"the sweep over {name!r} has no values.")
        if len(self.drafts) + math.prod(map(len, axes.values())) > MAX_STEPS:
            raise step.error(f"the pipeline has more than {MAX_STEPS:,} steps.")
        return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]

    def _single(self, node: yaml.Node, what: str, variables: Variables) -> Text:
        return _filled(self._document.scalar(node, what), variables)

    def _values(self, node: yaml.Node, what: str, variables: Variables) -> list[Text]:
        values: list[Text] = []
        for value in self._document.scalars(node, what):
            whole = _VARIABLE.fullmatch(value.text)
            filled = _lookup(whole[2], value, variables) if whole and not whole[1] else None
            filled = [_filled(value, variables)] if filled is None else filled
            self._values_made += max(1, len(filled))
            if self._values_made > MAX_VALUES:
                raise value.error(f"the pipeline has more than {MAX_VALUES:,} values.")
            values += filled
        return values


def _lookup(name: str, use: Text, variables: Variables) -> list[Text]:
    if name not in variables:
        hint = did_you_mean(name, variables) or " Define it under 'vars', before its first use."
        raise use.error(f"unknown variable {name!r}.{hint}")
    return variables[name]


def _filled(value: Text, variables: Variables) -> Text:
    """The value with each `${name}` replaced. As a path, it is relative to what its start is relative to."""
    folder, length = value.folder, len(value.text)

    def replace(match: re.Match[str]) -> str:
        nonlocal folder, length
        if match[1]:
            return match[0][1:]
        found = _lookup(match[2], value, variables)
        if len(found) != 1:
            raise value.error(f"{match[0]} is a list, so it cannot be part of a longer value.")
        if not found[0].text:
            raise value.error(f"{match[0]} has no value. Give one with --set {match[2]}=VALUE.")
        if match.start() == 0:
            folder = found[0].folder
        length += len(found[0].text)
        return found[0].text if length <= MAX_VALUE_LENGTH else ""

    text = _VARIABLE.sub(replace, value.text)
    if length > MAX_VALUE_LENGTH:
        raise value.error(f"the value is longer than {MAX_VALUE_LENGTH:,} characters.")
    return Text(text, value.place, folder)
