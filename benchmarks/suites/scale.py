"""Training with a seed, on a cluster, and on ten times the corpus within a memory budget."""

import tempfile

from benchmarks.suites.training import WORD2VEC, books, train

WORKERS = 8
COPIES = 10


def run(bench):
    for name in ("corpus", "books"):
        # The books are too few words for the equal settings to teach anything.
        corpus, settings = (bench.tokens, WORD2VEC) if name == "corpus" else (books(bench), "")
        for how in ("", "--seed 1 --threads 1", "--seed 1 --threads 2", f"--seed 1 --threads {WORKERS}"):
            if bench.wants(job := f"skipgram, {name}, {how or 'no seed'}"):
                bench.report(job, train(bench, corpus, f"{settings} {how}"))
        if bench.wants(job := f"skipgram, {name}, --seed 1, {WORKERS} Dask workers"):
            bench.report(job, on_cluster(bench, corpus, settings))
    for method, settings in [("skipgram", WORD2VEC), ("fasttext", "--negative 5"), ("glove", "")]:
        if bench.wants(job := f"one epoch of {method}, {COPIES} x the corpus, --memory 2G"):
            bench.report(job, *on_copies(bench, f"--method {method} {settings} --epochs 1 --memory 2G"))


def on_cluster(bench, corpus, settings):
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=WORKERS, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, memory_limit=0
    ) as cluster:
        return train(bench, corpus, f"{settings} --seed 1 --scheduler {cluster.scheduler_address}")


def on_copies(bench, settings):
    once = train(bench, bench.tokens, settings, scored=False)
    once.tool = "nlpkit, one copy"
    with tempfile.NamedTemporaryFile(dir=bench.work, suffix=".txt") as copies:
        copies.writelines([bench.tokens.read_bytes()] * COPIES)
        copies.flush()
        return train(bench, copies.name, settings, scored=False), once
