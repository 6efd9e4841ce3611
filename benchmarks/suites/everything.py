"""Every command in jobs.yaml, on every kind of text, through every interface, beside its peer.

A job is named "command, text", so `--only` can run the table in parts. Times are kept in the work folder,
and each run ends by printing the table of all that are there.
"""

import json
import shlex
import sys
import tempfile
from string import Template

import yaml

from benchmarks.harness import HERE, NLPKIT
from benchmarks.job_files import JobFiles

JOBS = yaml.safe_load((HERE / "jobs.yaml").read_text())
TEXTS = ["3 lines", "corpus", "Japanese", "huge line", "tiny lines", "unique tokens"]
WAYS = ["file", "pipe", "pipeline", "Python"]
STREAMED = ["input", "corpus", "file", "queries", "prompt-file"]  # the first that a job has is piped in
VOCABULARY_MEGABYTES = [20, 6.5]  # for a job that takes only vectors of the text's words
PATIENCE = 3  # a peer is stopped at this many times the seconds of the slowest interface
PRELUDE = "import nlpkit\ndef drain(items):\n    for _ in items: pass\n"


def run(bench):
    path = bench.work / "everything.json"
    times = json.loads(path.read_text()) if path.exists() else {}
    for command, job in JOBS.items():
        # A job that takes only vectors is the same whatever the length of the text's lines.
        texts = [text for text in TEXTS if "megabytes" in job or text not in ("huge line", "tiny lines")]
        for text in [*texts, "first run"]:
            if bench.wants(name := f"{command}, {text}"):
                runs = first_run(bench, command) if text == "first run" else measure(bench, command, text)
                bench.report(name, *runs.values())
                times[name] = {way: (run.seconds, run.quality) for way, run in runs.items()}
                path.write_text(json.dumps(times))
    print_table(times)


def command_lines(bench, command, text):
    """The job through each of the `WAYS`, and its peer's name, script and arguments."""
    job = JOBS[command]
    corpus, odd, *japanese = job.get("megabytes", VOCABULARY_MEGABYTES)
    sizes = {"3 lines": 0, "corpus": corpus, "Japanese": [odd, *japanese][-1]}
    files = JobFiles(bench, text, sizes.get(text, odd))
    given = {"arguments": {}, "options": {}} | json.loads(Template(json.dumps(job)).substitute(files))
    options, output = given["options"], job["output"]
    step = given["arguments"] | options
    (bench.work / "step.yaml").write_text(json.dumps({"steps": [{"run": command, "output": output, **step}]}))

    flags = (f"--{key}" + f"={value}" * (value is not True) for key, value in options.items())
    line = [str(NLPKIT), command, *given["arguments"].values(), *flags]
    streamed = next(step[key] for key in STREAMED if key in step)
    piped = f"cat {streamed} | {shlex.join(line).replace(streamed, '-')}"
    piped += f" | cat > {output}" if output.endswith((".txt", ".tsv")) else f" -o {output}"
    keywords = {key.replace("-", "_"): value for key, value in options.items() if not isinstance(value, str)}
    ways = [
        [*line, "-o", output],
        ["bash", "-o", "pipefail", "-c", piped],
        [NLPKIT, "run", "step.yaml", "--force"],
        [sys.executable, "-c", f"{PRELUDE}options = {keywords}\n{given['python']}"],
    ]
    return dict(zip(WAYS, ways, strict=True)), [given["peer"][0], *given["peer"][1].split()]


def measure(bench, command, text):
    ways, peer = command_lines(bench, command, text)
    runs = {way: bench.measure(way, *line) for way, line in ways.items()}
    if runs["file"].seconds > runs["pipeline"].seconds + 0.5:  # it has had a kernel to compile
        runs["file"] = bench.measure("file", *ways["file"])
    runs["peer"] = bench.peer(*peer, limit=PATIENCE * max(run.seconds for run in runs.values()))
    return runs


def first_run(bench, command):
    line = command_lines(bench, command, "3 lines")[0]["file"]
    with tempfile.TemporaryDirectory() as empty:
        return {"file": bench.measure("nlpkit", *line, env={"NUMBA_CACHE_DIR": empty})}


def print_table(times):
    def ratios(name):
        """The peer's time over that of the file, and over that of the slowest interface."""
        if (runs := times.get(name)) is None:
            return ""
        (peer, is_stopped), slowest = runs["peer"], max(runs[way][0] for way in WAYS)
        return f"{'>' * bool(is_stopped)}{peer / runs['file'][0]:.1f} ({peer / slowest:.1f})"

    def seconds(name, *ways):
        return " / ".join(f"{times[name][way][0]:.1f}" for way in ways if name in times)

    rows = [["Command", "Peer", "MB", "First run, s", "3 lines, s", "Corpus, s", *map(str.capitalize, TEXTS)]]
    rows.append(["---"] * len(rows[0]))
    for command, job in JOBS.items():
        sizes = " / ".join(map(str, job.get("megabytes", [])))
        shown = {"first run": ["file"], "3 lines": ["file"], "corpus": WAYS}
        timings = (seconds(f"{command}, {text}", *ways) for text, ways in shown.items())
        compared = (ratios(f"{command}, {text}") for text in TEXTS)
        rows.append([f"`{command}`", job["peer"][0], sizes, *timings, *compared])
    print("", *(f"| {' | '.join(row)} |" for row in rows), sep="\n")
