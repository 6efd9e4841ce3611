"""Keywords, search and clustering."""

import csv
import random
import re
from collections import defaultdict

from sklearn.metrics import normalized_mutual_info_score

BM25_QUERIES = 1000
SEEDS = 5


def run(bench):
    if bench.wants(job := "keywords, ten for each paragraph"):
        peer = bench.peer("scikit-learn", "sklearn_keywords", bench.corpus)
        bench.report(job, bench.ours("keywords", bench.corpus), peer)
    if bench.wants(job := f"{BM25_QUERIES:,} BM25 queries, indexing included"):
        queries = bench.prepared("queries.txt", lambda: sample_queries(bench))
        ours = bench.ours("search", bench.corpus, "--queries", queries, repeat=2)
        peer = bench.peer("bm25s", "bm25s_search", bench.corpus, queries)
        ours.quality = f"{shared_answers(ours, peer):.1%} of answers shared; the tokenizers differ"
        bench.report(job, ours, peer)
    count = 1 if bench.quick else 3
    if bench.wants(job := f"Word Mover's search of AG News, top 10, queries: {count}"):
        search_by_word_movers(bench, job, count)
    for name, read in [("AG News", news), ("SMS", messages), ("books", books), ("20 articles", articles)]:
        if bench.wants(job := f"Clustering, {name}"):
            cluster(bench, job, *zip(*read(bench), strict=True))


def lines(texts):
    return "".join(" ".join(text.split()) + "\n" for text in texts).encode()


def sample_queries(bench):
    """Runs of 3 to 10 words of the corpus, stop words included."""
    rng = random.Random(0)
    long_lines = [line for line in bench.tokens.read_text().split("\n") if len(line) > 200]
    return lines(
        " ".join(line.split()[5 : 5 + rng.randint(3, 10)]) for line in rng.sample(long_lines, BM25_QUERIES)
    )


def shared_answers(ours, peer):
    one, other = (
        {tuple(line.split("\t")[:2]) for line in run.stdout.split("\n")[:-1]} for run in (ours, peer)
    )
    return len(one & other) / len(other)


def search_by_word_movers(bench, job, count):
    texts = [" ".join(re.findall(r"[^\W\d_]+", text.lower())) for _, text in news(bench)]
    documents = bench.prepared("news-tokens.txt", lambda: lines(texts[count:]))
    queries = bench.prepared("news-queries.txt", lambda: lines(texts[:count]))
    vectors = bench.work / "wmd-vectors.txt"
    if not vectors.exists():
        bench.ours("train-embeddings", bench.tokens, "--tokenized", "--epochs", 2, "-o", vectors)
    flags = ["--tokenized", "--metric", "wmd", "--vectors", vectors, "--queries", queries]
    ours = bench.ours("search", documents, *flags, repeat=2)
    peer = bench.peer("gensim", "gensim_wmd", documents, queries, vectors)
    ours.quality = f"{shared_answers(ours, peer):.0%} of answers the same"
    bench.report(job, ours, peer)


def cluster(bench, job, labels, texts):
    path, k = (
        bench.prepared(re.sub(r"\W+", "-", job.lower()) + ".txt", lambda: lines(texts)),
        len(set(labels)),
    )
    runs = defaultdict(list)
    for seed in range(1 if bench.quick else SEEDS):
        runs["ours"].append(bench.ours("cluster", path, "-k", k, "--seed", seed))
        runs["peer"].append(bench.peer("scikit-learn", "sklearn_cluster", path, k, seed))
    fastest = [min(each, key=lambda run: run.seconds) for each in runs.values()]
    for run, each in zip(fastest, runs.values(), strict=True):
        scores = [normalized_mutual_info_score(labels, seeded.stdout.split()) for seeded in each]
        run.quality = f"NMI {sum(scores) / len(scores):.3f}, mean of {len(scores)}"
    bench.report(job, *fastest)


def news(bench):
    with (bench.data / "labelled/ag_news/test.csv").open(encoding="utf-8", newline="") as file:
        return [(label, f"{title} {text}") for label, title, text in csv.reader(file)]


def messages(bench):
    text = (bench.data / "labelled/sms_spam/SMSSpamCollection").read_bytes().decode()
    return [line.split("\t", 1) for line in text.split("\n")[:-1]]


def books(bench):
    """Paragraphs of over 20 words, labelled by their book."""
    paths = sorted((bench.data / "corpus/books").glob("*.txt"))
    paragraphs = (
        (path.name, each) for path in paths for each in re.split(r"\n\s*\n", path.read_text("utf-8"))
    )
    return [(name, paragraph) for name, paragraph in paragraphs if len(paragraph.split()) > 20]


def articles(bench):
    """The paragraphs of 20 long Wikipedia articles, labelled by their article."""
    paragraphs = bench.corpus.read_bytes().decode().split("\n")
    rows = (bench.data / "corpus/wiki.articles.tsv").read_text("utf-8").split("\n")[1:-1]
    spans = [tuple(map(int, row.split("\t")[:2])) for row in rows]
    long_ones = [(first, size) for first, size in spans if size >= 40 and first + size <= len(paragraphs)]
    chosen = random.Random(0).sample(long_ones, 20)
    return [(first, text) for first, size in chosen for text in paragraphs[first - 1 : first - 1 + size]]
