"""The default parser: attaches verbs and modifiers to nouns by their places in the sentence."""

import numpy as np

from lexchain_builtin.sentiment.passage import CONCESSIONS, LINKS, Passage, holds, latest, upcoming
from lexchain_builtin.sentiment.tagger import DETERMINER, MODIFIER, NOUN, PREPOSITION, PRONOUN, VERB, tag

# The tagger calls these prepositions, but a subject follows them.
CONJUNCTIONS = CONCESSIONS | LINKS | {"that", "so"}


def parse(passage: Passage) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's part of speech, the noun that it is said of, and its verb's object (or -1)."""
    tags, sentences = tag(passage), passage.sentences
    noun, verb, modifier = tags == NOUN, tags == VERB, tags == MODIFIER
    before, after = passage.before, passage.after

    # "light, sleek and cheap" is one run of modifiers.
    in_run = modifier | passage.among({",", "and", "or"}) & holds(modifier, before) & holds(modifier, after)
    before_run, after_run = latest(~in_run, sentences), upcoming(~in_run, sentences)

    # A noun phrase is headed by its last noun, and opened by the word before its determiners.
    head = noun & ~holds(noun | passage.among({"'s"}) & ~verb, after) | (tags == PRONOUN)
    next_head = upcoming(head, sentences)
    in_phrase = in_run | (tags == DETERMINER) | noun & ~head
    opener = latest(~in_phrase, sentences)
    free = head & ~holds((tags == PREPOSITION) & ~passage.among(CONJUNCTIONS), opener)
    subject = free & (~holds(verb, opener) | holds(verb, after_run))

    subjects = latest(subject, sentences)
    objects = upcoming(~(in_phrase | verb), passage.clauses)
    objects[~holds(head & ~subject, objects)] = -1

    attributive = modifier & holds(noun, after_run)
    verbless = modifier & ~holds(verb, before_run) & ~holds(verb, after_run)
    subjects = np.where(verbless, latest(free, sentences), subjects)
    # "Really sturdy, this chair": what has no noun before it takes the next.
    stranded = (subjects < 0) & (verbless | (objects < 0))
    subjects = np.where(attributive | stranded, next_head, subjects)
    objects[attributive | verbless] = -1
    return tags, subjects, objects
