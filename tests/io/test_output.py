import os
import stat
import threading
from pathlib import Path

import pytest

from nlpkit.io import output
from nlpkit.io.output import check_outputs, format_suffix, open_output, write_blocks
from nlpkit.io.streams import open_input
from nlpkit.runtime.errors import NlpkitError


@pytest.fixture(autouse=True, params=["nameless", "hidden"])
def temporary_kind(request, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    if request.param == "hidden":
        monkeypatch.setattr(output, "_nameless_file", lambda folder: None)


@pytest.mark.parametrize("suffix", ["", ".gz", ".BZ2", ".xz", ".zst"])
def test_the_suffix_compresses_and_equal_content_gives_equal_bytes(suffix):
    paths = [Path(f"new/folder/{name}.TXT{suffix}") for name in "ab"]
    for path in paths:
        write_blocks(path, [b"red fox\n" * 100, b"", b"end\n"])
    with open_input(paths[0]) as stream:
        assert stream.read() == b"red fox\n" * 100 + b"end\n"
    assert (paths[0].stat().st_size < 200) == bool(suffix)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert format_suffix(paths[0]) == ".txt"


def test_a_failure_leaves_the_old_file_and_no_other():
    Path("a").write_text("old")
    with pytest.raises(KeyboardInterrupt), open_output("a") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert (list(Path().iterdir()), Path("a").read_text()) == ([Path("a")], "old")


def test_links_and_permissions_survive_and_new_files_follow_the_umask():
    Path("private").touch(0o600)
    Path("link").symlink_to("private")
    Path("usual").touch()
    for name in ("link", "n" * 255):
        write_blocks(name, [b"new"])
    assert Path("link").is_symlink()
    assert (Path("private").read_text(), stat.S_IMODE(Path("private").stat().st_mode)) == ("new", 0o600)
    assert Path("n" * 255).stat().st_mode == Path("usual").stat().st_mode


def test_a_fifo_is_written_directly():
    os.mkfifo("pipe")
    threading.Thread(target=write_blocks, args=["pipe", [b"through"]]).start()
    assert Path("pipe").read_bytes() == b"through"
    assert Path("pipe").is_fifo()


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (["a", "./a"], "named twice"),
        (["."], "is a folder"),
        (["new/"], "is a folder"),
        (["hard"], "both an input and an output"),
        (["in/a"], "not a folder that you may write to"),
    ],
)
def test_bad_outputs_are_refused_before_the_work(outputs, message):
    Path("in").touch()
    os.link("in", "hard")
    with pytest.raises(NlpkitError, match=message):
        check_outputs(outputs, ["in"])
