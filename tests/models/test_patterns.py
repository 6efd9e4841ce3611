import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nlpkit
from nlpkit.models.tagging.patterns import find_patterns

EXPRESSIONS = {
    "DATE": [
        *("March 3, 2021", "3rd of March", "Monday, 4 Jan 2027", "2021-03-03", "2021-03-03T10:00:00Z"),
        *("12/31/1999", "31.12.1999", "Sept. 11", "May 2020", "yesterday", "next week", "two years ago"),
        *("1990s", "44 BC", "19th century", "Friday", "03-Mar-2021"),
    ],
    "TIME": ["5:30 p.m.", "7am", "23:59:59 UTC", "noon", "six o'clock"],
    "MONEY": [
        "$3.5 million",
        "£1,200",
        "€5bn",
        "20 euros",
        "USD 40",
        "1.200,50 €",
        "twenty-five dollars",
        "$5-10",
    ],
    "PERCENT": ["4%", "-0.5 %", "12 per cent", "10-15%", "three percent"],
    "QUANTITY": ["12 kg", "5km", "2 1/2 cups", "-3 °C", "100 square miles", "16 GB", "two hundred metres"],
}


@pytest.mark.parametrize(
    ("kind", "text"), [(kind, text) for kind in EXPRESSIONS for text in EXPRESSIONS[kind]]
)
def test_expressions(kind, text):
    assert list(find_patterns(f"Né (so {text}), then")) == [(7, 7 + len(text), kind)]
    assert list(find_patterns(text + ".")) == [(0, len(text), kind)]


@pytest.mark.parametrize(
    "text",
    [
        "you may 3 times",
        "version 1.2.3",
        "http://a.example/2021/03/03",
        "room 1984",
        "25:61",
        "A4 mm5",
        "in 20215",
    ],
)
def test_look_alikes(text):
    assert not list(find_patterns(text))


def test_a_year_needs_a_cue_and_a_unit_overrides_it():
    rows = nlpkit.find_entities(["", "in 1999, by 2000 miles"])
    assert [tuple(row.values()) for row in rows] == [
        (2, 3, 7, "DATE", "1999"),
        (2, 12, 22, "QUANTITY", "2000 miles"),
    ]


@given(st.lists(st.sampled_from([" ", "-", ",", *itertools.chain(*EXPRESSIONS.values())]), max_size=8))
def test_spans_never_overlap(parts):
    edges = [edge for start, end, _ in find_patterns("".join(parts)) for edge in (start, end)]
    assert edges == sorted(edges)
