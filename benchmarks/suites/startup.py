"""The fixed costs: --help, importing gensim, and a pipeline with nothing to do."""

import shutil
import sys
import tempfile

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
    if bench.wants(job := "import gensim"):
        bench.report(job, bench.measure("Python", sys.executable, "-c", "import gensim", repeat=3))
    _nothing_to_do(bench)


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
