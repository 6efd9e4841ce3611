from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlpkit import NlpkitError
from nlpkit.io.conll import NO_TAGS, parse_conll

CONLLU = """\
# newdoc id = a
# text = Don't go
1-2	Don't	_	_	_	_	_	_	_	_
1	Do	do	AUX	VB	_	3	aux	_	_
2	n't	not	PART	RB	_	3	advmod	_	_
2.1	you	you	PRON	PRP	_	_	_	_	_
3	go on	go	VERB	VB	_	0	root	_	_
"""


def parse(text, column=None):
    return list(parse_conll(text.split("\n"), "f", column))


def test_conllu_skips_ranges_and_empty_nodes():
    assert parse(CONLLU) == [(["Do", "n't", "go on"], ["AUX", "PART", "VERB"])]
    assert parse(CONLLU, "xpos")[0][1] == parse(CONLLU, "5")[0][1] == ["VB", "RB", "VB"]


@pytest.mark.parametrize(
    "text",
    [
        "#tag\tO\nOslo\tB-LOC\n\n1\tO\n",
        "#tag\tO\nOslo\tB-LOC\n\t\n1\tO",
        "\n\n#tag  O\r\nOslo B-LOC \r\n\r\n\r\n1 O\r\n",
        "-DOCSTART- -X- O\n\n#tag NN O\nOslo NNP B-LOC\n\n1 CD O\n",
        "Token\tTag\n#tag\tO\nOslo\tB-LOC\n\n1\tO\n",
        "# a note\n1\t#tag\tO\n2\tOslo\tB-LOC\n\n1\t1\tO\n",
    ],
)
def test_columns_as_people_write_them(text):
    assert parse(text) == [(["#tag", "Oslo"], ["O", "B-LOC"]), (["1"], ["O"])]


def test_the_token_1_is_no_row_number():
    assert parse("1 CD O\nfox NN O\n") == [(["1", "fox"], ["O", "O"])]


def test_words_need_no_tags_to_be_tagged():
    assert [words for words, _ in parse("a\nb\n\nc\n", NO_TAGS)] == [["a", "b"], ["c"]]


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("a\nb\n", None, "line 1: expected a token and its tag"),
        ("a\tX\nb\n", None, "line 2: has 1 column"),
        ("a\tX\tO\nb\t\tO\n", "2", "line 2: the tag is empty"),
        ("a\tX\n", "3", "no column '3'"),
        ("a\tX\n", "9" * 5000, "no column"),
    ],
    ids=range(5),
)
def test_faults_are_named(text, column, message):
    with pytest.raises(NlpkitError, match=message):
        parse(text, column)


PIECES = [
    "\n",
    "\n",
    "\t",
    " ",
    "1",
    "2",
    "1-2",
    "0.1",
    "#",
    "# a =",
    "a",
    "B-X",
    "_",
    "\xa0",
    "\x1c",
    "\r",
    "²",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from([None, NO_TAGS, "2", "upos"]))
def test_any_text_gives_whole_sentences_or_a_message(pieces, column):
    with suppress(NlpkitError):
        for words, tags in parse("".join(pieces), column):
            assert len(words) == len(tags) > 0
            assert all(words + tags)
