import json
import sys

from nlpkit.cli.tables import write_table

COLUMNS = ["word", "score"]
BATCHES = [[("a\tb\n\x1b[2J", 0.5), ("猫", 1e-5)], [], [("e\u0301", None)]]


def test_a_pipe_gets_tabs_no_header_and_no_control_characters(capfd):
    write_table(COLUMNS, BATCHES, None, as_json=False)
    assert capfd.readouterr().out == "a b  [2J\t0.5000\n猫\t1.00e-05\ne\u0301\t\n"


def test_a_terminal_gets_one_header_and_columns_aligned_by_width(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    write_table(COLUMNS, [[("猫猫猫", 1)], [("e\u0301", 2)]], None, as_json=False)
    assert capsys.readouterr().out == "word    score\n猫猫猫  1\ne\u0301       2\n"


def test_json_keeps_text_and_is_valid_for_any_number(tmp_path):
    write_table(COLUMNS, [[("a\tb", float("nan")), ("c", float("inf"))]], str(tmp_path / "t"), as_json=True)
    rows = [json.loads(line) for line in (tmp_path / "t").read_text().splitlines()]
    assert rows == [{"word": "a\tb", "score": None}, {"word": "c", "score": None}]


def test_the_suffix_picks_csv_or_json(tmp_path):
    rows = [[('=1+"x", y', -0.5), ("猫", None)]]
    for name in ("t.csv", "t.jsonl"):
        write_table(COLUMNS, rows, str(tmp_path / name), as_json=False)
    assert (tmp_path / "t.csv").read_text() == '"word","score"\n"\'=1+""x"", y",-0.5\n"猫",""\n'
    assert json.loads((tmp_path / "t.jsonl").read_text().split("\n")[1]) == {"word": "猫", "score": None}


def test_lines_of_text_are_not_written_under_another_format_s_name(cli):
    for command in ("clean", "tokenize", "phrases"):
        assert "End it in .txt" in cli.fails(command, "-o", "out.csv", stdin="a,b\n", status=2)
    cli("tokenize", "-o", "out.jsonl", stdin="a b\n")
    assert json.loads((cli.folder / "out.jsonl").read_text())["tokens"] == ["a", "b"]


def test_a_list_of_phrases_applies_from_csv(cli):
    text = "ice tea\n" * 6 + "".join(f"w{n} v{n}\n" for n in range(50))
    cli("phrases", "--list", "-o", "list.csv", stdin=text)
    assert cli("phrases", "--apply", "list.csv", stdin="phrase count, ice tea\n") == "phrase count ice_tea\n"
