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
