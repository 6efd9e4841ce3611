import fcntl
import os
import shutil
import signal
import subprocess
from contextlib import nullcontext
from pathlib import Path

import pytest
import scipy.sparse

import nlpkit
from nlpkit.pipeline import digests, launch, records, runner
from tests.conftest import wait_until

# Written last step first: the files give the order.
CHAIN = """
    steps:
      - run: vectorize
        input: build/tokens.txt
        output: build/x.npz
        min_df: 2
      - run: tokenize
        input: in.txt
        output: build/tokens.txt
        lowercase: true
    """
# The second step waits on a FIFO for as long as the test likes.
WAITING = """
    steps:
      - {name: first, run: tokenize, input: in.txt, output: a.txt}
      - {name: second, run: tokenize, input: [a.txt, pipe], output: b.txt}
      - {name: third, run: tokenize, input: b.txt, output: c.txt}
    """
SWEEP = """
    vars:
      norms: [l1, l2]
    steps:
      - run: vectorize
        sweep: {norm: "${norms}", n: [1, 2]}
        input: in.txt
        output: ${norm}-${n}.npz
        norm: ${norm}
        ngrams: 1-${n}
    """


@pytest.fixture
def built(project):
    project.define(CHAIN)
    assert project.ran() == ["tokenize", "vectorize"]
    return project


def test_a_pipeline_gives_what_its_commands_give(built):
    built.cli("vectorize", "build/tokens.txt", "-o", "direct.npz", "--min-df", 2)
    assert Path("direct.npz").read_bytes() == Path("build/x.npz").read_bytes()
    assert scipy.sparse.load_npz("direct.npz").shape == (2, 1)


def test_nothing_to_do_reads_no_data(built, monkeypatch):
    Path("in.txt").touch()
    assert built.ran() == []
    monkeypatch.setattr(digests.hashlib, "file_digest", None)
    assert built.ran() == []


def test_an_edit_that_keeps_size_and_time_is_seen(built):
    before = Path("in.txt").stat()
    built.write("in.txt", built.read("in.txt").replace("dog", "cat"))
    os.utime("in.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert built.run() == {
        "tokenize": "ran: the input in.txt changed",
        "vectorize": "ran: the input build/tokens.txt changed",
    }


def test_an_output_that_comes_out_the_same_ends_the_rerun(built):
    built.write("in.txt", built.read("in.txt").upper())
    assert built.run(dry_run=True)["vectorize"] == "maybe: it runs if tokenize changes build/tokens.txt"
    assert built.ran() == ["tokenize"]


def test_a_removed_parameter_reruns_the_step_as_the_dry_run_says(built):
    built.edit("    min_df: 2\n", "")
    predicted, actual = built.run(dry_run=True), built.run()
    assert predicted["tokenize"].startswith("skip: ")
    assert predicted["vectorize"].startswith("run: min-df changed from ")
    assert actual["vectorize"] == predicted["vectorize"].replace("run", "ran", 1)


def test_only_effective_settings_count(built):
    built.edit("min_df: 2", "min-df: 2\n    method: TFIDF\n    name: renamed\n    threads: 1")
    assert built.ran(memory="1G") == []


def test_threads_count_for_a_seeded_step(project):
    project.define("steps: [{run: vectorize, input: in.txt, output: x.npz, method: lsa, dim: 1, seed: 5}]")
    project.run(threads=1)
    assert project.run(threads=2, dry_run=True) == {"vectorize": "run: threads changed from 1 to 2"}


def test_outputs_and_version_count(built, monkeypatch):
    Path("build/x.npz").unlink()
    built.write("build/tokens.txt", "edited\n")
    assert built.run() == {
        "tokenize": "ran: the output build/tokens.txt was changed",
        "vectorize": "ran: the output build/x.npz is missing",
    }
    monkeypatch.setattr(records, "__version__", "99")
    assert built.run()["vectorize"] == f"ran: nlpkit changed from {nlpkit.__version__} to 99"


@pytest.mark.parametrize("content", ["", "[]", '{"settings": 1}'])
def test_a_damaged_record_means_a_rerun(built, content):
    built.write("build/.nlpkit/x.npz.json", content)
    assert built.ran() == ["vectorize"]


