"""Learn byte-pair merges from counted words (Sennrich et al., 2016).

The words lie end to end as a linked list of symbols, and each pair lists where it has occurred, so a merge
visits only its own places. Every pair that a merge creates holds the new symbol; the other symbol therefore
finds it in a plain array, with no hashing.
"""

import heapq

import numpy as np

from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.progress import progress

BREAK = -1  # the symbol between words, and the end of a list
_SYMBOL, _BEFORE, _AFTER, _PAIR, _WEIGHT = range(5)  # of a place; the pair is the one that starts there
_COUNT, _KEY, _FIRST, _LAST = range(4)  # of a pair; the key is both symbols, and the others are visits
_PLACE, _NEXT = range(2)  # of a visit
_PAIRS, _VISITS = range(2)  # how many are in use
_STEP = 1 << 20  # places that a call visits, besides one for each pair that it has to queue


def learn_merges(
    symbols: np.ndarray, weights: np.ndarray, alphabet: int, size: int, min_count: int
) -> list[tuple[int, int]]:
    """The pairs to merge, commonest first, until there are `size` symbols. Lower numbers win a tie.

    `symbols` are below `alphabet`, and each word ends with `BREAK`. `weights` has its word's count for each.
    Merge i makes the symbol `alphabet + i`.
    """
    length = len(symbols)
    places = np.empty((length, 5), np.int64)
    places[:, _SYMBOL], places[:, _PAIR], places[:, _WEIGHT] = symbols, BREAK, weights
    places[:, _BEFORE], places[:, _AFTER] = np.arange(-1, length - 1), np.arange(1, length + 1)
    starts = np.flatnonzero((symbols[:-1] != BREAK) & (symbols[1:] != BREAK))
    keys, numbers = np.unique(places[starts, _SYMBOL] << 32 | symbols[starts + 1], return_inverse=True)
    # A merge removes a place, and makes two pairs at most. What is never written takes no memory.
    pairs, visits = np.empty((3 * len(starts), 4), np.int64), np.empty((3 * len(starts), 2), np.int64)
    pairs[: len(keys)] = 0, 0, BREAK, BREAK
    pairs[: len(keys), _KEY] = keys
    state = places, pairs, visits, np.array([len(keys), 0])
    _link_all(state, starts, numbers)

    merges, done = np.empty(max(0, size - alphabet), np.int64), 0
    with progress("Merging", len(merges), " pairs") as advance:
        while done < len(merges) and (found := _merge(state, merges[done:], alphabet + done, min_count)):
            advance(found)
            done += found
    return [divmod(key, 1 << 32) for key in merges[:done].tolist()]


@helper
def _link(state: tuple, place: int, pair: int) -> None:
    """Record that the pair starts at this place."""
    places, pairs, visits, used = state
    visit = used[_VISITS]
    used[_VISITS] += 1
    visits[visit, _PLACE], visits[visit, _NEXT] = place, BREAK
    if pairs[pair, _FIRST] == BREAK:
        pairs[pair, _FIRST] = visit
    else:
        visits[pairs[pair, _LAST], _NEXT] = visit
    pairs[pair, _LAST], places[place, _PAIR] = visit, pair
    pairs[pair, _COUNT] += places[place, _WEIGHT]


@kernel
def _link_all(state: tuple, starts: np.ndarray, numbers: np.ndarray) -> None:
    for i in range(len(starts)):
        _link(state, starts[i], numbers[i])


@helper
def _unlink(state: tuple, place: int) -> None:
    """The visit stays in its pair's list, and is known by the place to be stale."""
    places, pairs, _, _ = state
    if places[place, _PAIR] != BREAK:
        pairs[places[place, _PAIR], _COUNT] -= places[place, _WEIGHT]
        places[place, _PAIR] = BREAK


@helper
def _relink(state: tuple, place: int, recent: np.ndarray) -> None:
    """Give a place its pair with the new symbol. `recent` has the last pair made with each other symbol."""
    places, pairs, _, used = state
    _unlink(state, place)
    left, right = places[place, _SYMBOL], places[places[place, _AFTER], _SYMBOL]
    if left == BREAK or right == BREAK:
        return
    key, slot = left << 32 | right, 2 * left if left < right else 2 * right + 1
    if pairs[recent[slot], _KEY] != key:
        recent[slot] = pair = used[_PAIRS]
        used[_PAIRS] += 1
        pairs[pair, _COUNT], pairs[pair, _KEY], pairs[pair, _FIRST] = 0, key, BREAK
    _link(state, place, recent[slot])


@kernel
def _merge(state: tuple, merges: np.ndarray, first_symbol: int, min_count: int) -> int:
    """Make the next merges, and write their keys. Returns how many; 0 if no pair is common enough."""
    places, pairs, visits, used = state
    recent = np.empty(2 * (first_symbol + len(merges)), np.int64)
    for slot in range(len(recent)):
        recent[slot] = 0
    heap = [(0, 0, 0)]  # never the best, and never popped
    done = queued = visited = 0
    while done < len(merges) and visited < _STEP + queued:
        for pair in range(queued, used[_PAIRS]):
            if pairs[pair, _COUNT] >= min_count:
                heapq.heappush(heap, (-pairs[pair, _COUNT], pairs[pair, _KEY], pair))
        queued = used[_PAIRS]
        if len(heap) == 1:
            break
        minus_count, key, best = heapq.heappop(heap)
        if pairs[best, _COUNT] != -minus_count:  # counts only fall once a pair is queued
            if pairs[best, _COUNT] >= min_count:
                heapq.heappush(heap, (-pairs[best, _COUNT], key, best))
            continue
        visit = pairs[best, _FIRST]
        while visit != BREAK:
            place, visit = visits[visit, _PLACE], visits[visit, _NEXT]
            if places[place, _PAIR] == best:
                gone = places[place, _AFTER]
                _unlink(state, gone)
                places[place, _SYMBOL], places[place, _AFTER] = first_symbol + done, places[gone, _AFTER]
                places[places[gone, _AFTER], _BEFORE] = place
                if place:
                    _relink(state, places[place, _BEFORE], recent)
                _relink(state, place, recent)
                visited += 1
        merges[done] = key
        done += 1
    return done
