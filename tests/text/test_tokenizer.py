import json
import logging
import pickle
import unicodedata
from itertools import pairwise
from unittest import mock

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

import nlpkit
from nlpkit.text.options import WORD_DEFAULTS, TextOptions
from nlpkit.text.rules import WordRules
from nlpkit.text.tokenizer import GAP, Tokenizer, tokenizer_for

FRAGMENTS = [
    *".,:;-/'’_@#<>()[]\"!?&*+$=%…  \t\xa0\v",
    *"aAiIsSxX1390éЖЖİßΣ\u212a\u0301\u200d\ufe0f\u20e3猫のー한น",
    *(
        "word",
        "Other",
        "Mr",
        "ETC",
        "u.s.",
        "don't",
        "N'T",
        "'s",
        "can",
        "not",
        "non",
        "km",
        "pm",
        "com",
        "txt",
    ),
    *(
        "http://",
        "www.",
        "a@b.org",
        "<URL>",
        "c++",
        "w/",
        "1,000",
        "555",
        "2020",
        "ёлка",
        "किताब",
        "l'",
        "qu",
    ),
    *(
        "👨‍👩‍👧",
        "🇳🇴",
        "👍🏽",
        ":)",
        "z" * 30,
        "гг",
        "bzw",
        "9f3a07c2",
        "ab1c2d",
        "https://t.co/",
        "‘",
        "猫を",
        "y" * 300,
    ),
]
tricky = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)
anything = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\n\0"))
documents = st.lists(st.one_of(tricky, tricky, tricky, anything), max_size=20)
languages = st.sampled_from([None, None, "fr", "ru", "tr", "ja"])


def words(text, **options):
    """The tokens by the compiled path, which must agree with the plain one."""
    tokenizer = tokenizer_for(TextOptions(**options))
    assert tokenizer.scan(text.encode() + b"\n").join().decode().split() == tokenizer.tokens(text)
    return " ".join(tokenizer.tokens(text))


def as_lines(texts):
    return "".join(text + "\n" for text in texts).encode()


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Mr. Smith left the U.S., e.g. on Jan. 5.", "Mr. Smith left the U.S. , e.g. on Jan. 5 ."),
        ("I can't, won't, cannot; it's John's.", "I ca n't , wo n't , can not ; it 's John 's ."),
        ("shouldn't've O'Brien dogs' gonna", "should n't 've O'Brien dogs ' gon na"),
        ("$1,000.50 (3.5%) 10:30pm 5km 1990s 3rd", "$ 1,000.50 ( 3.5 % ) 10:30 pm 5 km 1990s 3rd"),
        ("1914-1918 555-0143 2020-01-31 and/or", "1914 - 1918 555-0143 2020-01-31 and / or"),
        ("well-known e-mail U.S.-led", "well - known e-mail U.S. - led"),
        ("(https://a.example/x_(y)?z=1), jo@a.org.", "( https://a.example/x_(y)?z=1 ) , jo@a.org ."),
        ("#NLP @some_one C++ AT&T notes.txt end.Next", "#NLP @some_one C++ AT&T notes.txt end . Next"),
        ("<URL>, (<EMAIL>) new_york u.s._army _so_", "<URL> , ( <EMAIL> ) new_york u.s._army _ so _"),
        ("what?! wait... ok:) a--b a\xa0b", "what ?! wait ... ok :) a -- b a b"),
        ("don‘t I‘m ‘m tell 'em US$5 :'( Fairfax, Va.", "do n‘t I ‘m ‘m tell 'em US$ 5 :'( Fairfax , Va."),
        ("http://a.org,then so...www.a.org/b,c", "http://a.org , then so ... www.a.org/b,c"),
        ("hi👨‍👩‍👧👍🏽🇳🇴🇸🇪1️⃣", "hi 👨‍👩‍👧 👍🏽 🇳🇴 🇸🇪 1️⃣"),
        ("ක්\u200dර می\u200cخواهم cafe\u0301!", "ක්\u200dර می\u200cخواهم cafe\u0301 !"),
    ],
)
def test_english_conventions(text, expected):
    assert words(text) == expected


def test_other_languages_have_their_own_rules():
    assert words("L'homme qu’il aime peut-être", lang="fr") == "L' homme qu’ il aime peut-être"
    assert words("bzw. z.B. geht's", lang="de") == "bzw. z.B. geht's"


def test_marks_do_not_break_words():
    assert [len(words(text, **WORD_DEFAULTS).split()) for text in ("किताब पानी", "น้ำ", "كَتَبَ")] == [2, 1, 1]


def test_short_long_and_digit_bearing_tokens_stay():
    text = "vitamin C 猫 7 html5 internationalization"
    assert words(text, **WORD_DEFAULTS) == text.lower()


