"""Classifiers, taggers and n-gram language models, each beside a peer on the same split."""

import csv
import json
import shutil
import subprocess

from benchmarks.harness import NLPKIT, Run
from benchmarks.job_files import treebank, treebank_columns

DOCUMENTS = 200_000
TAGGED_LINES = 20_000  # of the corpus; NLTK's tagger takes most of a minute for a million tokens
WARM_UP = b"__label__a red fox\n__label__b grey hen\n" * 20  # so that no timed run compiles
SCORED_SENTENCES = 15  # nltk.lm takes many milliseconds a token


def run(bench):
    for name, rows in [("SMS spam", sms_rows), ("AG News", news_rows)]:
        if bench.wants(job := f"Default classifier, {name}"):
            files = split(bench, name.split()[0].lower(), rows(bench))
            peers = (sklearn(bench, files, method) for method in ("svm", "naive-bayes"))
            bench.report(job, classify(bench, files), *peers)
    size = DOCUMENTS // (20 if bench.quick else 1)
    for method in ("svm", "naive-bayes", "auto"):
        if bench.wants(job := f"Train and predict on {size:,} documents, {method}"):
            compare_at_scale(bench, job, split(bench, "paragraphs", paragraph_rows(bench, size)), method)
    if bench.wants(job := "Train and score a part-of-speech tagger, EWT"):
        compare_taggers(bench, job)
    if bench.wants(job := "Tag the same tokens"):
        compare_tagging(bench, job)
    if bench.wants(job := "Train and score an entity tagger, WNUT17"):
        score_entities(bench, job)
    if bench.wants(job := "Train and score a trigram model, books"):
        compare_language_models(bench, job)
    if bench.wants(job := "5-gram model of the corpus"):
        ours = bench.ours("train-lm", bench.corpus, "--order", 5, "--memory", "3G", "-o", "5-grams.npz")
        ours.quality = ours.stderr.strip().rpartition(": ")[2]
        (bench.work / "5-grams.npz").unlink()
        bench.report(job, ours)


def in_turn(tool, *runs):
    """Processes that ran one after another, as one run."""
    seconds, megabytes = sum(run.seconds for run in runs), max(run.megabytes for run in runs)
    return Run(tool, seconds, megabytes, runs[-1].stdout, "")


def sms_rows(bench):
    lines = (bench.data / "labelled/sms_spam/SMSSpamCollection").read_text("utf-8").split("\n")[:-1]
    return [line.split("\t", 1) for line in lines]


def news_rows(bench):
    with (bench.data / "labelled/ag_news/test.csv").open(encoding="utf-8", newline="") as file:
        return [(label, f"{title} {description}") for label, title, description in csv.reader(file)]


def paragraph_rows(bench, size):
    """The corpus's first paragraphs. Articles are dealt to four classes in turn, so their words tell."""
    articles = (bench.data / "corpus/wiki.articles.tsv").read_text("utf-8").split("\n")[1:-1]
    labels = [str(i % 4) for i, article in enumerate(articles) for _ in range(int(article.split("\t")[1]))]
    return list(zip(labels[:size], bench.corpus.read_bytes().decode().split("\n")[:-1], strict=False))


def split(bench, name, rows):
    """Every fifth row is test: a training file in fastText's format, the test texts, and their labels."""
    training = "".join(f"__label__{label} {text}\n" for i, (label, text) in enumerate(rows) if i % 5 != 4)
    test = "".join(f"{text}\n" for _, text in rows[4::5])
    files = bench.prepared(f"{name}.train", training.encode), bench.prepared(f"{name}.test", test.encode)
    return *files, [label for label, _ in rows[4::5]]


def scored(run, labels):
    given = [line.split("\t")[0].removeprefix("__label__") for line in run.stdout.splitlines()]
    run.quality = f"accuracy {sum(a == b for a, b in zip(given, labels, strict=True)) / len(labels):.4f}"
    return run


def classify(bench, files, *options):
    training, test, labels = files
    bench.ours("train-classifier", bench.prepared("warm.train", lambda: WARM_UP), "-o", "classifier.npz")
    bench.ours("classify", "classifier.npz", "warm.train")
    runs = (
        bench.ours("train-classifier", training, *options, "-o", "classifier.npz"),
        bench.ours("classify", "classifier.npz", test),
    )
    return scored(in_turn("nlpkit", *runs), labels)


def sklearn(bench, files, method):
    return scored(bench.peer(f"scikit-learn, {method}", "sklearn_classifier", method, *files[:2]), files[2])


