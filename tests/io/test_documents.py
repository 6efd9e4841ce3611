"""Web pages, XML, PDF, Word and subtitles."""

import gzip
import io
import sys
import zipfile

import docx
import pypdfium2
import pytest

import nlpkit
from benchmarks.suites.cleaning import main_text_score


def read(path, **options):
    return list(nlpkit.read_documents(path, **options))


def pdf(*lines, trailer="", turn="1 0 0 1 0 0", rotate=0):
    """One page with each line at its height."""
    drawing = "".join(f"BT /F 12 Tf 72 {height} Td ({text}) Tj ET\n" for height, text in lines)
    drawing = f"{turn} cm\n{drawing}"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 792 792]/Rotate {rotate}/Contents 4 0 R"
        "/Resources<</Font<</F 5 0 R>>>>>>",
        f"<</Length {len(drawing)}>>stream\n{drawing}endstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n"


def test_page_structure(cli):
    page = """<!doctype html><html hidden><title>Tea</title><style>p{}</style><h1>Hot <b>t</b>ea</h1>
        <div>one<br>two<p>2 &lt; 3</p>tail<script>x()</script><!-- no --></div><p hidden>no</p>
        <table><tr><td>a<td>b</table><ruby>茶<rt>ちゃ</rt></ruby><pre>x = 1\ny = 2</pre>"""
    blocks = ["Tea", "Hot tea", "one\ntwo", "2 < 3", "tail", "a b", "茶", "x = 1\ny = 2"]
    assert read(cli.write("a.html", page), document="paragraph") == blocks
    assert read(cli.write("download", gzip.compress(page.encode()))) == ["\n\n".join(blocks)]


def test_xhtml_elements_that_close_themselves_and_links_side_by_side(cli):
    page = '<html><head><title/><script src="a.js"/></head><body><a>Home</a><a>Shop</a></body></html>'
    assert read(cli.write("a.xhtml", page)) == ["Home Shop"]


def test_a_page_on_each_line_stays_a_line(cli):
    assert cli("clean", stdin="<html><p>a</p></html>\n<html>b</html>\n") == "a\nb\n"


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ('<meta charset="Shift_JIS">', "cp932", "日本語"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=iso-8859-1">', "cp1252", "“café”"),
        ('<!-- <meta charset="koi8-r"> --><meta charset=windows-1251>', "cp1251", "чай"),
        ('<meta charset="latin1">', "utf-8-sig", "чай"),
        ('<meta charset="utf-16">', "utf-8", "чай"),
    ],
)
def test_declared_charset(cli, declaration, encoding, text):
    assert read(cli.write("a.html", f"{declaration}<p>{text}".encode(encoding))) == [text]


def test_main_text_of_real_pages(data):
    pages = sorted((data / "html").glob("*.html"))
    assert main_text_score(data, read(pages, main_content=True)) >= 0.94


def test_main_text_has_no_menu_headline_teaser_or_drawn_layout(cli):
    body = [
        f"Paragraph {i} tells, at some length, how the leaves are picked, dried and rolled." for i in range(5)
    ]
    page = f"""<html><body><nav><a href="/">Home</a></nav><article><h1>On tea</h1><p>{"<p>".join(body)}
        <p><a href="/coffee">Read all about coffee next</a></p><ul><li>Green</li></ul>
        <table><tr><th>Kind<th>Heat<tr><td>Black<td>95</table></article><footer>Imprint</footer>"""
    expected = [*body, "Green", "Kind Heat", "Black 95"]
    assert read(cli.write("a.html", page), main_content=True, document="paragraph") == expected


def test_xml(cli):
    markup = """<?xml version="1.0" encoding="ISO-8859-1"?>
        <r><t>café</t><n>1</n><p>A <hi>b</hi>old<note>x</note><![CDATA[<raw>]]></p></r>"""
    assert read(cli.write("a.xml", markup.encode("latin-1"))) == ["café\n\n1\n\nA bold x <raw>"]


