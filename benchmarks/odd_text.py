"""Text that is unlike the corpus. Each maker takes the bench and a size, and gives about that many bytes."""

import lzma
import random
import re
import string
from functools import partial

SMALL_FILES = 10_000


def head(bench, size):
    with bench.corpus.open("rb") as file:
        return file.read(size) + file.readline()


def lines_of(make_line, size):
    lines = []
    while size > 0:
        lines.append(make_line().encode() + b"\n")
        size -= len(lines[-1])
    return b"".join(lines)


def shuffled_words(treebank, separator, bench, size):
    """A treebank's words at random, so that no clause repeats."""
    rows = lzma.decompress((bench.data / f"ud/{treebank}-ud-test.conllu.xz").read_bytes()).decode()
    words, rng = re.findall(r"^\d+\t([^\t]+)", rows, re.M), random.Random(0)
    return lines_of(lambda: separator.join(rng.choices(words, k=40)), size)


def huge_line(bench, size):
    """Fifty usual lines follow, for the commands that need several documents."""
    text = head(bench, size)
    return text.replace(b"\n", b" ", max(0, text.count(b"\n") - 51))


def tiny_lines(bench, size):
    """A word on each: a million lines in 6.3 MB."""
    return b"\n".join([*head(bench, size).split(), b""])


def unique_tokens(bench, size):
    rng = random.Random(0)
    alphabets = [string.ascii_lowercase, string.ascii_lowercase, "0123456789abcdef"] * 5
    return lines_of(
        lambda: " ".join("".join(rng.choices(each, k=rng.randint(5, 16))) for each in alphabets), size
    )


def posts(bench, size):
    words, rng = head(bench, 1_000_000).decode().split(), random.Random(0)

    def post():
        link = "".join(rng.choices(string.ascii_letters + string.digits, k=10))
        return f"@user{rng.getrandbits(20)} {' '.join(rng.choices(words, k=12))} https://t.co/{link} 😀"

    return lines_of(post, size)


MAKERS = {
    "3 lines": lambda *_: (
        b"The king is a man.\nThe queen is a woman.\nThe man and the woman live in Paris.\n"
    ),
    "corpus": head,
    "Japanese": partial(shuffled_words, "ja_gsd", ""),
    "huge line": huge_line,
    "tiny lines": tiny_lines,
    "unique tokens": unique_tokens,
    "Arabic": partial(shuffled_words, "ar_pud", " "),
    "posts with URLs": posts,
}


def text_file(bench, kind, megabytes):
    size = int(megabytes * (1e5 if bench.quick else 1e6))
    if kind == "corpus" and size >= 0.99 * bench.corpus.stat().st_size:
        return bench.corpus
    return bench.prepared(f"{kind.lower().replace(' ', '-')}-{size}.txt", partial(MAKERS[kind], bench, size))


def more_inputs(bench, megabytes):
    """What `clean` and `tokenize` also meet: for each kind, a function that gives its path."""
    files = {
        f"{kind}, {megabytes} MB": partial(text_file, bench, kind, megabytes)
        for kind in ("Arabic", "posts with URLs")
    }
    return files | {f"{SMALL_FILES:,} small files": partial(small_files, bench)}


def small_files(bench):
    """Four paragraphs each."""
    folder = bench.work / "folder"
    if not folder.exists():
        folder.mkdir()
        lines = head(bench, 25_000_000).splitlines(True)
        for i in range(SMALL_FILES):
            first = 4 * i % len(lines)
            (folder / f"{i:04}.txt").write_bytes(b"".join(lines[first : first + 4]))
    return folder
