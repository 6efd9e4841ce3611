"""How commands behave among pipes, signals, full disks and one another."""

import gzip
import os
import re
import resource
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.conftest import wait_until

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full, /proc or nameless files")


def shell(cli, script):
    """Run a line of bash in which `nlpkit` is the program under test."""
    prelude = f'set -o pipefail; nlpkit() {{ {shlex.join(cli.program)} "$@"; }}; '
    result = subprocess.run(["bash", "-c", prelude + script], cwd=cli.folder, capture_output=True, text=True)
    return result.returncode, result.stdout, result.stderr


def start(cli, *arguments, **keywords):
    return subprocess.Popen([*cli.program, *arguments], cwd=cli.folder, bufsize=0, **PIPES, **keywords)


def names(cli):
    return sorted(path.name for path in cli.folder.iterdir())


@pytest.mark.parametrize("command", ["clean", "tokenize"])
def test_a_closed_pipe_ends_quietly(cli, command):
    cli.write("in.txt", "red fox runs\n" * 1_000_000)
    assert shell(cli, f"nlpkit {command} in.txt | head -1") == (0, "red fox runs\n", "")


def test_a_closed_pipe_ends_endless_input(cli):
    assert shell(cli, "(yes 'a b' || true) | nlpkit tokenize | head -1") == (0, "a b\n", "")


@pytest.mark.parametrize("command", ["clean", "tokenize"])
def test_output_follows_a_slow_pipe(cli, command):
    with start(cli, command) as process:
        for line in (b"one\n", b"two\n"):
            process.stdin.write(line)
            assert process.stdout.readline() == line
        process.stdin.close()
        assert (process.wait(60), process.stdout.read()) == (0, b"")


def test_work_goes_on_when_nobody_reads_the_notes(cli):
    cli.write("p.yaml", "steps: [{run: tokenize, input: p.yaml, output: a.txt}]")
    with start(cli, "run", "p.yaml") as process:
        process.stderr.close()
        assert process.wait(60) == 0
    assert (cli.folder / "a.txt").exists()
    assert shell(cli, "nlpkit run p.yaml --force 2>&-") == (0, "", "")


@pytest.mark.parametrize(
    ("number", "status"),
    [
        (signal.SIGINT, 130),
        (signal.SIGTERM, 143),
        pytest.param(signal.SIGKILL, -signal.SIGKILL, marks=linux_only),
    ],
)
def test_an_interrupted_run_leaves_the_old_output_and_nothing_else(cli, number, status):
    old = cli.write("out.txt", "old\n")
    with start(cli, "tokenize", "-o", "out.txt") as process:
        process.stdin.write(b"more than a pipe holds\n" * 100_000)
        process.send_signal(number)
        assert (process.wait(60), process.stderr.read()) == (status, b"")
    assert (names(cli), old.read_text()) == (["out.txt"], "old\n")


STUBBORN = {
    "a busy thread": "with local_workers(2) as workers: list(workers.map(sleep_aloud, [600]))",
    "a destructor": "type('Slow', (), {'__del__': lambda self: sleep_aloud(600)})(); time.sleep(600)",
    "a library's own error": "try: sleep_aloud(600)\n    except BaseException: raise ImportError",
}


@pytest.mark.parametrize("obstacle", STUBBORN)
def test_ctrl_c_ends_a_command_at_once_in_spite_of(obstacle):
    program = f"""
import time
from nlpkit.cli import app
from nlpkit.runtime.workers import local_workers
def sleep_aloud(seconds):
    print(flush=True)
    for _ in range(seconds):  # a signal that lands just before a sleep waits for its end
        time.sleep(1)
def work(**_):
    {STUBBORN[obstacle]}
app.app = work
app.main()
"""
    with subprocess.Popen([sys.executable, "-c", program], **PIPES) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


