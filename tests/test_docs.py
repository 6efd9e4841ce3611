"""The examples in the help and the manual run as written, and the reference is current."""

import importlib.util
import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import click
import pytest

import nlpkit
from nlpkit.cli.app import SUMMARIES, app

ROOT = Path(__file__).parents[1]
# The other pages' examples are fragments, or have tests of their own.
RUNNABLE_PAGES = [
    "analysis",
    "architecture",
    "classifiers",
    "features",
    "formats",
    "language-models",
    "pipelines",
    "plots",
    "python",
    "recipes",
    "taggers",
    "vectors",
]
# Stand-ins for the files that examples expect users to bring.
BROUGHT = {
    "questions-words.txt": ": family\nman king woman queen\n",
    "wordsim353.tsv": "king\tqueen\t8.5\nking\tcat\t1.0\nparis\trome\t7.0\n",
}


def checkout(folder):
    for name in ("sample_corpora", "configs"):
        shutil.copytree(ROOT / name, folder / name)
    return folder


def run_shell(script, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=folder,
        env={**os.environ, "PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, f"{script}\n{result.stderr}"
    assert "Error" not in result.stderr, result.stderr  # a process substitution has no status


def examples_of(name, neural=False):
    """Those that need the neural extra come last, and tests/neural runs them."""
    core, _, others = app.get_command(click.Context(app), name).help.partition("With the neural extra")
    lines = (others if neural else core.partition("Example")[2]).replace("\\\n", "").splitlines()[1:]
    return [line.strip() for line in lines if line.strip(" \b")]


def run_example(line, folder):
    if re.search(r"[|<>&$*\n]", line) or not line.startswith("nlpkit "):
        run_shell(line, folder)
    else:
        with chdir(folder):
            assert not app(shlex.split(line, comments=True)[1:], standalone_mode=False)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A checkout after the training commands' examples, whose models the other examples use."""
    folder = checkout(tmp_path_factory.mktemp("examples"))
    for name, content in BROUGHT.items():
        (folder / name).write_text(content)
    for name in SUMMARIES:
        for line in examples_of(name) if name.startswith("train-") else []:
            run_example(line, folder)
    return folder


@pytest.mark.parametrize("name", SUMMARIES)
def test_help_has_examples_that_run(trained, name):
    examples = examples_of(name)
    assert any(f"nlpkit {name} " in line for line in examples + examples_of(name, neural=True))
    for line in [] if name.startswith("train-") else examples:
        run_example(line, trained)


@pytest.mark.parametrize("page", RUNNABLE_PAGES)
def test_examples_in_the_manual_run(tmp_path, monkeypatch, caplog, page):
    monkeypatch.chdir(checkout(tmp_path))
    caplog.set_level(logging.NOTSET, "nlpkit")  # so that a level set by an example is undone
    names = {}
    blocks = re.findall(
        r"^```(sh|make|yaml|python)\n(.*?)^```", (ROOT / f"docs/{page}.md").read_text(), re.M | re.S
    )
    assert blocks
    for language, code in blocks:
        if language == "sh":
            for line in re.split(r"(?<![|\\])\n", code.strip()):
                run_example(line, tmp_path)
        elif language == "make":
            Path("Makefile").write_text(code)
            run_shell("make -j2 && make --question", tmp_path)
        elif language == "yaml":
            path = Path("another.yaml" if Path("pipeline.yaml").exists() else "pipeline.yaml")
            path.write_text(code)
            assert nlpkit.run(path)
        elif "gensim" not in code or importlib.util.find_spec("gensim"):
            exec(code, names)


def test_the_readme_runs(tmp_path):
    script = (ROOT / "README.md").read_text().split("```")[1]
    lines = [line for line in script.splitlines() if "nlpkit " in line]
    assert lines
    checkout(tmp_path)
    for line in lines:
        run_example(line, tmp_path)


def anchors(page):
    titles = re.findall(r"^#+ (.+)$", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_lead_somewhere():
    broken = [
        f"{page.name}: {path}#{anchor}"
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text())
        if not (target := page.parent / (path or page.name)).exists()
        or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_architecture_page_names_real_files():
    named = re.findall(r"`([\w/]+\.py)`", (ROOT / "docs/architecture.md").read_text())
    folders = [ROOT, ROOT / "nlpkit", ROOT / "nlpkit/pipeline"]
    assert [name for name in named if not any((folder / name).exists() for folder in folders)] == []


def test_the_python_page_names_every_export():
    page = (ROOT / "docs/python.md").read_text()
    assert [name for name in nlpkit.__all__ if not re.search(rf"`(nlpkit\.)?{name}\b", page)] == []


def test_the_reference_is_current():
    # In a process of its own, because a command keeps the help option of its first use.
    script = "import runpy; print(runpy.run_path('docs/generate_reference.py')['reference'](), end='')"
    current = subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], cwd=ROOT)
    assert (ROOT / "docs/reference.md").read_bytes() == current, "run: make docs"
