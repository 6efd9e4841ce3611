"""`clean` beside clean-text, on each kind of input; and the main text of web pages."""

import csv
import io
import json
import re
import statistics
from collections import Counter

from benchmarks.odd_text import more_inputs, text_file

WORDS = ("--lowercase", "--drop-punct")
ODD_MEGABYTES = 10


def run(bench):
    beside_peer(bench, "clean the corpus", lambda: bench.corpus)
    beside_peer(bench, "clean, lower-case and no punctuation, 10 MB", lambda: sample(bench), *WORDS)
    beside_peer(bench, "clean, a tag and a URL on every line, 10 MB", lambda: dirty(bench))
    for kind, make in more_inputs(bench, ODD_MEGABYTES).items():
        beside_peer(bench, f"clean odd text: {kind}", make)
    alone(bench, "clean, CSV", lambda: [bench.prepared("wiki.csv", lambda: as_csv(bench)), "--field", "text"])
    alone(bench, "clean, JSON Lines", lambda: [bench.prepared("wiki.jsonl", lambda: as_jsonl(bench))])
    alone(bench, "clean, ten times the corpus", lambda: [bench.corpus] * 10)
    if bench.wants(job := "clean, main text of 250 web pages"):
        pages = sorted((bench.data / "html").glob("*.html"))
        runs = (
            bench.ours("clean", "--main-content", "--urls", "keep", *pages * 10),
            bench.peer("trafilatura", "trafilatura_main", *pages * 10),
        )
        for each in runs:
            texts = each.stdout.split("\n")[: len(pages)]
            each.quality = f"F1 {main_text_score(bench.data, texts):.3f}"
        bench.report(job, *runs)


def beside_peer(bench, job, make_input, *options):
    if bench.wants(job):
        path = make_input()
        ours = bench.ours("clean", path, *options, "-o", "clean.txt", repeat=2)
        flags = ["--words"] if options else []
        bench.report(job, ours, bench.peer("clean-text", "cleantext_clean", path, "clean.txt", *flags))


def alone(bench, job, make_arguments):
    if bench.wants(job):
        bench.report(job, bench.ours("clean", *make_arguments(), "-o", "/dev/null"))


def paragraphs(path):
    return path.read_bytes().decode().split("\n")[:-1]


def sample(bench):
    return text_file(bench, "corpus", ODD_MEGABYTES)


def dirty(bench):
    def make():
        lines = enumerate(paragraphs(sample(bench)))
        return "".join(f"<p>{line} &amp; https://example.org/{i}</p>\n" for i, line in lines).encode()

    return bench.prepared("dirty.txt", make)


def as_csv(bench):
    table = io.StringIO()
    csv.writer(table).writerows([("id", "text"), *enumerate(paragraphs(bench.corpus))])
    return table.getvalue().encode()


def as_jsonl(bench):
    records = ({"id": i, "text": text} for i, text in enumerate(paragraphs(bench.corpus)))
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def main_text_score(data, texts):
    """The pages' mean F1 over 4-word shingles. The texts are in the pages' sorted order."""

    def shingles(text):
        words = re.findall(r"\w+", text)
        return Counter(tuple(words[i : i + 4]) for i in range(max(len(words) - 3, 1)))

    truth = json.loads((data / "html/ground-truth.json").read_bytes())
    pairs = [
        (shingles(text), shingles(truth[id]["articleBody"]))
        for text, id in zip(texts, sorted(truth), strict=True)
    ]
    return statistics.mean(
        2 * (found & true).total() / (found.total() + true.total()) for found, true in pairs
    )
