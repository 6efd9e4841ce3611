import logging
import unicodedata
from itertools import product
from unittest import mock

import ftfy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nlpkit
from nlpkit.io.shards import encode_documents
from nlpkit.text import cleaner, cleaning
from nlpkit.text.clean_options import CleanOptions


def clean(text, **options):
    (line,) = nlpkit.clean([text], **options)
    return line


def compiled(lines, options):
    with mock.patch.object(cleaner, "SMALL_BYTES", 0):
        return cleaner.cleaner_for(options).clean_lines(lines, cleaner.repair_lines)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<p>tea</p><p>pot</p> 2 < 3 and 5 > 4", "tea pot 2 < 3 and 5 > 4"),
        ("<B>T</B>ea<br/>pot<BR>lid", "Tea pot lid"),
        ('<a href="/x?a>b" download>link</a> <img src=x.png alt="">end', "link end"),
        ("a<script>if (a<b) {x='</p>'}</script>b<style>p{}</style>c<!-- no -->d", "a b c d"),
        ('<doc id="3">one<o:p></o:p> <![CDATA[two]]>', "one two"),
        ("fish &amp; chips&nbsp;&#8212;&#x41; &amp;amp; &amp;quot;", 'fish & chips —A & "'),
        ("use &lt;div&gt; and &lt;b&gt;x&lt;/b&gt;", "use <div> and <b>x</b>"),
        ("write &amp;lt; for it", "write &lt; for it"),
        ("a\x07b\x1b[31mc\x1b[0m soft\xadly \ufeffx\u200ey", "abc softly xy"),
        (" a\u2028b\x85c\x0cd\te\xa0 f\n", "a b c d e f"),
        ("cafe\u0301", "café"),
        ('<img src="a.png" ismap>one<o:p>', "one"),
        ("http://a.example,then wait...www.a.example/b,c!", ",then wait...!"),
        ("สวัสดี\u200bครับ", "สวัสดี ครับ"),
        ("see https://example.com/a_(b), www.example.org or bit.ly/x1.", "see , or ."),
        ("请看https://example.com/a的内容。", "请看的内容。"),
    ],
)
def test_defaults(text, expected):
    assert clean(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "x<y and y>z",
        "if a<b and c>d then",
        "List<String> Map<K, V> Box<U> vector<int> a<b>c",
        "cp <source> <dest>, <input> or <Enter>",
        "Ada <ada@example.com> <3 >_< <URL> <UNK>",
        "for i<n x=5 y>2",
        "AT&T R&D; ?a=1&copy=2 &nosuch;",
        "Amazon.com sells Node.js/React books. Awww.so sweet",
        "ක්\u200dර 10² ½ می\u200cخواهم ﬁ",
        "tea 🍵 чай 👩\u200d🔬 ❤️",
        "SÃO – água",
        "IRMÃ E MÃE «café» l’été… Ça “né”",
        "Всё «Рё» СССР… їх",
    ],
)
def test_sound_text_is_unchanged(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *product(
            ["piña and café", "It’s “fine” — yes", "Привет, как дела"], ["latin-1", "sloppy-windows-1252"]
        ),
        *product(["It’s “fine” — yes", "Привет, как дела"], ["sloppy-windows-1251"]),
        *product(["piña and café", "It’s “fine” — yes"], ["mac-roman"]),
    ],
)
def test_mojibake_is_repaired(text, encoding):
    assert clean(text.encode().decode(encoding)) == text


