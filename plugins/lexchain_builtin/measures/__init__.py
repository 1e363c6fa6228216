"""How alike two WordNet senses are, from 0 to 1."""
