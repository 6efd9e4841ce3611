"""Every row of the tables in docs/migrating.md runs, and gives the peer's result where it says so."""

import re
import shutil
from contextlib import chdir

import numpy as np
import pytest

import nlpkit
from tests.test_docs import ROOT, checkout, run_example, run_shell

PAGE = (ROOT / "docs/migrating.md").read_text()


def rows(header):
    """The first piece of code in each of a table's first two columns."""
    lines = PAGE.partition(f"\n{header}")[2].partition("\n\n")[0].splitlines()[2:]
    assert lines
    cells = (line.split(" | ")[:2] for line in lines)
    return [[re.search("`(.+?)`", cell)[1].replace("\\|", "|") for cell in pair] for pair in cells]


@pytest.fixture(scope="module")
def page(gensim, tmp_path_factory):
    """The folder and the names that the page's blocks of code leave."""
    folder, names = checkout(tmp_path_factory.mktemp("migrating")), {}
    with chdir(folder):
        for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", PAGE, re.M | re.S):
            run_shell(code, folder) if language == "sh" else exec(code, names)
    return folder, names


def test_training_options(gensim, page):
    sentences = page[1]["sentences"][:300]
    for theirs, ours in rows("| `Word2Vec`, `FastText` |"):
        (gensim.models.FastText if "bucket" in theirs else gensim.models.Word2Vec)(
            sentences, **eval(f"dict({theirs})")
        )
        assert len(nlpkit.train_embeddings(sentences, **{"epochs": 1, **eval(f"dict({ours})")}))


def flat(value):
    if isinstance(value, list | tuple | np.ndarray):
        return [cell for part in value for cell in flat(part)]
    return [value]


def test_queries(page):
    for theirs, ours in rows("| gensim | nlpkit |"):
        # Close scores may swap places, so the words and the scores are compared apart.
        expected, found = (flat(eval(code, page[1])) for code in (theirs, ours))
        words = [sorted(cell for cell in cells if isinstance(cell, str)) for cells in (expected, found)]
        numbers = [[cell for cell in cells if not isinstance(cell, str)] for cells in (expected, found)]
        assert words[0] == words[1], ours
        np.testing.assert_allclose(*numbers, atol=1e-4, err_msg=ours)


def test_matrices(page):
    texts = page[1]["texts"]
    for theirs, ours in rows("| `fit_transform(texts)` of |"):
        expected = eval(theirs, page[1]).fit_transform(texts).toarray()
        found = nlpkit.vectorize(texts, **eval(f"dict({ours})")).toarray()
        np.testing.assert_allclose(found, expected, atol=1e-5, err_msg=ours)


def test_commands(page):
    for _, ours in rows("| In gensim |") + rows("| fastText | nlpkit |"):
        run_example(ours, page[0])
    run_example(re.search("`(nlpkit convert .+?)`", PAGE)[1], page[0])


@pytest.mark.skipif(not shutil.which("fasttext"), reason="fastText is not installed")
def test_fasttext_s_own_commands(page):
    for theirs, _ in rows("| fastText | nlpkit |"):
        if not re.match("fasttext (nn|analogies)", theirs):  # these prompt for queries
            run_shell(theirs + " -thread 1" * ("-input" in theirs), page[0])
    run_example("nlpkit similar ft.bin kings", page[0])
