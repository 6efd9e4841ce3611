import textwrap

import pytest

import nlpkit


class Project:
    """A pipeline file and its data in the current folder, run in this process."""

    def __init__(self, cli):
        self.cli, self.folder, self.write = cli, cli.folder, cli.write
        self.write("in.txt", "The Cat sat, the cat ran.\nA dog ran!\n")

    def define(self, text):
        self.write("p.yaml", textwrap.dedent(text).lstrip("\n"))

    def edit(self, old, new):
        text = self.read("p.yaml")
        assert old in text
        self.write("p.yaml", text.replace(old, new))

    def read(self, name):
        return (self.folder / name).read_text()

    def run(self, *steps, **options):
        """For each step, "status: reason"."""
        return {
            each.step: f"{each.status}: {each.reason}" for each in nlpkit.run("p.yaml", *steps, **options)
        }

    def ran(self, *steps, **options):
        return [step for step, outcome in self.run(*steps, **options).items() if outcome.startswith("ran")]

    def error(self, *steps, **options):
        with pytest.raises(nlpkit.NlpkitError) as caught:
            self.run(*steps, **options)
        return str(caught.value)

    def files(self):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*"))


@pytest.fixture
def project(cli, monkeypatch):
    monkeypatch.chdir(cli.folder)
    return Project(cli)
