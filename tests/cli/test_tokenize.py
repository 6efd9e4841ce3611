import json

import pytest

TEXT = "Hi there. It's 🍵 time!\n\nBye\n"


@pytest.mark.parametrize(
    "options, expected",
    [
        ([], "Hi there . It 's 🍵 time !\n\nBye\n"),
        (["--unit", "sentence"], "Hi there.\nIt's 🍵 time!\nBye\n"),
        (["--split-sentences", "--lowercase", "--drop-punct"], "hi there\nit 's 🍵 time\nbye\n"),
        (["--unit", "char", "--drop-punct"], "H i t h e r e I t s 🍵 t i m e\n\nB y e\n"),
    ],
)
def test_units(cli, options, expected):
    assert cli("tokenize", *options, stdin=TEXT) == expected


def test_json_offsets_slice_each_document(cli):
    cli.write("a.txt", "One  line\nof “two”. Next.\n")
    cli.write("b.txt", "Other file")
    documents = [(cli.folder / name).read_text() for name in ("a.txt", "b.txt")]
    output = cli("tokenize", "a.txt", "b.txt", "--document", "file", "--split-sentences", "--json")
    records = list(map(json.loads, output.splitlines()))
    assert [record["document"] for record in records] == [1, 1, 2]
    for record in records:
        assert record["tokens"] == [documents[record["document"] - 1][a:b] for a, b in record["offsets"]]


def test_large_and_small_inputs_give_the_same_json(cli):
    line = '“Don’t” say "a\\b",\xa0J. 猫!\n'
    options = ("tokenize", "--json", "--lowercase", "--drop-punct")
    small, large = (cli(*options, stdin=line * times).splitlines() for times in (1, 2000))
    assert large[0] == small[0] and json.loads(large[-1])["document"] == 2000


def test_a_small_input_does_not_load_the_compiler(cli):
    assert "numba" not in cli.run("tokenize", stdin=TEXT, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr


def test_the_stop_list_can_be_printed_and_amended(cli):
    listed = cli("tokenize", "--list-stopwords").split()
    assert "the" in listed and not {"not", "never", "no", "n't", "system", "empty"} & set(listed)
    cli.write("stop.txt", "\n".join({*listed, "fox"} - {"the"}))
    assert cli("tokenize", "--stopwords", "stop.txt", stdin="the fox and a hen") == "the hen\n"


def test_subwords_from_training_to_use(cli):
    cli("train-tokenizer", "-o", "tokenizer.json", stdin="low lower lowest\n" * 3)
    assert cli("tokenize", "--model", "tokenizer.json", stdin="lower lows") == "▁lower ▁low s\n"


def test_options_without_effect_are_refused(cli):
    assert "--split-sentences" in cli.fails("tokenize", "--unit", "sentence", "--stem", status=2)
