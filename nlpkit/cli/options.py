"""What all commands share: their base class, and options made from settings classes.

Like every module in this folder, it imports nothing heavy until a command runs.
"""

import dataclasses
import functools
import logging
import sys
import typing
from collections.abc import Callable, Iterable
from typing import Any, Literal

import click

from nlpkit.cli.tables import names_json
from nlpkit.io.options import ReadOptions
from nlpkit.io.output import STDOUT, STDOUT_DEVICE, check_outputs, discard
from nlpkit.neural.options import MODEL_METAVAR
from nlpkit.runtime.progress import log
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.settings import Option, Settings, flag_of, repeats, value_type

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_STDIN_DEVICE = "/dev/stdin"  # a link to the file that stdin is redirected from
# A path's type tells the output check and the pipeline runner whether it is read or written.
INPUT_PATH = click.Path(allow_dash=True, readable=False)
OUTPUT_PATH = click.Path(allow_dash=True, readable=False, writable=True)


def paths_of(ctx: click.Context, written: bool) -> list[str]:
    """The paths that the command was told to write, or to read."""
    paths: list[str] = []
    for parameter in ctx.command.params:
        value = ctx.params.get(parameter.name or "")
        if isinstance(parameter.type, click.Path) and parameter.type.writable == written and value:
            paths += [value] if isinstance(value, str) else value
    return paths


def named_options() -> list[str]:
    """The running command's options that were given, even if at their defaults."""
    ctx = click.get_current_context()
    return [
        name
        for name in ctx.params
        if ctx.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
    ]


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        erase_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
        label = "Warning: " if record.levelno >= logging.WARNING else ""
        try:
            click.echo(erase_bar + label + record.getMessage(), err=True)
        except OSError:  # nobody reads the notes any more, which is no reason to drop the work
            discard(sys.stderr)


class Command(click.Command):
    """Adds --quiet, and checks the outputs before the work starts."""

    def __init__(self, *arguments: Any, writes_folder: bool = False, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.writes_folder = writes_folder
        self.params.append(click.Option(["-q", "--quiet"], is_flag=True, help="Show no progress or notes."))

    def invoke(self, ctx: click.Context) -> Any:
        # A pipeline's step is invoked within another command, or within a Python program.
        handlers, propagate, level = log.handlers, log.propagate, log.level
        log.handlers, log.propagate = [_Notes()], False
        log.setLevel(logging.WARNING if ctx.params.pop("quiet") else logging.INFO)
        try:
            inputs = paths_of(ctx, written=False)
            if "-" in inputs or ctx.params.get("input") == ():
                inputs.append(_STDIN_DEVICE)
            if "as_json" in ctx.params and not self.writes_folder:
                ctx.params["as_json"] |= names_json(ctx.params.get("output"))
            check_outputs(paths_of(ctx, written=True) or [STDOUT], inputs, self.writes_folder)
            return super().invoke(ctx)
        finally:
            log.handlers, log.propagate = handlers, propagate
            log.setLevel(level)


command = functools.partial(click.command, cls=Command)


def _click_option(field: dataclasses.Field[Any], default: Any) -> Decorator:
    option: Option = field.metadata["option"]
    kind = value_type(field)
    flag = flag_of(field) + (f"/--{option.off}" if option.off else "")
    details: dict[str, Any] = {"help": option.help, "metavar": option.metavar, "default": default}
    if kind is bool:
        details.update(is_flag=True, show_default=option.off is not None)
    else:
        if option.path is not None:
            kind = INPUT_PATH if option.path == "input" else OUTPUT_PATH
        elif option.parse is not None:
            kind = str
        elif typing.get_origin(kind) is Literal:
            kind = click.Choice(typing.get_args(kind), case_sensitive=False)
        details.update(type=kind, multiple=repeats(field), show_default=default not in (None, ()))
    return click.option(field.name, flag, *filter(None, [option.short]), **details)


def settings_options(
    group: type[Settings], name: str, only: Iterable[str] = (), **defaults: Any
) -> Decorator:
    """Give a command the group's options (or `only` some), passed to it as one argument, `name`."""
    fields = [field for field in dataclasses.fields(group) if not only or field.name in only]

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def collect(**values: Any) -> Any:
            settings = group(**{**defaults, **{field.name: values.pop(field.name) for field in fields}})
            return function(**values, **{name: settings})

        # The pipeline runner builds these to check a step's values without running it.
        collect.__dict__["settings"] = [*function.__dict__.get("settings", []), (group, fields, defaults)]
        decorated: Callable[..., Any] = collect
        for field in reversed(fields):
            decorated = _click_option(field, defaults.get(field.name, field.default))(decorated)
        return decorated

    return decorate


def source_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """INPUT... and the reading options, passed to the command as `source`."""

    @functools.wraps(function)
    def collect(input: tuple[str, ...], reading: ReadOptions, **values: Any) -> Any:
        from nlpkit.io.source import Source

        outputs = paths_of(click.get_current_context(), written=True)
        return function(source=Source(input or ("-",), reading, (*outputs, STDOUT_DEVICE)), **values)

    with_options = settings_options(ReadOptions, "reading")(collect)
    return click.argument("input", nargs=-1, type=INPUT_PATH)(with_options)


model_argument = click.argument("model", type=INPUT_PATH, metavar=MODEL_METAVAR)
output_option = click.option("-o", "--output", type=OUTPUT_PATH, help="Write here instead of to stdout.")
json_option = click.option("--json", "as_json", is_flag=True, help="Write JSON, one object a line.")
threads_option = settings_options(Resources, "resources", only=["threads"])
