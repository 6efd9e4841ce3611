"""The commands that count terms, on text unlike the corpus and on ten times the corpus."""

import shutil
import tempfile

from benchmarks.odd_text import odd_inputs

ODD_BYTES = 20_000_000
COPIES = 10


def run(bench):
    queries = bench.prepared("one-query.txt", lambda: b"the king of france\n")
    commands = {
        "vectorize": (["-o", "ours.npz"], "scikit-learn", "sklearn_matrix", ["peer.npz", 1]),
        "stats": ([], "collections.Counter", "counter_stats", []),
        "keywords": ([], "scikit-learn", "sklearn_keywords", []),
        "search": (["--queries", queries], "bm25s", "bm25s_search", [queries]),
    }
    for name, prepare in odd_inputs(bench, ODD_BYTES).items():
        for command, (options, tool, script, arguments) in commands.items():
            # The peers read one file, and keywords and search need documents to rank.
            is_moot = "files" in name or (name.startswith("one line") and command in ("keywords", "search"))
            if bench.wants(job := f"{command}, {name}") and not is_moot:
                ours = bench.ours(command, prepare(), *options)
                bench.report(job, ours, bench.peer(tool, script, prepare(), *arguments))
    grow(bench)


def grow(bench):
    jobs = {
        f"{name}, {COPIES} x the corpus in 2 GB": arguments
        for name, arguments in {
            "stats": ["stats"],
            "vectorize": ["vectorize", "-o", "ours.npz"],
            "vectorize with bigrams": ["vectorize", "--ngrams", "1-2", "-o", "ours.npz"],
        }.items()
    }
    if not (wanted := list(filter(bench.wants, jobs))):
        return
    with tempfile.NamedTemporaryFile(dir=bench.work, suffix=".txt") as large:
        for _ in range(COPIES):
            with bench.corpus.open("rb") as part:
                shutil.copyfileobj(part, large)
        large.flush()
        for job in wanted:
            once, ours = (
                bench.ours(*jobs[job], path, "--memory", "2G") for path in (bench.corpus, large.name)
            )
            ours.quality = f"{ours.seconds / once.seconds:.1f} times the {once.seconds:.1f} s of one copy"
            bench.report(job, ours)
    (bench.work / "ours.npz").unlink(missing_ok=True)
