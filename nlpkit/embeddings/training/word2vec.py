"""Run Word2Vec or fastText on the workers: with no locks on shared weights, or on merged replicas."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.embeddings.subwords import Subwords
from nlpkit.embeddings.training.batches import Sampler
from nlpkit.embeddings.training.epochs import Advance, Run, run_epochs
from nlpkit.embeddings.training.hot_rows import HotRows, hot_row_count
from nlpkit.embeddings.training.inputs import InputLayout
from nlpkit.embeddings.training.network import Network, huffman_paths
from nlpkit.embeddings.training.objectives import RowLists
from nlpkit.embeddings.training.replicas import Job, Replicas
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.lanes import aligned_zeros
from nlpkit.runtime.progress import log
from nlpkit.runtime.spool import release, release_heap
from nlpkit.runtime.workers import Workers, local_workers, open_workers

MAX_SOFTMAX_WORDS = 20_000
MAX_REPLICAS = 8
_TOKENS_PER_REPLICA = 2_000_000  # of the corpus; on less text, only two are known to keep the scores
_BATCH_WORK = 100_000  # under a tenth of a second, so that progress and Ctrl-C are prompt
_BATCHES_PER_THREAD = 4  # in a round, at the least
_FINAL_RATE = 1e-4  # as a share of the first
_ROUND_TOKENS = 2_000_000
_REPLICA_WORK = 2_000_000  # in a round; it cannot be interrupted
_MIN_ROUNDS = 100  # in all of training, or copies would drift too far apart between merges
# For each copy, the share of training that is done before they part: while the vectors
# take shape from noise, copies would each find a different layout.
_WARM_UP = 0.0125
_MAX_WARM_UP_TOKENS = 2_500_000

Losses = list[tuple[float, int]]  # each batch's summed loss and number of predictions


@dataclass(frozen=True)
class Model:
    network: Network
    held_parts: RowLists | None  # replaces the network's parts while the words of --init are held still
    state: dict[str, np.ndarray]  # the weights, without the room for copies


def train_word2vec(corpus: Corpus, run: Run) -> tuple[np.ndarray, Subwords | None, list[float]]:
    """The word vectors, fastText's n-gram rows, and each epoch's loss."""
    chosen, resources, size = run.chosen, run.resources, len(corpus.words)
    if chosen.loss == "softmax" and size > MAX_SOFTMAX_WORDS:
        raise NlpkitError(
            f"The full softmax takes up to {MAX_SOFTMAX_WORDS:,} words, and the corpus has {size:,}. "
            "Use --vocab-size, or another --loss."
        )
    layout, negative = InputLayout.create(corpus.words, chosen), chosen.negative * (chosen.loss == "negative")
    # In fastText, the noisier steps of spans cost more in quality than they save in time.
    spans = negative > 0 and chosen.options.method == "skipgram"
    sampler = Sampler(corpus, chosen.window, chosen.sample, negative, chosen.negative_power, spans)
    replicates = resources.scheduler is not None or (chosen.options.seed is not None and resources.cores > 1)
    copies_hot_rows = (
        not replicates and chosen.loss == "negative" and 1 < resources.cores <= _most_copies(sampler, run)
    )
    spare = resources.cores * hot_row_count(layout.rows, chosen.has_subwords) if copies_hot_rows else 0
    release_heap()
    model = _start(sampler, layout, run, spare)
    with local_workers(resources.cores) as threads, open_workers(resources) as workers:
        if replicates:
            losses = run_epochs(ReplicaTrainer(model, sampler, run, threads, workers), run)
        else:
            trainer = HotRowTrainer if copies_hot_rows else SharedTrainer
            losses = run_epochs(trainer(model, sampler, run, threads), run)
    release(corpus.ids)
    return *layout.result(model.state["inputs"]), losses


def _start(sampler: Sampler, layout: InputLayout, run: Run, spare: int) -> Model:
    chosen, size = run.chosen, layout.words
    run.require_rows(layout.rows + size + 2 * spare)
    inputs = layout.random_rows(run.seed, spare)
    network = Network(
        inputs,
        aligned_zeros(size + (0 if chosen.has_subwords else spare), inputs.shape[1]),
        chosen.dim,
        chosen.window,
        chosen.options.is_cbow,
        sampler.negative or None,
        huffman_paths(sampler.corpus.counts) if chosen.loss == "hierarchical" else None,
        layout.parts if chosen.has_subwords else None,
    )
    state = {"inputs": inputs[: layout.rows], "outputs": network.outputs[:size]}
    held_parts = None if run.transfer is None else layout.start_from(run.transfer, state["inputs"])
    return Model(network, held_parts, state)


def _most_copies(sampler: Sampler, run: Run) -> int:
    chunks_in_round = len(sampler.chunk_starts) * run.chosen.epochs // _MIN_ROUNDS
    return min(MAX_REPLICAS, max(len(sampler.corpus.ids) // _TOKENS_PER_REPLICA, 2), max(chunks_in_round, 1))


class SharedTrainer:
    """All threads write to the same weights. Collisions are rare and harmless, but not repeatable."""

    def __init__(self, model: Model, sampler: Sampler, run: Run, threads: Workers) -> None:
        self.model, self.sampler, self.run, self.threads = model, sampler, run, threads
        self.chance_loss, self.state = model.network.chance_loss, dict(model.state)
        self.chunks = len(sampler.chunk_starts)
        self.rounds = self._rounds_of(_ROUND_TOKENS)
        self._streams = sampler.corpus.ids.nbytes > run.resources.budget // 2
        self._epoch = -1

    def train_round(self, epoch: int, number: int, advance: Advance) -> tuple[float, int]:
        if epoch != self._epoch:
            random = np.random.default_rng([self.run.seed, 1, epoch])
            self._epoch, self._key = epoch, random.integers(2**64, dtype=np.uint64)
            self._starts = random.permutation(self.sampler.chunk_starts)
        losses = self._train(_share(range(self.chunks), number, self.rounds), advance)
        return sum(loss for loss, _ in losses), sum(terms for _, terms in losses)

    def _rounds_of(self, tokens: float, least: int = _MIN_ROUNDS) -> int:
        longest = min(tokens / self.sampler.chunk_tokens, self.chunks * self.run.chosen.epochs / least)
        return math.ceil(self.chunks / max(longest, 1))

    def _train(self, chunks: range, advance: Advance) -> Losses:
        return self._train_batches(chunks, advance, Job.train)

    def _train_batches(
        self, chunks: range, advance: Advance, train: Callable[[Job], tuple[float, int]]
    ) -> Losses:
        def run_batch(batch: range) -> tuple[float, int]:
            return train(self._job(batch, batch))

        in_parallel = self.run.chosen.options.seed is None and self.threads.count > 1
        work = len(chunks) * self.sampler.chunk_tokens * self.model.network.work_per_word
        count = max(math.ceil(work / _BATCH_WORK), _BATCHES_PER_THREAD * self.threads.count * in_parallel)
        batches, losses = _tapering_shares(chunks, count), []
        results = (self.threads.map if in_parallel else map)(run_batch, batches)
        for batch, loss in zip(batches, results, strict=True):
            losses.append(loss)
            advance(len(batch) / self.chunks)
        return losses

    def _job(self, chunks: range, period: range) -> Job:
        """Training on these of the epoch's chunks, while the rate falls as it would over `period`."""
        network = self.model.network
        if self.run.holds_old_words(self._epoch):
            network = replace(network, parts=self.model.held_parts)
        batch = self.sampler.batch(self._starts[chunks.start : chunks.stop], self._key)
        if self._streams:
            release(self.sampler.corpus.ids)
        return Job(network, batch, self._rate(period.start), self._rate(period.stop))

    def _done(self, chunk: int) -> float:
        """The share of all training that comes before this chunk of the epoch."""
        return (self._epoch + chunk / self.chunks) / self.run.chosen.epochs

    def _rate(self, chunk: int) -> float:
        return self.run.chosen.learning_rate * max(1 - self._done(chunk), _FINAL_RATE)

    def _can_part(self, chunks: range, copies: int) -> bool:
        warm_up = min(_WARM_UP, _MAX_WARM_UP_TOKENS / len(self.sampler.corpus.ids) / self.run.chosen.epochs)
        return self._done(chunks.start) >= copies * warm_up and len(chunks) >= copies

    def _uses(self, copies: int) -> tuple[np.ndarray, np.ndarray]:
        """How hard one copy works each input and output row in a round."""
        counts = self.sampler.kept_counts / self.rounds / copies
        if self.model.network.cbow and copies == 2:
            # Damping costs CBOW quality, and two copies cannot overshoot far. Eight would diverge.
            counts /= 10
        inputs, outputs = self.model.network.row_uses(counts, self.sampler.noise_shares)
        return inputs[: len(self.state["inputs"])], outputs


