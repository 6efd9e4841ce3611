"""Options, each defined once.

A `Settings` dataclass yields the command's flags and help, the pipeline's keys, the Python API's
keywords and what a model stores. Modules that define settings import nothing heavy.
"""

import dataclasses
import math
import types
import typing
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from nlpkit.runtime.errors import UsageError, did_you_mean


@dataclass(frozen=True)
class Option:
    """How a field shows on the command line, and which values it takes."""

    help: str
    flag: str | None = None  # if not the field's name
    short: str | None = None
    off: str | None = None  # the flag that turns a boolean off
    metavar: str | None = None
    minimum: float | None = None
    above: float | None = None
    maximum: float | None = None
    parse: Callable[[Any], Any] | None = None  # takes text or its own result; raises ValueError
    path: Literal["input", "output"] | None = None


def setting(default: Any, help: str, **details: Any) -> Any:
    """Declare a field. A `Literal` type gives choices, and a tuple an option that repeats."""
    return dataclasses.field(default=default, metadata={"option": Option(help, **details)})


def flag_of(field: dataclasses.Field[Any]) -> str:
    return "--" + (field.metadata["option"].flag or field.name.replace("_", "-"))


def value_type(field: dataclasses.Field[Any]) -> Any:
    """The type of one value: the field's type without `| None` or the tuple around it."""
    if typing.get_origin(field.type) in (types.UnionType, typing.Union, tuple):
        return typing.get_args(field.type)[0]
    return field.type


def repeats(field: dataclasses.Field[Any]) -> bool:
    return typing.get_origin(field.type) is tuple and field.metadata["option"].parse is None


@dataclass(frozen=True)
class Settings:
    """Base of the option groups. Values are checked on creation, wherever they come from."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if value is None and type(None) in typing.get_args(field.type):
                continue
            try:
                if repeats(field):
                    values = value if isinstance(value, list | tuple) else [value]
                    value = tuple(_checked(field, each) for each in values)
                else:
                    value = _checked(field, value)
            except (ValueError, TypeError, OverflowError) as error:
                raise UsageError(f"{flag_of(field)}: {error}") from None
            object.__setattr__(self, field.name, value)
        self.check()

    def check(self) -> None:
        """Raise `UsageError` for values that do not go together."""

    def replace(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    def to_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        if not isinstance(stored, Mapping):
            raise TypeError(f"its settings are {stored!r:.40}")
        for field in dataclasses.fields(cls):
            # Such an option is stored as the file's content. A model must not name a file to be read.
            option = field.metadata["option"]
            if option.path and option.parse and isinstance(stored.get(field.name), str):
                raise TypeError(f"its {flag_of(field)} is not a list")
        return split_options(stored, cls)[0]


def _checked(field: dataclasses.Field[Any], value: Any) -> Any:
    option: Option = field.metadata["option"]
    kind = value_type(field)
    if option.parse is not None:
        value = option.parse(value)
    elif typing.get_origin(kind) is Literal:
        if value not in typing.get_args(kind):
            raise ValueError(f"{value!r} is not one of {', '.join(typing.get_args(kind))}.")
    elif kind is str:
        value = str(value)
    elif isinstance(value, str) or not math.isfinite(value) or kind(value) != value:
        expected = {bool: "true or false", int: "a whole number", float: "a finite number"}[kind]
        raise ValueError(f"{value!r} is not {expected}.")
    else:
        value = kind(value)
    if option.minimum is not None and value < option.minimum:
        raise ValueError(f"must be at least {option.minimum}, not {value}.")
    if option.above is not None and value <= option.above:
        raise ValueError(f"must be above {option.above}, not {value}.")
    if option.maximum is not None and value > option.maximum:
        raise ValueError(f"must be at most {option.maximum}, not {value}.")
    return value


def refuse_given(what: str, *groups: Settings, allowed: Collection[str] = ()) -> None:
    """Raise if any option of these groups was given, though `what` would ignore it."""
    for group in groups:
        for field in dataclasses.fields(group):
            if field.name not in allowed and getattr(group, field.name) != field.default:
                raise UsageError(f"{flag_of(field)} does not apply to {what}.")


def refuse_changes(
    given: Settings,
    default: Settings,
    stored: Settings,
    problem: str = "differs from the options that the matrix was made with",
    named: Collection[str] = (),
) -> None:
    """A fitted model's options are final: one that was asked for and differs would go unheeded.

    An option counts as asked for if it is not the default, or is among those `named`.
    """
    for field in dataclasses.fields(given):
        value = getattr(given, field.name)
        asked = value != getattr(default, field.name) or (field.name in named and value is not None)
        if asked and value != getattr(stored, field.name):
            off = field.metadata["option"].off
            flag = f"--{off}" if off and not value else flag_of(field)
            raise UsageError(f"{flag} {problem}. Leave it out.")


def split_options(options: Mapping[str, Any], *groups: type[Settings]) -> tuple[Any, ...]:
    """Share keyword arguments among settings classes, giving one instance of each."""
    names = [{field.name for field in dataclasses.fields(group)} for group in groups]
    known = set().union(*names)
    for name in sorted(options.keys() - known):
        raise UsageError(f"Unknown option {name!r}.{did_you_mean(name, known)}")
    return tuple(
        group(**{name: options[name] for name in own & options.keys()})
        for group, own in zip(groups, names, strict=True)
    )
