"""Tokens, sentences, lemmas, subwords and phrases: accuracy, speed and memory."""

import random

from benchmarks import treebanks

_CYRILLIC = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "абцдефгхийклмнопярстувшжызАБЦДЕФГХИЙКЛМНОПЯРСТУВШЖЫЗ",
)


def run(bench):
    if bench.wants("tokenize accuracy"):
        report_accuracy(bench)
    if bench.wants(job := "tokenize"):
        compare_words(bench, job, bench.corpus)
    for form in ("--stem", "--lemmatize"):
        if bench.wants(job := f"tokenize --remove-stopwords {form}"):
            bench.report(job, tokenize(bench, bench.corpus, "--remove-stopwords", form))
    if bench.wants(job := "tokenize into sentences"):
        peer = bench.peer("BlingFire", "blingfire_tokens", bench.corpus, "peer.txt", "sentences")
        bench.report(job, tokenize(bench, bench.corpus, "--unit", "sentence"), peer)
    if bench.wants(job := "tokenize half the corpus, spelt in Cyrillic"):
        compare_words(bench, job, bench.prepared("cyrillic.txt", lambda: cyrillic(bench)))
    if bench.wants(job := "tokenize Japanese"):
        bench.report(job, tokenize(bench, bench.prepared("ja.txt", lambda: japanese(bench)), "--lang", "ja"))
    if bench.wants(job := "tokenize 10,000 small files"):
        compare_words(bench, job, small_files(bench))
    if bench.wants(job := "tokenize ten times the corpus"):
        bench.report(job, bench.ours("tokenize", *[bench.corpus] * 10, "-o", "/dev/null"))
    if bench.wants("subwords"):
        compare_subwords(bench)
    if bench.wants(job := "phrases, learn and apply"):
        ours = bench.ours("phrases", bench.tokens, "--tokenized", "-o", "ours.txt", repeat=2)
        peer = bench.peer("gensim", "gensim_phrases", bench.tokens, "peer.txt")
        ours.quality = same_output(bench)
        bench.report(job, ours, peer)


def tokenize(bench, *arguments):
    return bench.ours("tokenize", *arguments, "-o", "ours.txt", repeat=3)


def compare_words(bench, job, source):
    bench.report(
        job, tokenize(bench, source), bench.peer("BlingFire", "blingfire_tokens", source, "peer.txt", "words")
    )


def compare_subwords(bench):
    """On a fifth of the corpus, which keeps the peer's runs short."""
    sample = bench.prepared("fifth.txt", lambda: b"".join(bench.corpus.read_bytes().splitlines(True)[::5]))
    ours = bench.ours("train-tokenizer", sample, "-o", "bpe.json")
    peer = bench.peer("tokenizers", "tokenizers_subwords", "train", sample, "bpe.json")
    bench.report("subwords: train BPE on a fifth of the corpus", ours, peer)
    ours = tokenize(bench, sample, "--model", "bpe.json")
    peer = bench.peer("tokenizers", "tokenizers_subwords", "apply", sample, "bpe.json", "peer.txt")
    ours.quality = same_output(bench)
    bench.report("subwords: apply it", ours, peer)


def same_output(bench):
    ours, theirs = ((bench.work / name).read_bytes().split(b"\n") for name in ("ours.txt", "peer.txt"))
    different = sum(one != other for one, other in zip(ours, theirs, strict=True))
    return f"{different:,} lines differ" if different else "same output"


def cyrillic(bench):
    """Real word frequencies in a two-byte script, at about the corpus's size."""
    return b"".join(bench.corpus.read_bytes().splitlines(True)[::2]).decode().translate(_CYRILLIC).encode()


def japanese(bench):
    """Lines made of a treebank's words at random, so that no clause repeats."""
    paragraphs = treebanks.read_paragraphs(bench.data / "ud/ja_gsd-ud-test.conllu.xz")
    words = [word for paragraph in paragraphs for sentence in paragraph for word, _ in sentence.lemmas]
    rng = random.Random(0)
    return "".join(
        "".join(rng.choices(words, k=40)) + "\n" for _ in range(5_000 if bench.quick else 100_000)
    ).encode()


def small_files(bench):
    folder = bench.work / "small-token-files"
    if not folder.exists():
        folder.mkdir()
        for number, line in enumerate(bench.corpus.read_bytes().splitlines(True)[:10_000]):
            (folder / f"{number:05}.txt").write_bytes(line)
    return folder


def report_accuracy(bench):
    import simplemma
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")

    def spacy_words(texts):
        return [
            [(word.idx, word.idx + len(word)) for word in doc if not word.is_space] for doc in nlp.pipe(texts)
        ]

    def spacy_sentences(texts):
        return [[(each.start_char, each.end_char) for each in doc.sents] for doc in nlp.pipe(texts)]

    def plain_lemmas(words):
        return [simplemma.lemmatize(word, "en") for word in words]

    english = treebanks.read_paragraphs(bench.data / "ud/en_ewt-ud-test.conllu.xz")
    japanese = treebanks.read_paragraphs(bench.data / "ud/ja_gsd-ud-test.conllu.xz")
    ours = treebanks.our_spans
    for job, score, gold, tools in [
        ("Token span F1, EWT", treebanks.token_f1, english, {"nlpkit": ours(), "spaCy": spacy_words}),
        (
            "Sentence span F1, EWT",
            treebanks.sentence_f1,
            english,
            {"nlpkit": ours(unit="sentence"), "spaCy": spacy_sentences},
        ),
        (
            "Lemmas, EWT",
            treebanks.lemma_accuracy,
            english,
            {"nlpkit": treebanks.our_lemmas, "simplemma": plain_lemmas},
        ),
        ("Token span F1, Japanese GSD", treebanks.token_f1, japanese, {"nlpkit": ours(lang="ja")}),
    ]:
        for tool, predict in tools.items():
            print(
                f"| {job if tool == 'nlpkit' else ''} | {tool} | | | | {score(gold, predict):.2f} |",
                flush=True,
            )
