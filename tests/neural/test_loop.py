import json

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import nlpkit
from nlpkit import NlpkitError, UsageError
from nlpkit.neural import loop
from nlpkit.neural.batches import by_length
from nlpkit.neural.options import LoopOptions
from nlpkit.neural.pieces import windows

TINY = {"method": "gru", "dim": 8, "epochs": 3, "batch_tokens": 200}


@settings(max_examples=40)
@given(st.lists(st.integers(1, 50)), st.integers(1, 100))
def test_batches_hold_each_example_once_within_the_budget(lengths, tokens):
    batches = by_length(lengths, tokens, np.random.default_rng(0))
    assert sorted(at for batch in batches for at in batch) == list(range(len(lengths)))
    assert all(
        len(batch) == 1 or len(batch) * max(lengths[at] for at in batch) <= tokens for batch in batches
    )


@settings(max_examples=60)
@given(st.integers(0, 300), st.integers(8, 64), st.booleans())
def test_windows_fit_and_keep_each_position_once(length, room, overlap):
    positions = list(range(length))
    parts = [(positions[seen], kept) for seen, kept in windows(length, room, overlap * room // 8)]
    assert all(len(seen) <= room for seen, _ in parts)
    assert [at for seen, kept in parts for at in seen[kept]] == positions


def test_training_stops_early_and_keeps_the_best_weights():
    """The weight climbs towards 10, past the held-out data's 1."""
    model = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(model.weight)

    def loss(batch):
        targets = torch.tensor(batch)[:, 0]
        return {"error": loop.Term((model.weight[0] - targets).square().sum(), targets)}

    options = LoopOptions(epochs=50, learning_rate=0.5, patience=2)
    record = loop.fit(loop.Task(model, loss), [[10.0]], [[1.0]], options)
    losses = record["held_out_losses"]
    assert len(losses) == np.argmin(losses) + 3 < 50
    assert (model.weight.item() - 1) ** 2 == pytest.approx(min(losses), abs=1e-5)


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def test_a_seed_fixes_the_bytes(tmp_path, topical):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        nlpkit.train_lm(topical(60), tmp_path / name, seed=seed, **TINY)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, topical, monkeypatch):
    nlpkit.train_lm(topical(60), tmp_path / "whole", **TINY)
    validate, rounds = loop._validate, []

    def interrupted(*arguments):
        rounds.append(arguments)
        if len(rounds) == 2:
            raise KeyboardInterrupt
        validate(*arguments)

    monkeypatch.setattr(loop, "_validate", interrupted)
    options = {**TINY, "checkpoint": tmp_path / "state"}
    with pytest.raises(KeyboardInterrupt):
        nlpkit.train_lm(topical(60), tmp_path / "resumed", **options)
    assert not (tmp_path / "resumed").exists()
    nlpkit.train_lm(topical(60), tmp_path / "resumed", **options)
    assert len(rounds) == 4
    assert weights(tmp_path / "resumed") == weights(tmp_path / "whole")
    with pytest.raises(NlpkitError, match="other data or options"):
        nlpkit.train_lm(topical(60, seed=1), tmp_path / "other", **options)
    (tmp_path / "state").write_text("my notes")
    with pytest.raises(NlpkitError, match="not a checkpoint"):
        nlpkit.train_lm(topical(60), tmp_path / "other", **options)


def test_a_time_limit_ends_the_run_with_a_model(tmp_path, topical):
    record = nlpkit.train_lm(topical(60), tmp_path / "m", **TINY, max_minutes=1e-9)
    assert len(record["losses"]) == 1


def test_divergence_is_an_error(tmp_path, topical):
    with pytest.raises(NlpkitError, match="Lower --learning-rate"):
        nlpkit.train_lm(topical(60), tmp_path / "m", **TINY, learning_rate=1e30)


def test_only_a_model_or_an_empty_folder_is_replaced(tmp_path, topical):
    (folder := tmp_path / "m").mkdir()
    for seed in (1, 2):
        nlpkit.train_lm(topical(20), folder, **TINY, seed=seed)
    assert json.loads((folder / "nlpkit.json").read_text())["settings"]["options"]["seed"] == 2
    assert {file.suffix for file in folder.iterdir()} == {".json", ".safetensors"}
    assert list(tmp_path.iterdir()) == [folder]
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(UsageError, match=r"holds notes\.txt"):
        nlpkit.train_lm(topical(20), folder, **TINY)
    with pytest.raises(UsageError, match="is a folder"):
        nlpkit.train_lm(topical(20), tmp_path / "m.npz", **TINY)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_missing_gpu_is_named(tmp_path, topical):
    with pytest.raises(NlpkitError, match="no such GPU"):
        nlpkit.train_lm(topical(20), tmp_path / "m", **TINY, device="cuda")
