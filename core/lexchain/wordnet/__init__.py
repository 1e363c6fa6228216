"""WordNet 3.0 as read-only arrays. A sense (a synset) is an integer that indexes them."""

from lexchain.wordnet.index import WordNet, load
from lexchain.wordnet.lists import Lists

__all__ = ["Lists", "WordNet", "load"]
