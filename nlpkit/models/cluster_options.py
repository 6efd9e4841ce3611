"""The options of `cluster`."""

from dataclasses import dataclass

from nlpkit.runtime.settings import Settings, setting


@dataclass(frozen=True)
class ClusterOptions(Settings):
    k: int = setting(8, "Number of clusters.", short="-k", minimum=2, maximum=100_000)
    top: int = setting(10, "Terms to describe each cluster with.", short="-n", minimum=1)
    restrict: int | None = setting(
        None, "Vectors: use only the N most frequent words.", minimum=2, metavar="N"
    )
    dim: int | None = setting(
        None, "Dimensions to reduce terms to. [default: 1.5 k, up to 200]", minimum=2, maximum=4096
    )
    restarts: int = setting(10, "Random starts; the best is kept.", minimum=1)
    seed: int = setting(0, "Seed of the random starts.", minimum=0)
