"""An option has one name and one meaning in all commands."""

from collections import defaultdict

import click

from nlpkit.cli.app import SUMMARIES, app

OPTIONS = [
    (name, parameter)
    for name in SUMMARIES
    for parameter in app.get_command(click.Context(app), name).params
    if isinstance(parameter, click.Option)
]


def long_flag(option):
    return max(option.opts, key=len)


def conflicts(key, meaning):
    """The keys that have several meanings, with the commands for each."""
    found = defaultdict(lambda: defaultdict(list))
    for command, option in OPTIONS:
        if key(option):
            found[key(option)][meaning(option)].append(command)
    return {name: dict(meanings) for name, meanings in found.items() if len(meanings) > 1}


def short_flag(option):
    return next((flag for flag in option.opts if not flag.startswith("--")), None)


def test_a_flag_takes_one_kind_of_value():
    assert conflicts(long_flag, lambda option: option.type.name.removesuffix(" range")) == {}


def test_short_and_long_flags_pair_up_one_way():
    assert conflicts(short_flag, long_flag) == {}
    assert conflicts(long_flag, short_flag) == {}


def test_every_option_has_help():
    assert [(command, option.name) for command, option in OPTIONS if not option.help] == []
