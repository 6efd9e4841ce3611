"""Write reference.md from each command's --help. Run it with `make docs`."""

from pathlib import Path

import click

from nlpkit.cli.app import COMMANDS, app

REFERENCE = Path(__file__).with_name("reference.md")
WIDTH = 110


def reference():
    root = click.Context(app, info_name="nlpkit", terminal_width=WIDTH, **app.context_settings)
    parts = ["# Command reference", "Generated from `nlpkit COMMAND --help` by `make docs`."]
    rows = [
        f"| [`{name}`](#{name}) | {summary} |"
        for section in COMMANDS.values()
        for name, summary in section.items()
    ]
    parts.append("\n".join(["| Command | Does |", "|---|---|", *rows]))
    for title, section in COMMANDS.items():
        parts.append(f"## {title}")
        for name in section:
            context = click.Context(app.get_command(root, name), root, name)
            parts += [f"### {name}", f"```text\n{context.get_help()}\n```"]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    REFERENCE.write_bytes(reference().encode())
