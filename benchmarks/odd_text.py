"""Text that is unlike the corpus, for `clean` and `tokenize`."""

import lzma
import random
import re
import string
import sys
from functools import partial

from benchmarks.harness import NLPKIT

SMALL_FILES = 10_000


def odd_inputs(bench, size):
    """For each kind, a function that makes about `size` bytes of it and gives the path."""
    size = size // 10 if bench.quick else size
    makers = {
        "Arabic": partial(shuffled_words, "ar_pud", " "),
        "Japanese": partial(shuffled_words, "ja_gsd", ""),
        "one line": lambda bench, size: head(bench, size).replace(b"\n", b" ") + b"\n",
        "a word on each line": lambda bench, size: b"\n".join([*head(bench, size).split(), b""]),
        "unique words and hashes": unique_tokens,
        "posts with URLs": posts,
    }
    files = {
        f"{kind}, {size / 1e6:g} MB": partial(
            bench.prepared, f"{kind.replace(' ', '-')}-{size}.txt", partial(make, bench, size)
        )
        for kind, make in makers.items()
    }
    return files | {f"{SMALL_FILES:,} small files": partial(small_files, bench)}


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


def other_interfaces(bench, command):
    """For a pipe and for Python, the arguments of a process that runs the command on the corpus."""
    program = f"import nlpkit, sys\nfor _ in nlpkit.{command}(sys.argv[1]): pass"
    return {
        "through a pipe": ["sh", "-c", f'cat "$1" | "$0" {command} | cat > /dev/null', NLPKIT, bench.corpus],
        "from Python": [sys.executable, "-c", program, bench.corpus],
    }
