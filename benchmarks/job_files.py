"""One text, in each of the forms that commands and their peers take."""

import random
from collections import Counter
from functools import partialmethod

import numpy as np

import nlpkit
from benchmarks.odd_text import text_file
from nlpkit.io.conll import read_conll
from nlpkit.io.source import Source

VECTOR_WORDS, DIM = 100_000, 100
QUERIES = 200
QUESTIONS = 2000
MODEL_MEGABYTES = 1  # of the same kind of text, to train the classifier that is applied


class JobFiles:
    """`files[name]` names a file in the work folder, which the method of that name writes once."""

    def __init__(self, bench, kind, megabytes):
        self.bench, self.kind, self.megabytes = bench, kind, megabytes
        self.text = text_file(bench, kind, megabytes)

    def __getitem__(self, name):
        if name == "text":
            return self.text.name
        stem = "ewt" if name.startswith("tagger") else self.text.stem
        path = self.bench.work / f"{stem}.{name.replace('_', '.')}"
        if not path.exists():
            getattr(self, name)(path)
        return path.name

    def tokens(self, path):
        self.bench.ours("tokenize", self.text, "--lowercase", "-o", path)

    def _vocabulary(self):
        """The commonest tokens and pieces between spaces. Japanese has few of the former."""
        text = (self.bench.work / self["tokens"]).read_bytes() + self.text.read_bytes()
        pieces = Counter(text.decode().lower().split())
        return [word for word, _ in pieces.most_common(VECTOR_WORDS)]

    def queries(self, path, length, count=QUERIES):
        words, rng = [*filter(str.isalnum, self._vocabulary()[:1000])], random.Random(0)
        count = 1 if self.kind == "3 lines" else count
        path.write_text("".join(" ".join(rng.sample(words, length)) + "\n" for _ in range(count)))

    words, pairs = partialmethod(queries, length=1), partialmethod(queries, length=2)
    triples = partialmethod(queries, length=3)

    def questions(self, path):
        self.queries(path, 4, QUESTIONS)
        path.write_text(": random\n" + path.read_text())

    def vectors_npz(self, path):
        """Random, since speed does not depend on their values."""
        words = self._vocabulary()
        matrix = np.random.default_rng(0).normal(0, 0.15, (len(words), DIM)).astype(np.float32)
        nlpkit.save_vectors(nlpkit.WordVectors(words, matrix), path)

    def vectors_bin(self, path):
        nlpkit.convert(self.bench.work / self["vectors_npz"], path)

    def vectors_kv(self, path):
        self.bench.peer("gensim", "gensim_queries", self["vectors_bin"], "save", path)

    def subwords_json(self, path):
        """For the peer to cut words and size its vocabulary as nlpkit does."""
        self.bench.ours("train-tokenizer", self.text, "-o", path)

    def labelled(self, path):
        """Each quarter of the lines is a class."""
        lines = self.text.read_bytes().split(b"\n")[:-1]
        path.write_bytes(
            b"".join(b"__label__%d %b\n" % (4 * i // len(lines), each) for i, each in enumerate(lines))
        )

    def _small_labelled(self):
        return JobFiles(self.bench, self.kind, min(self.megabytes, MODEL_MEGABYTES))["labelled"]

    def classifier_npz(self, path):
        same = ["--method=svm", "--ngrams=1", "--weighting=tfidf", "--cost=1"]
        self.bench.ours("train-classifier", self._small_labelled(), *same, "-o", path)

    def classifier_pickle(self, path):
        self.bench.peer("scikit-learn", "sklearn_classifier", "svm", self._small_labelled(), path)

    def tagger_npz(self, path):
        self.bench.ours("train-tagger", treebank_columns(self.bench, "dev"), "-o", path)

    def tagger_json(self, path):
        self.bench.peer("NLTK", "nltk_tagger", "train", path, treebank_columns(self.bench, "dev"))

    def tagged(self, path):
        self.bench.ours("tag", self["tokens"], "--tokenized", "--model", self["tagger_npz"], "-o", path)

    def trigrams_npz(self, path):
        self.bench.ours("train-lm", self["tokens"], "--tokenized", "-o", path)

    def trigrams_pickle(self, path):
        self.bench.peer("NLTK", "nltk_lm", "save", self["tokens"], path)


def treebank(bench, part):
    return bench.data / f"ud/en_ewt-ud-{part}.conllu.xz"


def treebank_columns(bench, part):
    """A word and its tag on each line, and a blank line after each sentence."""

    def make():
        sentences = read_conll(Source((str(treebank(bench, part)),)))
        return "".join("".join(map("{}\t{}\n".format, *each)) + "\n" for each in sentences).encode()

    return bench.prepared(f"ewt-{part}.conll", make)
