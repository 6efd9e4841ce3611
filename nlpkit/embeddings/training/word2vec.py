"""Run Word2Vec or fastText on the workers: with no locks on shared weights, or on merged replicas."""

import math
from dataclasses import replace

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.embeddings.subwords import Subwords
from nlpkit.embeddings.training.batches import Sampler
from nlpkit.embeddings.training.epochs import Advance, Run, run_epochs
from nlpkit.embeddings.training.inputs import InputLayout
from nlpkit.embeddings.training.network import Network, huffman_paths
from nlpkit.embeddings.training.objectives import RowLists
from nlpkit.embeddings.training.replicas import Job, Replicas
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.lanes import aligned_zeros
from nlpkit.runtime.progress import log
from nlpkit.runtime.spool import release
from nlpkit.runtime.workers import Workers, local_workers, open_workers

MAX_SOFTMAX_WORDS = 20_000
MAX_REPLICAS = 8
_BATCH_WORK = 150_000  # a few hundredths of a second, so that progress and Ctrl-C are prompt
_MIN_BATCHES = 16  # in an epoch, so that a small corpus is shared among threads too
_ROUND_BATCHES = 256
_FINAL_RATE = 1e-4  # as a share of the first
_MERGE_TOKENS = 2_000_000  # of all replicas together, between two merges
_REPLICA_WORK = 2_000_000
_MIN_MERGES = 100
# For each replica, the share of training that is done before they part: while the vectors
# take shape from noise, replicas would each find a different layout.
_WARM_UP = 0.0125
_MAX_WARM_UP_TOKENS = 2_500_000

Losses = list[tuple[float, int]]  # each batch's summed loss and number of predictions


def train_word2vec(corpus: Corpus, run: Run) -> tuple[np.ndarray, Subwords | None, list[float]]:
    """The word vectors, fastText's n-gram rows, and each epoch's loss."""
    chosen, size = run.chosen, len(corpus.words)
    if chosen.loss == "softmax" and size > MAX_SOFTMAX_WORDS:
        raise NlpkitError(
            f"The full softmax takes up to {MAX_SOFTMAX_WORDS:,} words, and the corpus has {size:,}. "
            "Use --vocab-size, or another --loss."
        )
    layout = InputLayout.create(corpus.words, chosen)
    run.require_rows(layout.rows + size)
    inputs = layout.random_rows(run.seed)
    network = Network(
        inputs,
        aligned_zeros(size, inputs.shape[1]),
        chosen.dim,
        chosen.window,
        chosen.options.is_cbow,
        chosen.negative if chosen.loss == "negative" else None,
        huffman_paths(corpus.counts) if chosen.loss == "hierarchical" else None,
        layout.parts if chosen.has_subwords else None,
    )
    held_parts = None if run.transfer is None else layout.start_from(run.transfer, inputs)
    sampler = Sampler(corpus, chosen.window, chosen.sample, network.negative or 0, chosen.negative_power)

    with local_workers(run.resources.cores) as threads, open_workers(run.resources) as workers:
        trainer: WindowTrainer
        if run.resources.scheduler is None and (chosen.options.seed is None or workers.count == 1):
            trainer = WindowTrainer(network, held_parts, sampler, run, threads)
        else:
            trainer = ReplicaTrainer(network, held_parts, sampler, run, threads, workers)
        losses = run_epochs(trainer, run)
    release(corpus.ids)
    return *layout.result(inputs), losses


