import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nlpkit.runtime.strings import Strings, StringTable
from nlpkit.text.scan import Memo, scan

pieces = st.one_of(st.text(), st.text("ab \t\n\v\r"), st.sampled_from(["x" * 300, "a b " * 100, "\n" * 300]))
blocks = st.lists(pieces, max_size=5).map(lambda parts: "".join([*parts, "\n"]).encode())


def lines_of(result):
    words = result.words.tolist()
    return [[words[i].encode() for i in ids] for ids in np.split(result.ids, result.offsets[1:-1])]


@given(blocks, st.sampled_from([1, 64, 100, 1 << 20]))
def test_scan_splits_as_python_does_wherever_a_window_ends(block, window):
    expected = [line.split() for line in block.split(b"\n")[:-1]]
    result = scan(block, window)
    assert lines_of(result) == expected
    assert result.words.tolist() == list(dict.fromkeys(word.decode() for word in block.split()))
    assert result.join() == b"".join(b" ".join(line) + b"\n" for line in expected)


@given(st.lists(st.lists(st.text("ab\0é", max_size=20), max_size=300), max_size=4))
def test_table_numbers_strings_as_a_dict_does(batches):
    table, expected = StringTable(), {}
    for batch in batches:
        assert table.find(Strings.from_list(batch)).tolist() == [expected.get(each, -1) for each in batch]
        numbers = [expected.setdefault(each, len(expected)) for each in batch]
        assert table.add(Strings.from_list(batch)).tolist() == numbers
    assert table.strings().tolist() == list(expected)


def test_table_grows():
    words = Strings.from_list(f"word-number-{i}" for i in range(100_000))
    table = StringTable()
    assert np.array_equal(table.add(words), np.arange(100_000))
    assert np.array_equal(table.find(words), np.arange(100_000))


def test_replacements_may_be_empty_or_several_words():
    result = scan(b"a b c\nb\n\nc b\n")
    replacements = Strings.from_list(["x y", "", "x"])
    assert result.join(replacements) == b"x y x\n\n\nx\n"
    assert result.substitute(scan(replacements.data)).join() == b"x y x\n\n\nx\n"


def test_memo_asks_once_for_each_string_until_it_is_full():
    asked = []

    def shout(strings):
        asked.extend(strings.tolist())
        return Strings.from_list(each.upper() for each in strings.tolist())

    memo = Memo(shout, limit=2)
    for batch in ("aba", "bc", "c"):
        assert memo(Strings.from_list(batch)).tolist() == list(batch.upper())
    assert asked == ["a", "b", "c", "c"]
