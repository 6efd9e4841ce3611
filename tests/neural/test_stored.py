"""Stored models keep giving their answers."""

import json
import shutil

import pytest

import nlpkit
from tests.neural.stored.cases import ANSWERS, CASES, FOLDER, output_of
from tests.stored.test_stored import cells


@pytest.mark.parametrize("name", CASES)
def test_it_gives_the_recorded_answers(tmp_path, monkeypatch, name):
    monkeypatch.chdir(shutil.copytree(FOLDER, tmp_path / "stored"))
    for use, expected in zip(CASES[name][1:], json.loads(ANSWERS.read_text())[name], strict=True):
        assert expected
        assert cells(output_of(use, name)) == pytest.approx(cells(expected), abs=2e-4)


def test_electras_generator_opens():
    """One that was left random would score differently each time."""
    first, second = (nlpkit.evaluate(FOLDER / "electra", FOLDER / "words.txt") for _ in range(2))
    assert first == second