class WindowTrainer:
    """All threads write to the same weights. Collisions are rare and harmless, but not repeatable."""

    def __init__(
        self, network: Network, held_parts: RowLists | None, sampler: Sampler, run: Run, threads: Workers
    ) -> None:
        """`held_parts` replaces the network's parts while the words of --init are held still."""
        self.network, self.held_parts, self.sampler = network, held_parts, sampler
        self.run, self.threads = run, threads
        self.chance_loss = network.chance_loss
        self.state = {"inputs": network.inputs, "outputs": network.outputs}
        self.chunks = len(sampler.chunk_starts)
        batch_chunks = _BATCH_WORK / network.work_per_word / sampler.chunk_tokens
        self.batch_chunks = math.ceil(min(batch_chunks, self.chunks / _MIN_BATCHES))
        self.rounds = math.ceil(self.chunks / self.batch_chunks / _ROUND_BATCHES)
        self._streams = sampler.corpus.ids.nbytes > run.resources.budget // 2
        self._epoch = -1

    def train_round(self, epoch: int, number: int, advance: Advance) -> tuple[float, int]:
        if epoch != self._epoch:
            random = np.random.default_rng([self.run.seed, 1, epoch])
            self._epoch, self._key = epoch, random.integers(2**64, dtype=np.uint64)
            self._starts = random.permutation(self.sampler.chunk_starts)
        losses = self._train(_share(range(self.chunks), number, self.rounds), advance)
        return sum(loss for loss, _ in losses), sum(terms for _, terms in losses)

    def _train(self, chunks: range, advance: Advance) -> Losses:
        return self._train_shared(chunks, advance, in_parallel=True)

    def _train_shared(self, chunks: range, advance: Advance, in_parallel: bool) -> Losses:
        def train(batch: range) -> tuple[float, int]:
            job = self._job(batch, batch)
            return job.network.train(job.batch, job.first_rate, job.last_rate)

        count = math.ceil(len(chunks) / self.batch_chunks)
        batches = [_share(chunks, number, count) for number in range(count)]
        losses = []
        for loss in self.threads.map(train, batches) if in_parallel else map(train, batches):
            losses.append(loss)
            advance(len(chunks) / count / self.chunks)
        return losses

    def _job(self, chunks: range, period: range) -> Job:
        """Training on these of the epoch's chunks, while the rate falls as it would over `period`."""
        network = self.network
        if self.run.holds_old_words(self._epoch):
            network = replace(network, parts=self.held_parts)
        batch = self.sampler.batch(self._starts[chunks.start : chunks.stop], self._key)
        if self._streams:
            release(self.sampler.corpus.ids)
        return Job(network, batch, self._rate(period.start), self._rate(period.stop))

    def _done(self, chunk: int) -> float:
        """The share of all training that comes before this chunk of the epoch."""
        return (self._epoch + chunk / self.chunks) / self.run.chosen.epochs

    def _rate(self, chunk: int) -> float:
        return self.run.chosen.learning_rate * max(1 - self._done(chunk), _FINAL_RATE)


class ReplicaTrainer(WindowTrainer):
    """Each worker trains a copy of its own, so the result does not depend on their timing."""

    def __init__(
        self,
        network: Network,
        held_parts: RowLists | None,
        sampler: Sampler,
        run: Run,
        threads: Workers,
        workers: Workers,
    ) -> None:
        super().__init__(network, held_parts, sampler, run, threads)
        longest = self.chunks * run.chosen.epochs / _MIN_MERGES  # chunks in a round
        count = min(workers.count, MAX_REPLICAS, max(int(longest), 1))
        if count < workers.count:
            log.info(f"Using {count} of the {workers.count} threads or workers: more would cost quality.")
        tokens = min(_MERGE_TOKENS, count * _REPLICA_WORK / network.work_per_word)
        self.rounds = math.ceil(self.chunks / max(count, min(longest, tokens / sampler.chunk_tokens)))
        all_tokens = len(sampler.corpus.ids) * run.chosen.epochs
        self._warm_up = count * min(_WARM_UP, _MAX_WARM_UP_TOKENS / all_tokens)
        uses = network.row_uses(sampler.kept_counts / self.rounds / count, sampler.noise_shares)
        self.replicas = Replicas(network, uses, count, threads, workers)
        self.state |= {
            "pending_inputs": self.replicas.inputs.pending,
            "pending_outputs": self.replicas.outputs.pending,
        }

    def _train(self, chunks: range, advance: Advance) -> Losses:
        count = self.replicas.count
        if self._done(chunks.start) < self._warm_up or len(chunks) < count:
            return self._train_shared(chunks, advance, in_parallel=self.run.chosen.options.seed is None)

        def detached_job(replica: int) -> Job:
            return self.replicas.detach(replica, self._job(_share(chunks, replica, count), chunks))

        losses = self.replicas.train(list(self.threads.executor.map(detached_job, range(count))))
        advance(len(chunks) / self.chunks)
        return losses


def _share(whole: range, number: int, count: int) -> range:
    return whole[number * len(whole) // count : (number + 1) * len(whole) // count]
