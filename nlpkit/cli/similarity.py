from nlpkit.cli.options import command
from nlpkit.cli.queries import QueryRun, query_options
from nlpkit.runtime.errors import UsageError


@command()
@query_options("[A B]")
def similarity(run: QueryRun) -> None:
    """Give the cosine of two words: a, b, score.

    With no words, each line of stdin holds a pair.

    \b
    Example:
      nlpkit similarity vectors.npz king queen
    """
    from nlpkit.embeddings.queries import Similarity

    if len(run.words) not in (0, 2):
        raise UsageError(f"A pair takes two words, not {len(run.words)}.")
    run.answer(Similarity, ("a", "b", "score"), [run.words], label=lambda words: words[:1])
