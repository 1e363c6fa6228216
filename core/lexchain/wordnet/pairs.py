"""Loops over pairs of senses. `WordNet` checks the sense ids before it calls them.

A sense has one or more paths from a root, and its id is the row of the first. A path is three 64-bit
words: its steps as prefix codes, the root's in the lowest bits; a mask with a bit where each step ends;
and the row of the sense's next path, or 0. Two paths agree up to the lowest bit in which their codes
differ, so their common ancestors are counted without walking the taxonomy.
"""

import numpy as np

from lexchain.runtime.kernels import unchecked_kernel

CODE, ENDS, NEXT = range(3)


@unchecked_kernel
def count_bits(bits: np.uint64) -> np.uint64:
    # The compiler knows this idiom and emits one instruction for it.
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    bits = (bits & np.uint64(0x3333333333333333)) + ((bits >> np.uint64(2)) & np.uint64(0x3333333333333333))
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (bits * np.uint64(0x0101010101010101)) >> np.uint64(56)


@unchecked_kernel
def shared_steps(paths: np.ndarray, p: np.uint64, q: np.uint64) -> np.uint64:
    differ = paths[p, CODE] ^ paths[q, CODE]
    return count_bits(paths[p, ENDS] & paths[q, ENDS] & (differ - np.uint64(1)) & ~differ)


@unchecked_kernel
def best_routes(a: np.ndarray, b: np.ndarray, paths: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The greatest `scores[shared steps, steps of both paths]` over the paths of each pair."""
    out = np.empty(len(a))
    for pair in range(len(a)):
        p, q, best = np.uint64(a[pair]), np.uint64(b[pair]), 0.0
        while True:
            steps = count_bits(paths[p, ENDS]) + count_bits(paths[q, ENDS])
            best = max(best, scores[shared_steps(paths, p, q), steps])
            if paths[q, NEXT]:
                q = paths[q, NEXT]
            elif paths[p, NEXT]:
                p, q = paths[p, NEXT], np.uint64(b[pair])
            else:
                break
        out[pair] = best
    return out


@unchecked_kernel
def best_ancestors(
    a: np.ndarray, b: np.ndarray, paths: np.ndarray, starts: np.ndarray, values: np.ndarray, unrelated: float
) -> np.ndarray:
    """The greatest value of a step that each pair's paths share. Path `p` has values from `starts[p]`."""
    out = np.empty(len(a))
    for pair in range(len(a)):
        p, q, best = np.uint64(a[pair]), np.uint64(b[pair]), -1.0
        while True:
            shared = shared_steps(paths, p, q)
            if shared > 0:
                best = max(best, values[starts[p] + shared - np.uint64(1)])
            if paths[q, NEXT]:
                q = paths[q, NEXT]
            elif paths[p, NEXT]:
                p, q = paths[p, NEXT], np.uint64(b[pair])
            else:
                break
        out[pair] = best if best >= 0 else unrelated
    return out


@unchecked_kernel
def overlaps(
    a: np.ndarray, b: np.ndarray, offsets: np.ndarray, words: np.ndarray, counts: np.ndarray, lemmas: int
) -> np.ndarray:
    """How many words the glosses of each pair share, repeats included."""
    out = np.empty(len(a), np.int32)
    held = np.zeros(lemmas, np.uint8)
    start = end = 0
    for pair in range(len(a)):
        if pair == 0 or a[pair] != a[pair - 1]:  # Pairs tend to come in runs with one first sense.
            for place in range(start, end):
                held[words[place]] = 0
            start, end = offsets[a[pair]], offsets[a[pair] + 1]
            for place in range(start, end):
                held[words[place]] = counts[place]
        shared = 0
        for place in range(offsets[b[pair]], offsets[b[pair] + 1]):
            shared += min(held[np.uint32(words[np.uint64(place)])], counts[np.uint64(place)])
        out[pair] = shared
    return out
