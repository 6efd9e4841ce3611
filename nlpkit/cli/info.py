from collections.abc import Iterator, Mapping
from typing import Any

import click

from nlpkit.cli.options import INPUT_PATH, command, output_option


@command()
@click.argument("file", type=INPUT_PATH, metavar="FILE|NAME")
@output_option
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object.")
def info(file: str, output: str | None, as_json: bool) -> None:
    """Describe a vector file, a matrix or a model: its kind, its size and the settings that made it.

    \b
    Example:
      nlpkit info vectors.npz
    """
    from nlpkit.api import artifacts
    from nlpkit.cli.tables import write_records, write_table

    facts = artifacts.info(file)
    if as_json:
        write_records([facts], output, as_json)
    else:
        write_table(("property", "value"), [list(_flattened(facts))], output, as_json)


def _flattened(facts: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in facts.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        elif value is not None and value not in ([], ()):
            values = value if isinstance(value, list | tuple) else [value]
            yield (
                prefix + name,
                " ".join(f"{each:.6g}" if isinstance(each, float) else str(each) for each in values),
            )
