"""The neural models' quality, and the speed of contextual vectors. It takes over an hour."""

import importlib.util
import json
import os
import resource
import sys

import numpy as np

from benchmarks.suites import models

# To train beside other work, set OMP_NUM_THREADS=1; the rows give CPU time as well as wall time.
THREADS = ["--threads", threads] if (threads := os.environ.get("OMP_NUM_THREADS")) else []
TRANSLATION_EPOCHS = {"attention": 3, "rnn": 3, "transformer": 4}
PRETRAINING_EPOCHS = {"bert": 3, "electra": 3, "xlnet": 1, "albert": 1, "gpt": 1, "elmo": 1}
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def run(bench):
    if not importlib.util.find_spec("sentence_transformers"):
        print("Skipping the neural suite. `make test-neural` installs what it needs.", file=sys.stderr)
        return
    for method, epochs in TRANSLATION_EPOCHS.items():
        if bench.wants(job := f"Multi30k English to German, {method}"):
            bench.report(job, translation(bench, method, epochs))
    if bench.wants(job := "Word-level language model, books"):
        compare_language_models(bench, job)
    if bench.wants(job := "Fine-tuned classifier, AG News"):
        compare_classifiers(bench, job)
    for method, epochs in PRETRAINING_EPOCHS.items():
        if bench.wants(job := f"Pretraining on the books, {method}"):
            bench.report(job, pretraining(bench, method, epochs))
    if bench.wants(job := "Embed with all-MiniLM-L6-v2"):
        compare_embedding(bench, job)


def train(bench, *arguments):
    """The run, with its CPU time as the start of its quality."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = bench.ours(*arguments, *THREADS)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    run.quality = (
        f"trained in {after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.0f} CPU s; "
    )
    return run


def evaluate(bench, *arguments):
    return [
        json.loads(row) for row in bench.ours("evaluate", *arguments, *THREADS, "--json").stdout.splitlines()
    ]


def translation(bench, method, epochs):
    def files(part):
        return (next(bench.data.glob(f"parallel/multi30k/{part}.{side}*")) for side in ("en", "de"))

    (source, target), (validation, validation_target) = files("val" if bench.quick else "train"), files("val")
    run = train(
        bench,
        *("train-seq2seq", source, "--target", target, "--method", method, "--epochs", epochs),
        *("--validation", validation, "--validation-target", validation_target, "-o", f"en-de-{method}"),
    )
    source, target = files("test_2016_flickr")
    (row,) = evaluate(bench, f"en-de-{method}", source, "--target", target)
    run.quality += f"{epochs} epochs; BLEU {row['bleu']:.1f}, chrF {row['chrf']:.1f}"
    return run


def books(bench, name, *command):
    """Files for training and for test, which gets every tenth line of the command's output."""
    lines = models.output_of(*command, bench.data / "corpus/books", "--document", "paragraph")
    lines = lines.splitlines(keepends=True)[:: 10 if bench.quick else 1]
    training = bench.prepared(f"{name}.train", lambda: b"".join(s for i, s in enumerate(lines) if i % 10))
    return training, bench.prepared(f"{name}.test", lambda: b"".join(lines[::10]))


def compare_language_models(bench, job):
    """All get the same tokens and vocabulary, and score unknown words as <unk>."""
    training, test = books(bench, "book-sentences", "tokenize", "--split-sentences")
    runs = []
    for tool, output, *options in [
        ("LSTM, 3 epochs", "books-lstm", "--method", "lstm", "--epochs", 3),
        ("GRU, 2 epochs", "books-gru", "--method", "gru", "--epochs", 2),
        ("RNN, 2 epochs", "books-rnn", "--method", "rnn", "--epochs", 2),
        ("Kneser-Ney, order 3", "books.npz", "--order", 3),
        ("Kneser-Ney, order 5", "books.npz", "--order", 5),
    ]:
        run = train(bench, "train-lm", training, "--tokenized", "--min-count", 5, *options, "-o", output)
        (row,) = evaluate(bench, output, test, "--tokenized")
        run.tool = f"nlpkit, {tool}"
        run.quality += (
            f"perplexity {row['perplexity']:.1f} on {row.get('tokens') or row['predictions']:,} tokens"
        )
        runs.append(run)
    bench.report(job, *runs)


def pretraining(bench, method, epochs):
    training, test = books(bench, "book-paragraphs", "clean")
    size = {"elmo": 2000, "gpt": 1000}.get(method)
    options = ["--method", method, "--epochs", epochs, *(["--vocab-size", size] if size else [])]
    run = train(bench, "train-lm", training, *options, "-o", f"books-{method}")
    run.quality += "; ".join(
        f"{row['objective']} loss {row['loss']:.3f} against {row['baseline_loss']:.3f} "
        f"({row['loss'] / row['baseline_loss'] - 1:+.1%})"
        for row in evaluate(bench, f"books-{method}", test)
    )
    return run


def compare_classifiers(bench, job):
    rows = models.news_rows(bench)[:: 10 if bench.quick else 1]
    training, test, labels = models.split(bench, "news", rows)
    runs = []
    for tool, output, *options in [
        ("all-MiniLM-L6-v2, 1 epoch", "news-encoder", "--init", ENCODER, "--epochs", 1),
        ("the default linear model", "news.npz"),
    ]:
        run = train(bench, "train-classifier", training, *options, "-o", output)
        run.tool = f"nlpkit, {tool}"
        run.quality += models.scored(bench.ours("classify", output, test, *THREADS), labels).quality
        runs.append(run)
    bench.report(job, *runs)


def compare_embedding(bench, job):
    texts = [text for _, text in models.news_rows(bench)[: 100 if bench.quick else 1500]]
    news = bench.prepared("to-embed.txt", lambda: "".join(f"{text}\n" for text in texts).encode())
    ours = bench.ours("embed", news, "--model", ENCODER, "-o", "ours.npy")
    peer = bench.peer("sentence-transformers", "sentence_transformers_embed", ENCODER, news, "theirs.npy")
    cosines = np.vecdot(*(np.load(bench.work / name) for name in ("ours.npy", "theirs.npy")))
    ours.quality = f"{len(texts):,} news items; lowest cosine with the peer's {cosines.min():.6f}"
    bench.report(job, ours, peer)
