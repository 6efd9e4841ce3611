"""The pipelines in configs/, and the samples that they read."""

import runpy
import shutil
from pathlib import Path

import pytest

import nlpkit

ROOT = Path(__file__).parents[2]
EUROPEAN_CAPITALS = {"berlin", "rome", "madrid", "lisbon", "athens", "warsaw", "oslo", "budapest"}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    for name in ("configs", "sample_corpora"):
        shutil.copytree(ROOT / name, folder / name)
    return folder


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "configs").glob("*.yaml")))
def test_each_config_runs_and_is_then_up_to_date(checkout, name):
    assert nlpkit.run(checkout / "configs" / name)
    assert {outcome.reason for outcome in nlpkit.run(checkout / "configs" / name, dry_run=True)} <= {
        "it is up to date",
        "it writes no file",
    }
    assert sorted(path.name for path in checkout.iterdir()) == ["build", "configs", "sample_corpora"]


def test_the_demo_gives_good_answers(checkout, cli):
    nlpkit.run(checkout / "configs/demo.yaml")
    vectors = checkout / "build/demo/vectors.npz"
    assert cli("similar", vectors, "paris", "-n", 1).split()[1] in EUROPEAN_CAPITALS
    answers = cli("analogy", vectors, "-n", 1, stdin="man king woman\nfrance paris japan\n")
    assert [row.split()[3] for row in answers.splitlines()] == ["queen", "tokyo"]


def test_the_corpus_config_takes_a_path_from_the_current_folder(cli):
    cli.write("mine/text.txt", "<p>Red foxes run, and red hens run too.</p>\n" * 20)
    cli("run", ROOT / "configs/corpus.yaml", "--set", "corpus=mine", "--set", "out=results")
    assert "\nfoxes " in (cli.folder / "results/vectors.txt").read_text()


def test_the_synthetic_sample_is_the_generator_s_output_and_the_samples_are_small():
    samples = ROOT / "sample_corpora"
    generate = runpy.run_path(str(samples / "generate_synthetic.py"))["generate"]
    assert generate().encode() == (samples / "synthetic.txt").read_bytes()
    assert sum(path.stat().st_size for path in samples.rglob("*") if path.is_file()) < 2_000_000
