"""Check a step against its command, and learn from the command's parameters what it reads and writes."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from nlpkit.io.hub import is_hub_name
from nlpkit.io.output import STDOUT, check_outputs, is_stream
from nlpkit.pipeline.config import RESOURCE_KEYS, STEP_KEYS, Draft, Entry
from nlpkit.pipeline.document import Text
from nlpkit.runtime.errors import NlpkitError, describe, did_you_mean

# A command that takes `queries` reads them from stdin, unless its arguments or one of these keys give some.
_INSTEAD_OF_STDIN = {"queries", "similar-to"}
_INSTEAD_OF_INPUT = {"list-stopwords", "class-terms"}


@dataclass(frozen=True)
class Step:
    name: str
    family: str
    where: Text
    command: click.Command
    arguments: list[str]
    given: frozenset[str]  # the keys that the file sets
    settings: dict[str, Any]  # every key but the paths below, defaults included
    reads: dict[str, list[Text]]  # paths, by key
    writes: dict[str, list[Text]]
    reads_stdin: bool

    @property
    def inputs(self) -> list[Text]:
        return [path for paths in self.reads.values() for path in paths if path.text != STDOUT]

    @property
    def outputs(self) -> list[Text]:
        """The files that it writes, without stdout and devices."""
        return [path for paths in self.writes.values() for path in paths if not is_stream(path.text)]

    def command_line(self, resources: Mapping[str, object]) -> list[str]:
        """Its arguments, with those of the resources that its command takes and the file leaves open."""
        keys = [key for key in RESOURCE_KEYS if key in self.settings and key not in self.given]
        flags = [f"--{key}={resources[key]}{'B' * (key == 'memory')}" for key in keys if resources.get(key)]
        return flags + self.arguments


def check_steps(drafts: Sequence[Draft], commands: click.Group) -> list[Step]:
    outputs = (entry for draft in drafts for entry in draft.entries if _spelled(entry.key.text) == "output")
    made = {os.path.realpath(_located(value).text) for entry in outputs for value in entry.values}
    steps = []
    for draft in drafts:
        try:
            steps.append(_check_step(draft, commands, made))
        except OSError as error:  # such as a name that is too long
            raise draft.command.error(describe(error)) from None
    return steps


def _check_step(draft: Draft, commands: click.Group, made: set[str]) -> Step:
    command = _find_command(draft.command, commands)
    parameters = [parameter for parameter in command.params if parameter.expose_value]
    entries = _match_keys(draft, parameters)
    given = frozenset(key_of(parameter) for parameter, entry in entries.items() if entry.values)
    options, positionals = [], []
    paths: dict[bool, dict[str, list[Text]]] = {False: {}, True: {}}
    reads_stdin, takes_queries = False, "queries" in map(key_of, parameters)
    for parameter in parameters:
        key, entry = key_of(parameter), entries.get(parameter)
        is_path, is_argument = isinstance(parameter.type, click.Path), isinstance(parameter, click.Argument)
        if entry is None or not entry.values:
            if parameter.required or (is_argument and is_path and not given & _INSTEAD_OF_INPUT):
                raise draft.command.error(f"step {draft.name!r} needs a value for {key!r}.")
            if key == "output":
                paths[True][key] = [Text(STDOUT, draft.command.place)]
            reads_stdin |= parameter.nargs == -1 and takes_queries and not given & _INSTEAD_OF_STDIN
            continue
        values = entry.values
        if isinstance(parameter.type, click.Path) and not _names_a_model(parameter, values[0], made):
            values = paths[parameter.type.writable][key] = list(map(_located, values))
            reads_stdin |= not parameter.type.writable and any(is_stream(value.text) for value in values)
        texts = [value.text for value in values]
        if parameter.nargs > 0 and not parameter.multiple and len(texts) != parameter.nargs:
            wanted = "one value" if parameter.nargs == 1 else f"{parameter.nargs} values"
            raise entry.key.error(f"{key!r} takes {wanted}. To try several in turn, use 'sweep'.")
        if is_argument:
            positionals += texts
        elif getattr(parameter, "is_flag", False):
            options += _switch(parameter, entry)
        else:
            for at in range(0, len(texts), parameter.nargs):
                options += [f"--{key}", *texts[at : at + parameter.nargs]]

    arguments = [*options, "--", *positionals]
    parsed = _parse(draft, command, arguments, entries)
    step = Step(
        draft.name,
        draft.family,
        draft.command,
        command,
        arguments,
        given,
        {
            key_of(each): parsed[each.name]
            for each in parameters
            if key_of(each) not in paths[False] | paths[True]
        },
        reads=paths[False],
        writes=paths[True],
        reads_stdin=reads_stdin,
    )
    try:
        folders = getattr(command, "writes_folder", False)
        check_outputs([path.text for path in step.outputs], [path.text for path in step.inputs], folders)
    except NlpkitError as error:
        raise type(error)(f"{step.outputs[0].place}: {error}") from None
    return step


def key_of(parameter: click.Parameter) -> str:
    return _keys_of(parameter)[0]


def _keys_of(parameter: click.Parameter) -> list[str]:
    if isinstance(parameter, click.Argument):
        shown = re.findall(r"\w+", parameter.metavar or "")
        return [_spelled(name) for name in [parameter.name or "", *(shown if len(shown) == 1 else [])]]
    return [flag[2:] for flag in parameter.opts + parameter.secondary_opts if flag.startswith("--")]


def _spelled(key: str) -> str:
    return key.lower().replace("_", "-")


def _find_command(name: Text, commands: click.Group) -> click.Command:
    context = click.Context(commands)
    names = [each for each in commands.list_commands(context) if each != "run"]
    if name.text not in names:
        hint = did_you_mean(name.text, names) or f" A step runs one of: {', '.join(names)}."
        raise name.error(f"{name.text!r} is not a command that a step can run.{hint}")
    command = commands.get_command(context, name.text)
    assert command is not None
    return command


def _match_keys(draft: Draft, parameters: list[click.Parameter]) -> dict[click.Parameter, Entry]:
    by_key = {key: parameter for parameter in parameters for key in _keys_of(parameter)}
    entries: dict[click.Parameter, Entry] = {}
    for entry in draft.entries:
        key = entry.key
        if (parameter := by_key.get(_spelled(key.text))) is None:
            hint = did_you_mean(_spelled(key.text), [*by_key, *STEP_KEYS])
            hint = hint or f" Its keys are {', '.join(by_key)}."
            raise key.error(f"{draft.command.text} has no option {key.text!r}.{hint}")
        if parameter in entries and not entry.overrides:
            raise key.error(f"{key.text!r} sets the same option as {entries[parameter].key.text!r}.")
        entries[parameter] = entry
    return entries


def _located(path: Text) -> Text:
    """The path as seen from the current folder."""
    if path.text == STDOUT:
        return path
    joined = str(Path(path.folder, os.path.expanduser(path.text)))  # noqa: PTH111 (Path's own can raise)
    # Dropping "folder/.." reads better, but is wrong where the folder is a link.
    short = os.path.normpath(joined)
    return Text(short if os.path.realpath(short) == os.path.realpath(joined) else joined, path.place)


def _names_a_model(parameter: click.Parameter, value: Text, made: set[str]) -> bool:
    """Whether an option that takes a FILE or a NAME has been given a name, such as "owner/model"."""
    takes_names = (parameter.metavar or "").endswith("|NAME")
    is_made = os.path.realpath(_located(value).text) in made
    return takes_names and not is_made and is_hub_name(value.text, value.folder)


def _switch(parameter: click.Parameter, entry: Entry) -> list[str]:
    value, flag = entry.values[0], f"--{_spelled(entry.key.text)}"
    try:
        if click.BOOL.convert(value.text, None, None):
            return [flag]
    except click.BadParameter:
        raise value.error(f"{entry.key.text!r} is true or false, not {value.text!r}.") from None
    return (parameter.secondary_opts if flag in parameter.opts else parameter.opts)[:1]


def _parse(
    draft: Draft, command: click.Command, arguments: list[str], entries: Mapping[click.Parameter, Entry]
) -> dict[str | None, Any]:
    """The value of every parameter, after all the checks that need no data."""
    try:
        values: dict[Any, Any] = command.make_context(command.name, list(arguments)).params
        for group, fields, defaults in getattr(command.callback, "settings", []):
            own = {field.name: values[field.name] for field in fields}
            for field in fields:
                option = field.metadata["option"]
                if option.path and option.parse and own[field.name]:
                    own[field.name] = os.devnull  # parsing would read the file, which may be yet to be made
            settings = group(**{**defaults, **own})
            values |= {field.name: getattr(settings, field.name) for field in fields}
        return values
    except (click.UsageError, NlpkitError) as error:
        problem = error.format_message() if isinstance(error, click.UsageError) else str(error)
        places = {f"--{key}": entry for parameter, entry in entries.items() for key in _keys_of(parameter)}
        blamed = [places[flag] for flag in re.findall(r"--[\w-]+", problem) if flag in places]
        where = (blamed[0].values or [blamed[0].key])[0] if blamed else draft.command
        raise where.error(problem) from None
