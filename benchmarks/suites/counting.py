"""The commands that count terms, on ten times the corpus."""

import shutil
import tempfile

COPIES = 10


def run(bench):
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
