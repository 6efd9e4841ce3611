"""Loading, querying, scoring and writing word vectors, beside gensim.

The vectors are random, since speed does not depend on their values. The words are the corpus's own.
"""

import sys
from collections import Counter
from functools import cache

import numpy as np

from benchmarks.harness import QUICK_SHARE

WORDS, DIM = 100_000, 300
BATCH = 1000
EMBED_LINES = 50_000


def run(bench):
    for form, peer_form in (("txt", "txt"), ("npz", "txt"), ("bin", "bin")):
        if bench.wants(job := f"similar, one query, .{form}"):
            compare_similar(bench, job, form, peer_form, 1)
    if bench.wants(job := "similar, one query, .npz against gensim's mapped pickle"):
        compare_similar(bench, job, "npz", "kv", 1)
    if bench.wants(job := "import NumPy and click, for scale"):
        bench.report(job, bench.measure("Python", sys.executable, "-c", "import numpy, click", repeat=5))
    if bench.wants(job := f"similar, {BATCH:,} queries"):
        compare_similar(bench, job, "npz", "kv", BATCH)
    if bench.wants(job := "evaluate, analogies among 30,000 words"):
        questions = bench.data / "eval/questions-words.txt"
        ours = bench.ours("evaluate", vector_file(bench, "npz"), questions, "--restrict", 30_000, repeat=3)
        peer = gensim(bench, "kv", "evaluate", str(questions))
        ours.quality = f"{'same' if ours.stdout.split()[-2] == peer.stdout.strip() else 'OTHER'} score"
        bench.report(job, ours, peer)
    if bench.wants(job := "convert, to text"):
        ours = bench.ours("convert", vector_file(bench, "npz"), "-o", "converted.txt", repeat=3)
        bench.report(job, ours, gensim(bench, "kv", "convert", "converted.txt"))
    if bench.wants(job := f"embed, mean of {EMBED_LINES:,} paragraphs"):
        text = bench.prepared(
            "paragraphs.txt", lambda: b"".join(bench.tokens.read_bytes().splitlines(True)[:EMBED_LINES])
        )
        options = ("--tokenized", "--vectors", vector_file(bench, "npz"), "-o", "ours.npy")
        ours, peer = (
            bench.ours("embed", text, *options, repeat=3),
            gensim(bench, "kv", "embed", str(text), "peer.npy"),
        )
        difference = abs(np.load(bench.work / "ours.npy") - np.load(bench.work / "peer.npy")).max()
        ours.quality = f"largest difference {difference:.0e}"
        bench.report(job, ours, peer)
    if bench.wants(job := "embed, SIF of the raw corpus"):
        options = ("--vectors", vector_file(bench, "npz"), "--method", "sif", "-o", "ours.npz")
        bench.report(job, bench.ours("embed", bench.corpus, *options, repeat=2))


def compare_similar(bench, job, form, peer_form, queries):
    with vector_file(bench, "txt").open() as lines:
        words = [next(lines).split(" ", 1)[0] for _ in range(queries + 1)][1:]
    path = bench.prepared(f"queries-{queries}.txt", lambda: "\n".join(words).encode())
    ours = bench.ours("similar", vector_file(bench, form), "--queries", path, repeat=5)
    peer = gensim(bench, peer_form, "similar", str(path))
    answers = [{tuple(line.split("\t")[:2]) for line in each.stdout.splitlines()} for each in (ours, peer)]
    ours.quality = f"{len(answers[0] & answers[1]) / len(answers[1]):.1%} same answers"
    bench.report(job, ours, peer)


@cache
def gensim(bench, form, *arguments):
    return bench.peer("gensim", "gensim_queries", vector_file(bench, form), *arguments)


def vector_file(bench, form):
    """The same vectors as txt, bin, npz, or gensim's own kv."""
    import nlpkit

    path = bench.work / f"random-vectors.{form}"
    if path.exists():
        return path
    if form == "npz":
        counts = Counter(bench.tokens.read_text().split())
        words = [word for word, _ in counts.most_common(WORDS // (QUICK_SHARE if bench.quick else 1))]
        matrix = np.random.default_rng(0).normal(0, 0.15, (len(words), DIM)).astype(np.float32)
        nlpkit.save_vectors(nlpkit.WordVectors(words, matrix), path)
    elif form == "kv":
        gensim(bench, "bin", "save", path)
    else:
        nlpkit.convert(vector_file(bench, "npz"), path)
    return path
