"""Word-vector training: at settings equal to gensim's, at the defaults, and off the usual settings."""

import re

import nlpkit

WORD2VEC = "--window 5 --negative 5 --negative-power 0.75 --sample 1e-3 --epochs 5 --learning-rate 0.025"
EQUAL = {
    "skipgram": WORD2VEC,
    "cbow": WORD2VEC,
    "fasttext": "--window 5 --negative 5 --negative-power 0.5 --sample 1e-4 --epochs 5 --learning-rate 0.05",
    "glove": "--window 10 --x-max 10 --epochs 15 --learning-rate 0.05",
}
# Where gensim's own defaults differ from those settings.
GENSIM = {"skipgram": "", "cbow": "", "fasttext": "sample=1e-4 alpha=0.05 ns_exponent=0.5"}
ANALOGY_WORDS = 30_000


def run(bench):
    for method, settings in EQUAL.items():
        if bench.wants(job := f"{method}, equal settings"):
            ours = train(bench, bench.tokens, f"--method {method} {settings}")
            bench.report(job, ours, *([gensim(bench, bench.tokens, method)] if method in GENSIM else []))
    for name in ("corpus", "books"):
        for method in ("skipgram", "cbow", "fasttext", "glove", "svd"):
            if bench.wants(job := f"{method}, defaults, {name}"):
                corpus = books(bench) if name == "books" else bench.tokens
                peers = [gensim(bench, corpus, method)] if name == "books" and method in GENSIM else []
                bench.report(job, train(bench, corpus, f"--method {method}"), *peers)
    for change in ("--dim 100", "--dim 50", "--dim 300", "--negative 15", "--threads 1"):
        if bench.wants(job := f"one epoch of skipgram, {change}"):
            bench.report(job, train(bench, bench.tokens, f"{WORD2VEC} --epochs 1 {change}", scored=False))


def books(bench):
    """The books, a paragraph a line, cut into tokens as the corpus is."""

    def cut():
        text = "\n\n".join(path.read_text() for path in sorted((bench.data / "corpus/books").glob("*.txt")))
        paragraphs = re.split(r"\n\s*\n", text.lower())
        return "".join(" ".join(re.findall(r"[^\W\d_]+", each)) + "\n" for each in paragraphs).encode()

    return bench.prepared("book-tokens.txt", cut)


def train(bench, corpus, settings, scored=True):
    """The vectors are written as text, as gensim's are, to vectors.txt in the work folder."""
    common = ["train-embeddings", "--tokenized", "--threads", 2, *settings.split(), "-o", "vectors.txt"]
    if "--scheduler" not in settings:  # compile first
        few = bench.prepared("few-tokens.txt", lambda: b"a b c d e f g h\na c e g\n" * 9000)
        bench.ours(*common, few, *([] if "svd" in settings else ["--epochs", 2]))
    result = bench.ours(*common, corpus)
    result.quality = scores(bench) if scored else ""
    return result


def gensim(bench, corpus, method):
    arguments = method, corpus, "vectors.txt", "workers=2", *GENSIM[method].split()
    result = bench.peer("gensim", "gensim_train", *arguments, env={"OPENBLAS_NUM_THREADS": "1"})
    result.quality = scores(bench)
    return result


def scores(bench):
    vectors, gold = nlpkit.load_vectors(bench.work / "vectors.txt"), bench.data / "eval"
    analogy = nlpkit.evaluate(vectors, gold / "questions-words.txt", restrict=ANALOGY_WORDS)[-1]
    wordsim, simlex = (
        nlpkit.evaluate(vectors, gold / name)[0] for name in ("wordsim353.tsv", "simlex999.txt")
    )
    return f"analogy {analogy['score']:.3f}, WS {wordsim['score']:.3f}, SimLex {simlex['score']:.3f}"
