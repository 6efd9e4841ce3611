"""The commands that count terms, on text unlike the corpus and on ten times the corpus."""

import random
import shutil
import string
import tempfile

SAMPLE_SHARE = 12  # the odd texts are made from this fraction of the corpus
COPIES = 10
CYRILLIC = "абцдефгхийклмнопщрстувшжыз"


def run(bench):
    queries = bench.prepared("one-query.txt", lambda: b"the king of france\n")
    commands = {
        "vectorize": (["-o", "ours.npz"], "scikit-learn", "sklearn_matrix", ["peer.npz", 1]),
        "stats": ([], "collections.Counter", "counter_stats", []),
        "keywords": ([], "scikit-learn", "sklearn_keywords", []),
        "search": (["--queries", queries], "bm25s", "bm25s_search", [queries]),
    }
    for name, make in TEXTS.items():
        for command, (options, tool, script, arguments) in commands.items():
            is_moot = make is one_line and command in ("keywords", "search")  # both compare documents
            if bench.wants(job := f"{command}, {name}") and not is_moot:
                path = bench.prepared(
                    f"odd-{make.__name__}.txt", lambda make=make: make(sample(bench)).encode()
                )
                ours = bench.ours(command, path, *options)
                bench.report(job, ours, bench.peer(tool, script, path, *arguments))
    grow(bench)


def sample(bench):
    text = bench.corpus.read_bytes()
    return text[: text.index(b"\n", len(text) // SAMPLE_SHARE) + 1].decode()


def cyrillic(text):
    return text.translate(str.maketrans(string.ascii_letters, CYRILLIC + CYRILLIC.upper()))


def one_line(text):
    return text.replace("\n", " ") + "\n"


def tiny_lines(text):
    return "\n".join(text.split()[:1_000_000]) + "\n"


def random_ids(text):
    rng = random.Random(0)
    lines = (" ".join(f"{rng.getrandbits(40):x}" for _ in range(20)) for _ in range(len(text) // 220))
    return "\n".join(lines) + "\n"


TEXTS = {
    "Cyrillic text": cyrillic,
    "one huge line": one_line,
    "a million tiny lines": tiny_lines,
    "mostly unique tokens": random_ids,
}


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