@pytest.mark.parametrize(
    ("markup", "field", "expected"),
    [
        ('<r><row Body="a"/><row/><row Body="b"/></r>', "body", ["a", "", "b"]),
        ("<r><p>a <n><p>note</p></n> <i>b</i></p><p>c</p></r>", "p", ["note", "a\n\nb", "c"]),
        (
            '<w xmlns="u"><page><t>A</t></page><page><t>B</t><v><id>1</id><text>b</text></v></page></w>',
            ["t", "text"],
            ["A", "B b"],
        ),
        (
            "<rss><item><d>&lt;p&gt;a&lt;/p&gt;</d></item><item><d><![CDATA[<b>b</b>]]></d></item></rss>",
            "d",
            ["a", "b"],
        ),
    ],
)
def test_xml_records(cli, monkeypatch, markup, field, expected):
    path = cli.write("a.xml", markup.replace("><", ">\n<").replace(">\n<![", "><!["))
    assert read(path, field=field) == expected
    monkeypatch.setattr("nlpkit.io.streams.BLOCK_BYTES", 8)
    assert read(path, field=field) == expected
    with pytest.raises(nlpkit.NlpkitError, match="no element or attribute 'other'"):
        read(path, field="other")


def test_xml_reads_no_other_file(cli):
    other = cli.write("other.txt", "private")
    with pytest.raises(nlpkit.NlpkitError, match="not well-formed"):
        read(cli.write("a.xml", f'<!DOCTYPE r [<!ENTITY x SYSTEM "{other.as_uri()}">]><r>&x;</r>'))


def test_pdf_paragraphs_and_broken_words(cli):
    lines = [
        (700, "Some infor-"),
        (686, "mation is well-"),
        (672, "known to"),
        (658, "all."),
        (620, "Next one."),
    ]
    path = cli.write("a.pdf", pdf(*lines))
    assert read(path, document="paragraph") == ["Some information is well-known to\nall.", "Next one."]
    assert cli("clean", stdin=path.read_bytes()) == "Some information is well-known to all. Next one.\n"


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("turn", ["1 0 0 1 0 0", "0 1 -1 0 792 0", "-1 0 0 -1 792 792", "0 -1 1 0 0 792"])
def test_a_pdf_reads_alike_however_it_is_turned(cli, turn, rotate):
    lines = [(700, "First line and"), (686, "second line and"), (672, "third."), (620, "Next one.")]
    path = cli.write("a.pdf", pdf(*lines, turn=turn, rotate=rotate))
    assert read(path, document="paragraph") == ["First line and\nsecond line and\nthird.", "Next one."]


def test_a_paragraph_goes_on_over_a_page_s_end(cli):
    book = pypdfium2.PdfDocument.new()
    for text in ("Some infor-", "mation ends.", "iPods are next"):
        book.import_pages(pypdfium2.PdfDocument(pdf((700, text)).encode()))
    book.save(cli.folder / "a.pdf")
    assert read(cli.folder / "a.pdf", document="paragraph") == ["Some information ends.", "iPods are next"]


@pytest.mark.parametrize(
    "schemas",
    ["http://schemas.openxmlformats.org/officeDocument/2006", "http://purl.oclc.org/ooxml/officeDocument"],
)
def test_word_s_parts_are_found_in_usual_and_strict_files(cli, schemas):
    def relation(kind, target):
        attributes = f'Type="{schemas}/relationships/{kind}" Target="{target}"'
        return f"<Relationships><Relationship {attributes}/></Relationships>"

    with zipfile.ZipFile(cli.folder / "a.docm", "w") as package:
        package.writestr("_rels/.rels", relation("officeDocument", "/word/document2.xml"))
        package.writestr("word/_rels/document2.xml.rels", relation("footnotes", "notes.xml"))
        for name, root in (("document2", "document"), ("notes", "footnotes")):
            package.writestr(f"word/{name}.xml", f'<{root} xmlns="w"><p><r><t>{root}</t></r></p></{root}>')
    assert read(cli.folder / "a.docm", document="paragraph") == ["document", "footnotes"]


