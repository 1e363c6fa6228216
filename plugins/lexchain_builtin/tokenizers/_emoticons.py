"""The emoticons, in lower case, as a trie over ASCII."""

from functools import cache

import numpy as np

LONGEST = 3

_MOUTHS = {")": ")]", "(": "([", "/": "/\\", "|": "|", "d": "d", "p": "p", "o": "o", "s": "s", "*": "*"}
#: Each way of typing one, and its token. Noses and the shape of the eyes say nothing, but for a wink.
TOKENS = {
    eyes + nose + mouth: (";" if eyes + token == ";)" else ":") + token
    for token, mouths in _MOUTHS.items()
    for mouth in mouths
    for eyes in (":;=" if token in ")(dp" else ":")
    for nose in ("", "-")
} | {"(:": ":)", "^_^": "^^", "^.^": "^^"}
TOKENS |= {face: face for face in (":'(", ":')", "^^", "-_-", ">_<", ">:(", "<3", "</3")}


@cache
def trie(wanted: bool) -> tuple[np.ndarray, np.ndarray]:
    """Nodes x characters: the next node, or 0. And the token that ends at each node, padded with zeros."""
    faces = TOKENS if wanted else {}
    beginnings = sorted({"", *(face[:end] for face in faces for end in range(1, len(face) + 1))})
    steps, tokens = np.zeros((len(beginnings), 128), np.uint8), np.zeros((len(beginnings), LONGEST), np.uint32)
    for node, beginning in enumerate(beginnings[1:], 1):
        steps[beginnings.index(beginning[:-1]), ord(beginning[-1])] = node
        token = faces.get(beginning, "")
        tokens[node, : len(token)] = list(map(ord, token))
    return steps, tokens
