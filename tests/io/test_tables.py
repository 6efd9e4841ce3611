"""CSV, TSV, JSON and workbooks, as people save them."""

import csv
import io
import json
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nlpkit
from nlpkit.io.options import ReadOptions
from nlpkit.io.source import Source

TEXTS = ["Fine tea, hot and strong", 'She said "no"; twice', "Two lines\nin one cell"]
ROWS = [["id", "label", "text"], *([str(i), "ab"[i % 2], text] for i, text in enumerate(TEXTS))]


def read(path, **options):
    return list(nlpkit.read_documents(path, **options))


def delimited(rows, separator=",", **style):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, **style).writerows(rows)
    return file.getvalue()


def workbook(**sheets):
    def cell(value):
        return (
            f"<c><v>{value}</v></c>" if value.isdigit() else f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        )

    schemas = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationship Id="{{0}}" Type="{schemas}/{{1}}" Target="{{2}}"/>'.format
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as file:
        listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
        links = "".join(link(name, "worksheet", f"worksheets/{name}.xml") for name in sheets)
        file.writestr(
            "_rels/.rels", f"<Relationships>{link('a', 'officeDocument', 'xl/workbook.xml')}</Relationships>"
        )
        file.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{schemas}"><sheets>{listed}</sheets></workbook>'
        )
        file.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for name, rows in sheets.items():
            cells = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            file.writestr(
                f"xl/worksheets/{name}.xml", f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
            )
    return content.getvalue()


RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
SAVED = {
    "commas.csv": delimited(ROWS),
    "semicolons.csv": "\ufeffsep=;\n" + delimited(ROWS, ";"),
    "quoted.tsv": delimited(ROWS, "\t"),
    "all-quoted.tsv": delimited(ROWS, "\t", quoting=csv.QUOTE_ALL),
    "utf-16.csv": delimited(ROWS, "\t").encode("utf-16"),
    "title.csv": "Reviews, March 2024\n\n" + delimited(ROWS),
    "padded-title.csv": delimited([["Text", "", ""], ["", "", ""], *ROWS]),
    "upper-case.csv": delimited([["ID", "Label", " TEXT "], *ROWS[1:]]),
    "empty-rows.csv": delimited([*ROWS[:2], [], ["", "", ""], [" "], ROWS[0], *ROWS[2:]]),
    "array.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"count": 3, "data": RECORDS}),
    "columns.json": json.dumps({key: {i: each[key] for i, each in enumerate(RECORDS)} for key in ROWS[0]}),
    "rows.json": json.dumps(ROWS),
    "split.json": json.dumps({"columns": ROWS[0], "index": [0, 1, 2], "data": ROWS[1:]}),
    "consecutive.json": "".join("\n" + json.dumps(record, indent=1) for record in RECORDS),
    "two-lists.json": json.dumps({"data": RECORDS, "errors": [{"code": 1}]}),
    "export.xls": delimited(ROWS, "\t"),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "book.xlsx": workbook(Reviews=[["Report"], [], *ROWS], Empty=[]),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_documents(cli, name):
    path = cli.write(name, SAVED[name])
    assert read(path) == read(path, field="text") == read(path, field=3) == TEXTS
    assert read(cli.write("no-suffix", SAVED[name]), field="text") == TEXTS
    ((lines, labels),) = Source((str(path),)).labelled("label")
    assert (lines.decode().replace("\v", "\n"), labels) == ("\n".join(TEXTS) + "\n", ["a", "b", "a"])


@given(
    st.lists(st.text('ab ,;"\n|é', min_size=1), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_is_read_back(texts, separator, quoting):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.csv")
        rows = [["id", "text"], *enumerate(texts)]
        path.write_text(delimited(rows, separator, quoting=quoting))
        assert [text.strip() for text in read(path, field="text")] == [text.strip() for text in texts]


def test_stray_quotes_in_tsv_are_text(cli):
    texts = [
        '"Open and never closed',
        'He is 5" tall',
        'closed here"',
        '"Whole"',
        '"Half" of it',
        '"Again',
        'end"',
    ]
    assert read(cli.write("a.tsv", "".join(f"ham\t{text}\n" for text in texts)), field=2) == texts


def test_quotes_that_never_close_do_not_take_quadratic_time(cli):
    assert read(cli.write("a.tsv", 'a"\t"b\n' * 100_000), field=2, header=False) == ['"b'] * 100_000


def test_real_tables_without_headers(data):
    path = data / "labelled/sms_spam/SMSSpamCollection"
    expected = [line.split("\t")[1] for line in path.read_text(encoding="utf-8").split("\n")[:-1]]
    assert read(path, field=2) == expected
    assert len(expected) == 5574
    with (data / "labelled/ag_news/test.csv").open(encoding="utf-8") as file:
        assert read(file.name, field=[2, 3]) == [f"{title} {body}" for _, title, body in csv.reader(file)]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("1,First text here\n2,Second text here\n", {}, ["First text here", "Second text here"]),
        ("My export\n1;Hot, strong\n2;Cold, weak\n", {"field": 2}, ["Hot, strong", "Cold, weak"]),
        ("text\nHot, strong\nCold, weak\n", {}, ["Hot, strong", "Cold, weak"]),
        ('text\nHot,strong\n""\nCold\n', {"field": "text"}, ["Hot,strong", "", "Cold"]),
        ('id, text\n1, "Hot, strong"\n2\n', {"field": "text"}, ["Hot, strong", ""]),
        ("Reviews, March\nid,text\n1,Hot tea\n2,Cold tea\n", {}, ["Hot tea", "Cold tea"]),
        ("red,fox\nblue,hen\n", {"field": 2, "header": False}, ["fox", "hen"]),
        ("red,fox\nblue,hen\n", {"field": 2, "header": True}, ["hen"]),
        ("a,b\nx,y\nz,w\n", {"field": ["b", "a"], "document": "file"}, ["y x\nw z"]),
    ],
)
def test_layouts(cli, content, options, expected):
    assert read(cli.write("a.csv", content), **options) == expected


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "title,body\nA fine day,It was a fine day\n", {}, "--field.*1 'title', 2 'body'"),
        ("a.csv", "red,fox\nblue,hen\n", {"field": 2}, "--header or --no-header"),
        ("a.csv", "id,text\n1,a\n", {"field": "txet"}, "no column 'txet'. Did you mean 'text'"),
        ("a.csv", "Name,Tell us what you liked.\nAl,The tea\n", {"field": 2}, "--header or --no-header"),
        ("a.csv", "name,city\nAl Lee,New York\nJo Day,Paris\n", {}, "--field"),
        ("a.csv", "id,text\n1,a\n", {"field": 3}, "no column '3'"),
        ("a.csv", "text,Text,text\na,b,c\n", {"field": "text"}, "2 columns named"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,c, d\n', {"field": "text"}, "line 4: the row has 3 cells"),
        ("a.csv", 'id,text\n1,"cut off\n2,b\n', {"field": "text"}, "line 2: a quoted cell is not closed"),
        ("a.csv", 'id,text\r1,"a\nb"\r', {"field": "text"}, r"only \\r"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', {}, "line 2: not valid JSON"),
        ("a.jsonl", '{"a": {"b": "x"}}\n', {"field": "text"}, "no column 'text'.*'a.b'"),
        ("a.json", "[" * 100_000, {}, "too deeply"),
        ("a.xlsx", workbook(A=ROWS)[:200], {}, "a.xlsx is damaged"),
        ("a.xlsx", workbook(A=ROWS, B=[["x"]]), {}, "--sheet.*1 'A', 2 'B'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_named(cli, name, content, options, message):
    with pytest.raises(nlpkit.NlpkitError, match=message):
        read(cli.write(name, content), **options)


def test_sheets_are_chosen_by_field_or_by_name(cli):
    path = cli.write("a.xlsx", workbook(Cover=[["About"]], A=ROWS, B=[["Text", "n"], ["7", "1"]]))
    assert read(path, field="text") == [*TEXTS, "7"]
    assert read(path, sheet="a") == read(path, sheet=2) == TEXTS


def test_json_keys_reach_into_objects_and_lists(cli):
    lines = [
        '{"chat": [{"say": "a"}, {"say": 1.50}]}',
        '{"chat": null}',
        r'{"Chat": {"say": "\ud83d\u0000"}}',
    ]
    assert read(cli.write("a.jsonl", "\n".join(lines)), field="chat.say") == ["a 1.50", "", "\ufffd "]
    assert read(cli.write("c.json", '{"data": [{"t": "a"}, {"t": "b"}]}'), field="data.t") == ["a", "b"]
    assert read(cli.write("d.json", '{"user": {"id": 1}, "post": {"text": "a b"}}')) == ["a b"]
    assert read(cli.write("b.json", '["one", "two"]')) == ["one", "two"]


def test_malformed_records_are_skipped_on_request(cli):
    result = cli.run(
        "clean", "--field", "text", "--skip-errors", stdin='{"text": "a"}\n{oops\n{"text": "b"}\n'
    )
    assert result.stdout == "a\nb\n"
    assert "Skipped 1 malformed record." in result.stderr


def test_text_beside_tables_stays_text(cli):
    cli.write("in/a.csv", SAVED["commas.csv"])
    cli.write("in/b.txt", "plain, text\n")
    assert read(cli.folder / "in", field="text") == [*TEXTS, "plain, text"]
    with pytest.raises(nlpkit.NlpkitError, match=r"b\.txt is not a table"):
        list(Source((str(cli.folder / "in"),), ReadOptions(field=("text",))).labelled("label"))