class HotRowTrainer(SharedTrainer):
    def __init__(self, model: Model, sampler: Sampler, run: Run, threads: Workers) -> None:
        super().__init__(model, sampler, run, threads)
        self.rounds = self._rounds_of(_ROUND_TOKENS, _MIN_ROUNDS // 2)  # most rows stay shared
        self.hot_rows = HotRows(model.network, self._uses(threads.count), threads)

    def _train(self, chunks: range, advance: Advance) -> Losses:
        if self.run.holds_old_words(self._epoch) or not self._can_part(chunks, self.threads.count):
            return super()._train(chunks, advance)
        self.hot_rows.hand_out()
        losses = self._train_batches(chunks, advance, self.hot_rows.train)
        self.hot_rows.merge(self._rate(chunks.start))
        return losses


class ReplicaTrainer(SharedTrainer):
    """Each worker trains a copy of its own, so the result does not depend on their timing."""

    def __init__(self, model: Model, sampler: Sampler, run: Run, threads: Workers, workers: Workers) -> None:
        super().__init__(model, sampler, run, threads)
        count = min(workers.count, _most_copies(sampler, run))
        if count < workers.count:
            log.info(f"Using {count} of the {workers.count} threads or workers: more would cost quality.")
        # A copy holds only the rows that its part of a round touches.
        rows = sum(map(len, self.state.values()))
        run.require_rows(2 * rows + count * min(rows, _ROUND_TOKENS // count))
        self.rounds = self._rounds_of(min(_ROUND_TOKENS, count * _REPLICA_WORK / model.network.work_per_word))
        self.replicas = replicas = Replicas(model.network, self._uses(count), count, threads, workers)
        self.state |= {"pending_inputs": replicas.inputs.pending, "pending_outputs": replicas.outputs.pending}

    def _train(self, chunks: range, advance: Advance) -> Losses:
        count = self.replicas.count
        if not self._can_part(chunks, count):
            return super()._train(chunks, advance)

        def detached_job(replica: int) -> Job:
            return self.replicas.detach(replica, self._job(_share(chunks, replica, count), chunks))

        losses = self.replicas.train(list(self.threads.executor.map(detached_job, range(count))))
        advance(len(chunks) / self.chunks)
        return losses


def _share(whole: range, number: int, count: int) -> range:
    return whole[number * len(whole) // count : (number + 1) * len(whole) // count]


def _tapering_shares(whole: range, count: int) -> list[range]:
    """Up to `count` ever smaller parts, so that the threads finish together."""
    edges = [round(len(whole) * (1 - (1 - number / count) ** 2)) for number in range(count + 1)]
    return [whole[start:end] for start, end in itertools.pairwise(edges) if start < end]
