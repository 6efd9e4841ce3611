import csv

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse.linalg import svds

import nlpkit
from nlpkit import NlpkitError, vectorize

PETS = ["cats purr softly", "cats purr", "", "dogs bark", "dogs bark loudly dogs", "cats purr"]


def test_a_small_matrix_gets_its_exact_svd_and_no_more_dimensions_than_its_rank():
    weights = vectorize(PETS).toarray()
    lsa = vectorize(PETS, method="lsa")
    assert lsa.shape == (6, 4)
    np.testing.assert_allclose(lsa.arrays["singular_values"], np.linalg.svdvals(weights)[:4], rtol=1e-5)
    np.testing.assert_allclose(lsa.values @ lsa.arrays["components"].T, weights, atol=1e-5)
    assert lsa.topics(2)[0][1] in (["cats", "purr"], ["purr", "cats"])


@pytest.mark.parametrize("norm", ["l2", "none"])
def test_singular_values_of_real_text_equal_arpacks(data, norm):
    with (data / "labelled/ag_news/test.csv").open() as file:
        documents = [row[2] for row in csv.reader(file)][:3000]
    exact = svds(
        vectorize(documents, norm=norm).values.astype(float),
        50,
        return_singular_vectors=False,
        random_state=0,
    )
    lsa = vectorize(documents, method="lsa", dim=50, norm=norm)
    np.testing.assert_allclose(lsa.arrays["singular_values"], np.sort(exact)[::-1], rtol=0.01)
    components = lsa.arrays["components"]
    np.testing.assert_allclose(components.T @ components, np.eye(50), atol=1e-4)
    best = np.argsort(-components[:, 7], kind="stable")[:2]
    assert lsa.topics(2)[7][1] == [lsa.vocabulary[term] for term in best]


def test_the_seed_fixes_the_bytes_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    documents = [" ".join(f"w{n}" for n in rng.zipf(1.2, 30) % 9000) for _ in range(1500)]
    one, three, other = (
        vectorize(documents, method="lsa", dim=40, threads=threads, seed=seed).values.tobytes()
        for threads, seed in [(1, 7), (3, 7), (1, 8)]
    )
    assert one == three != other


def test_saved_lsa_opens_with_scipy_and_places_new_documents(cli):
    cli(
        "vectorize",
        "--method",
        "lsa",
        "--dim",
        2,
        "-o",
        "x.npz",
        "--topics-output",
        "t.tsv",
        stdin="\n".join(PETS),
    )
    rows = scipy.sparse.load_npz(cli.folder / "x.npz").toarray()
    assert (rows == nlpkit.load_matrix(cli.folder / "x.npz").values).all()
    assert (vectorize(PETS[3:], like=cli.folder / "x.npz").values == rows[3:]).all()
    assert (cli.folder / "t.tsv").read_text().splitlines()[1].split("\t")[2].startswith("dogs, bark")


def test_lsa_refuses_what_it_cannot_do():
    with pytest.raises(NlpkitError, match="Every weight is zero"):
        vectorize(["a b", "b a"], method="lsa", idf="plain")
    with pytest.raises(NlpkitError, match="LSA of"):
        vectorize(PETS, method="lsa", hash_buckets=1 << 20, memory="100M")