def test_mojibake_repair_spares_sound_neighbours():
    assert list(nlpkit.clean(["piÃ±a", "SÃO – água", "voilÃ le cafÃƒÂ©"])) == [
        "piña",
        "SÃO – água",
        "voilà le café",
    ]


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        (
            {"strip_accents": True},
            "café cafe\u0301 ガス й 한 Łódź ά किताब",
            "cafe cafe ガス й 한 Lodz α किताब",
        ),
        ({"nfkc": True}, "10² ﬁ Ａ ක්\u200dර", "102 fi A ක්\u200dර"),
        ({"drop_punct": True}, "«yes»—ok。", "yes ok"),
        ({"drop_punct": True}, "'Don't,' 3.14 a_b $5 #️⃣", "Don't 3.14 a b $5 #️⃣"),
        (
            {"drop_punct": True, "urls": "keep"},
            "(https://a.example/x-1), a.b@c.org!",
            "https://a.example/x-1 a.b@c.org",
        ),
        ({"lowercase": True, "urls": "mask"}, "İZMİR ΟΔΟΣ HTTP://A.EXAMPLE <UNK>", "izmir οδος <URL> <UNK>"),
        ({"lowercase": True, "lang": "tr"}, "ISPARTA İzmir", "ısparta izmir"),
        (
            {"emails": "mask"},
            "<a.b+c@mail.example.org>, 请写x@y.cn谢谢 a@b",
            "<<EMAIL>>, 请写<EMAIL>谢谢 a@b",
        ),
        ({"handles": "mask"}, "@ada_1: a@b.org @ 5 @x@host.social.", "<HANDLE>: a@b.org @ 5 <HANDLE>."),
        (
            {"numbers": "mask"},
            "1,000.5 html5 3rd v1.2 2020年 ٣٤",
            "<NUMBER> html5 3rd v1.2 <NUMBER>年 <NUMBER>",
        ),
        (
            {"numbers": "remove", "urls": "keep"},
            "7 at http://a.example/7 1@a.org",
            "at http://a.example/7 1@a.org",
        ),
        ({"emoji": "mask"}, "a👩🏽\u200d🔬 🇫🇷 1️⃣ ❤️ © 5 #", "a<EMOJI> <EMOJI> <EMOJI> <EMOJI> © 5 #"),
        ({"emoji": "remove"}, "good😀bad", "good bad"),
        ({"normalize_arabic": True}, "كَتَبَ أحمـــد إلى مدرسة ﻻ", "كتب احمد الي مدرسه لا"),
        (
            {"fix_ocr": True},
            "ﬁne infor-\nmation, well-\nknown\nAnglo-\nSaxon",
            "fine information, well-known Anglo-Saxon",
        ),
        ({"fix_ocr": True}, "pre-\nand post-war, co-\nop and co-op", "pre- and post-war, co-op and co-op"),
        ({"remove_pattern": r"^\w+"}, "RT one two", "one two"),
        (
            {"mask_pattern": ["ticket=T-[0-9]+"], "remove_pattern": "[UR]", "lowercase": True},
            "T-12 <URL>",
            "<TICKET> <URL>",
        ),
    ],
)
def test_options(options, text, expected):
    assert clean(text, **options) == expected


@pytest.mark.parametrize(
    "phone",
    [
        "+44 (0)20 7946 0958",
        "+1-202-555-0143",
        "+33612345678",
        "(202) 555-0143",
        "1-800-555-0199",
        "202.555.0143",
        "020 7946 0958",
        "01 23 45 67 89",
        "030/12345678",
        "555-0143",
    ],
)
def test_phone_numbers_are_masked_whole(phone):
    assert clean(f"Call {phone}.", phones="mask", numbers="mask") == "Call <PHONE>."


def test_other_numbers_are_not_phones():
    text = "1990-1995, 2024-01-15, 01.02.2024 10:30, 10 000 000, "
    text += "192.168.1.10, 0.123456789, 978-0-306-40615-7, 800-1200"
    assert clean(text, phones="remove") == text


def test_url_is_masked_whole_before_numbers_and_punctuation():
    dots = "." * 5000
    assert clean("(https://a-b.example/x-12)" + dots, urls="mask", numbers="mask") == "(<URL>)" + dots


@pytest.mark.parametrize(
    "unit", ["<a ", "<!--", "<script>", '<a b="', "a.", "a-", "&amp", "http://(", "1 ", "a@", "é"]
)
def test_repetitive_text_does_not_take_quadratic_time(unit):
    # With a quadratic pattern this would run for hours.
    options = {"phones": "mask", "emails": "mask", "handles": "mask", "drop_punct": True, "fix_ocr": True}
    assert clean(unit * 30_000 + "\n> a@b.org http://a.example end", **options).endswith("end")


def test_mojibake_is_repaired_all_through_a_long_document():
    text = "voilà le café “noir” et " * 2000 + "日本語" * 3000
    assert clean(text.encode().decode("sloppy-windows-1252")) == text


def test_a_very_long_line_is_cleaned_whole():
    assert clean("go  on. " * 500_000) == ("go on. " * 500_000).strip()


FRAGMENTS = [
    *" \n\t\r<>&;/.-@#_'(),\x01\x85\x92\xa0\xad\u200b\u200d\u0301\u0323\u0345\ufe0f\u20e3",
    *"ÃÂ©±РёΣİßﬁ＜²éก한ᅡ😀أَـ٣",
    *(
        "<b>",
        "</b>",
        "<br",
        "<URL>",
        "<!--",
        "-->",
        "&amp;",
        "&#10;",
        "amp;",
        "http://",
        "www.",
        "t.co/",
        "Www",
    ),
    *("a", "B", "br", "word", "a@b.org", "12", "555-0143", "+44 20 7946 0958", "â€™", " padding " * 8),
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=14).map("".join)
ACTIONS = st.sampled_from(["keep", "remove", "mask"])
OPTIONS = st.just(CleanOptions()) | st.builds(
    CleanOptions,
    **dict.fromkeys(["urls", "emails", "phones", "numbers", "handles", "emoji"], ACTIONS),
    **dict.fromkeys(
        ["lowercase", "drop_punct", "strip_accents", "nfkc", "fix_ocr", "normalize_arabic"], st.booleans()
    ),
)