def test_quotes_are_not_rewritten_and_apostrophes_split_alike():
    text = 'say "hi" don’t don\'t'
    (spans,) = nlpkit.token_spans([text])
    assert [token for token, _, _ in spans] == ["say", '"', "hi", '"', "do", "n’t", "do", "n't"]
    assert all(text[start:end] == token for token, start, end in spans)


def test_dropping_punctuation_keeps_clitics_and_emoji():
    assert words("«Yes»—it isn't $5, vitamin C. © 🍵", **WORD_DEFAULTS) == "yes it is n't 5 vitamin c 🍵"


def test_case_rules_follow_the_language():
    assert words("ISPARTA İzmir", lang="tr", lowercase=True) == "ısparta izmir"
    assert words("ISPARTA İzmir ΟΔΟΣ. Straße", lowercase=True) == "isparta izmir οδος . straße"


def test_han_and_kana_never_become_one_giant_token(caplog):
    with caplog.at_level(logging.INFO, "nlpkit"):
        assert Tokenizer(TextOptions()).text("東京タワーへ行くiPhone\n".encode()).decode() == (
            "東 京 タ ワ ー へ 行 く iPhone\n"
        )
    assert "--lang ja" in caplog.text


@pytest.mark.parametrize(
    "lang, text, expected",
    [
        ("ja", "私は東京へ行きます。", "私 は 東京 へ 行き ます 。"),
        ("zh", "我们喜欢北京。", "我们 喜欢 北京 。"),
        ("th", "ฉันรักภาษาไทย", "ฉัน รัก ภาษา ไทย"),
    ],
)
def test_segmenters(lang, text, expected):
    assert words(text, lang=lang) == expected


def test_stop_words_spare_negations_and_content():
    text = "not good, never again; the system is empty, isn't it"
    assert words(text, drop_punct=True, remove_stopwords=True) == "not good never system empty n't"
    assert words("Das ist nicht gut", lang="de", remove_stopwords=True) == "nicht gut"
    assert words("هذا ليس في البيت", lang="ar", remove_stopwords=True) == "ليس البيت"
    assert words("فِي البيت", lang="ar", remove_stopwords=True) == "البيت"
    assert words("fu\u0308r Tee", lang="de", remove_stopwords=True) == "Tee"
    assert words("det är inte huset", lang="sv", remove_stopwords=True) == "inte huset"


@pytest.mark.parametrize(
    "content", ["Fox\nit's\n", "\ufeff# animals\r\n\r\nFox \r\nit’s", '"Fox","it\'s"\n', "fox; IT'S"]
)
def test_stop_word_files_as_people_save_them(tmp_path, content):
    (tmp_path / "stop.txt").write_text(content, "utf-8")
    assert words("It’s the fox animals", stopwords=tmp_path / "stop.txt") == "the animals"


def test_word_lists_are_stored_by_content(tmp_path):
    (tmp_path / "stop.txt").write_text("fox\n")
    options = TextOptions(stopwords=str(tmp_path / "stop.txt"), remove_stopwords=True, abbreviations=["Qty."])
    (tmp_path / "stop.txt").unlink()
    restored = TextOptions.from_json(json.loads(json.dumps(options.to_json())))
    assert restored == options == pickle.loads(pickle.dumps(options)) and hash(restored) == hash(options)
    assert Tokenizer(restored).text(b"the fox qty. hen.\n") == b"qty. hen .\n"


def test_lemmas_do_not_mangle_common_words():
    assert words("she does help us", lemmatize=True) == "she do help us"
    text = "Mice were playing, thinking; ISS defence isn't bigger"
    assert words(text, lemmatize=True) == "mouse be play , think ; ISS defence be not big"


def test_lemmas_are_words_of_today():
    text = (
        "crossing guarded cancelled mixes exemplified greed agreed unmanned unlocked installed united tasted"
    )
    expected = "cross guard cancel mix exemplify greed agree unmanned unlock install united taste"
    assert words(text, lemmatize=True) == expected
    assert words("Americans Williams Wales", lemmatize=True, lowercase=True) == "american williams wales"


def test_stems_do_not_depend_on_case_and_spare_addresses():
    assert (
        words("News news Running http://a.example/cats", stem=True) == "news news run http://a.example/cats"
    )


def test_stems_and_lemmas_in_other_languages():
    assert words("Häusern", lang="de", lemmatize=True) == "Haus"
    assert words("Häusern", lang="de", lemmatize=True, lowercase=True) == "haus"
    assert words("الكتاب", lang="ar", stem=True) == words("الكتاب", lang="ar", lemmatize=True) == "كتاب"
    assert words("husene", lang="nb", stem=True) == words("husene", lang="no", lemmatize=True) == "hus"


