"""From text to a saved matrix: TF-IDF, bigrams and LSA."""

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import svds

import nlpkit

LSA_DIMENSIONS = 200


def run(bench):
    for job, longest in [("TF-IDF", 1), ("TF-IDF with bigrams", 2)]:
        if bench.wants(job):
            ours = bench.ours(
                "vectorize", bench.corpus, "--ngrams", f"1-{longest}", "-o", "ours.npz", repeat=3
            )
            bench.report(
                job, ours, bench.peer("scikit-learn", "sklearn_matrix", bench.corpus, "peer.npz", longest)
            )
    if bench.wants(job := "TF-IDF of the same tokens"):
        compare_values(bench, job)
    if bench.wants(job := f"LSA of the same tokens, {LSA_DIMENSIONS} dimensions"):
        compare_lsa(bench, job)


def nonblank_tokens(bench):
    """scikit-learn counts blank lines as documents, and nlpkit does not."""
    lines = bench.tokens.read_bytes().splitlines(keepends=True)
    return bench.prepared("nonblank-tokens.txt", lambda: b"".join(filter(bytes.strip, lines)))


def compare_values(bench, job):
    tokens = nonblank_tokens(bench)
    ours = bench.ours("vectorize", tokens, "--tokenized", "-o", "ours.npz", repeat=2)
    peer = bench.peer("scikit-learn", "sklearn_matrix", tokens, "peer.npz", 1)
    one, other = (scipy.sparse.load_npz(bench.work / name) for name in ("ours.npz", "peer.npz"))
    ours.quality = f"largest difference {abs(one - other).max():.1e}"
    bench.report(job, ours, peer)


def compare_lsa(bench, job):
    tokens = nonblank_tokens(bench)
    runs = {
        "ours.npz": bench.ours(
            "vectorize", tokens, "--tokenized", "--method", "lsa", "--dim", LSA_DIMENSIONS, "-o", "ours.npz"
        ),
        "peer.npz": bench.peer("scikit-learn", "sklearn_matrix", tokens, "peer.npz", 1, LSA_DIMENSIONS),
    }
    if bench.quick:  # gensim is the slower peer, and takes minutes on the whole corpus
        runs["gensim.npz"] = bench.peer("gensim", "gensim_lsa", tokens, "gensim.npz", LSA_DIMENSIONS)
    values = {name: np.load(bench.work / name)["singular_values"] for name in runs}
    # No approximation exceeds the true values, so the higher one is the nearer.
    reference, whose = values["ours.npz"], "ours"
    if bench.quick:  # ARPACK, too, takes minutes on the whole corpus
        weights = nlpkit.vectorize(tokens, tokenized=True).values
        reference, whose = (
            np.sort(svds(weights, LSA_DIMENSIONS, return_singular_vectors=False))[::-1],
            "exact",
        )
    for name, run in runs.items():
        if (gaps := values[name] / reference - 1).any():
            run.quality = f"singular values {gaps.min():+.1%} to {gaps.max():+.1%} of {whose}"
    bench.report(job, *runs.values())