def test_a_moved_project_is_up_to_date_from_any_folder(built, tmp_path_factory):
    moved = shutil.copytree(built.folder, tmp_path_factory.mktemp("elsewhere") / "copy")
    assert {outcome.status for outcome in nlpkit.run(moved / "p.yaml")} == {"skipped"}


def test_a_dry_run_works_in_a_fresh_checkout_and_writes_nothing(project):
    project.define(CHAIN)
    printed = project.cli("run", "p.yaml", "--dry-run")
    assert printed == "tokenize\trun\tit has not run yet\nvectorize\trun\tit has not run yet\n"
    assert project.files() == ["in.txt", "p.yaml"]


def test_named_steps_bring_what_they_need_and_force_reruns_them(project):
    project.define(CHAIN)
    assert project.ran("tokenize") == ["tokenize"]
    assert project.ran("vectorize") == ["vectorize"]
    assert project.ran("vectorize", force=True) == ["tokenize", "vectorize"]


def test_a_folder_input_follows_its_files(project):
    project.define(
        """
        steps:
          - {name: all, run: tokenize, input: texts, output: texts/all.txt}
          - {name: part, run: tokenize, input: in.txt, output: texts/deep/part.txt}
        """
    )
    assert project.ran() == ["part", "all"]
    assert project.ran() == []
    project.write("texts/new.txt", "more\n")
    assert project.ran() == ["all"]
    Path("texts/new.txt").rename("texts/a.txt")
    assert project.ran() == ["all"]


def test_a_file_named_by_an_option_is_an_input(project):
    project.define(
        """
        steps:
          - {name: filter, run: tokenize, input: in.txt, output: out.txt, stopwords: stop.txt}
          - {name: list, run: tokenize, input: words.txt, output: stop.txt}
        """
    )
    project.write("words.txt", "sat")
    assert project.ran() == ["list", "filter"]
    project.write("words.txt", "ran")
    assert project.ran() == ["list", "filter"]
    assert "ran" not in project.read("out.txt")


def test_steps_on_stdin_or_stdout_always_run(project):
    project.define("steps: [{run: tokenize, input: '-', output: a.txt}, {run: tokenize, input: a.txt}]")
    assert project.cli("run", "p.yaml", stdin="one\n") == "one\n"
    assert project.cli("run", "p.yaml", stdin="two\n") == "two\n"


def test_a_step_that_prints_and_writes_a_side_file_always_runs(project):
    project.define("steps: [{run: phrases, input: in.txt, list-output: phrases.tsv}]")
    assert project.run() == project.run() == {"phrases": "ran: it also writes to stdout or a device"}


def test_a_step_needs_no_input_where_its_command_needs_none(project):
    project.define(
        """
        steps:
          - {run: tokenize, list-stopwords: true, output: stop.txt}
          - {run: train-lm, input: in.txt, output: lm.npz}
          - {run: generate, model: lm.npz, seed: 1, output: text.txt}
        """
    )
    assert (len(project.ran()), project.ran()) == (3, [])


def test_sweeps_run_only_their_new_values(project):
    project.define(SWEEP)
    assert project.ran("vectorize[norm=l2,n=1]") == ["vectorize[norm=l2,n=1]"]
    assert len(project.ran("vectorize")) == 3
    assert scipy.sparse.load_npz("l1-2.npz").sum() == pytest.approx(2)
    assert project.ran(set={"norms": ["l2", "none"]}) == [
        "vectorize[norm=none,n=1]",
        "vectorize[norm=none,n=2]",
    ]


def test_set_replaces_a_sweep_s_list(project):
    project.define(SWEEP)
    assert project.ran(set={"norm": "none", "n": 3}) == ["vectorize[norm=none,n=3]"]


def test_jobs_share_the_cores_and_give_the_same_files(project, monkeypatch):
    project.define(SWEEP.replace("[1, 2]", "[2]"))
    project.run()
    alone, lines, job = Path("l1-2.npz").read_bytes(), [], launch.Job
    monkeypatch.setattr(launch, "Job", lambda step, line, end: lines.append(line) or job(step, line, end))
    assert len(project.ran(jobs=4, threads=5, memory="5G", force=True)) == 2
    assert [line[:2] for line in lines] == [[f"--threads={n}", f"--memory={n << 30}B"] for n in (2, 3)]
    assert Path("l1-2.npz").read_bytes() == alone