def test_word(cli):
    document = docx.Document()
    paragraph = document.add_paragraph("Hot ")
    paragraph.add_run("secret").font.hidden = True
    paragraph.add_run("t").font.hidden = False
    for tag, text in (("w:ins", "ea"), ("w:del", "coffee")):
        change = docx.oxml.OxmlElement(tag)
        paragraph._p.append(change)
        change.append(paragraph.add_run(text)._r)
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, "ab", strict=True):
        cell.text = text
    document.add_paragraph("one\ntwo")
    document.save(content := io.BytesIO())
    for name in ("a.docx", "download"):
        assert read(cli.write(name, content.getvalue()), document="paragraph") == [
            "Hot tea",
            "a",
            "b",
            "one\ntwo",
        ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.srt",
            "1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}<i>Tea</i> &\r\n42\r\n\r\n"
            "2\r\n00:00:03,000 --> 00:00:04,000\r\n2 < 3",
        ),
        (
            "a.vtt",
            "WEBVTT\n\nNOTE no\n\nid\n00:01.000 --> 00:02.000 line:0\n<v A>Tea &amp;\n42\n\n"
            "00:03.000 --> 00:04.000\n2 &lt; 3\n",
        ),
    ],
    ids=["srt", "vtt"],
)
def test_subtitles(cli, name, content):
    assert read(cli.write(name, content)) == read(cli.write("download", content)) == ["Tea &\n42", "2 < 3"]


def test_a_blank_line_within_a_cue_loses_no_text(cli):
    cues = "1\n00:00:01,000 --> 00:00:02,000\nOne\n\nmore\n \n2\n00:00:03,000 --> 00:00:04,000\nTwo\n"
    assert read(cli.write("a.srt", cues)) == ["One\nmore", "Two"]


def zipped(name, content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(name, content)
    return packed.getvalue()


ENTITIES = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<{'00' * 32}>/U<{'00' * 32}>>>/ID[<00><00>]"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf(), "no text layer"),
        ("locked.pdf", pdf((700, "a"), trailer=LOCK), "encrypted"),
        ("cut.pdf", pdf((700, "a"))[:40], "damaged"),
        ("empty.pdf", b"", "empty"),
        ("old.docx", b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), "old .doc format"),
        ("slides.docx", zipped("ppt/presentation.xml", ""), "no text document"),
        ("cut.docx", b"PK\x03\x04cut", "damaged"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("old.doc", b"\xd0\xcf\x11\xe0\0\0", "old or encrypted"),
        ("slides.pptx", b"PK\x03\x04ppt/", "unsupported"),
        ("photo.txt", b"\x89PNG\r\n", "an image"),
        ("wide.txt", "a".encode("utf-32"), "UTF-32"),
        ("export.xls", "<html><table>", "HTML or XML"),
        ("rows.xml", '<r><row Body="a"/></r>', "only in attributes.*Body"),
        ("deep.xml", "<a>" * 501, "limit of 500"),
        ("deep.html", "<div>" * 20_001, "limit of 20,000"),
        ("vast.xml", f'<!DOCTYPE r [<!ENTITY e0 "tea">{ENTITIES}]><r>&e9;</r>', "entities expand"),
        ("vast.docx", zipped("word/document.xml", " " * 30_000_000), "200 times its size"),
        ("letter.rtf", rb"{\rtf1 hi}", "RTF"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_unreadable_files_are_named_with_their_cause(cli, name, content, cause):
    with pytest.raises(nlpkit.NlpkitError, match=f"{name}.*{cause}"):
        read(cli.write(name, content))


def test_a_missing_extra_is_never_skipped(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(nlpkit.NlpkitError, match="'documents' extra"):
        read(cli.write("a.pdf", pdf((700, "a"))), skip_errors=True)
