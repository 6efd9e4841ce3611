import ast
import importlib
import re
from pathlib import Path

import nlpkit
from nlpkit.cli.app import SUMMARIES

PACKAGE = Path(nlpkit.__file__).parent
LAYERS = "cli api pipeline neural models analysis embeddings features corpus text io runtime"
# A pipeline's steps are commands, so its Python function has to fetch them.
ALLOWED = {("api/pipelines.py", "nlpkit.cli.app")}
HEAVY = {"numpy", "scipy", "numba", "sklearn", "matplotlib", "torch", "distributed", "ftfy", "tqdm"}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield node.module


def test_imports_point_down():
    depth = {layer: position for position, layer in enumerate(LAYERS.split())}
    upward = {
        (str(path.relative_to(PACKAGE)), module)
        for path in PACKAGE.glob("*/**/*.py")
        for module in imports_of(path)
        if module.startswith("nlpkit.")
        and depth[module.split(".")[1]] < depth[path.relative_to(PACKAGE).parts[0]]
    }
    assert upward == ALLOWED


def test_no_pattern_repeats_a_group_possessively():
    """Early Python 3.11, such as Debian 12's, matches `(?:ab)*+` wrongly. Write `(?>(?:ab)*)`."""
    paths = (path.relative_to(PACKAGE.parent) for path in PACKAGE.glob("*/**/[a-z]*.py"))
    modules = (".".join(path.with_suffix("").parts) for path in paths if "neural" not in path.parts)
    assert not [
        (module, name)
        for module in modules
        for name, value in vars(importlib.import_module(module)).items()
        if isinstance(value, re.Pattern) and re.search(r"(?<!\\)\)([*+?]|\{[\d,]+\})\+", str(value.pattern))
    ]


def imported_by(cli, *arguments, env=None):
    result = cli.run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1", **(env or {})})
    assert result.returncode == 0, result.stderr
    return set(re.findall(r"^import time:.*\| +([\w.]+)$", result.stderr, re.MULTILINE))


def test_help_imports_nothing_heavy(cli):
    modules = imported_by(cli, "--help")
    assert "click" in modules
    assert not modules & {*HEAVY, "yaml", "nlpkit.cli.options"}


def test_no_command_imports_anything_heavy_before_it_runs(cli):
    # Completing a command's name loads every command.
    env = {"_NLPKIT_COMPLETE": "bash_complete", "COMP_WORDS": "nlpkit ", "COMP_CWORD": "1"}
    assert cli(env=env).split() == [f"plain,{name}" for name in SUMMARIES]
    assert not imported_by(cli, env=env) & HEAVY


def test_a_pipeline_with_nothing_to_do_imports_nothing_heavy(cli):
    cli.write("texts/a.txt", "red fox\n")
    cli.write("p.yaml", "steps: [{run: vectorize, input: texts, output: x.npz}]")
    cli("run", "p.yaml")
    assert not imported_by(cli, "run", "p.yaml") & HEAVY


def test_every_export_exists():
    assert all(callable(getattr(nlpkit, name)) for name in nlpkit.__all__)
