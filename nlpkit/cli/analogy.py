from nlpkit.cli.options import command, settings_options
from nlpkit.cli.queries import QueryRun, query_options
from nlpkit.embeddings.options import AnalogyOptions
from nlpkit.runtime.errors import UsageError


@command()
@query_options("[A B C]")
@settings_options(AnalogyOptions, "options")
def analogy(run: QueryRun, options: AnalogyOptions) -> None:
    """Answer "A is to B as C is to what?": a, b, c, word, score.

    With no words, each line of stdin holds three. A, B and C are never answers.

    \b
    Example:
      nlpkit analogy vectors.npz man king woman
    """
    from nlpkit.embeddings.queries import Analogy

    if len(run.words) not in (0, 3):
        raise UsageError(f"An analogy takes three words, A B C, not {len(run.words)}.")
    run.answer(lambda vectors: Analogy(vectors, options), ("a", "b", "c", "word", "score"), [run.words])
