"""`clean` beside clean-text, on each kind of input; and the main text of web pages."""

import csv
import io
import json
import lzma
import re
import statistics
from collections import Counter

WORDS = ("--lowercase", "--drop-punct")
SMALL_FILES = 10_000
SAMPLE_BYTES = 20_000_000


def run(bench):
    beside_peer(bench, "clean", lambda: bench.corpus)
    beside_peer(bench, "clean, lower-case and no punctuation, 20 MB", lambda: sample(bench), *WORDS)
    beside_peer(bench, "clean, Arabic and Japanese, 20 MB", lambda: non_latin(bench))
    beside_peer(bench, "clean, a tag and a URL on every line, 20 MB", lambda: dirty(bench))
    alone(bench, "clean, 10,000 small files", lambda: [small_files(bench)])
    alone(bench, "clean, CSV", lambda: [bench.prepared("wiki.csv", lambda: as_csv(bench)), "--field", "text"])
    alone(bench, "clean, JSON Lines", lambda: [bench.prepared("wiki.jsonl", lambda: as_jsonl(bench))])
    alone(bench, "clean, ten times the corpus", lambda: [bench.corpus] * 10)
    if bench.wants(job := "clean, main text of web pages"):
        pages = sorted((bench.data / "html").glob("*.html"))
        runs = (
            bench.ours("clean", "--main-content", "--urls", "keep", *pages),
            bench.peer("trafilatura", "trafilatura_main", *pages),
        )
        for each in runs:
            texts = each.stdout.split("\n")[:-1]
            each.quality = f"F1 {main_text_score(bench.data, texts):.3f}"
        bench.report(job, *runs)


def beside_peer(bench, job, make_input, *options):
    if bench.wants(job):
        path = make_input()
        ours = bench.ours("clean", path, *options, "-o", "clean.txt", repeat=3)
        flags = ["--words"] if options else []
        bench.report(job, ours, bench.peer("clean-text", "cleantext_clean", path, "clean.txt", *flags))


def alone(bench, job, make_arguments):
    if bench.wants(job):
        bench.report(job, bench.ours("clean", *make_arguments(), "-o", "/dev/null", repeat=2))


def paragraphs(path):
    return path.read_bytes().decode().split("\n")[:-1]


def sample_size(bench):
    return min(SAMPLE_BYTES, bench.corpus.stat().st_size // 6)


def sample(bench):
    return bench.prepared(
        "sample.txt", lambda: bench.corpus.read_bytes()[: sample_size(bench)].rpartition(b"\n")[0]
    )


def dirty(bench):
    def make():
        lines = enumerate(paragraphs(sample(bench)))
        return "".join(f"<p>{line} &amp; https://example.org/{i}</p>\n" for i, line in lines).encode()

    return bench.prepared("dirty.txt", make)


def non_latin(bench):
    """Treebank sentences, repeated. The default job remembers nothing, so repeats do not help it."""

    def make():
        treebanks = (bench.data / f"ud/{name}-ud-test.conllu.xz" for name in ("ar_pud", "ja_gsd"))
        lines = b"".join(lzma.decompress(path.read_bytes()) for path in treebanks)
        text = b"".join(re.findall(rb"^# text = (.*\n)", lines, re.M))
        return text * (sample_size(bench) // len(text))

    return bench.prepared("arabic-japanese.txt", make)


def small_files(bench):
    folder = bench.work / "small-files"
    if not folder.exists():
        lines = paragraphs(bench.corpus)
        for i in range(SMALL_FILES):
            (folder / f"{i // 100:02}").mkdir(parents=True, exist_ok=True)
            (folder / f"{i // 100:02}/{i:04}.txt").write_bytes("\n".join(lines[i : i + 4]).encode())
    return folder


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