def compare_at_scale(bench, job, files, method):
    if method != "auto":
        weighting = "tfidf" if method == "svm" else "count"
        same = ["--method", method, "--ngrams", 1, "--weighting", weighting, "--cost", 1, "--drop-punct"]
        bench.report(job, classify(bench, files, *same), sklearn(bench, files, method))
        return
    peers = []
    if shutil.which("fasttext"):
        runs = (
            bench.measure(
                "fastText", "fasttext", "supervised", "-input", files[0], "-output", "peer", "-thread", 2
            ),
            bench.measure("fastText", "fasttext", "predict", "peer.bin", files[1]),
        )
        peers.append(scored(in_turn("fastText", *runs), files[2]))
    bench.report(job, classify(bench, files), *peers)


def train_and_score(bench, tool, training, test, *options):
    """The run, and the row of the overall score."""
    runs = (
        bench.ours("train-tagger", training, *options, "-o", "tagger.npz"),
        bench.ours("evaluate", "tagger.npz", test, "--json"),
    )
    return in_turn(tool, *runs), json.loads(runs[1].stdout.splitlines()[-2])


def train_nltk(bench):
    files = (treebank_columns(bench, part) for part in ("dev" if bench.quick else "train", "test"))
    return bench.peer("NLTK perceptron", "nltk_tagger", "train", "nltk-tagger", *files)


def compare_taggers(bench, job):
    files = treebank(bench, "dev" if bench.quick else "train"), treebank(bench, "test")
    runs = []
    for method in ("crf", "hmm"):
        ours, row = train_and_score(bench, f"nlpkit, {method}", *files, "--method", method)
        ours.quality = f"accuracy {row['f1']:.4f}"
        runs.append(ours)
    peer = train_nltk(bench)
    peer.quality = f"accuracy {float(peer.stdout):.4f}"
    bench.report(job, *runs, peer)


def output_of(*arguments, stdin=None):
    return subprocess.run([NLPKIT, *map(str, arguments)], input=stdin, capture_output=True, check=True).stdout


def compare_tagging(bench, job):
    lines = b"".join(
        bench.corpus.read_bytes().splitlines(keepends=True)[: TAGGED_LINES // (20 if bench.quick else 1)]
    )
    tokens = bench.prepared("to-tag.txt", lambda: output_of("tokenize", "--split-sentences", stdin=lines))
    if not (bench.work / "nltk-tagger").exists():
        train_nltk(bench)
    bench.ours("train-tagger", treebank(bench, "dev" if bench.quick else "train"), "-o", "tagger.npz")
    ours = bench.ours("tag", "--model", "tagger.npz", tokens, "--tokenized", "-o", "tagged.txt", repeat=3)
    ours.quality = f"{len(tokens.read_bytes().split()):,} tokens"
    bench.report(job, ours, bench.peer("NLTK perceptron", "nltk_tagger", "tag", "nltk-tagger", tokens))


def score_entities(bench, job):
    folder = bench.data / "labelled/wnut17"
    files = folder / "wnut17train.conll", folder / "emerging.test.annotated"
    if not (bench.work / "entity-vectors.npz").exists():
        bench.ours("train-embeddings", bench.corpus, "-o", "entity-vectors.npz")
    runs = []
    for tool, options in [
        ("nlpkit", []),
        ("nlpkit, with the corpus's vectors", ["--vectors", "entity-vectors.npz"]),
    ]:
        ours, row = train_and_score(bench, tool, *files, *options)
        ours.quality = f"exact-span F1 {row['f1']:.3f}"
        runs.append(ours)
    bench.report(job, *runs)


def compare_language_models(bench, job):
    """Both get the same sentences of tokens, and every tenth is test."""
    books = output_of("tokenize", bench.data / "corpus/books", "--document", "paragraph", "--split-sentences")
    sentences = books.splitlines(keepends=True)[:: 10 if bench.quick else 1]
    training = bench.prepared("books.train", lambda: b"".join(s for i, s in enumerate(sentences) if i % 10))
    test = bench.prepared("books.test", lambda: b"".join(sentences[::10]))
    runs = (
        bench.ours("train-lm", training, "--tokenized", "-o", "books.npz", repeat=3),
        bench.ours("evaluate", "books.npz", test, "--tokenized", "--json", repeat=3),
    )
    ours, row = in_turn("nlpkit", *runs), json.loads(runs[1].stdout)
    ours.quality = f"perplexity {row['perplexity']:.1f} on all {row['tokens']:,} test tokens"
    peer = bench.peer("nltk.lm", "nltk_lm", "score", training, test, SCORED_SENTENCES)
    tokens, seconds = map(float, peer.stdout.split())
    peer.quality = (
        f"scored only {tokens:,.0f} tokens; all would take about {seconds * row['tokens'] / tokens:,.0f} s"
    )
    bench.report(job, ours, peer)
