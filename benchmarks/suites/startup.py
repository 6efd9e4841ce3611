"""The fixed costs: --help, commands on three lines of text, and a pipeline with nothing to do."""

import shutil
import sys
import tempfile

TEXT = b"The king is a man.\nThe queen is a woman.\nThe man and the woman live in Paris.\n"
COMMANDS = [
    "clean three.txt",
    "tokenize three.txt",
    "vectorize three.txt -o three.npz",
    "train-embeddings three.txt -o three.vec --min-count 1",
    "similar three.vec king",
    "analogy three.vec man king woman",
]
PIPELINE = b"""
steps:
  - {run: clean, input: corpus.txt, output: clean.txt}
  - {run: tokenize, input: clean.txt, output: tokens.txt}
  - {run: vectorize, input: tokens.txt, output: tfidf.npz}
  - {run: train-embeddings, input: tokens.txt, output: vectors.npz, method: cbow, dim: 16, epochs: 1}
"""
COPIES = 10


def run(bench):
    if bench.wants("--help"):
        click = bench.measure("import click", sys.executable, "-c", "import click", repeat=20)
        bench.report("--help", bench.ours("--help", repeat=20), click)
    _small_commands(bench)
    _nothing_to_do(bench)


def _small_commands(bench):
    bench.prepared("three.txt", lambda: TEXT)
    gensim = None
    for command in map(str.split, COMMANDS):
        for state in ("warm", "first run"):
            if not bench.wants(job := f"{command[0]}, 3 lines, {state}"):
                continue
            if gensim is None:
                gensim = bench.measure("import gensim", sys.executable, "-c", "import gensim", repeat=3)
                bench.ours(*COMMANDS[3].split())  # the vectors to query
            with tempfile.TemporaryDirectory() as empty:
                how = {"repeat": 4} if state == "warm" else {"env": {"NUMBA_CACHE_DIR": empty}}
                bench.report(job, bench.ours(*command, **how), gensim)


def _nothing_to_do(bench):
    copies = 1 if bench.quick else COPIES
    if not bench.wants(job := f"run, nothing to do, {copies} x the corpus"):
        return
    with tempfile.TemporaryDirectory(dir=bench.work) as name:
        folder = bench.work / name
        with (folder / "corpus.txt").open("wb") as corpus:
            for _ in range(copies):
                with bench.corpus.open("rb") as part:
                    shutil.copyfileobj(part, corpus)
        (folder / "pipeline.yaml").write_bytes(PIPELINE)
        first = bench.ours("run", folder / "pipeline.yaml")
        again = bench.ours("run", folder / "pipeline.yaml", repeat=20)
    again.quality = (
        f"{again.stderr.count('skipped')} of 4 steps skipped; the first run took {first.seconds:.0f} s"
    )
    help = bench.ours("--help", repeat=20)
    help.tool = "nlpkit --help"
    bench.report(job, again, help)
