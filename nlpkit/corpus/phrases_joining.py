"""Join known phrases: from left to right, the longest that starts at each word."""

from collections.abc import Mapping

import numpy as np

from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.strings import Strings, StringTable
from nlpkit.text.scan import Scan


class PhraseJoiner:
    """A trie of phrases. State w has read word w; longer beginnings have the states after those."""

    def __init__(self, phrases: Mapping[tuple[str, ...], str]) -> None:
        """`phrases` maps two or more words to the token that replaces them."""
        numbers: dict[str, int] = {}
        paths = [[numbers.setdefault(word, len(numbers)) for word in words] for words in phrases]
        steps: dict[tuple[int, int], int] = {}
        last_states = []
        for state, *rest in paths:
            for word in rest:
                state = steps.setdefault((state, word), len(numbers) + len(steps))
            last_states.append(state)

        states = len(numbers) + len(steps)
        sources, labels = np.array(list(steps), np.int64).reshape(-1, 2).T
        order = np.lexsort((labels, sources))
        self._first_steps = np.searchsorted(sources[order], np.arange(states + 1))
        self._labels, self._targets = labels[order], order + len(numbers)
        self._phrase_at = np.full(states, -1)
        self._phrase_at[last_states] = np.arange(len(last_states))
        self._words = StringTable()
        self._words.add(Strings.from_list(numbers))
        self._tokens = Strings.from_list(phrases.values())

    def __call__(self, lines: Scan) -> Scan:
        """The same lines with phrases joined. The words may repeat, or go unused."""
        trie = (self._first_steps, self._labels, self._targets, self._phrase_at)
        ids, offsets = np.empty_like(lines.ids), np.zeros_like(lines.offsets)
        _join_phrases(lines.ids, lines.offsets, self._words.find(lines.words), *trie, ids, offsets)
        words = Strings(
            np.concatenate([lines.words.data, self._tokens.data]),
            np.concatenate([lines.words.offsets, self._tokens.offsets[1:] + len(lines.words.data)]),
        )
        return Scan(ids[: offsets[-1]], offsets, words)


@helper
def _step(state: int, word: int, first_steps: np.ndarray, labels: np.ndarray, targets: np.ndarray) -> int:
    low, high = first_steps[state], first_steps[state + 1]
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if labels[middle] <= word else (low, middle)
    return targets[low] if low < high and labels[low] == word else -1


@kernel
def _join_phrases(
    ids: np.ndarray,
    offsets: np.ndarray,
    trie_words: np.ndarray,
    first_steps: np.ndarray,
    labels: np.ndarray,
    targets: np.ndarray,
    phrase_at: np.ndarray,
    new_ids: np.ndarray,
    new_offsets: np.ndarray,
) -> None:
    """Phrase p gets the id `len(trie_words) + p`."""
    total = 0
    for line in range(len(offsets) - 1):
        at, end = offsets[line], offsets[line + 1]
        while at < end:
            new_ids[total] = ids[at]
            state = np.int64(trie_words[ids[at]])
            ahead = at = at + 1
            while state >= 0 and ahead < end:
                state = _step(state, trie_words[ids[ahead]], first_steps, labels, targets)
                ahead += 1
                if state >= 0 and phrase_at[state] >= 0:
                    new_ids[total] = len(trie_words) + phrase_at[state]
                    at = ahead
            total += 1
        new_offsets[line + 1] = total
