"""The loops behind `choose_senses`, which makes every index that they see.

A term is one distinct word of one text. Terms are numbered in order of appearance, so sums run in an
order that depends on the text alone. Term `t` has the senses `senses[starts[t]:starts[t + 1]]`.
"""

import numpy as np

from lexchain.plugin import unchecked_kernel


@unchecked_kernel
def number_terms(ids: np.ndarray, offsets: np.ndarray, words: int) -> tuple[np.ndarray, ...]:
    """Each token's term and next occurrence (or -1), each term's first token, each text's first term."""
    term_of, following = np.empty(len(ids), np.int64), np.full(len(ids), -1)
    first_token, first_term = np.empty(len(ids), np.int64), np.zeros(len(offsets), np.int64)
    last_seen = np.full(words, -1)
    terms = 0
    for text in range(len(offsets) - 1):
        for token in range(offsets[text], offsets[text + 1]):
            last = last_seen[ids[token]]
            if last >= offsets[text]:
                term_of[token], following[last] = term_of[last], token
            else:
                term_of[token], first_token[terms] = terms, token
                terms += 1
            last_seen[ids[token]] = token
        first_term[text + 1] = terms
    return term_of, following, first_token[:terms], first_term


@unchecked_kernel
def link_terms(
    term: int,
    stop: int,
    tokens: tuple[np.ndarray, ...],
    terms: tuple[np.ndarray, ...],
    linked_to: np.ndarray,
    window: int,
    enough: int,
) -> tuple[np.ndarray, int, int]:
    """Link terms to their later neighbours, from `term` on, until that makes `enough` pairs of senses.

    Gives the links, their count of pairs, and the term to go on with.
    """
    term_of, following = tokens
    first_token, text_start, text_end, stems, starts = terms
    links = np.empty((enough + stop - term, 2), np.int64)
    count = pairs = 0
    while term < stop and pairs < enough:
        token = first_token[term]
        while token >= 0:
            for near in range(max(text_start[term], token - window), min(text_end[term], token + window + 1)):
                other = term_of[near]
                if other > term and linked_to[other] != term and stems[other] != stems[term]:
                    linked_to[other] = term
                    links[count, 0], links[count, 1] = term, other
                    count += 1
                    pairs += (starts[term + 1] - starts[term]) * (starts[other + 1] - starts[other])
            token = following[token]
        term += 1
    return links[:count], pairs, term


@unchecked_kernel
def pair_senses(links: np.ndarray, pairs: int, starts: np.ndarray, senses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every sense of each link's first term beside every sense of its second."""
    a, b = np.empty(pairs, np.int32), np.empty(pairs, np.int32)
    pair = np.uint64(0)
    for link in range(len(links)):
        term, other = links[link, 0], links[link, 1]
        for i in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            for j in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
                a[pair], b[pair] = senses[i], senses[j]
                pair += np.uint64(1)
    return a, b


@unchecked_kernel
def add_best(
    links: np.ndarray, similarity: np.ndarray, starts: np.ndarray, sums: np.ndarray, neighbours: np.ndarray
) -> None:
    """Credit each sense at either end of a link with its best similarity to a sense at the other end."""
    best_back = np.zeros(256)  # No word has as many senses.
    pair = np.uint64(0)
    for link in range(len(links)):
        term, other = links[link, 0], links[link, 1]
        width = np.uint64(starts[other + 1] - starts[other])
        for i in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            best = 0.0
            for j in range(width):
                best = max(best, similarity[pair + j])
                best_back[j] = max(best_back[j], similarity[pair + j])
            sums[i] += best
            pair += width
        for j in range(width):
            sums[np.uint64(starts[other]) + j] += best_back[j]
            best_back[j] = 0.0
        neighbours[term] += 1
        neighbours[other] += 1


@unchecked_kernel
def best_places(starts: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Where each term's sum is greatest. A tie, up to rounding, goes to the earlier and commoner sense."""
    places = starts[:-1].copy()
    for term in range(len(places)):
        for place in range(starts[term] + 1, starts[term + 1]):
            if sums[place] > sums[places[term]] * (1 + 1e-12):
                places[term] = place
    return places


@unchecked_kernel
def pool_synonyms(
    first_term: np.ndarray, chosen: np.ndarray, stems: np.ndarray, weights: np.ndarray, senses: int
) -> np.ndarray:
    """Give each term the weight of all its text's terms with its sense; a stem gets a sense's weight once."""
    pooled, earlier = np.zeros(len(chosen)), np.empty(len(chosen), np.int64)
    last, totals = np.full(senses, -1), np.zeros(senses)
    for text in range(len(first_term) - 1):
        start, end = first_term[text], first_term[text + 1]
        for term in range(start, end):
            sense = chosen[term]
            earlier[term], last[sense] = last[sense], term
            totals[sense] = weights[term] + (totals[sense] if earlier[term] >= start else 0.0)
        for term in range(start, end):
            twin = earlier[term]
            while twin >= start and stems[twin] != stems[term]:
                twin = earlier[twin]
            if twin < start:
                pooled[term] = totals[chosen[term]]
    return pooled