@settings(max_examples=80)
@given(st.lists(TEXTS, max_size=20), OPTIONS, st.integers(0, 20))
def test_compiled_path_equals_the_definition_wherever_a_block_ends(texts, options, cut):
    documents = encode_documents(texts).decode().split("\n")[:-1]
    expected = encode_documents(map(cleaner.cleaner_for(options).clean_document, documents))
    assert (
        b"".join(compiled(encode_documents(part), options) for part in (texts[:cut], texts[cut:])) == expected
    )


@pytest.mark.parametrize("options", [CleanOptions(), CleanOptions(nfkc=True, fix_ocr=True)])
def test_compiled_path_misses_no_character(options):
    codes = [*range(1, 0xD800), *range(0xE000, 0x1_2000), *range(0x1_D000, 0x1_FC00), 0x2_F800]
    lines = encode_documents(f"e{chr(code)}e" for code in codes)
    assert compiled(lines, options) == cleaner.repair_lines(options, False, lines)


@settings(max_examples=200)
@given(TEXTS, OPTIONS)
def test_cleaning_twice_equals_cleaning_once(text, options):
    once = clean(text, **options.to_json())
    assert clean(once, **options.to_json()) == once
    assert unicodedata.is_normalized("NFC", once)


@given(st.text(st.characters(categories=["L", "N", "M", "P", "S", "Zs"], exclude_characters="<&/.")))
def test_no_visible_character_is_lost(text):
    if ftfy.fix_encoding(text) == text:
        assert clean(text) == " ".join(unicodedata.normalize("NFC", text).split())


def test_real_text_takes_the_compiled_path_to_the_same_result(data):
    lines = (data / "labelled/sms_spam/SMSSpamCollection").read_bytes()
    for options in (
        CleanOptions(),
        CleanOptions(phones="mask", numbers="mask", lowercase=True, drop_punct=True),
    ):
        expected = encode_documents(
            map(cleaner.cleaner_for(options).clean_document, lines.decode().split("\n")[:-1])
        )
        assert compiled(lines, options) == expected


def test_dirty_text_is_repaired_in_processes_to_the_same_result(monkeypatch):
    monkeypatch.setattr(cleaning, "_WORTH_A_PROCESS", 1)
    texts = [f"<p>line {i} &lt;b&gt;</p>" for i in range(20_000)]
    assert list(nlpkit.clean(texts, threads=2, remove_pattern="line")) == [f"{i} <b>" for i in range(20_000)]


def test_worker_processes_end_quietly(cli):
    cli.write("a.txt", "<p>a line of some length</p>\n" * 50_000)
    result = cli.run("clean", "a.txt", "--threads", 2)
    assert (result.stdout, result.stderr) == ("a line of some length\n" * 50_000, "")


def test_filters_report_what_they_dropped(caplog, monkeypatch):
    monkeypatch.setattr("nlpkit.io.shards.BLOCK_BYTES", 8)
    monkeypatch.setattr(logging.getLogger("nlpkit"), "propagate", True)
    caplog.set_level(logging.INFO, "nlpkit")
    texts = ["a b", "", "c", "<p>a  b</p>", "a b c d", "今日は晴れ", "c d"]
    assert list(nlpkit.clean(texts, dedupe=True, min_words=2, max_words=3)) == ["a b", "今日は晴れ", "c d"]
    assert "Kept 3 of 7 documents; dropped 1 repeated, 1 too long, 2 too short." in caplog.text


@pytest.mark.parametrize(
    "options",
    [{"remove_pattern": "("}, {"mask_pattern": "a+"}, {"min_words": 3, "max_words": 2}, {"urls": "no"}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(nlpkit.UsageError):
        nlpkit.clean([], **options)


def test_command_keeps_a_line_for_each_document(cli):
    assert cli("clean", stdin="a\u2028b\x85c\x0cd\n\n<br>\ne") == "a b c d\n\n\ne\n"


def test_escaped_markup_in_a_page_stays(cli):
    cli.write("page.html", "<p>Use &lt;div&gt; &amp; &lt;b&gt;x&lt;/b&gt;</p>")
    assert cli("clean", "page.html") == "Use <div> & <b>x</b>\n"


def test_fix_ocr_joins_hard_wrapped_lines(cli):
    assert (
        cli("clean", "--fix-ocr", "--document=paragraph", stdin="An exam-\nple of\nwraps.\n\nNext.\n")
        == "An example of wraps.\nNext.\n"
    )