@pytest.mark.parametrize(
    "options, message",
    [
        ({"lang": "english"}, "not a language code"),
        ({"lang": "ja", "stem": True}, "no stemmer"),
        ({"lang": "zu", "lemmatize": True}, "no lemmatizer"),
        ({"lang": "is", "remove_stopwords": True}, "--stopwords FILE"),
        ({"stem": True, "lemmatize": True}, "Choose one"),
        ({"tokenized": True, "stem": True}, "changes nothing"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(nlpkit.UsageError, match=message):
        TextOptions(**options)


def test_tokenized_input_is_unchanged():
    tokenizer = Tokenizer(TextOptions(tokenized=True, **WORD_DEFAULTS))
    assert tokenizer.tokens("Don't\tSTOP, a\xa0b") == ["Don't", "STOP,", "a\xa0b"]


def test_gaps_stand_for_dropped_tokens():
    tokenizer = Tokenizer(TextOptions(remove_stopwords=True, **WORD_DEFAULTS))
    assert tokenizer.scan_with_gaps(b"Cats of Rome, too\n").join().decode().split() == [
        *("cats", GAP, "rome", GAP, GAP)
    ]


@settings(max_examples=150)
@given(documents, languages)
def test_no_character_is_lost_and_offsets_slice_the_input(texts, lang):
    for text in texts:
        spans = tokenizer_for(TextOptions(lang=lang)).spans(text)
        assert "".join(token for token, _, _ in spans) == "".join(text.split())
        assert all(token and text[start:end] == token for token, start, end in spans)
        for (_, _, end), (token, start, _) in pairwise(spans):
            assert start > end or not unicodedata.category(token[0]).startswith("M")


@settings(max_examples=200)
@given(documents, languages, st.booleans(), st.booleans(), st.sampled_from(["", "stem", "lemmatize"]))
def test_shapes_give_what_the_rules_give(texts, lang, lowercase, drop_punct, form):
    changes = {form: True, "remove_stopwords": True} if form and lang is None else {}
    tokenizer = tokenizer_for(TextOptions(lang=lang, lowercase=lowercase, drop_punct=drop_punct, **changes))
    expected = as_lines(" ".join(tokenizer.tokens(text)) for text in texts)
    with mock.patch("nlpkit.text.tokenizer.SMALL_BYTES", 0):
        assert tokenizer.text(as_lines(texts)) == expected
    assert tokenizer.scan(as_lines(texts)).join() == expected
    for text, arrays in zip(texts, tokenizer.json_spans(as_lines(texts)), strict=True):
        tokens, offsets = (json.loads(b"[%b]" % items) for items in arrays)
        assert [(token, *span) for token, span in zip(tokens, offsets, strict=True)] == tokenizer.spans(text)


def test_ideographs_in_bulk_are_cut_as_the_rules_cut_them():
    assert words("東京タワーへ、行く。葛\U000e0100城市 か\u3099き a@b.jp東京") == (
        "東 京 タ ワ ー へ 、 行 く 。 葛\U000e0100 城 市 か\u3099 き a@b.jp 東 京"
    )


def test_words_without_apostrophes_are_split_only_in_text_said_to_be_english():
    assert words("im dont didnt") == "im dont did nt"
    assert words("im dont didnt", lang="en") == "i m do nt did nt"


@settings(max_examples=150)
@given(documents, languages, st.booleans(), st.booleans())
def test_tokenizing_first_changes_no_later_result(texts, lang, lowercase, drop_punct):
    first = tokenizer_for(TextOptions(lang=lang, lowercase=lowercase, drop_punct=drop_punct))
    counting = tokenizer_for(TextOptions(lang=lang, **WORD_DEFAULTS))
    once = first.text(as_lines(texts))
    assert first.text(once) == once
    assert counting.text(once) == counting.text(as_lines(texts))


@given(documents, st.integers(0, 20))
def test_block_boundaries_change_nothing(texts, cut):
    apart = Tokenizer(TextOptions())
    assert apart.text(as_lines(texts[:cut])) + apart.text(as_lines(texts[cut:])) == (
        tokenizer_for(TextOptions()).text(as_lines(texts))
    )


@given(tricky | anything)
def test_characters_are_grapheme_clusters(text):
    expected = [cluster for run in text.split() for cluster in regex.findall(r"\X", run)]
    assert list(nlpkit.tokenize([text], unit="char")) == [expected]
    (spans,) = nlpkit.token_spans([text], unit="char")
    assert [text[start:end] for _, start, end in spans] == expected


@pytest.mark.parametrize(
    "unit", ["a-", "a.", "a's", "1,", "mr.", "l'", "a_", "(", "a@", "://", "猫", "e-", "1."]
)
def test_a_huge_piece_needs_no_deep_recursion(unit):
    piece = unit * 5000 + "z"
    for lang in (None, "fr"):
        assert "".join(WordRules(lang).split(piece)) == piece