@linux_only
@pytest.mark.parametrize(("to_group", "number"), [(True, signal.SIGINT), (False, signal.SIGKILL)])
def test_worker_processes_end_with_the_command(cli, to_group, number):
    def members(session):
        for status in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                state, _, _, found = status.read_text().rpartition(")")[2].split()[:4]
                if int(found) == session and state != "Z":
                    yield (status.parent / "cmdline").read_bytes()

    cli.write("in.txt", "".join(f"caf\u00c3\u00a9 <b>{n}</b>\n" for n in range(600_000)))
    with start(cli, "clean", "in.txt", "-o", "out.txt", "--threads=2", start_new_session=True) as process:
        wait_until(lambda: any(b"popen_loky" in line for line in members(process.pid)))
        (os.killpg if to_group else os.kill)(process.pid, number)
        wait_until(lambda: not list(members(process.pid)), 30)
        if to_group:
            assert (process.wait(), process.stderr.read()) == (130, b"")
    assert names(cli) == ["in.txt"]


@linux_only
@pytest.mark.parametrize("ending", ["> /dev/full", "-o /dev/full", ">&-"])
def test_a_failing_device_is_one_error(cli, ending):
    status, _, message = shell(cli, f"echo one two | nlpkit tokenize {ending}")
    assert (status, message.count("\n")) == (1, 1)
    assert "No space left on device" in message or "it is closed" in message


@pytest.mark.parametrize(("command", "output"), [("tokenize", "out.txt"), ("vectorize", "out.npz")])
def test_a_disk_that_fills_up_leaves_the_old_output(cli, command, output):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    old = cli.write(output, "old\n")
    with start(cli, command, "-o", output, preexec_fn=limit) as process:
        message = process.communicate("".join(f"w{n}x{n} v{n}\n" for n in range(2000)).encode())[1].decode()
    assert process.returncode == 1
    assert re.fullmatch(r"Error: Cannot write .*: File too large\..*\n", message)
    assert (names(cli), old.read_text()) == ([output], "old\n")


@linux_only
@pytest.mark.parametrize("ending", ["in.txt -o link.txt", "in.txt >> in.txt", "< in.txt >> in.txt"])
def test_an_input_is_never_overwritten(cli, ending):
    text = cli.write("in.txt", "one, two\n")
    (cli.folder / "link.txt").symlink_to("in.txt")
    status, _, message = shell(cli, f"nlpkit tokenize {ending}")
    assert (status, text.read_text()) == (2, "one, two\n")
    assert "both an input and an output" in message


@linux_only
def test_a_folder_walk_leaves_out_redirected_stdout(cli):
    cli.write("a.txt", "one\n")
    output = cli.write("z.txt", "earlier\n")
    assert shell(cli, "nlpkit tokenize . >> z.txt")[0] == 0
    assert output.read_text() == "earlier\none\n"


def test_two_runs_on_one_output_leave_one_whole_result(cli):
    texts = [word * 100_000 for word in (b"first run\n", b"second\n")]
    with start(cli, "tokenize", "-o", "o.gz") as first, start(cli, "tokenize", "-o", "o.gz") as second:
        for process, text in zip((first, second), texts, strict=True):
            process.stdin.write(text)
        for process in (second, first):
            process.communicate()
            assert process.returncode == 0
    assert (names(cli), gzip.decompress((cli.folder / "o.gz").read_bytes())) == (["o.gz"], texts[0])


def test_process_substitution_works_both_ways(cli):
    script = "nlpkit tokenize <(echo a,b c | gzip) -o >(tr a-z A-Z); wait $!"
    assert shell(cli, script) == (0, "A , B C\n", "")


@pytest.mark.parametrize(
    ("words", "expected"),
    [("nlpkit toke", "plain,tokenize"), ("nlpkit vectorize --method bm", "plain,bm25"), ("nlpkit x --", "")],
)
def test_shell_completion(cli, words, expected):
    env = {"_NLPKIT_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert expected in cli(env=env)
