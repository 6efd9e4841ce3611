"""Tokens, sentences, lemmas, subwords and phrases: accuracy, speed and memory."""

from benchmarks import treebanks
from benchmarks.odd_text import more_inputs, text_file

ODD_MEGABYTES = 30


def run(bench):
    if bench.wants("tokenize accuracy"):
        report_accuracy(bench)
    if bench.wants(job := "tokenize the corpus"):
        compare_words(bench, job, bench.corpus, repeat=3)
    for flags in ("--remove-stopwords --stem", "--remove-stopwords --lemmatize", "--json"):
        if bench.wants(job := f"tokenize the corpus, {flags}"):
            bench.report(job, tokenize(bench, bench.corpus, *flags.split(), repeat=2))
    if bench.wants(job := "tokenize into sentences"):
        peer = bench.peer("BlingFire", "blingfire_tokens", bench.corpus, "peer.txt", "sentences")
        bench.report(job, tokenize(bench, bench.corpus, "--unit", "sentence"), peer)
    for kind, make in more_inputs(bench, ODD_MEGABYTES).items():
        if bench.wants(job := f"tokenize odd text: {kind}"):
            compare_words(bench, job, make())
    if bench.wants(job := "tokenize --lang ja, 10 MB"):
        bench.report(job, tokenize(bench, text_file(bench, "Japanese", 10), "--lang", "ja"))
    if bench.wants(job := "tokenize ten times the corpus"):
        bench.report(job, bench.ours("tokenize", *[bench.corpus] * 10, "-o", "/dev/null"))
    if bench.wants("subwords"):
        compare_subwords(bench)
    if bench.wants(job := "phrases, learn and apply"):
        ours = bench.ours("phrases", bench.tokens, "--tokenized", "-o", "ours.txt", repeat=2)
        peer = bench.peer("gensim", "gensim_phrases", bench.tokens, "peer.txt")
        ours.quality = same_output(bench)
        bench.report(job, ours, peer)
    if bench.wants(job := "phrases, ten times the corpus"):
        options = ("--tokenized", "--min-count", 50, "-o", "/dev/null")  # keeps the same pairs
        bench.report(job, bench.ours("phrases", *[bench.tokens] * 10, *options))


def tokenize(bench, *arguments, repeat=1):
    return bench.ours("tokenize", *arguments, "-o", "ours.txt", repeat=repeat)


def compare_words(bench, job, source, repeat=1):
    peer = bench.peer("BlingFire", "blingfire_tokens", source, "peer.txt", "words")
    bench.report(job, tokenize(bench, source, repeat=repeat), peer)


def compare_subwords(bench):
    """On a fifth of the corpus, which keeps the peer's runs short."""
    sample = bench.prepared("fifth.txt", lambda: b"".join(bench.corpus.read_bytes().splitlines(True)[::5]))
    bench.ours("train-tokenizer", sample, "-o", "bpe.json")
    ours = tokenize(bench, sample, "--model", "bpe.json")
    peer = bench.peer("tokenizers", "tokenizers_subwords", "apply", sample, "bpe.json", "peer.txt")
    ours.quality = same_output(bench)
    bench.report("subwords: apply BPE to a fifth of the corpus", ours, peer)


def same_output(bench):
    ours, theirs = ((bench.work / name).read_bytes().split(b"\n") for name in ("ours.txt", "peer.txt"))
    different = sum(one != other for one, other in zip(ours, theirs, strict=True))
    return f"{different:,} lines differ" if different else "same output"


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
