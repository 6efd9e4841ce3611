"""What an installed copy says when an extra is missing."""

import re
import shlex
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest

from nlpkit.runtime.errors import MissingExtraError, import_extra

ROOT = Path(__file__).parents[1]
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def advice(extra):
    with pytest.raises(MissingExtraError) as caught:
        import_extra("absent_library", extra, "This")
    return shlex.split(str(caught.value).partition("Install it with: ")[2])


@pytest.mark.parametrize(
    ("installer", "command"),
    [
        ("pip", [sys.executable, "-m", "pip", "install"]),
        ("uv", ["uv", "pip", "install", "--python", sys.executable]),
    ],
)
def test_the_advice_installs_the_libraries_where_nlpkit_is(cli, monkeypatch, installer, command):
    requirements = ["click", "dask[distributed]>=2; extra == 'dask'", "pot; extra == 'ml'"]
    cli.write("METADATA", "Name: nlpkit\n" + "".join(f"Requires-Dist: {each}\n" for each in requirements))
    cli.write("INSTALLER", f"{installer}\n")
    monkeypatch.setattr(metadata, "distribution", lambda name: metadata.PathDistribution(cli.folder))
    assert advice("dask") == [*command, "dask[distributed]>=2"]


def test_every_extra_that_the_code_names_is_declared_and_used():
    code = "".join(path.read_text() for path in (ROOT / "nlpkit").rglob("*.py"))
    assert set(re.findall(r'import_extra\(\s*[^,]+,\s*"(\w+)"', code)) == EXTRAS.keys() - {"all"}
    assert advice("plot")[-1].startswith("scikit-learn")


def test_nothing_tells_users_to_fetch_nlpkit_from_an_index():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md"), *(ROOT / "nlpkit").rglob("*.py")]
    assert [page.name for page in pages if re.search(r"install ['\"]?nlpkit\b", page.read_text())] == []
