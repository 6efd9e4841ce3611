"""Training with a seed, on a cluster, and on ten times the corpus within a memory budget."""

import re
import tempfile

import numpy as np

from benchmarks.suites.training import WORD2VEC, books, train

WORKERS = 8
COPIES = 10
REPEATS = 4  # on the books, where one run's scores are mostly noise


def run(bench):
    for threads in (1, 2, WORKERS):
        if bench.wants(job := f"skipgram, corpus, --seed 1 --threads {threads}"):
            bench.report(job, train(bench, bench.tokens, f"{WORD2VEC} --seed 1 --threads {threads}"))
    # The books are too few words for the equal settings to teach anything.
    for name, corpus, settings in [("corpus", bench.tokens, WORD2VEC), ("books", books(bench), "")]:
        if bench.wants(job := f"skipgram, {name}, --seed 1, {WORKERS} Dask workers"):
            bench.report(job, on_cluster(bench, corpus, settings))
    for how in ("no seed", f"seeded, --threads {WORKERS}"):
        if bench.wants(job := f"skipgram, books, {how}, {REPEATS} runs"):
            seeded = [f"--seed {seed} --threads {WORKERS}" for seed in range(1, REPEATS + 1)]
            bench.report(job, on_average(bench, [""] * REPEATS if how == "no seed" else seeded))
    for method, settings in [("skipgram", WORD2VEC), ("fasttext", "--negative 5"), ("glove", "")]:
        if bench.wants(job := f"one epoch of {method}, {COPIES} x the corpus, --memory 2G"):
            bench.report(job, *on_copies(bench, f"--method {method} {settings} --epochs 1 --memory 2G"))


def on_average(bench, each_settings):
    runs = [train(bench, books(bench), settings) for settings in each_settings]
    scores = np.array([re.findall(r"-?\d\.\d+", run.quality) for run in runs], float)
    means, errors = scores.mean(axis=0), scores.std(axis=0, ddof=1) / len(runs) ** 0.5
    runs[0].quality = ", ".join(map("{} {:.3f} ± {:.3f}".format, ("analogy", "WS", "SimLex"), means, errors))
    return runs[0]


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