@pytest.mark.parametrize("jobs", [1, 2])
def test_after_a_failure_the_next_run_picks_up_there(project, jobs):
    project.define(
        """
        steps:
          - {name: good, run: tokenize, input: in.txt, output: a.txt}
          - {name: bad, run: tokenize, input: bad.txt, output: b.txt}
          - {name: later, run: tokenize, input: b.txt, output: c.txt}
        """
    )
    project.write("bad.txt", b"fine\nba\xffd\n")
    project.write("b.txt", "old\n")
    notes = project.cli.fails("run", "p.yaml", "--jobs", jobs)
    assert "Error: p.yaml, line 3: step 'bad' failed: bad.txt, line 2: " in notes
    assert "Running good: it has not run yet." in notes
    assert "later  not run" in notes
    assert project.read("b.txt") == "old\n"
    assert not Path("c.txt").exists()
    project.write("bad.txt", "mended\n")
    assert project.ran() == ["bad", "later"]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_after_a_kill_the_next_run_picks_up_there(project, number, status):
    project.define(WAITING)
    os.mkfifo("pipe")
    project.write("b.txt", "old\n")
    with subprocess.Popen([*project.cli.program, "run", "-q", "p.yaml"]) as process, Path("pipe").open("w"):
        process.send_signal(number)
        assert process.wait(60) == status
    assert project.read("b.txt") == "old\n"
    Path("pipe").unlink()
    project.write("pipe", "a file now\n")
    assert project.ran() == ["second", "third"]


def has_no_reader(pipe):
    try:
        pipe.write(b"anyone there?\n")
    except BrokenPipeError:
        return True
    return False


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_jobs_overlap_and_end_with_the_run(project, number, status):
    project.define(
        "steps: [{run: tokenize, input: p, output: a.txt}, {run: tokenize, input: q, output: b.txt}]"
    )
    for name in "pq":
        os.mkfifo(name)
    command = [*project.cli.program, "run", "-q", "-j2", "p.yaml"]
    # Opening a FIFO returns once a step reads it.
    with subprocess.Popen(command) as process, Path("q").open("wb", 0) as q, Path("p").open("wb", 0) as p:
        process.send_signal(number)
        assert process.wait(60) == status
        # Only a killed runner leaves its steps to notice for themselves.
        wait_until(lambda: has_no_reader(p) and has_no_reader(q), 120 if number == signal.SIGKILL else 0)
    assert not list(Path().glob("*[ab].txt*"))


def test_a_second_run_waits_and_finds_the_work_done(project, monkeypatch):
    project.define(CHAIN)
    command = [*project.cli.program, "run", "p.yaml"]
    project.run()
    Path("build/x.npz").unlink()
    with Path("build/.nlpkit/lock").open("ab") as lock, monkeypatch.context() as patch:
        fcntl.flock(lock, fcntl.LOCK_EX)
        second = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert second.stderr.readline().startswith("Waiting for another run")
        patch.setattr(runner, "exclusive", nullcontext)
        assert project.ran() == ["vectorize"]
    assert "Running" not in second.communicate()[1]
    assert second.returncode == 0


def test_a_closed_pipe_does_not_end_the_pipeline(project):
    project.define("steps: [{run: tokenize, input: in.txt}, {run: tokenize, input: in.txt, output: a.txt}]")
    with subprocess.Popen([*project.cli.program, "run", "-q", "p.yaml"], stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0
    assert Path("a.txt").exists()


def test_the_scheduler_key_sends_steps_to_the_cluster(project, scheduler, monkeypatch):
    from nlpkit.runtime import cluster

    addresses, connect = [], cluster.connect
    monkeypatch.setattr(cluster, "connect", lambda address: addresses.append(address) or connect(address))
    project.define(f"\n    scheduler: {scheduler}" + CHAIN)
    assert project.ran() == ["tokenize", "vectorize"]
    assert addresses == [scheduler, scheduler]
