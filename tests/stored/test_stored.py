"""Stored files keep giving their answers, and no edit of one gets past its loader to crash a command."""

import json
import os
import random
import re
import shutil
import zipfile

import numpy as np
import pytest

from nlpkit.io import container
from tests.conftest import run_in_process
from tests.stored.cases import ANSWERS, CASES, FOLDER, arguments

CONTAINERS = [name for name in CASES if name.endswith(".npz")]
EDITS = int(os.environ.get("NLPKIT_FUZZ_EDITS", 60))  # for each file
ODD_SETTINGS = [None, True, -1, 0, 1, 10**12, 1e308, float("nan"), "", "x", [], [-1, 0], ["x"], {}, {"x": 1}]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def cells(lines):
    words = re.split(r"[ \t\n]", "\n".join(lines))
    return [float(word) if re.fullmatch(r"-?\d+\.\d+(e-?\d+)?", word) else word for word in words]


@pytest.mark.parametrize("name", CASES)
def test_it_gives_the_recorded_answers(folder, name):
    result = run_in_process(*arguments(CASES[name][1], name))
    assert result.returncode == 0, result.stderr
    assert "afresh" not in result.stderr  # a checkpoint is resumed, not passed over
    expected = json.loads(ANSWERS.read_text())[name]
    assert cells(result.stdout.splitlines()[: len(expected)]) == pytest.approx(cells(expected), abs=2e-4)


def test_every_kind_has_a_file():
    code = "".join(path.read_text() for path in (FOLDER.parents[1] / "nlpkit").rglob("*.py"))
    stored = {container.Artifact(FOLDER / name).kind for name in CONTAINERS}
    assert stored == set(re.findall(r'^KIND = "(.+)"', code, re.MULTILINE))


def test_a_stored_setting_cannot_name_a_file_to_read(folder):
    artifact = container.Artifact("skipgram.npz")
    settings = json.loads(
        json.dumps(artifact.settings).replace('"stopwords": null', '"stopwords": "new.txt"')
    )
    container.save(
        "edited.npz", "vectors", settings, {n: artifact.array(n, np.generic, None) for n in artifact}
    )
    assert "its --stopwords is not a list" in run_in_process("info", "edited.npz").stderr


def edit_setting(settings, draw):
    key = draw.choice(list(settings) if isinstance(settings, dict) else range(len(settings)))
    if isinstance(settings[key], dict | list) and settings[key] and draw.random() < 0.8:
        return f"{key}.{edit_setting(settings[key], draw)}"
    if draw.random() < 0.15:
        del settings[key]
        return f"{key} removed"
    settings[key] = draw.choice(ODD_SETTINGS)
    return f"{key} = {settings[key]!r}"


def edit_array(arrays, draw):
    name = draw.choice(list(arrays))
    array = arrays[name].copy()
    if array.size and array.dtype.kind in "iuf" and draw.random() < 0.6:
        if array.dtype.kind == "f":
            value = draw.choice([np.nan, np.inf, -1, 0, 3e38])
        else:
            limits = np.iinfo(array.dtype)
            value = draw.choice(
                [limits.min, limits.max, max(limits.min, -1), 0, 10, min(array.max(), 126) + 1]
            )
        at = draw.choice([0, -1, draw.randrange(array.size)])
        array.flat[at] = value
        arrays[name] = array
        return f"{name}[{at}] = {value}"
    rows = np.atleast_1d(array)
    changes = {
        "emptied": rows[:0],
        "cut": rows[:-1],
        "narrowed": rows[..., :-1],
        "doubled": np.concatenate([rows, rows]),
        "reversed": rows[::-1],
        "zeroed": np.zeros_like(rows),
        "of another type": rows.view(np.uint8),
    }
    change = draw.choice(list(changes))
    arrays[name] = changes[change]
    return f"{name} {change}"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", CONTAINERS)
def test_an_edit_with_a_sound_checksum_gives_an_answer_or_a_message(folder, name):
    with zipfile.ZipFile(name) as archive, np.load(name) as members:
        manifest = archive.read(container.MANIFEST)
        original = {key: members[key] for key in members if key != container.MANIFEST}
    crashes = {}
    for seed in range(EDITS):
        draw, stored, arrays = random.Random(seed), json.loads(manifest), dict(original)
        edit = edit_setting(stored["settings"], draw) if seed % 2 else edit_array(arrays, draw)
        container.save("edited.npz", stored["kind"], stored["settings"], arrays)
        for line in (CASES[name][1], "info {}"):
            try:
                run_in_process(*arguments(line, "edited.npz"))
            except Exception as error:
                crashes[f"{error!r:.200}"] = f"{line.split()[0]}, with {edit}"
    assert not crashes, json.dumps(crashes, indent=1)
