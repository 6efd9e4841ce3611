import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nlpkit
from benchmarks import treebanks
from nlpkit.text.sentences import sentence_spans


def sentences(text, *options):
    return "|".join(text[start:end] for start, end in sentence_spans(text, *options))


@pytest.mark.parametrize(
    "expected",
    [
        "Buy fruit, e.g. figs, at no. 4.|“It shut in 1999.”|We left.",
        "Dr. J. R. Smith met the U.S. Navy at 5 p.m. on Monday.|It rained in the U.S.|The end.",
        '"Why?" he asked.|"Go!" Tom said.|(Nobody went.)|Oh! dear me.',
        "It costs 3.5 times more.[12]|See www.a.example/x.html today.",
        "great food.|slow service... but fine :)|Will return!!",
        "He lives on Main St.|The rest met St. Paul in Boston, Mass. and left at 10:30 AM Monday.",
        "Brig. Gen. Lee has a B.Phil. in politics.",
        "1. Mix the flour.|2. Bake it.",
        "晴れです。|「はい。」と言った。|本当？",
        "यह घर है।|वह नहीं।",
        "كيف حالك؟|بخير.",
    ],
)
def test_boundaries(expected):
    assert sentences(expected.replace("|", " ")) == expected


def test_a_blank_line_ends_a_sentence_and_a_line_break_does_not():
    assert sentences("A title\v\vIt goes\von. Done") == "A title|It goes\von.|Done"


def test_ordinals_and_added_abbreviations():
    assert sentences("Am 5. Mai kam er bzw. Anna. Gut.", "de") == "Am 5. Mai kam er bzw. Anna.|Gut."
    assert sentences("Ask Det. Morse.") == "Ask Det.|Morse."
    assert sentences("Ask Det. Morse.", None, ("Det.",)) == "Ask Det. Morse."


PARTS = [
    *'.!?…。"”)(:;=-*>@\v \xa0',
    ". ",
    "Word",
    "word",
    "Mr",
    "1",
    "http://a",
    "-----",
    ":)",
    "[1]",
    "\u0301",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PARTS), max_size=20).map("".join) | st.text())
def test_sentences_cover_all_but_white_space(text):
    spans = sentence_spans(text)
    assert "".join("".join(text[start:end].split()) for start, end in spans) == "".join(text.split())
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)


def test_a_very_long_line_is_split_whole():
    (found,) = nlpkit.tokenize(["go on. " * 50_000], unit="sentence")
    assert found == ["go on."] * 50_000


def test_accuracy_on_the_development_treebank(data):
    english = treebanks.read_paragraphs(data / "ud/en_ewt-ud-dev.conllu.xz")
    assert treebanks.token_f1(english, treebanks.our_spans()) > 99
    assert treebanks.sentence_f1(english, treebanks.our_spans(unit="sentence")) > 88
    assert treebanks.lemma_accuracy(english, treebanks.our_lemmas) > 97.5


def test_accuracy_on_japanese(data):
    japanese = treebanks.read_paragraphs(data / "ud/ja_gsd-ud-test.conllu.xz")
    assert treebanks.token_f1(japanese, treebanks.our_spans(lang="ja")) > 95
