import itertools
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

import nlpkit
from nlpkit import NlpkitError, UsageError, WordVectors
from nlpkit.analysis.plots.canvas import canvas
from nlpkit.analysis.plots.curves import zipf_fit
from nlpkit.analysis.plots.grids import plot_confusion
from nlpkit.analysis.plots.labels import place_labels
from nlpkit.analysis.plots.options import PlotOptions
from nlpkit.analysis.plots.word_map import choose_words, project

AWKWARD = ["$5", r"$\nope{$", "_x", "<script>&", "猫", "собака"]
PETS = WordVectors(
    ["cat", "cats", "dog", "dogs", "mud"],
    np.float32([[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [1, 1, -1]]),
)


def vectors_of(words, **details):
    return WordVectors(
        words, np.random.default_rng(0).normal(size=(len(words), 6)).astype(np.float32), **details
    )


@pytest.fixture
def svg(tmp_path):
    return tmp_path / "p.svg"


def texts_in(svg):
    return [element.text for element in ElementTree.parse(svg).findall(".//{*}text")]


@pytest.mark.parametrize("options", [{}, {"dim": 3}, {"projection": "tsne"}])
def test_any_label_is_drawn_as_text_and_the_bytes_repeat(svg, options):
    vectors = vectors_of([*AWKWARD, "bell\a"])
    nlpkit.plot(vectors, svg, title="$a^$", **options)
    assert {*AWKWARD, "bell\ufffd", "$a^$"} <= set(texts_in(svg))
    first = svg.read_bytes()
    nlpkit.plot(vectors, svg, title="$a^$", **options)
    assert svg.read_bytes() == first


def test_a_character_that_no_font_has_is_reported(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    nlpkit.plot(vectors_of(AWKWARD), tmp_path / "p.png", size="400x300")
    assert "1 character of the labels, such as '猫'" in caplog.text
    assert imread(tmp_path / "p.png").shape[:2] == (300, 400)


def test_labels_never_overlap(svg):
    points = np.random.default_rng(0).normal(size=(80, 2))
    with canvas(svg, "500x400", "", []) as axes:
        axes.scatter(*points.T)
        axes.figure.draw_without_rendering()
        placed = place_labels(
            axes, points, [f"word{i}" for i in range(80)], ["k"] * 80, np.empty((0, 2), int)
        )
        boxes = [text.get_window_extent() for text in axes.texts if text.get_text()]
    assert 30 < placed == len(boxes) < 80
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))


def test_an_analogy_draws_the_given_pair_and_the_answer():
    scene = choose_words(PETS, PlotOptions(analogy=("Cat,cats,dog", "cat cats dog"), pair="cat mud"))
    words = list(scene.numbers)
    arrows = [(words[start], words[end], answered) for start, end, answered in scene.arrows]
    assert arrows == [("cat", "mud", False), ("cat", "cats", False), ("dog", "dogs", True)]
    assert list(choose_words(PETS, PlotOptions(words="dog", neighbours=1)).numbers) == ["dog", "dogs"]


def test_pca_matches_scikit_learn():
    from sklearn.decomposition import PCA

    matrix = vectors_of(list("abcdefghij")).matrix
    points, _ = project(matrix, PlotOptions(dim=3))
    np.testing.assert_allclose(abs(points), abs(PCA(3).fit_transform(matrix)), atol=1e-5)


def test_a_heat_map_shows_what_sets_each_document_apart(svg):
    matrix = nlpkit.vectorize(["the $zebra$ $zebra$", "", "the ant ant bee"], tokenized=True)
    nlpkit.plot(matrix, svg, top=2)
    assert [text for text in texts_in(svg) if text in matrix.vocabulary] == ["$zebra$", "ant"]
    nlpkit.plot(nlpkit.embed(["cat", "mud"], PETS), svg)
    assert "-1.00" in texts_in(svg)
    with pytest.raises(NlpkitError, match="only zeros"):
        nlpkit.plot(matrix, svg, first_row=2, rows=1)


def test_zipf_recovers_the_exponent_and_takes_a_single_word(svg):
    assert zipf_fit((1e7 / np.arange(1, 5000) ** 1.2).round())[0] == pytest.approx(-1.2, abs=0.01)
    nlpkit.plot(["Fox fox."], svg)
    assert {"fox", "2 tokens of 1 distinct word"} <= set(texts_in(svg))


def test_losses_of_several_runs(tmp_path, svg, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("_a", "b"):
        nlpkit.save_vectors(vectors_of(["x"], training={"losses": [3, 2.5]}), f"{name}.npz")
    nlpkit.plot([path.relative_to(tmp_path) for path in tmp_path.glob("*.npz")], svg, kind="loss")
    assert {"_a.npz", "b.npz", "Epoch"} <= set(texts_in(svg))
    nlpkit.save_vectors(PETS, "v.txt")
    with pytest.raises(NlpkitError, match=r"v\.txt holds no training losses"):
        nlpkit.plot("v.txt", svg, kind="loss")


def test_confusion_matrix(svg):
    plot_confusion(["$ham$", "spam", "none"], np.array([[1200, 3, 0], [7, 90, 0], [0, 0, 0]]), svg)
    assert {"$ham$", "1,200", "7", "99.2% of 1,300 are right"} <= set(texts_in(svg))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("v.txt", "PCA"),
        ("v.npz", "PCA"),
        ("glove.txt", "PCA"),
        ("x.npz", "documents"),
        ("text.txt", "tokens"),
    ],
)
def test_the_content_picks_the_picture(tmp_path, svg, name, expected):
    for each, format in (("v.txt", None), ("v.npz", None), ("glove.txt", "glove")):
        nlpkit.save_vectors(PETS, tmp_path / each, format)
    (tmp_path / "text.txt").write_text("red fox 1\nred hen 2\n")
    nlpkit.vectorize(tmp_path / "text.txt").save(tmp_path / "x.npz")
    nlpkit.plot(tmp_path / name, svg)
    assert expected in " ".join(texts_in(svg))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"rows": 3}, UsageError, "--rows does not apply"),
        ({"analogy": "cat cats"}, UsageError, "takes 3 words"),
        ({"kind": "heatmap"}, UsageError, "cannot be drawn"),
        ({"words": "cta dog"}, NlpkitError, "Did you mean 'cat'"),
        ({"words": "cat"}, NlpkitError, "two words or more"),
        ({"words": "cat dog", "projection": "tsne"}, NlpkitError, "four words"),
    ],
)
def test_a_bad_request_writes_nothing(svg, options, error, message):
    with pytest.raises(error, match=message):
        nlpkit.plot(PETS, svg, **options)
    assert not svg.exists()


def test_the_command(cli):
    cli("plot", "-o", "zipf.png", stdin="a a a b b c\n")
    assert imread(cli.folder / "zipf.png").shape[:2] == (900, 1200)
    assert ".png, .svg or .pdf" in cli.fails("plot", "-o", "zipf.jpeg", status=2)
