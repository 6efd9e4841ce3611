from nlpkit.cli.options import command, settings_options
from nlpkit.cli.queries import QueryRun, query_options
from nlpkit.embeddings.options import SimilarOptions
from nlpkit.runtime.progress import log


@command()
@query_options("[WORD]...")
@settings_options(SimilarOptions, "options")
def similar(run: QueryRun, options: SimilarOptions) -> None:
    """List the words nearest to each WORD by cosine: query, word, score.

    With no WORD, each line of stdin is a query. A query of several words stands for their sum.

    \b
    Example:
      nlpkit similar vectors.npz king paris -n 5
      nlpkit similar vectors.npz king --plus woman --minus man
    """
    from nlpkit.embeddings.queries import Similar

    if options.minus and len(run.words) > 1:
        log.info("Each word is a query of its own. To add words up, use --plus.")
    run.answer(
        lambda vectors: Similar(vectors, options),
        ("query", "word", "score"),
        [[word] for word in run.words],
        split=lambda line: [line],
    )
