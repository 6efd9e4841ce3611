"""Results do not depend on the network, optional packages, hash order or the limit on open files."""

import pytest
import scipy.sparse

from tests.test_docs import ROOT

NEWS = ROOT / "sample_corpora/news"
OPTIONAL = "distributed fugashi icu4py matplotlib ot pypdfium2 rjieba sklearn torch trafilatura"
BARE = f"""
import sys
sys.modules.update(dict.fromkeys({OPTIONAL.split()}))
def refuse_sockets(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), event
sys.addaudithook(refuse_sockets)
"""
FEW_FILES = """
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
from nlpkit.corpus.corpus import Corpus
parts = Corpus.parts
Corpus.parts = lambda self, tokens=0: parts(self, 10)
from nlpkit.corpus import cooccurrence
with_gaps = cooccurrence._with_gaps
def in_many_segments(corpus, tokens):
    assert len(segments := with_gaps(corpus, 1)) > 200
    return segments
cooccurrence._with_gaps = in_many_segments
"""


def after(cli, setup):
    """Run later commands in a Python that has first run `setup`."""
    cli.program = (cli.program[0], "-c", f"{setup}\nfrom nlpkit.cli.app import main\nmain()")


def test_the_basics_need_no_network_and_no_extra(cli):
    text = "Hi there. The foxes drank tea 🍵 чай\n"
    commands = (["clean"], ["tokenize"], ["tokenize", "--remove-stopwords", "--stem"])
    usual = [cli(*command, stdin=text) for command in commands]
    assert usual[:2] == [text, text.replace(".", " .")]
    after(cli, BARE)
    assert [cli(*command, stdin=text) for command in commands] == usual
    assert "'cjk' extra" in cli.fails("tokenize", "--lang=ja", stdin=text)


@pytest.mark.parametrize(
    "command",
    [
        "vectorize --method=lsa --dim=4 --ngrams=1-2",
        "train-tokenizer --method=wordpiece --vocab-size=300",
        "train-tokenizer --method=unigram --vocab-size=400",
    ],
)
def test_hash_order_changes_no_byte(cli, command):
    for run in "12":
        cli(
            *command.split(), NEWS, "--seed=7", "--threads=2", "-o", f"{run}.npz", env={"PYTHONHASHSEED": run}
        )
    assert (cli.folder / "1.npz").read_bytes() == (cli.folder / "2.npz").read_bytes()


def test_counting_in_many_segments_takes_few_files_and_leaves_none(cli):
    cli.write("in.txt", "".join(f"w{n % 7} w{n % 11} w{n % 13} red fox runs\n" for n in range(300)))
    (cli.folder / "tmp").mkdir()
    command = ["train-embeddings", "in.txt", "--method=svd", "--dim=4", "-o", "v.txt", "--counts-output"]
    cli(*command, "whole.npz")
    after(cli, FEW_FILES)
    cli(*command, "cut.npz", env={"TMPDIR": str(cli.folder / "tmp")})
    whole, cut = (scipy.sparse.load_npz(cli.folder / name).toarray() for name in ("whole.npz", "cut.npz"))
    assert whole.any() and (whole == cut).all()
    assert not list((cli.folder / "tmp").iterdir())
