import json
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pytest

from nlpkit.runtime import resources
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.resources import Resources, format_size, parse_size
from nlpkit.runtime.settings import Settings, setting, split_options


@dataclass(frozen=True)
class Example(Settings):
    min_count: int = setting(5, "", minimum=1)
    rate: float | None = setting(None, "", above=0, maximum=1)
    method: Literal["add", "mul"] = setting("add", "")
    stem: bool = setting(False, "")
    fields: tuple[str, ...] = setting((), "", flag="field")


def test_values_become_plain_and_survive_json():
    example = Example(min_count=np.int64(2), rate=1, fields="text")
    assert example == Example.from_json(json.loads(json.dumps(example.to_json())))
    assert (type(example.min_count), type(example.rate), example.fields) == (int, float, ("text",))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"min_count": 0}, "--min-count: must be at least 1"),
        ({"min_count": 2.5}, "not a whole number"),
        ({"min_count": None}, "--min-count"),
        ({"min_count": 10**400}, "--min-count"),
        ({"rate": float("nan")}, "not a finite number"),
        ({"rate": 0}, "must be above 0"),
        ({"rate": 2}, "must be at most 1"),
        ({"stem": "false"}, "not true or false"),
        ({"method": "sum"}, "not one of add, mul"),
        ({"mincount": 1}, "Did you mean 'min_count'"),
    ],
)
def test_bad_values_name_their_option(values, message):
    with pytest.raises(UsageError, match=message):
        split_options(values, Resources, Example)


def test_sizes():
    assert [parse_size(size) for size in ("2G", "1.5 kB", "3MiB", "7B", 7)] == [2 << 30, 1536, 3 << 20, 7, 7]
    assert [format_size(size) for size in (0, 1536 << 20, 500 << 20)] == ["0 B", "1.5 GB", "500 MB"]
    with pytest.raises(UsageError, match="such as 500M"):
        Resources(memory="2")
    with pytest.raises(NlpkitError, match=r"needs about 3\.0 GB, but the memory budget is 2\.0 GB"):
        Resources(memory="2G").require(3 << 30, "It", "shrink it")


def test_a_container_s_limits_are_the_defaults(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "_CONTROL_GROUP", tmp_path)
    monkeypatch.setattr(resources, "_container_limit", resources._container_limit.__wrapped__)
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert Resources().cores >= 1
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    (tmp_path / "memory.max").write_text("1000000\n")
    assert (Resources().cores, Resources().budget) == (1, 800_000)
