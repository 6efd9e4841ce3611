import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nlpkit
from nlpkit import NlpkitError, WordVectors
from nlpkit.embeddings.gold_sets import Analogies, WordPairs, read_gold_set
from nlpkit.text.options import TextOptions

PETS = "cat 1 0 0\ncats 1 0 1\ndog 0 1 0\ndogs 0 1 1\nmud 1 1 -1\n"


@pytest.fixture
def gold(tmp_path):
    def gold(text):
        (tmp_path / "gold").write_bytes(text.encode())
        return read_gold_set(tmp_path / "gold")

    return gold


def test_scores_match_gensim(gensim, data, tmp_path):
    """Noisy vectors that are built to solve the questions, in mixed case, with a part out of reach."""
    random, vectors = np.random.default_rng(0), {}
    lines = (data / "eval/questions-words.txt").read_text().splitlines()
    lines = [line for i, line in enumerate(lines) if i % 12 == 0 or line.startswith(":")]
    (tmp_path / "questions").write_text("\n".join(lines))
    for line in lines:
        if line.startswith(":"):
            offset = random.normal(size=24)
            continue
        for a, b in (line.split()[:2], line.split()[2:]):
            vectors.setdefault(
                b, vectors.setdefault(a, random.normal(size=24)) + offset + random.normal(size=24)
            )
    for word in list(vectors)[::7]:
        vectors.setdefault(word.swapcase(), vectors[word] + random.normal(size=24))
    for word in (data / "eval/wordsim353.tsv").read_text().split():
        vectors.setdefault(word, random.normal(size=24))
    words = [str(word) for word in random.permutation(list(vectors))]
    ours = WordVectors(words, np.float32([vectors[word] for word in words]))
    peer, restrict = gensim.models.KeyedVectors(24), len(words) * 9 // 10
    peer.add_vectors(words, ours.matrix)

    for exact in (False, True):
        options = {"restrict_vocab": restrict, "case_insensitive": not exact}
        table = nlpkit.evaluate(ours, tmp_path / "questions", restrict=restrict, case_sensitive=exact)
        sections = peer.evaluate_word_analogies(tmp_path / "questions", **options)[1]
        expected = [(len(each["correct"]), len(each["correct"] + each["incorrect"])) for each in sections]
        assert [(row["correct"], row["covered"]) for row in table] == expected
        assert 0.1 < table[-1]["score"] < 0.9

        path = data / "eval/wordsim353.tsv"
        spearman, pearson = nlpkit.evaluate(ours, path, restrict=restrict, case_sensitive=exact)
        linear, ranked, unknown = peer.evaluate_word_pairs(path, **options)
        assert (spearman["score"], pearson["score"]) == pytest.approx((ranked[0], linear[0]), abs=1e-4)
        assert 100 - 100 * spearman["covered"] / spearman["total"] == pytest.approx(unknown)


@pytest.mark.parametrize(
    ("original", "plain"),
    [
        ("wordsim353/combined.csv", "wordsim353.tsv"),
        ("wordsim353/combined.tab", "wordsim353.tsv"),
        ("SimLex-999/SimLex-999.txt", "simlex999.txt"),
    ],
)
def test_makers_layouts_read_alike(data, original, plain):
    assert read_gold_set(data / "eval/original" / original) == read_gold_set(data / "eval" / plain)


@pytest.mark.parametrize(
    "text",
    [
        "cat dog 7.5\nold new 1\n",
        "\ufeffMy ratings\r\n\r\nWord 1;Word 2;Score\r\ncat;dog;7,5\r\n;;\r\nold;new;1\r\n",
        ",word1,word2,similarity\n0,cat,dog,7.5\n1,old,new,1\n",
        'score,word1,word2\n"7.5","cat","dog"\n"1","old","new"\n',
        "cat dog 7.5\nold new 1 2\n",
        "Word 1\tWord 2\tHuman (mean)\t1\t2\ncat\tdog\t7.5\t7\t8\nold\tnew\t1\t2\t0\n",
        "cat\tdog\tN\t7.5\tNONE\nold\tnew\tA\t1\tANTONYMS\n",
    ],
)
def test_word_pairs_as_people_save_them(gold, text):
    assert gold(text) == WordPairs([("cat", "dog"), ("old", "new")], [7.5, 1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "neither analogies"),
        ("Some prose, and no more than that.\n", "neither analogies"),
        (": plural\ncat cats dog\n", "line 2: an analogy question has four words, but found 3"),
        ("cat dog 7\nold new high\nup down 2\n", "line 2: expected two words"),
    ],
)
def test_a_bad_line_is_an_error_and_is_never_skipped(gold, text, message):
    with pytest.raises(NlpkitError, match=message):
        gold(text)


@given(
    st.lists(
        st.sampled_from(
            ["a", "word1", "word2", "score", "1", "2.5", " ", "\t", ",", ";", "\n", ": ", "#", '"']
        )
    )
)
def test_any_text_is_a_set_or_an_error(gold, parts):
    try:
        found = gold("".join(parts))
    except NlpkitError:
        return
    assert found.sections if isinstance(found, Analogies) else len(found.pairs) == len(found.ratings) > 0


def test_accuracy_is_given_both_ways_with_its_rules(cli):
    cli.write("v.txt", PETS)
    cli.write("q.txt", ": plural\nCat Cats Dog Dogs\ndog dogs cat cats\n" + "cat cats owl owls\n" * 8)
    result = cli.run("evaluate", "v.txt", "q.txt", "--json")
    row = json.loads(result.stdout.splitlines()[-1])
    assert [row[key] for key in ("score", "correct", "covered", "total", "overall")] == [1, 2, 2, 10, 0.2]
    for stated in ("2 of 2 answered", "2 of 10 overall", "ignoring case", "5 most frequent words"):
        assert stated in result.stderr
    assert "Nothing in stdin can be scored" in cli.fails("evaluate", "v.txt", stdin="a b c d\n")


def test_top_answers_and_stemmed_models(tmp_path):
    (tmp_path / "v").write_text(PETS)
    (tmp_path / "q").write_text("cat cats dog mud\n")
    vectors = nlpkit.load_vectors(tmp_path / "v")
    assert [
        nlpkit.evaluate(vectors, tmp_path / "q", top=top, method="mul")[0]["score"] for top in (1, 2)
    ] == [0, 1]
    stemmed = WordVectors(["run", "walk", "sit"], vectors.matrix[:3], text=TextOptions(stem=True))
    (tmp_path / "q").write_text("running walks 9\nrunning sits 2\n")
    assert nlpkit.evaluate(stemmed, tmp_path / "q")[0]["score"] == pytest.approx(1)


@pytest.mark.parametrize("rating", ["", "NA", "nan", "#DIV/0!", "8.5*", "-"])
@pytest.mark.parametrize("header", ["", "Word 1,Word 2,Score\n"])
def test_a_first_pair_with_a_bad_rating_is_no_title(tmp_path, header, rating):
    (tmp_path / "p").write_text(f"{header}king,queen,{rating}\nman,king,5\nman,queen,3\ncat,dog,7\n")
    with pytest.raises(NlpkitError, match=f"line {1 + bool(header)}: expected two words"):
        read_gold_set(tmp_path / "p")


def test_an_empty_column_and_decomposed_accents_change_no_pair(tmp_path):
    (tmp_path / "p").write_text("tea,,cafe\u0301,9\ntea,,mud,1\n")
    vectors = WordVectors(["tea", "café", "mud"], np.float32([[1, 0], [1, 1], [0, 1]]))
    assert nlpkit.evaluate(vectors, tmp_path / "p")[0]["score"] == pytest.approx(1)
