"""The kernel cache, tried on a copy of the runtime with kernels that compile at once."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import nlpkit
from nlpkit.runtime.caches import UNUSED_DAYS

HELPER = "from nlpkit.runtime.jit import helper\n@helper\ndef step(x):\n    return x + {}\n"
MIDDLE = "from nlpkit.runtime.jit import helper\nfrom nlpkit.inner import step\n"
MIDDLE += "@helper\ndef twice(x):\n    return step(step(x))\n"
KERNEL = "from nlpkit.runtime.jit import kernel\nfrom nlpkit.middle import twice\n"
KERNEL += "@kernel\ndef run(x):\n    return twice(x)\n"
PROGRAM = [
    sys.executable,
    "-B",
    "-c",
    "from nlpkit.outer import run; print(run(0), len(run.stats.cache_hits))",
]


@pytest.fixture
def install(cli):
    package = Path(nlpkit.__file__).parent
    shutil.copytree(package / "runtime", cli.folder / "nlpkit/runtime", ignore=lambda *_: ["__pycache__"])
    for path in package.glob("__init__.*"):
        shutil.copy(path, cli.folder / "nlpkit")
    for name, text in (("inner", HELPER.format(1)), ("middle", MIDDLE), ("outer", KERNEL)):
        cli.write(f"nlpkit/{name}.py", text)
    return cli


def run_kernel(install, cache="cache", times=1):
    """For each of `times` simultaneous runs: its result, and whether the kernel came from the cache."""
    env = {**os.environ, "NUMBA_CACHE_DIR": str(install.folder / cache)}
    options = {"cwd": install.folder, "env": env, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    processes = [subprocess.Popen(PROGRAM, text=True, **options) for _ in range(times)]
    return [process.communicate()[0].strip() for process in processes]


def test_simultaneous_first_runs_then_an_edit_two_files_away(install):
    assert set(run_kernel(install, times=3)) <= {"2 0", "2 1"}
    assert run_kernel(install) == ["2 1"]
    install.write("nlpkit/inner.py", HELPER.format(5))
    assert run_kernel(install) == ["10 0"]
    install.write("nlpkit/outer.py", KERNEL.replace("twice(x)", "-twice(x)"))
    assert run_kernel(install) == ["-10 0"]


def test_a_constant_from_another_file_is_never_stale(install):
    install.write("nlpkit/inner.py", "from nlpkit.sizes import SIZE\n" + HELPER.format("SIZE"))
    for size in (1, 3):
        install.write("nlpkit/sizes.py", f"SIZE = {size}\n")
        assert run_kernel(install) == [f"{2 * size} 0"]


def test_compiling_deletes_only_kernels_that_have_long_gone_unused(install):
    long_ago = time.time() - (UNUSED_DAYS + 1) * 24 * 3600
    names = ("kernels-old/a/x.nbc", "kernels-used/a/x.nbc", "kernels-used/a/y.nbc", "another-tool/a/x.nbc")
    _, used, _, foreign = (install.write(f"cache/{name}", "") for name in names)
    for path in (install.folder / "cache").rglob("*"):
        os.utime(path, (time.time() if path == used else long_ago, long_ago))
    assert run_kernel(install) == ["2 0"]
    assert set(install.folder.glob("cache/*/a/*")) == {used, foreign}
    assert not (install.folder / "cache/kernels-old").exists()
    assert run_kernel(install) == ["2 1"]


def test_a_damaged_cache_is_compiled_again(install):
    run_kernel(install)
    (path,) = install.folder.glob("cache/**/*.nbc")
    path.write_bytes(path.read_bytes()[:50])
    assert run_kernel(install) == ["2 0"]
    assert run_kernel(install) == ["2 1"]


def test_nothing_is_written_to_the_install_even_with_no_usable_cache(install):
    install.write("blocked", "a file, in which not even root can make folders")
    before = sorted(path for path in install.folder.rglob("*") if path.is_file())
    assert run_kernel(install, cache="blocked/cache") == ["2 0"]
    assert sorted(path for path in install.folder.rglob("*") if path.is_file()) == before


def test_make_j_on_a_cold_cache(cli):
    cli.write(
        "Makefile",
        f"all: a.out b.out c.out\n%.out:\n\techo $*, $* | {' '.join(cli.program)} tokenize -o $@\n",
    )
    env = {**os.environ, "NUMBA_CACHE_DIR": str(cli.folder / "cache")}
    result = subprocess.run(["make", "-s", "-j3"], cwd=cli.folder, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert [(cli.folder / f"{name}.out").read_text() for name in "abc"] == [f"{n} , {n}\n" for n in "abc"]
    assert cli("tokenize", stdin="d, d", env=env) == "d , d\n"
