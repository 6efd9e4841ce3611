from nlpkit.cli.options import command
from nlpkit.cli.queries import QueryRun, query_options
from nlpkit.runtime.errors import UsageError


@command()
@query_options("[WORD]...")
def odd_one_out(run: QueryRun) -> None:
    """Name the word that fits the others least: query, word, score.

    The score is its cosine with the mean of all the words. With no WORD, each line of stdin holds a group.

    \b
    Example:
      nlpkit odd-one-out vectors.npz paris rome berlin sister
    """
    from nlpkit.embeddings.queries import OddOneOut

    if len(run.words) in (1, 2):
        raise UsageError(f"Finding the odd one out takes three words or more, not {len(run.words)}.")
    run.answer(OddOneOut, ("query", "word", "score"), [run.words], label=lambda words: [" ".join(words)])
