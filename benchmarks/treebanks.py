"""Accuracy on Universal Dependencies treebanks, for the benchmarks and the tests."""

import lzma
from dataclasses import dataclass


@dataclass
class Sentence:
    text: str
    spans: list  # of its words; one that is not spelt out in the text, as in German "zum", has none
    lemmas: list  # (word, lemma)


def read_paragraphs(path):
    paragraphs = []
    for block in lzma.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        lines = block.split("\n")
        if not paragraphs or any(line.startswith(("# newpar", "# newdoc")) for line in lines):
            paragraphs.append([])
        text = next(line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))
        rows = [row for line in lines if (row := line.split("\t"))[0].isdigit()]
        spans, end = [], 0
        for row in rows:
            if (start := text.find(row[1], end)) >= 0:
                end = start + len(row[1])
                spans.append((start, end))
        paragraphs[-1].append(Sentence(text, spans, [(row[1], row[2]) for row in rows]))
    return paragraphs


def span_f1(found, gold):
    """F1 in percent, over a list of spans for each text."""
    pairs = [(set(ours), set(theirs)) for ours, theirs in zip(found, gold, strict=True)]
    return 200 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def token_f1(paragraphs, spans_of):
    """On gold sentences. `spans_of` takes texts and gives each one's (start, end) pairs."""
    sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
    return span_f1(spans_of([each.text for each in sentences]), [each.spans for each in sentences])


def sentence_f1(paragraphs, spans_of):
    """On gold paragraphs, whose sentences are joined by spaces."""
    gold = []
    for paragraph in paragraphs:
        gold.append([])
        start = 0
        for sentence in paragraph:
            gold[-1].append((start, start + len(sentence.text)))
            start += len(sentence.text) + 1
    return span_f1(spans_of([" ".join(each.text for each in paragraph) for paragraph in paragraphs]), gold)


def lemma_accuracy(paragraphs, lemmas_of):
    """In percent, on alphabetic gold words, ignoring case."""
    pairs = [
        pair for paragraph in paragraphs for each in paragraph for pair in each.lemmas if pair[0].isalpha()
    ]
    found = lemmas_of([word for word, _ in pairs])
    return 100 * sum(a.lower() == b.lower() for a, (_, b) in zip(found, pairs, strict=True)) / len(pairs)


def our_spans(**options):
    import nlpkit

    return lambda texts: [[span[1:] for span in spans] for spans in nlpkit.token_spans(texts, **options)]


def our_lemmas(words):
    import nlpkit

    return [" ".join(tokens) for tokens in nlpkit.tokenize(words, lemmatize=True)]
